//! What the trainers that solve a row at a time learn from.

use super::FactorsError;
use crate::Rating;
use crate::ratings::{Entry, Sparse};

/// What is known of each item apart from its ratings: tags, flags and numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a> {
    /// A row to each item, of the attributes that it has and how strongly, from 0 to 1.
    pub by_item: Sparse<'a>,
    /// How many attributes there are.
    pub count: usize,
}

/// Ratings or events, ready for [`Als`](super::Als) or [`Implicit`](super::Implicit).
#[derive(Clone, Copy, Debug, Default)]
pub struct Observations<'a> {
    /// A row to each person.
    pub by_user: Sparse<'a>,
    /// How many items there are.
    pub items: usize,
    /// None, or one to each entry of `by_user` with a mean of 1. See [`crate::exposure`].
    pub weights: &'a [f32],
    /// The items' attributes, if there are any.
    pub attributes: Attributes<'a>,
}

impl Observations<'_> {
    pub(super) const fn users(&self) -> usize {
        self.by_user.ends.len()
    }

    pub(super) const fn count(&self) -> usize {
        self.by_user.entries.len()
    }

    /// Each entry's user, item, value and weight.
    pub(super) fn cells(&self) -> impl Iterator<Item = (usize, usize, f32, f32)> + Clone {
        let weights = self.weights.iter().copied().chain(core::iter::repeat(1.0));
        self.by_user
            .cells()
            .zip(weights)
            .map(|((user, item, value), weight)| (user, item, value, weight))
    }

    pub(super) fn check(&self) -> Result<(), FactorsError> {
        let entries = self.by_user.entries;
        let in_range = |entry: &Entry| entry.value.abs() <= Rating::LIMIT;
        if entries.is_empty() {
            Err(FactorsError::NoRatings)
        } else if entries.iter().any(|entry| entry.index as usize >= self.items) {
            Err(FactorsError::Capacity)
        } else if entries.iter().all(in_range)
            && self.attributes.by_item.entries.iter().all(in_range)
            && (self.weights.is_empty() || self.weights.len() == entries.len())
            && self.weights.iter().all(|weight| (0.0..=Rating::LIMIT).contains(weight))
        {
            Ok(())
        } else {
            Err(FactorsError::OutOfRange)
        }
    }
}
