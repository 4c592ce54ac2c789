use super::blend::Blend;
use super::trace::Trace;
use crate::Model;

/// How much a device remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Profiles, which are numbered from 0.
    pub people: usize,
    /// Items in each profile.
    pub history: usize,
    /// Items in the summary of everyone, which speaks for someone new.
    pub crowd: usize,
}

impl Size {
    /// The most items in a profile or in the crowd.
    pub const MAX_ITEMS: usize = 4096;

    /// Within these bounds no size overflows, which spares a small chip the code to check each.
    pub(super) const fn is_possible(&self) -> bool {
        self.people <= usize::MAX >> 16
            && self.history.wrapping_sub(1) < Self::MAX_ITEMS
            && self.crowd <= Self::MAX_ITEMS
    }

    pub(super) const fn traces(&self) -> usize {
        self.people * self.history + self.crowd
    }

    /// How long the memory for [`super::Profiles::new`] must be, with a model of this rank. It is
    /// `usize::MAX` for a size that is out of range.
    pub const fn memory(&self, rank: usize) -> usize {
        if !self.is_possible() || rank > Model::MAX_RANK {
            return usize::MAX;
        }
        self.traces() * (size_of::<Trace>() / 4)
            + size_of::<Blend>() / 4
            + self.people * (rank + 2)
            + Model::newcomer_memory(rank)
    }
}
