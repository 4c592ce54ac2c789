//! What a model expects of a person before it knows anything of them.

use crate::factors::Predictor;
use crate::ratings::CapacityError;
use crate::slices;
use crate::{Errors, UserId};

/// What a history says, and how much to make of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feedback {
    /// Ratings on the model's scale.
    Ratings {
        /// The variance that a newcomer's ratings are taken to have about the truth.
        noise: f32,
    },
    /// Numbers of events. Zero is none, and a negative value is a dislike.
    Events {
        /// `n` events weigh `confidence · ln(1 + n)` more than none.
        confidence: f32,
        /// λ is `ridge + growth · √(items chosen + 1)`.
        ridge: f32,
        /// See `ridge`.
        growth: f32,
    },
}

impl Feedback {
    /// For a model of ratings, from its errors on ratings that it was trained on, if there are any.
    ///
    /// Trained rows are shrunk, and so vary less than people do. Half of the error makes up for it.
    pub fn of_ratings(model: &Predictor<'_>, errors: Option<&Errors>) -> Self {
        let (deviation, error) = (model.scale.deviation, errors.map(Errors::rmse));
        let error = error.unwrap_or(0.75 * deviation);
        Self::Ratings { noise: 0.5 * error * error + 1e-3 * deviation * deviation }
    }
}

/// A number of events as a signed strength. The hundredth play says less than the first.
#[inline(never)]
pub(crate) fn event_strength(count: f32) -> f32 {
    // The logarithm of 1 + count, to 1e-6, in a third of the code of libm's.
    let bits = (1.0 + count.abs()).to_bits();
    let mantissa = f32::from_bits(bits & 0x7F_FFFF | 0x3F80_0000);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series =
        [9.0, 7.0, 5.0, 3.0, 1.0].iter().fold(0.0, |sum, odd| sum * ratio * ratio + 2.0 / odd);
    (((bits >> 23) as i32 - 127) as f32 * core::f32::consts::LN_2 + series * ratio).copysign(count)
}

/// By Newton's method, which spares a chip with no FPU 500 bytes.
fn root(count: usize) -> f32 {
    let square = count as i32 as f32;
    (0..3).fold(f32::from_bits((square.to_bits() >> 1) + 0x1FC0_0000), |root, _| {
        0.5 * (root + square / root)
    })
}

/// What an event adds to its pair's weight, and its whole weight times its target of 1 or 0.
#[inline(always)]
pub(crate) fn event_pull(strength: f32) -> (f32, f32) {
    (strength.abs(), if strength.is_sign_negative() { 0.0 } else { 1.0 + strength })
}

/// The part of a model that folds newcomers in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prior<'a> {
    /// The confidence, which is 0 for ratings, and the growth. Then the ridge of the bias and of
    /// each factor, where 0 holds it at zero.
    pub(crate) values: &'a [f32],
}

impl<'a> Prior<'a> {
    /// How long the memory for [`Self::new`] must be.
    pub const fn memory(rank: usize) -> usize {
        rank.saturating_add(3)
    }

    /// Measures a model that is on its [principal axes](crate::factors::turn_to_principal_axes).
    pub fn new(
        model: &Predictor<'_>,
        feedback: Feedback,
        memory: &'a mut [f32],
    ) -> Result<Self, CapacityError> {
        let values = memory.get_mut(..Self::memory(model.rank)).ok_or(CapacityError)?;
        values.fill(0.0);
        let [stored_confidence, stored_growth, ridges @ ..] = values else {
            return Err(CapacityError);
        };
        let add_squares = |sums: &mut [f32], bias: f32, factors: &[f32]| {
            let row = core::iter::once(&bias).chain(factors);
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value);
        };
        let items = || slices::rows(model.items.factors, model.rank);
        match feedback {
            Feedback::Ratings { noise } => {
                let people =
                    (0..model.users.biases.len()).filter_map(|user| model.user(UserId::at(user)));
                let mut count =
                    people.map(|row| add_squares(ridges, row.bias, row.factors)).count();
                if count == 0 {
                    // Trainers split each factor about evenly between the sides.
                    count = items().map(|factors| add_squares(ridges, 0.0, factors)).count();
                }
                for ridge in ridges {
                    let own = noise * count as f32 / *ridge;
                    *ridge = if own.is_normal() { own } else { 0.0 };
                }
            }
            Feedback::Events { confidence, ridge, growth } => {
                (*stored_confidence, *stored_growth) = (confidence + f32::MIN_POSITIVE, growth);
                items().for_each(|factors| add_squares(ridges, 0.0, factors));
                ridges.iter_mut().skip(1).for_each(|squares| *squares += ridge);
            }
        }
        Ok(Self { values })
    }

    /// Whether a history holds numbers of events, and not ratings.
    #[inline]
    pub fn is_for_events(&self) -> bool {
        self.values.first().is_some_and(|confidence| confidence.to_bits() != 0)
    }

    pub(super) fn confidence(&self) -> f32 {
        self.values.first().copied().unwrap_or(0.0)
    }

    /// Gives the ridge of the bias, at 0, and of each factor, for a history of `len` items. That of a value to
    /// be held at zero is infinite.
    pub(super) fn ridges(&self, len: usize) -> impl Fn(usize) -> f32 {
        let (growth, ridges) =
            self.values.get(1..).and_then(<[f32]>::split_first).unwrap_or((&0.0, &[]));
        // A few ratings mislead more than their noise alone would say, as their errors go together.
        let (caution, grown) = if self.is_for_events() {
            (1.0, growth * root(len + 1))
        } else {
            (1.0 + 20.0 / (len + 15) as i32 as f32, 0.0)
        };
        move |axis| {
            ridges
                .get(axis)
                .filter(|ridge| ridge.to_bits() != 0)
                .map_or(f32::INFINITY, |ridge| ridge * caution + grown)
        }
    }
}
