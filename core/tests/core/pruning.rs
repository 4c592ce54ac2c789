//! A scan that skips items returns just what a full one does.

use picorec::factors::{Predictor, Side, axes_memory, turn_to_principal_axes};
use picorec::model::{Int8Items, Rated, RatedItems, ScanOrder};
use picorec::rank::Scored;
use picorec::{ItemId, Model, UserId};
use proptest::prelude::*;

use crate::top::best_by_sorting;
use crate::uniform;

#[derive(Debug)]
struct Case {
    rank: usize,
    /// The person first, then the items.
    biases: Vec<f32>,
    factors: Vec<f32>,
    rated: Vec<u16>,
    count: usize,
}

impl Case {
    fn predictor(&self) -> Predictor<'_> {
        let (biases, factors) = (self.biases.split_at(1), self.factors.split_at(self.rank));
        let users = Side { biases: biases.0, factors: factors.0 };
        let items = Side { biases: biases.1, factors: factors.1 };
        Predictor { rank: self.rank, users, items, ..Predictor::default() }
    }
}

prop_compose! {
    /// Coarse values and repeated rows make ties. Falling columns and skewed norms make pruning.
    fn cases()(
        rank in prop_oneof![1..20usize, Just(32), Just(128)],
        items in 1..250usize,
        seed in any::<u64>(),
        steps in prop::sample::select(&[1.0f32, 3.0, 1e6][..]),
        fall in prop::sample::select(&[1.0f32, 0.7, 0.01][..]),
        skew in 0..4i32,
        unit in prop::sample::select(&[1e-21f32, 1e-3, 1.0, 1e6][..]),
        bias_share in prop::sample::select(&[0.0f32, 1.0, 30.0][..]),
        repeats in any::<bool>(),
        rated in prop::collection::btree_set(0..250u16, 0..100),
        count in prop_oneof![0..12usize, Just(300)],
    ) -> Case {
        let (mut biases, mut factors) = (Vec::new(), Vec::new());
        for row in 0..=items as u64 {
            let rng = &mut picorec::seeded(seed ^ if repeats { row % 7 } else { row });
            let mut value = || (uniform(rng) * steps).round() / steps;
            let length = value().powi(skew) * unit;
            biases.push(value() * bias_share * unit * unit);
            factors.extend((0..rank as i32).map(|axis| value() * length * fall.powi(axis)));
        }
        Case { rank, biases, factors, rated: Vec::from_iter(rated), count }
    }
}

proptest! {
    #![proptest_config(crate::seeded_cases(600))]

    #[test]
    fn in_f32(case in cases()) {
        let (model, items) = (case.predictor(), case.biases.len() - 1);
        let mut memory = vec![0.0; ScanOrder::memory(items)];
        let order = ScanOrder::new(&model, &mut memory).unwrap();
        let skip = |item: ItemId| case.rated.contains(&(item.0 as u16));
        let [mut pruned, mut full] = [(); 2].map(|()| vec![Scored::default(); case.count]);
        for user in [UserId(0), UserId::UNKNOWN] {
            prop_assert_eq!(order.recommend(&model, model.user(user), skip, &mut pruned), model.recommend(user, skip, &mut full));
        }
    }

    #[test]
    fn in_int8(case in cases()) {
        let (predictor, items) = (case.predictor(), case.biases.len() - 1);
        let mut memory = vec![0.0; Int8Items::memory(items, case.rank)];
        let (int8, order) = Int8Items::quantize(&predictor, &mut memory).unwrap();
        let rated = Rated { ends: &[case.rated.len() as u32], items: RatedItems::Narrow(&case.rated) };
        let model = Model { predictor, int8, order, rated, ..Model::default() };
        let recommender = model.int8_recommender().unwrap();
        for user in [UserId(0), UserId::UNKNOWN] {
            // A list with room for every item can skip none.
            let (mut pruned, mut all) = (vec![Scored::default(); case.count], vec![Scored::default(); items + 1]);
            let (all, _) = recommender.recommend(user, &mut all);
            prop_assert_eq!(recommender.recommend(user, &mut pruned).0, &all[..case.count.min(all.len())]);

            let unrated = (0..items as u32).map(ItemId).filter(|&item| !rated.of(user).contains(item));
            let predicted = unrated.map(|id| Scored { id, score: recommender.predict(user, id).score });
            prop_assert!(all.is_sorted_by(|first, second| first.score >= second.score));
            prop_assert_eq!(best_by_sorting(all.to_vec(), items), best_by_sorting(predicted.collect(), items));
        }
    }
}

#[test]
fn turning_and_rounding_keep_the_predictions() {
    let rng = &mut picorec::seeded(1);
    let mut values = |count| Vec::from_iter((0..count).map(|_| uniform(rng)));
    let original =
        Case { rank: 13, biases: values(201), factors: values(201 * 13), rated: vec![], count: 0 };
    let mut turned = Case {
        biases: original.biases.clone(),
        factors: original.factors.clone(),
        rated: vec![],
        ..original
    };
    let (user, items) = turned.factors.split_at_mut(13);
    turn_to_principal_axes(user, items, 13, &mut vec![0.0; axes_memory(13)]).unwrap();
    let energy =
        |axis: usize| items.iter().skip(axis).step_by(13).map(|value| value * value).sum::<f32>();
    assert!(energy(0) > energy(6) && energy(6) > energy(12));

    let (predictor, mut memory) = (turned.predictor(), vec![0.0; Int8Items::memory(200, 13)]);
    let (int8, order) = Int8Items::quantize(&predictor, &mut memory).unwrap();
    let model = Model { predictor, int8, order, ..Model::default() };
    for item in (0..200).map(ItemId) {
        let exact = original.predictor().predict(UserId(0), item).score;
        assert!((predictor.predict(UserId(0), item).score - exact).abs() < 1e-5);
        assert!(
            (model.int8_recommender().unwrap().predict(UserId(0), item).score - exact).abs() < 0.04
        );
    }
}
