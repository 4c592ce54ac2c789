//! The owned forms of what a model borrows.

use anyhow::{Context, Result};
use picorec::model::{Rated, RatedItems};
use picorec::ratings::{Entry, Sparse};
use picorec::{Rating, Ratings};

pub fn store(ratings: &[Rating]) -> Result<Ratings<&[Rating]>> {
    Ratings::from_sorted(ratings)
        .with_context(|| format!("a value adds up to over {:e}", Rating::LIMIT))
}

/// What a [`Sparse`] borrows.
#[derive(Default)]
pub struct SparseBuffers {
    ends: Vec<u32>,
    entries: Vec<Entry>,
}

impl SparseBuffers {
    /// Adds a row, whose entries are in order of column.
    pub fn push(&mut self, row: impl IntoIterator<Item = Entry>) {
        self.entries.extend(row);
        self.ends.push(self.entries.len() as u32);
    }

    pub fn view(&self) -> Sparse<'_> {
        Sparse::new(&self.ends, &self.entries)
    }

    pub fn by_user(&mut self, ratings: &Ratings<&[Rating]>, users: usize) -> Result<Sparse<'_>> {
        self.resize(ratings, users);
        Ok(Sparse::by_user(ratings, &mut self.ends, &mut self.entries)?)
    }

    pub fn by_item(&mut self, ratings: &Ratings<&[Rating]>, items: usize) -> Result<Sparse<'_>> {
        self.resize(ratings, items);
        Ok(Sparse::by_item(ratings, &mut self.ends, &mut self.entries)?)
    }

    fn resize(&mut self, ratings: &Ratings<&[Rating]>, rows: usize) {
        self.ends.resize(rows, 0);
        self.entries.resize(ratings.as_slice().len(), Entry::default());
    }
}

/// Who rated what, and how many rated each item.
#[derive(Default)]
pub struct RatedBuffers {
    pub item_counts: Vec<u32>,
    ends: Vec<u32>,
    narrow: Vec<u16>,
    wide: Vec<u32>,
}

impl RatedBuffers {
    /// From users and items in rising order.
    pub fn new(pairs: impl Iterator<Item = (usize, usize)>, users: usize, items: usize) -> Self {
        let mut own = Self { item_counts: vec![0; items], ends: vec![0; users], ..Self::default() };
        let is_narrow = items <= 1 << 16;
        if is_narrow {
            own.narrow.reserve(pairs.size_hint().0)
        } else {
            own.wide.reserve(pairs.size_hint().0)
        }
        for (end, (user, item)) in (1..).zip(pairs) {
            own.item_counts[item] += 1;
            own.ends[user] = end;
            if is_narrow { own.narrow.push(item as u16) } else { own.wide.push(item as u32) }
        }
        (1..users).for_each(|user| own.ends[user] = own.ends[user].max(own.ends[user - 1]));
        own
    }

    pub fn of(ratings: &[Rating], users: usize, items: usize) -> Self {
        Self::new(
            ratings.iter().map(|rating| (rating.user.index(), rating.item.index())),
            users,
            items,
        )
    }

    pub fn view(&self) -> Rated<'_> {
        let items = if self.wide.is_empty() {
            RatedItems::Narrow(&self.narrow)
        } else {
            RatedItems::Wide(&self.wide)
        };
        Rated { ends: &self.ends, items }
    }
}
