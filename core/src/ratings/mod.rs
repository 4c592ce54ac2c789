//! Sparse ratings: a store that can change, and compressed rows for heavy reading.

mod scale;
mod sparse;
mod store;

pub use scale::Scale;
pub(crate) use scale::clamp;
pub(crate) use sparse::span;
pub use sparse::{Entry, Sparse};
pub use store::{FixedRatings, InsertError, Ratings, Unordered};

use crate::{Index, ItemId, UserId};

/// What one person thought of one item. Zero is a rating like any other.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Rating {
    /// Who rated.
    pub user: UserId,
    /// What they rated.
    pub item: ItemId,
    /// The rating, on any scale.
    pub value: f32,
}

impl Rating {
    /// The largest magnitude of a rating. Sums of squares stay finite below it.
    pub const LIMIT: f32 = 1e12;

    /// A rating from plain numbers.
    pub const fn new(user: Index, item: Index, value: f32) -> Self {
        Self { user: UserId(user), item: ItemId(item), value }
    }

    /// The order that [`Ratings`] keeps.
    #[inline]
    pub const fn key(&self) -> (UserId, ItemId) {
        (self.user, self.item)
    }

    #[inline]
    pub(crate) fn is_in_range(&self) -> bool {
        self.value.abs() <= Self::LIMIT
    }
}

/// A buffer is too short for the ids or the ratings given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[error("a buffer is too short for the ratings")]
pub struct CapacityError;
