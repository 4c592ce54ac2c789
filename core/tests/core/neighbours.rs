use picorec::neighbours::{Neighbourhood, Similarity, Slot};
use picorec::{FixedRatings, ItemId, Rating, Ratings, UserId};

const ANN: UserId = UserId(0);

/// A row to each person, with NaN for a blank.
fn store(rows: &[&[f32]]) -> FixedRatings<32> {
    let mut store = FixedRatings::new();
    for (user, row) in (0..).zip(rows) {
        for (item, &value) in (0..).zip(*row).filter(|(_, value)| !value.is_nan()) {
            store.insert(Rating::new(user, item, value)).unwrap();
        }
    }
    store
}

#[test]
fn cosine_is_the_textbook_form_over_shared_items() {
    let blank = f32::NAN;
    let ratings = store(&[&[3.0, 4.0, blank, 9.0], &[4.0, 3.0, 2.0], &[-6.0, -8.0, 5.0]]);
    let between = |other| Similarity::Cosine.between(&ratings, ANN, UserId(other));
    assert_eq!([between(1), between(2)], [24.0 / 25.0, -1.0]);

    let tally = Similarity::Cosine.tally(&ratings, ANN, ItemId(2));
    assert!((tally.score().unwrap() - (0.96 * 2.0 - 5.0) / 1.96).abs() < 1e-6);
    let voters: Vec<_> = Similarity::Cosine.voters(&ratings, ANN, ItemId(2)).collect();
    assert!((tally.share(&voters[1]) + 1.0 / 1.96).abs() < 1e-6);
    let total: f32 = voters.iter().map(|voter| tally.contribution(voter)).sum();
    assert!((total - tally.score().unwrap()).abs() < 1e-6);
}

#[test]
fn centred_similarity_is_negative_for_opposite_taste_and_shrunk_when_thin() {
    let ratings = store(&[&[5.0, 1.0, 5.0, 1.0], &[1.0, 5.0, 1.0, 5.0], &[4.0, 2.0], &[3.3; 3]]);
    let between = |other| Similarity::Centred.between(&ratings, ANN, UserId(other));
    assert!((between(1) + 4.0 / 9.0).abs() < 1e-6);
    assert!((between(2) - 2.0 / 7.0).abs() < 1e-6);
    assert_eq!(between(3), 0.0, "a constant rater is like no one");
    let nearest = Similarity::Centred.nearest::<5>(&ratings, ANN);
    assert_eq!(Vec::from_iter(nearest.iter().map(|other| other.id.0)), [2, 1]);
}

#[test]
fn with_nothing_in_common_there_is_no_vote() {
    let ratings = store(&[&[0.0, 2.0], &[f32::NAN, f32::NAN, 5.0], &[0.0, f32::NAN, 1.0]]);
    for similarity in [Similarity::Cosine, Similarity::Centred] {
        assert_eq!(similarity.between(&ratings, ANN, UserId(1)), 0.0);
        assert_eq!(similarity.tally(&ratings, UserId::UNKNOWN, ItemId(2)).score(), None);
    }
    assert_eq!(Similarity::Cosine.tally(&ratings, ANN, ItemId(2)).score(), None);
}

#[test]
fn a_neighbourhood_gives_the_bits_of_the_pairwise_form() {
    // The sparser set takes the path that visits only those who share an item.
    for density in [0.04, 0.5] {
        let ratings = crate::tastes(40, 30, density);
        let [by_user, by_item] = crate::sparse(&ratings, 40, 30);
        let store = Ratings::from_sorted(ratings).unwrap();
        for similarity in [Similarity::Cosine, Similarity::Centred] {
            let mut slots = [Slot::EMPTY; 40];
            let mut all = Neighbourhood::new(similarity, by_user, by_item, &mut slots).unwrap();
            for user in (0..=40).map(UserId) {
                all.focus(user);
                for item in (0..30).map(ItemId) {
                    assert!(all.voters(item).eq(similarity.voters(&store, user, item)));
                    assert_eq!(all.tally(item), similarity.tally(&store, user, item));
                }
            }
        }
    }
}
