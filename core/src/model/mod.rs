//! A trained model with all that serving it takes: names, who rated what, and the algorithm.
//!
//! Every part is borrowed, from a trainer's buffers or from an [image](crate::image).

mod int8;
mod names;
mod order;
mod rated;
mod recommender;

pub use int8::{Int8Items, Int8Recommender};
pub use names::Names;
pub use order::ScanOrder;
pub use rated::{Rated, RatedItems};
pub use recommender::Recommender;

use crate::Source;
use crate::factors::Predictor;
use crate::neighbours::Similarity;
use crate::ratings::Sparse;

/// How a model was trained, and so how it answers. The numbers are those that an image stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Algorithm {
    /// Factors and biases, by stochastic gradient descent.
    #[default]
    Sgd = 1,
    /// Factors alone, by stochastic gradient descent.
    TextbookSgd = 2,
    /// Biases, and factors from principal components.
    Svd = 3,
    /// Neighbours by [`Similarity::Cosine`], with biases to fall back on.
    Cosine = 4,
    /// Neighbours by [`Similarity::Centred`], with biases to fall back on.
    CentredCosine = 5,
    /// Biases alone.
    Baseline = 6,
    /// Lists by number of ratings, and predictions by item bias.
    Popular = 7,
}

impl Algorithm {
    pub(crate) const ALL: [Self; 7] = [
        Self::Sgd,
        Self::TextbookSgd,
        Self::Svd,
        Self::Cosine,
        Self::CentredCosine,
        Self::Baseline,
        Self::Popular,
    ];

    /// How it compares people, if it predicts from neighbours.
    pub const fn similarity(self) -> Option<Similarity> {
        match self {
            Self::Cosine => Some(Similarity::Cosine),
            Self::CentredCosine => Some(Similarity::Centred),
            _ => None,
        }
    }
}

/// A trained model. Parts that an algorithm does not need are empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Model<'a> {
    /// How it answers.
    pub algorithm: Algorithm,
    /// The scale, biases and factors.
    pub predictor: Predictor<'a>,
    /// The items as int8, in place of the predictor's.
    pub int8: Int8Items<'a>,
    /// Lets a list skip most items.
    pub order: ScanOrder<'a>,
    /// How many ratings each item has.
    pub item_counts: &'a [u32],
    /// Which items each person rated, to keep them out of that person's lists.
    pub rated: Rated<'a>,
    /// The ratings with a row to each person, for neighbours.
    pub by_user: Sparse<'a>,
    /// The ratings with a row to each item, for neighbours.
    pub by_item: Sparse<'a>,
    /// What people are called in the training data, in [`Names::order`].
    pub user_names: Names<'a>,
    /// What items are called in the training data, in [`Names::order`].
    pub item_names: Names<'a>,
    /// The items' names in a fraction of the space, where all are small numbers.
    pub item_numbers: &'a [u16],
    /// The items' titles, for display.
    pub titles: Names<'a>,
}

impl Model<'_> {
    /// A list's score as it is shown: kept on the scale, unless it is a number of ratings.
    pub fn shown_score(&self, score: f32, source: Source) -> f32 {
        if source == Source::Popularity { score } else { self.predictor.scale.clamp(score) }
    }

    /// How many items it knows.
    pub fn item_count(&self) -> usize {
        self.predictor.items.biases.len().max(self.int8.count()).max(self.item_counts.len())
    }
}
