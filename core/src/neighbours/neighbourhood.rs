//! One person against everyone, through the lists of who rated each item.

use zerocopy::{FromBytes, IntoBytes};

use super::{Overlap, Similarity, Tally, Voter};
use crate::ratings::{CapacityError, Entry, Sparse};
use crate::{ItemId, UserId};

/// Working memory for neighbour models. A [`Neighbourhood`] needs one for each person.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes)]
#[repr(C)]
pub struct Slot {
    overlap: Overlap,
    centre: f32,
    similarity: f32,
}

impl Slot {
    /// An unused slot, all zero.
    pub const EMPTY: Self = Self { overlap: Overlap::EMPTY, centre: 0.0, similarity: 0.0 };
    pub(crate) const WORDS: usize = size_of::<Self>() / size_of::<f32>();
    /// Enough to move the start of some words to a cache line.
    pub(crate) const SPARE: usize = crate::kernel::LINE.div_ceil(Self::WORDS);

    pub(crate) fn as_cells(slots: &mut [Self]) -> &[crate::model::Pair] {
        core::cell::Cell::from_mut(
            <[[u32; 2]]>::mut_from_bytes(slots.as_mut_bytes()).unwrap_or_default(),
        )
        .as_slice_of_cells()
    }

    pub(crate) fn as_words(slots: &mut [Self]) -> &mut [f32] {
        <[f32]>::mut_from_bytes(slots.as_mut_bytes()).unwrap_or_default()
    }
}

/// One person's similarity to everyone. Memory grows with the people, not with their pairs.
///
/// Swap the two matrices to compare items in place of people.
#[derive(Debug)]
pub struct Neighbourhood<'a> {
    similarity: Similarity,
    by_user: Sparse<'a>,
    by_item: Sparse<'a>,
    slots: &'a mut [Slot],
    /// Unknown for a newcomer.
    focus: Option<UserId>,
    centre: f32,
}

impl<'a> Neighbourhood<'a> {
    /// Needs a slot for each row of `by_user`.
    pub fn new(
        similarity: Similarity,
        by_user: Sparse<'a>,
        by_item: Sparse<'a>,
        slots: &'a mut [Slot],
    ) -> Result<Self, CapacityError> {
        let slots = slots.get_mut(..by_user.row_count()).ok_or(CapacityError)?;
        for (user, slot) in slots.iter_mut().enumerate() {
            let centre = similarity.centre(by_user.row(user).iter().map(|entry| entry.value));
            *slot = Slot { centre, ..Slot::EMPTY };
        }
        Ok(Self { similarity, by_user, by_item, slots, focus: None, centre: 0.0 })
    }

    /// Compares `user` with everyone.
    pub fn focus(&mut self, user: UserId) {
        self.focus_on(user, self.by_user.row(user.index()));
    }

    pub(crate) fn focus_on(&mut self, user: UserId, history: &[Entry]) {
        let clear = |slot: &mut Slot| (slot.overlap, slot.similarity) = (Overlap::EMPTY, 0.0);
        match self.focus.replace(user) {
            Some(UserId::UNKNOWN) => self.slots.iter_mut().for_each(clear),
            Some(previous) => self.for_each_reached(self.by_user.row(previous.index()), clear),
            None => {}
        }
        self.centre = self.similarity.centre(history.iter().map(|entry| entry.value));
        let centre = self.centre;
        for own in history {
            let own_value = own.value - centre;
            let slots = &mut *self.slots;
            let mut add = |other: &Entry| {
                if let Some(slot) = slots.get_mut(other.index as usize) {
                    slot.overlap.add(own_value, other.value - slot.centre);
                }
            };
            // Four to a turn, as the loop's own jumps can take a third of the time.
            let others = self.by_item.row(own.index as usize);
            let (fours, rest) =
                if crate::IS_HOST { others.as_chunks::<4>() } else { (&[][..], others) };
            fours.iter().for_each(|four| four.iter().for_each(&mut add));
            rest.iter().for_each(add);
        }
        let similarity = self.similarity;
        self.for_each_reached(history, |slot| slot.similarity = similarity.measure(&slot.overlap));
        if let Some(own) = self.slots.get_mut(user.index()) {
            own.similarity = 0.0;
        }
    }

    /// Everyone else whose similarity to the person in focus is not 0, with that similarity.
    pub fn neighbours(&self) -> impl Iterator<Item = (UserId, f32)> {
        let everyone = self.slots.iter().map(|slot| slot.similarity).enumerate();
        everyone.filter(|&(_, value)| value != 0.0).map(|(user, value)| (UserId::at(user), value))
    }

    /// Everyone but the person in focus who rated `item`.
    pub fn voters(&self, item: ItemId) -> impl Iterator<Item = Voter> {
        self.by_item.row(item.index()).iter().filter_map(|&Entry { index, value: rating }| {
            let user = UserId::at(index as usize);
            let &Slot { similarity, centre, .. } = self.slots.get(index as usize)?;
            (Some(user) != self.focus).then_some(Voter { user, similarity, rating, centre })
        })
    }

    /// The vote of [`Self::voters`].
    pub fn tally(&self, item: ItemId) -> Tally {
        Tally::of(self.centre, self.voters(item))
    }

    /// Visits, at least once, the slot of everyone who shares an item with a history.
    fn for_each_reached(&mut self, history: &[Entry], mut visit: impl FnMut(&mut Slot)) {
        let by_item = self.by_item;
        let lists = history.iter().map(|own| by_item.row(own.index as usize));
        if lists.clone().map(<[Entry]>::len).fold(0, usize::saturating_add) >= self.slots.len() {
            return self.slots.iter_mut().for_each(visit);
        }
        for other in lists.flatten() {
            if let Some(slot) = self.slots.get_mut(other.index as usize) {
                visit(slot);
            }
        }
    }
}
