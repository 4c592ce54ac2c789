//! Predictions, where they come from, and how wrong they are.

use crate::kernel::sqrt;
use crate::ratings::Scale;

/// What a prediction rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Source {
    /// The whole model: both rows of factors, or the ratings of neighbours.
    Model,
    /// The mean and both biases.
    Biases,
    /// The mean and the person's bias; nothing is known of the item.
    UserBias,
    /// The mean and the item's bias; nothing is known of the person.
    ItemBias,
    /// The mean of all ratings.
    GlobalMean,
    /// How many ratings the item has. Only lists rest on this.
    Popularity,
}

impl Source {
    /// The name that the simulator prints.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Biases => "biases",
            Self::UserBias => "user-bias",
            Self::ItemBias => "item-bias",
            Self::GlobalMean => "global-mean",
            Self::Popularity => "popularity",
        }
    }
}

/// A predicted rating.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Prediction {
    /// The rating, kept on the scale. Show this.
    pub rating: f32,
    /// The rating before it was kept on the scale. Rank by this.
    pub score: f32,
    /// What it rests on.
    pub source: Source,
}

impl Prediction {
    #[inline]
    pub(crate) fn new(score: f32, source: Source, scale: &Scale) -> Self {
        Self { rating: scale.clamp(score), score, source }
    }
}

/// A running measure of prediction errors.
///
/// ```
/// let mut errors = picorec::Errors::default();
/// errors.add(3.0, 4.0);
/// errors.add(5.0, 4.0);
/// assert_eq!((errors.rmse(), errors.mae()), (1.0, 1.0));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    count: u64,
    absolute: f64,
    squared: f64,
}

impl Errors {
    /// Counts one prediction.
    #[inline]
    pub fn add(&mut self, predicted: f32, actual: f32) {
        let error = f64::from(predicted - actual);
        self.count += 1;
        self.absolute += error.abs();
        self.squared += error * error;
    }

    /// The root of the mean squared error; 0 before any prediction.
    pub fn rmse(&self) -> f32 {
        sqrt((self.squared / self.count.max(1) as f64) as f32)
    }

    /// The mean absolute error; 0 before any prediction.
    pub fn mae(&self) -> f32 {
        (self.absolute / self.count.max(1) as f64) as f32
    }
}
