use picorec::factors::{Predictor, Side};
use picorec::rank::{Scored, Top};
use picorec::{ItemId, UserId};
use proptest::prelude::*;

pub fn best_by_sorting<Id: Ord>(mut all: Vec<Scored<Id>>, count: usize) -> Vec<Scored<Id>> {
    all.sort_by(|a, b| b.score.partial_cmp(&a.score).unwrap().then(a.id.cmp(&b.id)));
    all.truncate(count);
    all
}

proptest! {
    #![proptest_config(crate::seeded_cases(256))]

    #[test]
    fn top_is_the_start_of_a_sorted_list(
        offers in prop::collection::vec((any::<u8>(), -3i8..3), 0..60),
        count in 0..70usize,
    ) {
        let offers: Vec<_> = offers.into_iter().map(|(id, score)| Scored { id, score: score.into() }).collect();
        let mut places = vec![Scored::default(); count];
        let mut top = Top::new(&mut places);
        top.offer(0, f32::NAN);
        offers.iter().for_each(|offer| top.offer(offer.id, offer.score));
        prop_assert_eq!(top.finish(), best_by_sorting(offers, count));
    }

    #[test]
    fn a_list_is_the_best_predictions_not_skipped(
        rank in 0..20usize,
        values in prop::collection::vec((-2i8..=2).prop_map(f32::from), 41 * 20),
        skipped in any::<u64>(),
        count in 0..45usize,
    ) {
        let (user, items) = values.split_at(rank);
        let model = Predictor {
            rank,
            users: Side { biases: &[0.5], factors: user },
            items: Side { biases: &[0.25; 40], factors: &items[..40 * rank] },
            ..Predictor::default()
        };
        let skip = |item: ItemId| skipped >> item.0 & 1 == 1;
        let score = |id: ItemId| {
            let products = user.iter().zip(&items[id.index() * rank..]).map(|(p, q)| p * q);
            Scored { id, score: 0.75 + products.sum::<f32>() }
        };
        let expected = best_by_sorting((0..40).map(ItemId).filter(|&id| !skip(id)).map(score).collect(), count);
        let mut places = vec![Scored::default(); count];
        prop_assert_eq!(model.recommend(UserId(0), skip, &mut places), expected);
    }
}
