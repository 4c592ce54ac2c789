//! How many neighbours vote and, for items, which they are.

use super::comparer::{Cell, Comparer, Residuals};
use crate::arena::{Arena, words_for};
use crate::factors::Predictor;
use crate::rank::{Scored, Top};
use crate::ratings::{CapacityError, Sparse};
use crate::slices::{row, rows_mut};
use crate::{ItemId, Workers, workers};

/// Each job has cells of its own, so there are few.
const JOBS: usize = 8;

/// The neighbours of a `user-knn` or `item-knn` model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nearest<'a> {
    /// Their number. Then, for items, that many words to each: a neighbour in the upper 24 bits and
    /// the root of its similarity, in 255ths, in the lower 8.
    pub(crate) words: &'a [u32],
}

impl<'a> Nearest<'a> {
    /// The most neighbours.
    pub const MAX: usize = 256;

    /// For `user-knn`, which finds its `count` neighbours when it is asked.
    pub fn users(count: &'a u32) -> Self {
        Self { words: core::slice::from_ref(count) }
    }

    /// How long the memory for [`Self::items`] must be.
    pub const fn memory(items: usize, count: usize) -> usize {
        let cells = items.saturating_mul(JOBS * Comparer::WORDS_TO_A_ROW);
        words_for(&[items.saturating_mul(count).saturating_add(1), cells])
    }

    /// For `item-knn`: finds each item's `count` nearest, from 1 to [`Self::MAX`].
    pub fn items(
        [by_user, by_item]: [Sparse<'_>; 2],
        baseline: &Predictor<'_>,
        count: usize,
        memory: &'a mut [f32],
        workers: &impl Workers,
    ) -> Result<Self, CapacityError> {
        let (items, mut arena) = (by_item.row_count(), Arena::new(memory));
        ((1..=Self::MAX).contains(&count) && items < 1 << 24).then_some(()).ok_or(CapacityError)?;
        let words = arena.take::<u32>(items.saturating_mul(count).saturating_add(1))?;
        let (stored_count, mut lists) = words.split_first_mut().ok_or(CapacityError)?;
        *stored_count = count as u32;

        let residuals = Residuals { rows: by_user, columns: by_item, baseline: *baseline }.turned();
        let cells = rows_mut(arena.take::<Cell>(items.saturating_mul(JOBS))?, items);
        let jobs = workers::runs_of::<JOBS>(&by_item, 10).zip(cells);
        let jobs = jobs.filter_map(|(run, cells)| {
            Some((run.start, lists.split_off_mut(..run.len() * count)?, cells))
        });
        let work = |(start, lists, cells): &mut (usize, &mut [u32], &mut [Cell])| {
            let (mut comparer, mut places) =
                (Comparer::new(residuals, cells), [Scored::default(); Self::MAX]);
            for (offset, list) in rows_mut(lists, count).enumerate() {
                let (item, mut top) =
                    (*start + offset, Top::new(places.get_mut(..count).unwrap_or_default()));
                comparer.compare_row(item, |other, similarity| {
                    if other != item {
                        top.offer(other as u32, similarity);
                    }
                });
                for (word, neighbour) in list.iter_mut().zip(top.finish()) {
                    *word = neighbour.id << 8
                        | u32::from((crate::kernel::sqrt(neighbour.score) * 255.0 + 0.5) as u8);
                }
            }
        };
        workers::run_each(workers, jobs, work, |()| {});
        Ok(Self { words })
    }

    /// How many neighbours vote at most. It is 0 for a model of another kind.
    pub fn count(&self) -> usize {
        self.words.first().map_or(0, |&count| count as usize)
    }

    /// An item's neighbours, nearest first, with their similarities.
    #[inline]
    pub fn of(&self, item: ItemId) -> impl Iterator<Item = (ItemId, f32)> + Clone + use<'a> {
        let list = row(self.words.get(1..).unwrap_or_default(), item.index(), self.count());
        list.iter().take_while(|&&word| word as u8 > 0).map(|&word| {
            let root = f32::from(word as u8) * (1.0 / 255.0);
            (ItemId::at((word >> 8) as usize), root * root)
        })
    }
}
