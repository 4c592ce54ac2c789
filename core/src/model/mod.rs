//! A trained model with all that serving it takes: names, who rated what, and the algorithm.
//!
//! Every part is borrowed, from a trainer's buffers or from an [image](crate::image).

mod diversity;
mod exploration;
mod favourites;
mod fold_in;
mod graph;
mod int8;
mod names;
mod order;
mod person;
mod prior;
mod rated;
mod recommender;
mod shaping;
mod similar;
mod survey;

pub(crate) use graph::Pair;
pub use graph::{Graph, Purpose};
pub use int8::{Int8Items, Int8Recommender};
pub use names::Names;
pub use order::ScanOrder;
pub use person::Person;
pub use prior::{Feedback, Prior};
pub(crate) use prior::{event_pull, event_strength};
pub use rated::{Rated, RatedItems};
pub use recommender::{Focus, Recommender};
pub(crate) use shaping::Candidates;
pub use shaping::{Pick, Shaping};
pub use survey::Survey;

use crate::factors::{Placement, Predictor, Row};
use crate::neighbours::{Nearest, Similarity};
use crate::ratings::{Entry, Sparse};
use crate::{ItemId, Source};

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
    /// Factors and biases, by variational alternating least squares.
    Als = 8,
    /// Factors for events, by weighted alternating least squares.
    Implicit = 9,
    /// The votes of the nearest people.
    UserKnn = 10,
    /// The votes of the nearest items.
    ItemKnn = 11,
    /// Factors from the items' attributes alone.
    Content = 12,
    /// Factors that were trained elsewhere.
    Imported = 13,
}

impl Algorithm {
    /// In the order of their numbers.
    pub(crate) const ALL: [Self; 13] = [
        Self::Sgd,
        Self::TextbookSgd,
        Self::Svd,
        Self::Cosine,
        Self::CentredCosine,
        Self::Baseline,
        Self::Popular,
        Self::Als,
        Self::Implicit,
        Self::UserKnn,
        Self::ItemKnn,
        Self::Content,
        Self::Imported,
    ];

    /// How it compares people, if it is one of the two that let everyone vote.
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
    /// An approximate index for lists, if one was built.
    pub list_graph: Graph<'a>,
    /// Likewise for similar items.
    pub similar_graph: Graph<'a>,
    /// Folds newcomers in.
    pub prior: Prior<'a>,
    /// Items and their scores for a stranger, best first. An export keeps only the first.
    pub favourites: &'a [Entry],
    /// The neighbours that vote.
    pub nearest: Nearest<'a>,
    /// Places new items by their attributes.
    pub placement: Placement<'a>,
    /// What those attributes are called, in [`Names::order`].
    pub attribute_names: Names<'a>,
    /// For a survey, the noise in each item's ratings, as a multiple of the usual.
    pub item_noise: &'a [f32],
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
    /// A list's score as it is shown: kept on the scale, if it is a rating.
    pub fn shown_score(&self, score: f32, source: Source) -> f32 {
        let is_rating = source != Source::Popularity && !self.prior.is_for_events();
        if is_rating { self.predictor.scale.clamp(score) } else { score }
    }

    /// What a scan of the items' rows rests on.
    pub(crate) fn scan_source(&self, knows_person: bool) -> Source {
        match (knows_person, self.predictor.rank) {
            (false, _) if self.predictor.offset.to_bits() == 0 => Source::GlobalMean,
            (false, _) => Source::ItemBias,
            (true, 0) => Source::Biases,
            (true, _) => Source::Model,
        }
    }

    /// An item's bias and then its factors, from f32 or int8.
    #[inline]
    pub(crate) fn item_values(&self, item: ItemId) -> impl Iterator<Item = f32> + Clone {
        let row = self
            .predictor
            .items
            .any_row(item.index(), self.predictor.rank)
            .filter(|_| self.int8.count() == 0);
        let floats = row
            .into_iter()
            .flat_map(|row| core::iter::once(row.bias).chain(row.factors.iter().copied()));
        floats.chain(self.int8.values(item))
    }

    /// One score, with nothing to prepare. It may differ from a list's in the last digits.
    #[inline(never)]
    pub(crate) fn plain_score(&self, row: Option<Row<'_>>, item: ItemId) -> f32 {
        let Row { bias, factors } = row.unwrap_or(Row { bias: 0.0, factors: &[] });
        let (mut score, mut weight, mut rest) = (self.predictor.offset + bias, 1.0, factors.iter());
        self.read_item(item, &mut |value| {
            (score, weight) = (score + weight * value, rest.next().copied().unwrap_or(0.0))
        });
        score
    }

    /// How many items it knows.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn item_count(&self) -> usize {
        self.predictor
            .items
            .biases
            .len()
            .max(self.int8.count())
            .max(self.item_counts.len())
            .max(self.item_names.ends.len())
    }
}
