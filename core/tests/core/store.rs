use std::collections::BTreeMap;

use picorec::ratings::{CapacityError, Entry, InsertError, Scale, Sparse};
use picorec::{FixedRatings, ItemId, Rating, Ratings, UserId};
use proptest::prelude::*;

const CAPACITY: usize = 12;

proptest! {
    #![proptest_config(crate::seeded_cases(256))]

    #[test]
    fn a_store_is_a_map_with_a_limit(
        steps in prop::collection::vec((0..4u32, 0..6u32, prop::option::weighted(0.7, -5i8..=5)), 0..80)
    ) {
        let (mut store, mut map) = (FixedRatings::<CAPACITY>::new(), BTreeMap::new());
        for (user, item, value) in steps {
            let key = (UserId(user), ItemId(item));
            match value.map(f32::from) {
                None => prop_assert_eq!(store.remove(key.0, key.1), map.remove(&key)),
                Some(value) => {
                    let full = map.len() == CAPACITY && !map.contains_key(&key);
                    let expected = if full { Err(InsertError::Full) } else { Ok(map.insert(key, value)) };
                    prop_assert_eq!(store.insert(Rating::new(user, item, value)), expected);
                }
            }
            picorec::draw(&mut store.unordered(), CAPACITY, &mut picorec::seeded(item.into()));
            let stored: Vec<_> = store.as_slice().iter().map(|rating| (rating.key(), rating.value)).collect();
            prop_assert_eq!(stored, Vec::from_iter(map.clone()));
            prop_assert_eq!(store.get(key.0, key.1), map.get(&key).copied());
            prop_assert_eq!(store.of_user(key.0).len(), map.keys().filter(|other| other.0 == key.0).count());
        }
    }
}

#[test]
fn a_borrowed_store_refuses_what_is_not_a_rating() {
    let mut buffer = [Rating::default(); 2];
    let mut store = Ratings::empty(&mut buffer[..]);
    for value in [f32::NAN, f32::INFINITY, -2e12] {
        assert_eq!(store.insert(Rating::new(0, 0, value)), Err(InsertError::OutOfRange));
    }
    assert_eq!(store.insert(Rating::new(0, 0, 0.0)), Ok(None));
    assert_eq!(store.as_slice(), [Rating::new(0, 0, 0.0)]);
}

#[test]
fn only_sorted_distinct_pairs_make_a_store() {
    assert!(Ratings::from_sorted([Rating::new(1, 0, 1.0), Rating::new(0, 0, 1.0)]).is_none());
    assert!(Ratings::from_sorted([Rating::new(0, 0, 1.0), Rating::new(0, 0, 2.0)]).is_none());
}

#[test]
fn short_buffers_are_refused() {
    let store = Ratings::from_sorted([Rating::new(0, 0, 1.0), Rating::new(2, 0, 1.0)]).unwrap();
    let entry = Entry::default();
    assert_eq!(Sparse::by_user(&store, &mut [0; 2], &mut [entry; 2]), Err(CapacityError));
    assert_eq!(Sparse::by_user(&store, &mut [0; 3], &mut [entry; 1]), Err(CapacityError));
}

#[test]
fn a_scale_is_exact_far_from_zero() {
    let ratings = [1e6, 1e6 + 2.0].map(|value| Rating::new(0, 0, value));
    assert_eq!(
        Scale::of(&ratings),
        Scale { min: 1e6, max: 1e6 + 2.0, mean: 1e6 + 1.0, deviation: 1.0 }
    );
}
