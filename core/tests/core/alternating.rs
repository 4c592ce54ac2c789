//! The trainers that solve a row at a time.

use nalgebra::{DMatrix, DVector};
use picorec::factors::{Als, FactorsError, Implicit, Observations, Predictor};
use picorec::model::Feedback;
use picorec::{ItemId, OneThread, Rating, UserId, exposure};
use proptest::prelude::*;

use crate::{sparse, tastes};

pub fn observed(ratings: &[Rating], users: usize, items: usize) -> Observations<'static> {
    Observations { by_user: sparse(ratings, users, items)[0], items, ..Observations::default() }
}

pub fn als(als: Als, data: &Observations) -> Result<Predictor<'static>, FactorsError> {
    als.fit(data, vec![0.0; als.memory(data)].leak(), &OneThread, &mut |_, _| {})
}

pub fn implicit<const K: usize>(
    settings: Implicit,
    data: &Observations,
) -> (Predictor<'static>, Feedback) {
    let memory = vec![0.0; settings.memory::<K>(data)].leak();
    let fitted =
        settings.fit::<K>(data, memory, &mut picorec::seeded(1), &OneThread, &mut |_| {}).unwrap();
    (fitted.predictor, fitted.feedback)
}

#[test]
fn als_finds_the_true_rank_and_reaches_the_noise() {
    let ratings = tastes(300, 200, 0.3);
    let (test, train): (Vec<_>, Vec<_>) =
        ratings.iter().partition(|rating| (rating.user.0 + rating.item.0) % 7 == 0);
    let model = als(Als::default(), &observed(&train, 300, 200)).unwrap();
    // The noise is uniform within 0.4, so its deviation is 0.23.
    assert!(model.errors(&test).rmse() < 0.25, "{}", model.errors(&test).rmse());
    assert!((2..=4).contains(&model.rank), "{}", model.rank);
}

#[test]
fn a_weight_of_zero_hides_a_rating_from_als() {
    let mut ratings = tastes(100, 80, 0.4);
    let clean = ratings.clone();
    ratings.iter_mut().step_by(4).for_each(|rating| rating.value = 6.0 - rating.value);
    let weights =
        Vec::from_iter((0..ratings.len()).map(|at| if at % 4 == 0 { 0.0 } else { 4.0 / 3.0 }));
    let data = observed(&ratings, 100, 80);
    let [plain, weighed] = [&[][..], &weights].map(|weights| {
        als(Als::default(), &Observations { weights, ..data }).unwrap().errors(&clean).rmse()
    });
    assert!(weighed < 0.26 && plain > 0.33, "{plain} {weighed}");
}

#[test]
fn implicit_solves_the_weighted_problem_whatever_the_padding() {
    let liked: Vec<_> =
        tastes(60, 40, 0.6).into_iter().filter(|rating| rating.value > 3.2).collect();
    let data = observed(&liked, 60, 40);
    let settings =
        Implicit { rank: 5, sweeps: 200, confidence: Some(4.0), regularization: Some(3.0) };
    let (model, feedback) = implicit::<8>(settings, &data);
    assert_eq!((model, feedback), implicit::<32>(settings, &data));

    let Feedback::Events { confidence, growth, .. } = feedback else { panic!() };
    let items = DMatrix::from_row_slice(40, 5, model.items.factors).cast::<f64>();
    for user in 0..60 {
        let (mut weights, mut targets, events) =
            (DVector::repeat(40, 1.0), DVector::zeros(40), data.by_user.row(user));
        for event in events {
            let weight = f64::from(1.0 + confidence * event.value.ln_1p());
            (weights[event.index as usize], targets[event.index as usize]) = (weight, weight);
        }
        let ridge =
            DMatrix::identity(5, 5) * f64::from(growth) * (events.len() as f64 + 1.0).sqrt();
        let normal = items.transpose() * DMatrix::from_diagonal(&weights) * &items + ridge;
        let exact = normal.try_inverse().unwrap() * items.transpose() * targets;
        assert!(
            (DVector::from_row_slice(&model.users.factors[5 * user..][..5]).cast() - exact).norm()
                < 5e-3
        );
    }
}

#[test]
fn wild_weights_are_tempered_to_half_the_sample_and_mild_ones_are_not() {
    let effective_share = |weights: &[f32]| {
        weights.len() as f32 / weights.iter().map(|weight| weight * weight).sum::<f32>()
    };
    let mut wild = Vec::from_iter((1..=1000).map(|rank| 1000.0 / rank as f32));
    assert!(
        exposure::for_training(&mut wild) < 0.7 && (0.5..0.52).contains(&effective_share(&wild))
    );
    assert_eq!(exposure::for_training(&mut [1.0, 2.0, 3.0]), 1.0);
    let mut one_huge = [[1.0; 99].as_slice(), &[1e6]].concat();
    exposure::for_testing(&mut one_huge);
    assert!((one_huge[99] / one_huge[0] / 1e5 - 1.0).abs() < 1e-3);
}

proptest! {
    #![proptest_config(crate::seeded_cases(150))]

    #[test]
    fn any_small_table_gives_finite_predictions_in_the_stated_memory(
        cells in prop::collection::btree_map((0..9u32, 0..12u32), -3..4i32, 1..100),
        unit in prop::sample::select(&[1e-20f32, 1.0, 1e11][..]),
        rank in 1..=8usize,
    ) {
        let ratings = Vec::from_iter(cells.iter().map(|(&(user, item), &value)| Rating::new(user, item, value as f32 * unit)));
        let data = observed(&ratings, 10, 13);
        for model in [als(Als { rank, sweeps: 30 }, &data).unwrap(), implicit::<8>(Implicit { rank, ..Implicit::default() }, &data).0] {
            prop_assert!(model.errors(&ratings).rmse().is_finite() && model.items.factors.iter().all(|factor| factor.is_finite()));
            prop_assert!(model.user(UserId(9)).is_none() && model.item(ItemId(12)).is_none());
        }
    }
}
