//! People who were not in the training data.

use nalgebra::{DMatrix, DVector};
use picorec::factors::{Implicit, Predictor, Side, axes_memory, turn_to_principal_axes};
use picorec::model::{Feedback, Int8Items, Prior};
use picorec::ratings::{CapacityError, Entry, Scale};
use picorec::{Model, UserId};
use proptest::prelude::*;

use crate::alternating::{implicit, observed};
use crate::{tastes, uniform};

fn with_prior(predictor: Predictor<'_>, feedback: Feedback) -> Model<'_> {
    let prior =
        Prior::new(&predictor, feedback, vec![0.0; Prior::memory(predictor.rank)].leak()).unwrap();
    Model { predictor, prior, ..Model::default() }
}

/// The bias, then the factors.
fn folded(model: &Model, history: &[Entry]) -> DVector<f64> {
    let mut memory = vec![0.0; Model::newcomer_memory(model.predictor.rank)];
    let row = model.newcomer(history, &mut memory).unwrap().row().unwrap();
    DVector::from_vec([&[row.bias], row.factors].concat()).cast()
}

#[test]
fn someone_who_was_trained_on_events_folds_in_to_their_own_row() {
    let liked: Vec<_> =
        tastes(60, 40, 0.6).into_iter().filter(|rating| rating.value > 3.2).collect();
    let data = observed(&liked, 60, 40);
    let (mut predictor, feedback) = implicit::<8>(
        Implicit { rank: 5, sweeps: 200, confidence: Some(4.0), regularization: Some(3.0) },
        &data,
    );
    let (mut users, mut items) =
        (predictor.users.factors.to_vec(), predictor.items.factors.to_vec());
    turn_to_principal_axes(&mut users, &mut items, 5, &mut vec![0.0; axes_memory(5)]).unwrap();
    (predictor.users.factors, predictor.items.factors) = (&users, &items);
    let model = with_prior(predictor, feedback);
    for (user, trained) in
        (0..60).filter_map(|user| Some((user, predictor.user(UserId(user as u32))?)))
    {
        let trained = DVector::from_vec([&[0.0], trained.factors].concat()).cast();
        assert!((folded(&model, data.by_user.row(user)) - trained).norm() < 5e-3);
    }

    let mut memory = [0.0; Model::newcomer_memory(5)];
    let nothing_known = [Entry { index: 3, value: 0.0 }, Entry { index: 99, value: 1.0 }];
    assert_eq!(model.newcomer(&nothing_known, &mut memory).unwrap().row(), None);
    assert_eq!(model.newcomer(&[], &mut memory[1..]).err(), Some(CapacityError));
}

proptest! {
    #![proptest_config(crate::seeded_cases(100))]

    #[test]
    fn folding_in_is_the_ridge_regression_from_f32_and_int8(rank in 1..40usize, count in 1..60usize, seed in any::<u64>()) {
        let rng = &mut picorec::seeded(seed);
        let mut values = |len| Vec::from_iter((0..len).map(|_| uniform(rng)));
        let (biases, factors, ratings) = (values(count), values(count * rank), values(count));
        let (users, items) = (Side { biases: &[0.5], factors: &vec![0.5; rank] }, Side { biases: &biases, factors: &factors });
        let predictor = Predictor { scale: Scale { min: -1.0, max: 1.0, ..Scale::default() }, offset: 0.25, rank, users, items };
        let history = Vec::from_iter((0..).zip(&ratings).map(|(index, &value)| Entry { index, value }));

        let design = DMatrix::from_row_slice(count, rank, &factors).cast::<f64>().insert_column(0, 1.0);
        let targets = (DVector::from_vec(ratings) - DVector::from_row_slice(&biases)).add_scalar(-0.25).cast();
        let normal = design.transpose() * &design + DMatrix::identity(rank + 1, rank + 1) * 2.0 * (1.0 + 20.0 / (count as f64 + 15.0));
        let exact = normal.try_inverse().unwrap() * design.transpose() * targets;

        let mut model = with_prior(predictor, Feedback::Ratings { noise: 0.5 });
        prop_assert!((folded(&model, &history) - &exact).norm() < 1e-4);
        let mut memory = vec![0.0; Int8Items::memory(count, rank)];
        (model.int8, model.predictor.items) = (Int8Items::quantize(&predictor, &mut memory).unwrap().0, Side::default());
        prop_assert!((folded(&model, &history) - &exact).norm() < 0.03);
    }
}
