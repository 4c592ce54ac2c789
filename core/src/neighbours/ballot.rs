//! The votes of the nearest people or items, for one person at a time.

use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use super::Nearest;
use super::comparer::{Comparer, Residuals};
use crate::arena::{Arena, words_for};
use crate::rank::{Scored, Top};
use crate::ratings::{CapacityError, Entry, Sparse};
use crate::{ItemId, slices};

/// A vote of this similarity for the baseline joins every tally, so that a few faint neighbours
/// cannot move a prediction far.
const DAMPING: f32 = 0.3;

/// One neighbour's part in a prediction by `user-knn` or `item-knn`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vote {
    /// The index of the person, or of the item.
    pub neighbour: usize,
    /// Above 0, and at most 1.
    pub similarity: f32,
    /// The rating behind the vote, less what the biases expect of it. For an event it is 1.
    pub residual: f32,
}

#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
struct Sums {
    votes: f32,
    weight: f32,
}

#[derive(Debug)]
pub(crate) struct Ballot<'a> {
    residuals: Residuals<'a>,
    nearest: Nearest<'a>,
    /// For people, each item's tally. For items, the person's own residual with a weight of 1.
    sums: &'a mut [Sums],
    /// Only people are compared when asked.
    comparer: Option<Comparer<'a>>,
    /// The nearest people and their similarities. The rest have 0.
    chosen: &'a mut [Entry],
    /// Where items vote and there is room: for each item, those that have it as a neighbour.
    fans: Sparse<'a>,
    /// Each item's tally by way of `fans`, which adds in another order than [`Self::tally`].
    rough: &'a mut [Sums],
}

impl<'a> Ballot<'a> {
    /// `users` is 0 where items vote.
    pub(crate) const fn memory(users: usize, items: usize) -> usize {
        let chosen = if users > 0 { 2 * Nearest::MAX } else { 0 };
        words_for(&[
            items.saturating_mul(2),
            users.saturating_mul(Comparer::WORDS_TO_A_ROW),
            chosen,
        ])
    }

    /// What item-knn can use beyond [`Self::memory`], to find the items with votes from a history.
    pub(crate) const fn memory_for_fans(items: usize, count: usize) -> usize {
        words_for(&[Sparse::memory(items, items.saturating_mul(count)), items.saturating_mul(2)])
    }

    pub(crate) fn new(
        residuals: Residuals<'a>,
        nearest: Nearest<'a>,
        [users, items]: [usize; 2],
        memory: &'a mut [f32],
    ) -> Result<Self, CapacityError> {
        let has_room_for_fans = crate::IS_HOST
            && users == 0
            && memory.len()
                >= Self::memory(0, items)
                    .saturating_add(Self::memory_for_fans(items, nearest.count()));
        let mut arena = Arena::new(memory);
        let mut ballot = Self {
            residuals,
            nearest,
            sums: arena.take(items)?,
            comparer: None,
            chosen: &mut [],
            fans: Sparse::default(),
            rough: &mut [],
        };
        if has_room_for_fans {
            let cells = (0..items).flat_map(|item| {
                nearest
                    .of(ItemId::at(item))
                    .map(move |(other, weight)| (other.index(), item, weight))
            });
            let (ends, entries) =
                (arena.take(items)?, arena.take(items.saturating_mul(nearest.count()))?);
            (ballot.fans, ballot.rough) =
                (Sparse::group(cells, ends, entries)?, arena.take(items)?);
        }
        if users > 0 {
            ballot.comparer = Some(Comparer::new(residuals, arena.take(users)?));
            ballot.chosen = arena.take(nearest.count().min(Nearest::MAX))?;
        }
        Ok(ballot)
    }

    /// Gets ready for the person with this history and bias, who is row `own` if they are stored.
    pub(crate) fn focus(&mut self, history: &[Entry], bias: f32, own: usize) {
        self.sums.fill(Sums::default());
        self.rough.fill(Sums::default());
        for entry in history.iter().filter(|_| crate::IS_HOST) {
            let residual = self.residuals.of(entry, bias);
            for fan in self.fans.row(entry.index as usize) {
                if let Some(sums) = self.rough.get_mut(fan.index as usize) {
                    (sums.votes, sums.weight) =
                        (sums.votes + fan.value * residual, sums.weight + fan.value);
                }
            }
        }
        let (residuals, sums) = (self.residuals, &mut *self.sums);
        let mut add = |ratings: &[Entry], bias, weight: f32| {
            for entry in ratings {
                if let Some(sums) = sums.get_mut(entry.index as usize) {
                    sums.votes += weight * residuals.of(entry, bias);
                    sums.weight += weight;
                }
            }
        };
        let Some(comparer) = &mut self.comparer else { return add(history, bias, 1.0) };
        choose(comparer, history, bias, own, self.chosen);
        for neighbour in self.chosen.iter().filter(|neighbour| neighbour.value > 0.0) {
            let user = neighbour.index as usize;
            add(residuals.rows.row(user), residuals.row_bias(user), neighbour.value);
        }
    }

    /// The votes on an item, nearest first.
    pub(crate) fn votes(&self, item: ItemId) -> impl Iterator<Item = Vote> {
        let people = self.chosen.iter().filter_map(move |&Entry { index, value: similarity }| {
            let neighbour = index as usize;
            let entry = Entry::find(self.residuals.rows.row(neighbour), item.index())
                .filter(|_| similarity > 0.0)?;
            Some(Vote {
                neighbour,
                similarity,
                residual: self.residuals.of(entry, self.residuals.row_bias(neighbour)),
            })
        });
        people.chain(self.nearest.of(item).filter_map(|(other, similarity)| {
            let own = self.sums.get(other.index()).filter(|own| own.weight > 0.0)?;
            Some(Vote { neighbour: other.index(), similarity, residual: own.votes })
        }))
    }

    /// The first figure of [`Self::tally`] but for rounding, if it is at hand.
    #[inline(always)]
    pub(crate) fn rough_shift(&self, item: usize) -> Option<f32> {
        let sums = if self.comparer.is_some() { &*self.sums } else { &*self.rough }.get(item)?;
        Some(sums.votes / (sums.weight + DAMPING))
    }

    /// `Σ similarity · residual / (Σ similarity + DAMPING)`, and that divisor. `None` with no vote.
    #[inline]
    pub(crate) fn tally(&self, item: ItemId) -> Option<(f32, f32)> {
        let mut total = Sums::default();
        if self.comparer.is_some() {
            total = *self.sums.get(item.index())?;
        }
        for (other, similarity) in self.nearest.of(item) {
            let own = self.sums.get(other.index())?;
            total = Sums {
                votes: total.votes + similarity * own.votes,
                weight: total.weight + similarity * own.weight,
            };
        }
        let divisor = total.weight + DAMPING;
        (total.weight > 0.0).then(|| (total.votes / divisor, divisor))
    }
}

/// Kept out of line, so that only `user-knn` needs the stack for it.
#[inline(never)]
fn choose(
    comparer: &mut Comparer<'_>,
    history: &[Entry],
    bias: f32,
    own: usize,
    chosen: &mut [Entry],
) {
    let mut places = [Scored::default(); Nearest::MAX];
    let mut top = Top::new(slices::row_mut(&mut places, 0, chosen.len()));
    comparer.compare(history, bias, |other, similarity| {
        if other != own {
            top.offer(other as u32, similarity);
        }
    });
    let mut list = top.finish().iter().map(|place| Entry { index: place.id, value: place.score });
    chosen.fill_with(|| list.next().unwrap_or_default());
}
