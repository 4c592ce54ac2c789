//! The settings of stochastic gradient descent, and what they come to in each epoch.

use super::FactorsError;
use crate::kernel::sqrt;
use crate::ratings::{Scale, clamp};

/// How to train. The default suits any rating scale and stops before it overfits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sgd {
    /// The textbook form: `r̂ = p·q` with no mean or biases, a Gaussian start with σ 0.1, and η and
    /// λ constant and in the ratings' own units.
    pub textbook: bool,
    /// η. Outside the textbook form it applies to standardised ratings, and falls with each epoch.
    pub learning_rate: Option<f32>,
    /// λ. Outside the textbook form it applies to standardised ratings, and falls with each epoch.
    pub regularization: Option<f32>,
    /// Run exactly this many epochs. Otherwise a holdout finds the number, and then the model is
    /// trained again on every rating.
    pub epochs: Option<u32>,
    /// The share of ratings held out, from 0 to below 1. By default there are none with `epochs`,
    /// and a tenth without.
    pub holdout: Option<f32>,
    /// Use only this many of each row's factors, and leave the rest zero.
    pub rank: Option<usize>,
}

/// The constants of one epoch's updates, in the ratings' own units. See [`Sgd::pace`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    pub(super) keep: f32,
    pub(super) gain: f32,
    pub(super) bias_keep: f32,
    pub(super) bias_gain: f32,
    pub(super) max_error: f32,
    pub(super) start_deviation: f32,
    pub(super) rank: usize,
}

impl Pace {
    #[inline(always)]
    pub(super) fn limit(&self, error: f32) -> f32 {
        clamp(error, -self.max_error, self.max_error)
    }
}

impl Sgd {
    /// The textbook form, for a fixed number of epochs.
    pub fn textbook(learning_rate: f32, regularization: f32, epochs: u32) -> Self {
        Self {
            textbook: true,
            learning_rate: Some(learning_rate),
            regularization: Some(regularization),
            epochs: Some(epochs),
            ..Self::default()
        }
    }

    /// What the settings come to for ratings on `scale`, after `epochs_done` epochs.
    pub fn pace(&self, scale: &Scale, epochs_done: u32) -> Pace {
        let rank = self.rank.unwrap_or(usize::MAX);
        if self.textbook {
            // The usual η and λ suit five stars. Larger ratings need smaller steps.
            let largest = if scale.max > -scale.min { scale.max } else { -scale.min };
            let unit = if largest > 5.0 { largest / 5.0 } else { 1.0 };
            let rate = self.learning_rate.unwrap_or(0.02 / unit);
            return Pace {
                keep: 1.0 - rate * self.regularization.unwrap_or(0.08 * unit),
                gain: rate,
                bias_keep: 1.0,
                bias_gain: 0.0,
                max_error: f32::INFINITY,
                start_deviation: 0.1,
                rank,
            };
        }
        // A small start and a falling λ bring in the strong patterns first and the noise last, so
        // the epoch at which to stop is the only thing left to choose.
        let age = epochs_done as f32;
        let rate = self.learning_rate.unwrap_or(0.1) / (1.0 + 0.3 * age);
        let regularization = self.regularization.unwrap_or(0.08) / (1.0 + 0.02 * age);
        let bias_rate = 0.1 * rate;
        let unit = if scale.deviation > 0.0 { scale.deviation } else { 1.0 };
        Pace {
            keep: 1.0 - rate * regularization,
            gain: rate / unit,
            bias_keep: 1.0 - bias_rate * regularization,
            bias_gain: bias_rate,
            // One huge play count must not throw its rows out of orbit.
            max_error: 4.0 * unit,
            start_deviation: 0.01 * sqrt(unit),
            rank,
        }
    }

    pub(super) fn check(&self, capacity: usize) -> Result<(), FactorsError> {
        let valid = self.learning_rate.is_none_or(|rate| rate > 0.0 && rate.is_finite())
            && self.regularization.is_none_or(|weight| weight >= 0.0 && weight.is_finite())
            && self.holdout.is_none_or(|share| (0.0..1.0).contains(&share))
            && self.rank.is_none_or(|rank| (1..=capacity).contains(&rank))
            && self.epochs != Some(0);
        valid.then_some(()).ok_or(FactorsError::OutOfRange)
    }
}
