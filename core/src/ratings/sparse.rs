use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{CapacityError, Rating, Ratings};
use crate::arena::{Arena, words_for};

/// One filled cell in a row of a [`Sparse`] matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Entry {
    /// The column.
    pub index: u32,
    /// The rating.
    pub value: f32,
}

impl Entry {
    /// The entry for a column, in a row that is in order of column.
    #[inline]
    pub(crate) fn find(row: &[Self], column: usize) -> Option<&Self> {
        row.get(row.binary_search_by_key(&(column as u32), |entry| entry.index).ok()?)
    }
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
    /// Rows that are laid out already: where each ends, and their entries in order of column.
    pub const fn new(ends: &'a [u32], entries: &'a [Entry]) -> Self {
        Self { ends, entries }
    }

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

    /// What [`Self::collect`] and [`Self::transposed`] take from an arena.
    pub(crate) const fn memory(rows: usize, entries: usize) -> usize {
        words_for(&[rows, entries.saturating_mul(2)])
    }

    /// From at most `capacity` cells that are in order of row.
    pub(crate) fn collect(
        cells: impl Iterator<Item = (usize, usize, f32)>,
        rows: usize,
        capacity: usize,
        arena: &mut Arena<'a>,
    ) -> Result<Self, CapacityError> {
        let (ends, entries) = (arena.take::<u32>(rows)?, arena.take::<Entry>(capacity)?);
        let mut count = 0;
        for (row, column, value) in cells {
            *entries.get_mut(count).ok_or(CapacityError)? = Entry { index: column as u32, value };
            count += 1;
            *ends.get_mut(row).ok_or(CapacityError)? = count as u32;
        }
        ends.iter_mut().fold(0, |last, end| {
            *end = last.max(*end);
            *end
        });
        Ok(Self { ends, entries: entries.get(..count).unwrap_or_default() })
    }

    /// A row to each of the `columns`.
    pub(crate) fn transposed<'t>(
        &self,
        columns: usize,
        arena: &mut Arena<'t>,
    ) -> Result<Sparse<'t>, CapacityError> {
        let cells = self.cells().map(|(row, column, value)| (column, row, value));
        Sparse::group(cells, arena.take(columns)?, arena.take(self.entries.len())?)
    }

    /// Each entry as `(row, column, value)`.
    pub(crate) fn cells(self) -> impl Iterator<Item = (usize, usize, f32)> + Clone + use<'a> {
        let of_row = move |row| {
            self.row(row).iter().map(move |entry| (row, entry.index as usize, entry.value))
        };
        (0..self.row_count()).flat_map(of_row)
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
