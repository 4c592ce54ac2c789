//! A person's list: their habits, the crowd's, and the model, in one score.

use rand_core::Rng;

use super::blend::Outlook;
use super::taste::Span;
use super::trace::{Table, Trace};
use super::{ProfileError, Profiles, Repeats, stamp};
use crate::factors::Row;
use crate::model::{Candidates, Pick, Shaping};
use crate::rank::{self, Scored, Sieve, Top, Without};
use crate::{ItemId, Model, Prediction, Source, slices};

/// An item that the model is sure of gets this share of the weight on discovery.
const MODEL_SHARE: f32 = 0.25;

/// Fills the places with a view's best items, and returns how many there are.
pub(super) type Lister = fn(&View<'_>, &dyn Sieve, &mut [Scored<ItemId>]) -> usize;

/// One person at one time.
pub(super) struct View<'a> {
    profiles: &'a Profiles<'a>,
    own: &'a [Trace],
    crowd: &'a [Trace],
    outlook: &'a Outlook,
    row: Option<Row<'a>>,
    /// A model's score adds `(score − low) · gain`.
    low: f32,
    gain: f32,
    /// Makes the scores about add up to 1.
    share: f32,
}

impl<'a> Profiles<'a> {
    /// Fills `places` with the best items for a person now. A score is roughly the chance that the
    /// item is their next choice.
    pub fn recommend<'p>(
        &mut self,
        person: usize,
        time: Option<u32>,
        places: &'p mut [Scored<ItemId>],
    ) -> Result<&'p [Scored<ItemId>], ProfileError> {
        Ok(self.view(person, time)?.best(&|_| false, places))
    }

    /// [`Self::recommend`] under rules, with diversity and exploration. The list fills `picks`, and
    /// `places` has the length that [`Shaping::places`] gives.
    pub fn shaped<'p>(
        &mut self,
        person: usize,
        time: Option<u32>,
        shaping: &Shaping<'_>,
        rng: &mut dyn Rng,
        places: &mut [Scored<ItemId>],
        picks: &'p mut [Pick],
    ) -> Result<&'p [Pick], ProfileError> {
        let view = self.view(person, time)?;
        let (len, model) = (view.best(&shaping.rules, places).len(), view.profiles.model);
        let skip =
            |item| view.own.find(model.key(item)).is_some_and(|trace| view.is_resting(trace));
        let score = |item| {
            view.score(item, view.own.find(model.key(item)), view.crowd.find(model.key(item)))
        };
        let candidates = Candidates {
            best: places.get_mut(..len).unwrap_or_default(),
            skip: &skip,
            each_skipped: &|visit| {
                let resting = view.own.iter().filter(|trace| view.is_resting(trace));
                resting.filter_map(Trace::item).for_each(visit)
            },
            score: &score,
        };
        Ok(shaping.apply(model, candidates, rng, picks))
    }

    /// What the model alone makes of an item, given the person's history.
    pub fn predict(&mut self, person: usize, item: ItemId) -> Result<Prediction, ProfileError> {
        self.check(person)?;
        (item.index() < self.model.item_count()).then_some(()).ok_or(ProfileError::Item)?;
        self.refresh(person);
        let row = self.taste(person);
        let source = self.model.scan_source(row.is_some());
        Ok(Prediction::new(self.model.plain_score(row, item), source, &self.model.predictor.scale))
    }

    #[inline(always)]
    fn view(&mut self, person: usize, time: Option<u32>) -> Result<View<'_>, ProfileError> {
        self.check(person)?;
        self.refresh(person);
        let (own, crowd) =
            (slices::row(self.people, person, self.size.history).used(), self.crowd.used());
        self.outlook.update(person, self.blend, own, crowd, stamp(time));
        let (model, outlook, row) = (self.model, &self.outlook, self.taste(person));
        let Span { low, width } = match model.favourites.first() {
            Some(best) if row.is_none() && model.favourites_source() == Source::Popularity => {
                Span { low: 0.0, width: best.value + 1.0 }
            }
            _ if model.learns_from_ratings() => Span::of(model),
            _ => Span { low: 0.0, width: 1.0 },
        };
        let weight = MODEL_SHARE
            * outlook.discovery
            * if row.is_some() { 1.0 } else { outlook.doubt_in_crowd };
        Ok(View {
            profiles: self,
            own,
            crowd,
            row,
            low,
            gain: weight / width,
            share: outlook.share,
            outlook,
        })
    }
}

