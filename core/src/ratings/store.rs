use core::ops::{Deref, DerefMut};

use super::Rating;
use crate::{ItemId, UserId, heap};

/// Ratings in order of user, then item, with one value to a pair.
///
/// `S` is the storage: an array ([`FixedRatings`]), a borrowed slice or a `Vec`.
///
/// ```
/// use picorec::{FixedRatings, ItemId, Rating, UserId, ratings::InsertError};
///
/// let mut ratings = FixedRatings::<1>::new();
/// assert_eq!(ratings.insert(Rating::new(0, 3, 4.0)), Ok(None));
/// assert_eq!(ratings.insert(Rating::new(0, 3, 5.0)), Ok(Some(4.0)));
/// assert_eq!(ratings.insert(Rating::new(1, 3, 2.0)), Err(InsertError::Full));
/// assert_eq!(ratings.remove(UserId(0), ItemId(3)), Some(5.0));
/// ```
#[derive(Clone, Debug)]
pub struct Ratings<S> {
    storage: S,
    len: usize,
}

/// Up to `N` ratings in an array. All zero when new, so a `static` costs no flash.
pub type FixedRatings<const N: usize> = Ratings<[Rating; N]>;

/// Why a rating was not stored. The store is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum InsertError {
    /// The pair is new and there is no room.
    #[error("the store of ratings is full")]
    Full,
    /// The value is NaN or beyond [`Rating::LIMIT`].
    #[error("the rating is not a number, or is too large")]
    OutOfRange,
}

impl<const N: usize> FixedRatings<N> {
    /// An empty store.
    pub const fn new() -> Self {
        Self::empty([Rating::new(0, 0, 0.0); N])
    }
}

impl<const N: usize> Default for FixedRatings<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: AsRef<[Rating]>> Ratings<S> {
    /// An empty store with room for as many ratings as `storage` is long.
    pub const fn empty(storage: S) -> Self {
        Self { storage, len: 0 }
    }

    /// A full store, or `None` unless the ratings are in range and strictly in [`Rating::key`] order.
    pub fn from_sorted(storage: S) -> Option<Self> {
        let ratings = storage.as_ref();
        let len = ratings.len();
        let sorted = ratings.is_sorted_by(|first, second| first.key() < second.key());
        (sorted && ratings.iter().all(Rating::is_in_range)).then_some(Self { storage, len })
    }

    /// Every rating, in order.
    pub fn as_slice(&self) -> &[Rating] {
        self.storage.as_ref().get(..self.len).unwrap_or_default()
    }

    /// One person's ratings, in order of item.
    pub fn of_user(&self, user: UserId) -> &[Rating] {
        let ratings = self.as_slice();
        let start = ratings.partition_point(|rating| rating.user < user);
        let end = ratings.partition_point(|rating| rating.user <= user);
        ratings.get(start..end).unwrap_or_default()
    }

    /// The value of a pair, if it was rated.
    pub fn get(&self, user: UserId, item: ItemId) -> Option<f32> {
        let position = self.find((user, item)).ok()?;
        Some(self.as_slice().get(position)?.value)
    }

    fn find(&self, key: (UserId, ItemId)) -> Result<usize, usize> {
        self.as_slice().binary_search_by_key(&key, Rating::key)
    }
}

impl<S: AsRef<[Rating]> + AsMut<[Rating]>> Ratings<S> {
    /// Stores a rating and returns the value that it replaced. Replacing works when full.
    pub fn insert(&mut self, rating: Rating) -> Result<Option<f32>, InsertError> {
        if !rating.is_in_range() {
            return Err(InsertError::OutOfRange);
        }
        let found = self.find(rating.key());
        let (start, end) = found.map_or_else(|gap| (gap, self.len + 1), |same| (same, same + 1));
        let places = self.storage.as_mut().get_mut(start..end).ok_or(InsertError::Full)?;
        let displaced = shift_in(places.iter_mut(), rating);
        self.len = self.len.max(end);
        Ok(found.ok().map(|_| displaced.value))
    }

    /// Removes a pair and returns its value.
    pub fn remove(&mut self, user: UserId, item: ItemId) -> Option<f32> {
        let start = self.find((user, item)).ok()?;
        let places = self.storage.as_mut().get_mut(start..self.len)?;
        self.len -= 1;
        Some(shift_in(places.iter_mut().rev(), Rating::default()).value)
    }

    /// Lends the ratings to a trainer that shuffles them. They are sorted again afterwards.
    pub fn unordered(&mut self) -> Unordered<'_> {
        Unordered(self.storage.as_mut().get_mut(..self.len).unwrap_or_default())
    }
}

/// Moves each rating one place along, with `first` in front. Returns the one that falls off.
fn shift_in<'a>(places: impl Iterator<Item = &'a mut Rating>, first: Rating) -> Rating {
    places.fold(first, |carried, place| core::mem::replace(place, carried))
}

/// A store's ratings as a slice that may be reordered. See [`Ratings::unordered`].
#[derive(Debug)]
pub struct Unordered<'a>(&'a mut [Rating]);

impl Deref for Unordered<'_> {
    type Target = [Rating];

    fn deref(&self) -> &[Rating] {
        self.0
    }
}

impl DerefMut for Unordered<'_> {
    fn deref_mut(&mut self) -> &mut [Rating] {
        self.0
    }
}

impl Drop for Unordered<'_> {
    fn drop(&mut self) {
        heap::sort(self.0, &|first, second| first.key() < second.key());
    }
}
