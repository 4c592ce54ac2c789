//! Gives slots to random items, and works out each item's chance of being shown.
//!
//! With no groups, the slots draw evenly from all the items that could fill them. With groups, those
//! are dealt into a lot for each slot, whole groups at a time. So no cap is broken, and every chance
//! is exact.

use rand_core::Rng;

use super::shaping::{Candidates, Pick, Shaping};
use crate::ItemId;
use crate::random::{below, mix};
use crate::rank::{Rules, Scored};
use crate::ratings::clamp;

/// Lots are counted this many at a time.
const AT_ONCE: usize = 16;
/// After this many tries for each item, a draw from a lot of one has failed once in e⁶⁴ times.
const PATIENCE: usize = 64;

#[derive(Clone, Copy)]
struct Deal<'a> {
    rules: &'a Rules<'a>,
    candidates: &'a Candidates<'a>,
    items: usize,
    /// The top of the list, which stays.
    kept: &'a [Scored<ItemId>],
    lots: usize,
    /// From each lot.
    draws: u32,
}

impl Deal<'_> {
    /// The lot that an item is in, if it may be drawn for someone who skips nothing.
    #[inline]
    fn lot(&self, item: ItemId) -> Option<usize> {
        let group = self.rules.group(item);
        let is_full = || {
            self.kept.iter().filter(|kept| self.rules.group(kept.id) == group).count()
                >= self.rules.cap
        };
        if !self.rules.permit(item)
            || self.kept.iter().any(|kept| kept.id == item)
            || (group > 0 && is_full())
        {
            return None;
        }
        (if group > 0 { mix(group.into()) as u32 as usize } else { item.index() })
            .checked_rem(self.lots)
    }

    /// Visits some lots at a time, with the number of the first and their sizes.
    fn each_batch(&self, mut visit: impl FnMut(usize, &mut [u32])) {
        for first in (0..self.lots.div_ceil(AT_ONCE)).map(|batch| batch * AT_ONCE) {
            let mut sizes = [0u32; AT_ONCE];
            let count = |sizes: &mut [u32], item: ItemId, change: i32| {
                let lot = self.lot(item).filter(|_| item.index() < self.items);
                if let Some(size) = lot.and_then(|lot| sizes.get_mut(lot.wrapping_sub(first))) {
                    *size = size.saturating_add_signed(change);
                }
            };
            if self.rules.groups.is_empty() {
                sizes[0] = self.rules.permitted(self.items).saturating_sub(self.kept.len()) as u32;
            } else {
                (0..self.items).for_each(|item| count(&mut sizes, ItemId::at(item), 1));
            }
            (self.candidates.each_skipped)(&mut |item| count(&mut sizes, item, -1));
            visit(first, sizes.get_mut(..AT_ONCE.min(self.lots - first)).unwrap_or_default());
        }
    }

    /// The deal that fills the most slots, up to `wanted`, with no lot empty.
    fn for_slots(self, wanted: usize) -> Self {
        let deals = (1..=wanted.min(self.kept.len())).rev().filter_map(|slots| {
            let (lots, draws) =
                if self.rules.groups.is_empty() { (1, slots as u32) } else { (slots, 1) };
            Some(Self { kept: self.kept.get(..self.kept.len() - slots)?, lots, draws, ..self })
        });
        let is_sound = |deal: &Self| {
            let mut is_sound = true;
            deal.each_batch(|_, sizes| is_sound &= sizes.iter().all(|&size| size >= deal.draws));
            is_sound
        };
        { deals }.find(is_sound).unwrap_or(self)
    }

    /// Tries items at random until each slot has one of its lot, and shuffles the slots.
    fn draw(&self, mut rng: &mut dyn Rng, slots: &mut [Pick]) {
        for filled in 0..slots.len() {
            let Some((drawn, [slot, ..])) = slots.split_at_mut_checked(filled) else { break };
            let fits = |&item: &ItemId| {
                self.lot(item) == filled.checked_rem(self.lots)
                    && !(self.candidates.skip)(item)
                    && drawn.iter().all(|other| other.id != item)
            };
            let tries = (0..self.items.saturating_mul(PATIENCE))
                .map(|_| ItemId::at(below(self.items as u32, rng) as usize));
            slot.id = { tries }.find(fits).unwrap_or(slot.id);
        }
        crate::draw(slots, slots.len(), &mut rng);
    }

    /// Adds each item's chance under this deal, times the chance of the deal.
    fn add_chances(&self, weight: f32, picks: &mut [Pick]) {
        for pick in picks.iter_mut().filter(|pick| self.kept.iter().any(|kept| kept.id == pick.id))
        {
            pick.propensity += weight;
        }
        self.each_batch(|first, sizes| {
            for pick in &mut *picks {
                let size = self.lot(pick.id).and_then(|lot| sizes.get(lot.wrapping_sub(first)));
                pick.propensity +=
                    size.map_or(0.0, |&size| weight * self.draws as f32 / size as f32);
            }
        });
    }
}

pub(super) fn explore(
    shaping: &Shaping<'_>,
    items: usize,
    candidates: &Candidates<'_>,
    rng: &mut dyn Rng,
    picks: &mut [Pick],
) {
    let kept = candidates.best.get(..picks.len()).unwrap_or_default();
    let whole = Deal { rules: &shaping.rules, candidates, items, kept, lots: 0, draws: 0 };
    let share = |share: f32| if share > 0.0 { clamp(share, 0.0, 1.0) } else { 0.0 };
    // A share of a slot is that chance of a whole one.
    let (slots, holdout) = (share(shaping.explore) * picks.len() as f32, share(shaping.holdout));
    let (fewer, extra) = (slots as usize, slots - slots as usize as f32);
    let outcomes = [
        (holdout, picks.len()),
        ((1.0 - holdout) * extra, fewer + 1),
        ((1.0 - holdout) * (1.0 - extra), fewer),
    ];
    let deals =
        outcomes.map(|(chance, slots)| (chance > 0.0).then(|| (chance, whole.for_slots(slots))));

    let (mut luck, mut chosen) = (below(1 << 24, rng) as f32 / (1 << 24) as f32, (false, whole));
    for (number, &(chance, deal)) in
        deals.iter().enumerate().filter_map(|(number, deal)| Some((number, deal.as_ref()?)))
    {
        if luck >= 0.0 {
            (luck, chosen) = (luck - chance, (number == 0 && deal.kept.is_empty(), deal));
        }
    }
    let (is_holdout, deal) = chosen;
    let slots = picks.get_mut(deal.kept.len()..).unwrap_or_default();
    deal.draw(rng, slots);
    slots
        .iter_mut()
        .for_each(|slot| (slot.score, slot.is_holdout) = ((candidates.score)(slot.id), is_holdout));
    picks.iter_mut().for_each(|pick| pick.propensity = 0.0);
    deals.iter().flatten().for_each(|(chance, deal)| deal.add_chances(*chance, picks));
    picks.iter_mut().for_each(|pick| pick.propensity = clamp(pick.propensity, 0.0, 1.0));
}