impl View<'_> {
    #[inline(always)]
    fn is_resting(&self, trace: &Trace) -> bool {
        match self.profiles.repeats {
            Repeats::Allow => false,
            Repeats::LeaveOut => true,
            Repeats::RestVisits(visits) => self.outlook.visits_since(trace) <= visits.into(),
            Repeats::RestSeconds(_) if self.outlook.stamp == 0 || trace.stamp == 0 => {
                trace.age == 0
            }
            Repeats::RestSeconds(seconds) => self.outlook.stamp.abs_diff(trace.stamp) < seconds,
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn blended(&self, model_score: f32, habit: f32) -> f32 {
        ((model_score - self.low) * self.gain + habit) * self.share
    }

    #[inline(always)]
    fn score(&self, item: ItemId, own: Option<&Trace>, crowd: Option<&Trace>) -> f32 {
        let model = self.profiles.model;
        let model_score = match self.row {
            Some(_) => model.plain_score(self.row, item),
            None => model
                .favourites
                .iter()
                .take(Model::KEPT_FAVOURITES)
                .find(|entry| entry.index as usize == item.index())
                .map_or(self.low, |entry| entry.value),
        };
        self.blended(model_score, self.outlook.score(own, crowd))
    }

    fn best<'p>(
        &self,
        sieve: &dyn Sieve,
        places: &'p mut [Scored<ItemId>],
    ) -> &'p [Scored<ItemId>] {
        let len = (self.profiles.lister)(self, sieve, places);
        places.get(..len).unwrap_or_default()
    }

    /// Offers the item of one of the person's traces, or of one of the crowd's that they lack.
    #[inline(never)]
    fn offer(&self, trace: &Trace, is_own: bool, sieve: &dyn Sieve, top: &mut Top<ItemId>) {
        let other = if is_own { self.crowd } else { self.own }.find(trace.key());
        let (own, crowd) = if is_own { (Some(trace), other) } else { (None, Some(trace)) };
        if let Some(item) =
            trace.item().filter(|_| if is_own { !self.is_resting(trace) } else { other.is_none() })
        {
            top.sift(sieve, item, self.score(item, own, crowd));
        }
    }

    /// Passes on only the items that are in neither table.
    fn untouched<'s>(&'s self, sieve: &'s dyn Sieve) -> impl Sieve {
        let is_touched = |item| {
            let key = self.profiles.model.key(item);
            self.own.find(key).or_else(|| self.crowd.find(key)).is_some()
        };
        Without(is_touched, sieve)
    }

    /// `places` starts with `len` of the model's best untouched items. The others join them.
    #[inline(always)]
    fn with_touched(&self, len: usize, sieve: &dyn Sieve, places: &mut [Scored<ItemId>]) -> usize {
        let mut top = Top::rescored(places, len, |score| self.blended(score, 0.0));
        self.own.iter().for_each(|trace| self.offer(trace, true, sieve, &mut top));
        self.crowd.iter().for_each(|trace| self.offer(trace, false, sieve, &mut top));
        top.finish().len()
    }
}

pub(super) fn by_int8(view: &View<'_>, sieve: &dyn Sieve, places: &mut [Scored<ItemId>]) -> usize {
    view.with_touched(
        view.profiles.model.best_by_int8(view.row, &view.untouched(sieve), places).0.len(),
        sieve,
        places,
    )
}

pub(super) fn by_factors(
    view: &View<'_>,
    sieve: &dyn Sieve,
    places: &mut [Scored<ItemId>],
) -> usize {
    view.with_touched(
        view.profiles.model.best_by_factors(view.row, &view.untouched(sieve), places).0.len(),
        sieve,
        places,
    )
}

/// For a model of nothing but names. The habits then bound a score, so that few items need looking
/// up in both tables.
pub(super) fn by_habits(
    view: &View<'_>,
    sieve: &dyn Sieve,
    places: &mut [Scored<ItemId>],
) -> usize {
    let (mut top, outlook) = (Top::new(places), view.outlook);
    let can_enter = |top: &Top<ItemId>, habit: f32| top.admits(view.blended(view.low, habit));
    let ceiling = outlook.crowd_ceiling(view.crowd);
    // The three heaviest first, which set the bar for the rest.
    let [.., heavy] = view.own.iter().fold([0; 3], |[first, second, third], trace| {
        let below_first = trace.weight.min(first);
        [trace.weight.max(first), below_first.max(second), below_first.min(second).max(third)]
    });
    for is_heavy in [true, false] {
        for trace in view.own.iter().filter(|trace| (trace.weight >= heavy) == is_heavy) {
            if can_enter(&top, outlook.score(Some(trace), None) + ceiling) {
                view.offer(trace, true, sieve, &mut top);
            }
        }
    }
    for trace in if can_enter(&top, ceiling) { view.crowd } else { &[] } {
        if can_enter(&top, outlook.score(None, Some(trace))) {
            view.offer(trace, false, sieve, &mut top);
        }
    }
    for item in (0..view.profiles.model.item_count()).map(ItemId::at) {
        if top.is_full() && top.lowest_key() >= rank::key(0.0) {
            break;
        }
        top.sift(&view.untouched(sieve), item, 0.0);
    }
    top.finish().len()
}
