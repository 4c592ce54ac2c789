//! From the best-scoring items to a list worth showing.

use rand_core::Rng;

use super::{Focus, Model, diversity, exploration};
use crate::rank::{Rules, Scored, Without};
use crate::{ItemId, Source};

/// What to do to a list. The default does nothing. Shares are kept within 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shaping<'a> {
    /// What may be listed.
    pub rules: Rules<'a>,
    /// How much score to give up for items that are less alike and less popular.
    pub diversity: f32,
    /// The share of the slots that go to random items, from the bottom.
    pub explore: f32,
    /// The share of the lists that are random from top to bottom.
    pub holdout: f32,
}

/// One item of a shaped list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Pick {
    /// The item.
    pub id: ItemId,
    /// Its score, whyever it is there.
    pub score: f32,
    /// The chance that it was going to be somewhere in this list. Log it, to train with.
    pub propensity: f32,
    /// Whether the whole list is random, so that what comes of it is an unbiased test.
    pub is_holdout: bool,
}

type Visit<'a> = &'a mut dyn FnMut(ItemId);

/// One person's view of the items.
pub(crate) struct Candidates<'a> {
    /// The best that obey the rules, best first.
    pub(crate) best: &'a mut [Scored<ItemId>],
    /// Whether an item is kept out of this person's lists.
    pub(crate) skip: &'a dyn Fn(ItemId) -> bool,
    /// Visits each such item once.
    pub(crate) each_skipped: &'a dyn Fn(Visit<'_>),
    pub(crate) score: &'a dyn Fn(ItemId) -> f32,
}

impl Shaping<'_> {
    /// How many places a list of `len` is best chosen in. With fewer, it is less diverse.
    pub const fn places(&self, len: usize) -> usize {
        if self.diversity > 0.0 { len.saturating_mul(diversity::CANDIDATES_TO_A_SLOT) } else { len }
    }

    pub(crate) fn apply<'p>(
        &self,
        model: &Model<'_>,
        candidates: Candidates<'_>,
        rng: &mut dyn Rng,
        picks: &'p mut [Pick],
    ) -> &'p [Pick] {
        let len = picks.len().min(candidates.best.len());
        let picks = picks.get_mut(..len).unwrap_or_default();
        if self.diversity > 0.0 {
            diversity::reorder(model, self.diversity, candidates.best, len);
        }
        for (pick, &Scored { id, score }) in picks.iter_mut().zip(&*candidates.best) {
            *pick = Pick { id, score, propensity: 1.0, is_holdout: false };
        }
        if self.explore > 0.0 || self.holdout > 0.0 {
            exploration::explore(self, model.item_count(), &candidates, rng, picks);
        }
        picks
    }
}

impl Focus<'_> {
    /// [`Self::recommend`] under rules, with diversity and exploration. The list fills `picks`, and
    /// `places` has the length that [`Shaping::places`] gives.
    pub fn shaped<'p>(
        &self,
        shaping: &Shaping<'_>,
        rng: &mut dyn Rng,
        places: &mut [Scored<ItemId>],
        picks: &'p mut [Pick],
    ) -> (&'p [Pick], Source) {
        let skip = |item| self.person.has_seen(item);
        let (list, source) = self.best(&Without(skip, &shaping.rules), places);
        let score = |item| {
            self.model
                .favourite_score(item)
                .filter(|_| source == self.model.favourites_source())
                .unwrap_or_else(|| self.predict(item).score)
        };
        let len = list.len();
        let candidates = Candidates {
            best: places.get_mut(..len).unwrap_or_default(),
            skip: &skip,
            each_skipped: &|visit| self.person.seen().for_each(visit),
            score: &score,
        };
        (shaping.apply(self.model, candidates, rng, picks), source)
    }
}
