//! Training from start to finish, and when to stop.

use rand_core::Rng;

use super::schedule::Schedule;
use super::sgd::{Block, rmse};
use super::{Factors, FactorsError, Predictor, Sgd, Table};
use crate::ratings::Scale;
use crate::{OneThread, Rating, Workers, draw};

/// A smaller holdout says nothing about when to stop.
const MIN_HOLDOUT: usize = 20;
/// A larger holdout says no more.
const MAX_HOLDOUT: usize = 200_000;
const EPOCHS_WITHOUT_HOLDOUT: u32 = 100;
const MAX_EPOCHS: u32 = 200;
/// The search ends after this many epochs that do not improve on the best by [`MIN_GAIN`].
const PATIENCE: u32 = 10;
const MIN_GAIN: f32 = 2e-4;

/// How an epoch went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Epoch {
    /// From 1. It starts again when the search is over.
    pub number: u32,
    /// How many epochs this run has, or `None` while the search for that number goes on.
    pub planned: Option<u32>,
    /// The RMSE of each training rating's error just before its update.
    pub train_rmse: f32,
    /// The RMSE on the held-out ratings after the epoch, if there are any.
    pub holdout_rmse: Option<f32>,
}

impl<Users: Table<K>, Items: Table<K>, const K: usize> Factors<Users, Items, K> {
    /// Trains from scratch, shuffling `ratings`. Returns the last epoch.
    pub fn fit(
        &mut self,
        ratings: &mut [Rating],
        sgd: &Sgd,
        rng: &mut impl Rng,
    ) -> Result<Epoch, FactorsError> {
        self.fit_with(ratings, sgd, rng, &OneThread, &mut |_, _| {})
    }

    /// [`Self::fit`] on the caller's threads, with a call after each epoch.
    pub fn fit_with(
        &mut self,
        ratings: &mut [Rating],
        sgd: &Sgd,
        rng: &mut impl Rng,
        workers: &impl Workers,
        observe: &mut dyn FnMut(&Epoch, &Predictor<'_>),
    ) -> Result<Epoch, FactorsError> {
        sgd.check(K)?;
        let count = ratings.len();
        let held = sgd.holdout.map(|share| (share * count as f32 + 0.5) as usize);
        let (epochs, held) = match (sgd.epochs, held.unwrap_or((count / 10).min(MAX_HOLDOUT))) {
            (Some(epochs), _) => (epochs, held.unwrap_or(0)),
            (None, ..MIN_HOLDOUT) => (EPOCHS_WITHOUT_HOLDOUT, 0),
            (None, held) => {
                let best = self.run(draw(ratings, held, rng), None, sgd, rng, workers, observe)?;
                // More ratings make the same number of updates in fewer epochs.
                let trained_share = 1.0 - held as f32 / count as f32;
                (((best.number as f32 * trained_share + 0.5) as u32).max(1), 0)
            }
        };
        self.run(draw(ratings, held, rng), Some(epochs), sgd, rng, workers, observe)
    }

    /// Returns the last of `planned` epochs or, with no plan, the best on the holdout.
    fn run(
        &mut self,
        (train, holdout): (&mut [Rating], &mut [Rating]),
        planned: Option<u32>,
        sgd: &Sgd,
        rng: &mut impl Rng,
        workers: &impl Workers,
        observe: &mut dyn FnMut(&Epoch, &Predictor<'_>),
    ) -> Result<Epoch, FactorsError> {
        if train.is_empty() {
            return Err(FactorsError::NoRatings);
        }
        let scale = Scale::of(train);
        let first_pace = sgd.pace(&scale, 0);
        self.start(sgd, scale)?;
        self.meet(train, &first_pace, rng)?;
        // A model that does clearly worse than its random start is running away.
        let start_noise = first_pace.start_deviation * first_pace.start_deviation * 12.0;
        let runaway_rmse =
            1.25 * (scale.deviation + (scale.mean - self.offset).abs()) + start_noise;

        let count = train.len();
        let schedule = Schedule::new(train, rng);
        let mut kept = Epoch::default();
        for number in 1..=planned.unwrap_or(MAX_EPOCHS) {
            let (users, items) = (Block::whole(&mut self.users), Block::whole(&mut self.items));
            let squares =
                schedule.run(users, items, self.offset, &sgd.pace(&scale, number - 1), workers);
            let train_rmse = rmse(squares, count);
            self.ensure(train_rmse <= runaway_rmse)?;
            let predictor = self.predictor();
            let holdout_rmse = (!holdout.is_empty()).then(|| predictor.errors(holdout).rmse());
            let epoch = Epoch { number, planned, train_rmse, holdout_rmse };
            observe(&epoch, &predictor);
            let to_beat = kept.holdout_rmse.map(|best| best * (1.0 - MIN_GAIN));
            if planned.is_some() || to_beat.is_none() || holdout_rmse < to_beat {
                kept = epoch;
            } else if number >= kept.number + PATIENCE {
                break;
            }
        }
        self.ensure(self.is_finite())?;
        Ok(kept)
    }
}
