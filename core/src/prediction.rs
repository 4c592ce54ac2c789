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
    /// The person's row, and the item's attributes in place of its ratings.
    Attributes,
    /// How many people rated or chose the item. Only lists rest on this and the two below.
    Popularity,
    /// The item's bias, made less of the fewer ratings it has.
    PopularAndLiked,
    /// The mean of the people's factors.
    AveragePerson,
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
            Self::Attributes => "attributes",
            Self::Popularity => "popularity",
            Self::PopularAndLiked => "popular-and-liked",
            Self::AveragePerson => "average-person",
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
    weight: f64,
    absolute: f64,
    squared: f64,
}

impl Errors {
    /// Counts one prediction.
    #[inline]
    pub fn add(&mut self, predicted: f32, actual: f32) {
        self.add_weighted(predicted, actual, 1.0);
    }

    /// Counts one prediction as `weight` of them.
    #[inline]
    pub fn add_weighted(&mut self, predicted: f32, actual: f32, weight: f32) {
        let (error, weight) = (f64::from(predicted - actual), f64::from(weight));
        self.weight += weight;
        self.absolute += weight * error.abs();
        self.squared += weight * error * error;
    }

    fn mean(&self, sum: f64) -> f32 {
        if self.weight > 0.0 { (sum / self.weight) as f32 } else { 0.0 }
    }

    /// The root of the mean squared error; 0 before any prediction.
    pub fn rmse(&self) -> f32 {
        sqrt(self.mean(self.squared))
    }

    /// The mean absolute error; 0 before any prediction.
    pub fn mae(&self) -> f32 {
        self.mean(self.absolute)
    }
}
