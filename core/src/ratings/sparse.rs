use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{CapacityError, Rating, Ratings};

/// One filled cell in a row of a [`Sparse`] matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Entry {
    /// The column.
    pub index: u32,
    /// The rating.
    pub value: f32,
}

/// Ratings as compressed rows in the caller's buffers: a row to each user, or a row to each item.
///
/// ```
/// use picorec::{Rating, Ratings, ratings::{Entry, Sparse}};
///
/// let ratings = Ratings::from_sorted([Rating::new(0, 1, 4.0), Rating::new(2, 1, 5.0)]).unwrap();
/// let (mut ends, mut entries) = ([0; 2], [Entry::default(); 2]);
/// let by_item = Sparse::by_item(&ratings, &mut ends, &mut entries)?;
/// assert_eq!(by_item.row(1)[1], Entry { index: 2, value: 5.0 });
/// # Ok::<(), picorec::ratings::CapacityError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sparse<'a> {
    pub(crate) ends: &'a [u32],
    pub(crate) entries: &'a [Entry],
}

impl<'a> Sparse<'a> {
    /// A row to each user. `ends` has a place for each user, and `entries` for each rating.
    pub fn by_user(
        ratings: &Ratings<impl AsRef<[Rating]>>,
        ends: &'a mut [u32],
        entries: &'a mut [Entry],
    ) -> Result<Self, CapacityError> {
        let cell = |rating: &Rating| (rating.user.index(), rating.item.index(), rating.value);
        Self::group(ratings.as_slice().iter().map(cell), ends, entries)
    }

    /// A row to each item. `ends` has a place for each item, and `entries` for each rating.
    pub fn by_item(
        ratings: &Ratings<impl AsRef<[Rating]>>,
        ends: &'a mut [u32],
        entries: &'a mut [Entry],
    ) -> Result<Self, CapacityError> {
        let cell = |rating: &Rating| (rating.item.index(), rating.user.index(), rating.value);
        Self::group(ratings.as_slice().iter().map(cell), ends, entries)
    }

    /// A stable counting sort of `(row, column, value)`.
    pub(crate) fn group(
        cells: impl Iterator<Item = (usize, usize, f32)> + Clone,
        ends: &'a mut [u32],
        entries: &'a mut [Entry],
    ) -> Result<Self, CapacityError> {
        ends.fill(0);
        for (row, ..) in cells.clone() {
            *ends.get_mut(row).ok_or(CapacityError)? += 1;
        }
        let mut total = 0u32;
        for end in &mut *ends {
            let count = core::mem::replace(end, total);
            total = total.checked_add(count).ok_or(CapacityError)?;
        }
        let entries = entries.get_mut(..total as usize).ok_or(CapacityError)?;
        for (row, column, value) in cells {
            let end = ends.get_mut(row).ok_or(CapacityError)?;
            *entries.get_mut(*end as usize).ok_or(CapacityError)? =
                Entry { index: column as u32, value };
            *end += 1;
        }
        Ok(Self { ends, entries })
    }

    /// The number of rows, empty ones included.
    pub fn row_count(&self) -> usize {
        self.ends.len()
    }

    /// A row's entries, in order of column. Empty past the last row.
    #[inline]
    pub fn row(&self, row: usize) -> &'a [Entry] {
        span(self.ends, row).and_then(|span| self.entries.get(span)).unwrap_or_default()
    }
}

/// Where a row lies, in any list that records where each row ends.
#[inline]
pub(crate) fn span(ends: &[u32], row: usize) -> Option<core::ops::Range<usize>> {
    let end = *ends.get(row)?;
    let start = ends.get(row.wrapping_sub(1)).copied().unwrap_or(0);
    Some(start as usize..end as usize)
}
