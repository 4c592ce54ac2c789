//! Collaborative filtering: predict from the people, or the items, whose ratings are alike.
//!
//! [`Similarity`] answers one question at a time, straight from a store of ratings and with no
//! memory. [`Neighbourhood`] compares one person with everyone at once. Both give the same bits.
//! [`Nearest`] is for the more accurate `user-knn` and `item-knn`, which a
//! [`Recommender`](crate::model::Recommender) serves.
//!
//! ```
//! use picorec::{ItemId, Rating, Ratings, UserId, neighbours::Similarity};
//!
//! let ratings = Ratings::from_sorted([
//!     Rating::new(0, 0, 5.0), Rating::new(0, 1, 1.0),
//!     Rating::new(1, 0, 1.0), Rating::new(1, 1, 5.0), Rating::new(1, 2, 4.0),
//! ]).unwrap();
//! let (ann, bob) = (UserId(0), UserId(1));
//! assert!(Similarity::Cosine.between(&ratings, ann, bob) > 0.0);
//! assert!(Similarity::Centred.between(&ratings, ann, bob) < 0.0);
//! assert_eq!(Similarity::Cosine.tally(&ratings, ann, ItemId(2)).score(), Some(4.0));
//! ```

mod ballot;
mod comparer;
mod nearest;
mod neighbourhood;
mod pairwise;

pub(crate) use ballot::Ballot;
pub use ballot::Vote;
pub(crate) use comparer::{Comparer, Residuals};
pub use nearest::Nearest;
pub use neighbourhood::{Neighbourhood, Slot};

use zerocopy::{FromBytes, IntoBytes};

use crate::UserId;
use crate::kernel::sqrt;
use crate::ratings::clamp;

/// How two people are compared, over the items that both rated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Similarity {
    /// The textbook form: `r_u·r_v / (‖r_u‖‖r_v‖)`.
    Cosine,
    /// The cosine of ratings less each person's mean, so that opposite taste is negative, times
    /// `n / (n + 5)` for `n` shared items.
    Centred,
}

impl Similarity {
    /// What is taken from each of a person's ratings.
    fn centre(self, ratings: impl ExactSizeIterator<Item = f32>) -> f32 {
        let count = ratings.len().max(1) as f64;
        match self {
            Self::Cosine => 0.0,
            // Summed in f64 so that a constant rater's deviations are exactly zero.
            Self::Centred => (ratings.map(f64::from).sum::<f64>() / count) as f32,
        }
    }

    #[inline]
    fn measure(self, overlap: &Overlap) -> f32 {
        let cosine = cosine(overlap.product, overlap.own_squares, overlap.other_squares);
        match self {
            Self::Cosine => cosine,
            Self::Centred => shrink(cosine, overlap.count),
        }
    }
}

/// The cosine from a dot product and two squared lengths; 0 where a length is.
#[inline]
pub(crate) fn cosine(product: f32, first_squares: f32, second_squares: f32) -> f32 {
    let lengths = sqrt(first_squares) * sqrt(second_squares);
    if lengths > 0.0 { clamp(product / lengths, -1.0, 1.0) } else { 0.0 }
}

/// Pulls a similarity that rests on few ratings towards zero.
#[inline]
pub(crate) fn shrink(similarity: f32, ratings: f32) -> f32 {
    similarity * ratings / (ratings + 5.0)
}

/// Sums over the items that two people share.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes)]
#[repr(C)]
struct Overlap {
    product: f32,
    other_squares: f32,
    own_squares: f32,
    count: f32,
}

impl Overlap {
    const EMPTY: Self = Self { product: 0.0, other_squares: 0.0, own_squares: 0.0, count: 0.0 };

    #[inline(always)]
    fn add(&mut self, own: f32, other: f32) {
        self.product += own * other;
        self.other_squares += other * other;
        self.own_squares += own * own;
        self.count += 1.0;
    }
}

/// Someone else who rated the item in question.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Voter {
    /// Who.
    pub user: UserId,
    /// How like the person asked about they are, from -1 to 1.
    pub similarity: f32,
    /// What they gave the item.
    pub rating: f32,
    /// Their mean rating under [`Similarity::Centred`], else 0.
    pub centre: f32,
}

/// The weighted vote behind a prediction: `centre + Σ sim·(rating − their centre) / Σ|sim|`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    centre: f32,
    sum: f32,
    weight: f32,
}

impl Tally {
    #[inline]
    fn of(centre: f32, voters: impl Iterator<Item = Voter>) -> Self {
        voters.fold(Self { centre, sum: 0.0, weight: 0.0 }, |tally, voter| Self {
            centre,
            sum: tally.sum + voter.similarity * (voter.rating - voter.centre),
            weight: tally.weight + voter.similarity.abs(),
        })
    }

    /// The predicted rating, or `None` when no voter has anything in common with the person.
    pub fn score(&self) -> Option<f32> {
        (self.weight > 0.0).then(|| self.centre + self.sum / self.weight)
    }

    /// The person's own mean rating under [`Similarity::Centred`], else 0.
    pub fn centre(&self) -> f32 {
        self.centre
    }

    /// A voter's part of the weight, `sim / Σ|sim|`.
    pub fn share(&self, voter: &Voter) -> f32 {
        if self.weight > 0.0 { voter.similarity / self.weight } else { 0.0 }
    }

    /// What a voter adds to the score.
    pub fn contribution(&self, voter: &Voter) -> f32 {
        self.share(voter) * (voter.rating - voter.centre)
    }
}
