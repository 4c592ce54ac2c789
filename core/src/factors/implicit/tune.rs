//! Chooses α and λ by how well a model ranks events that it has not seen.

use rand_core::Rng;

use super::{Events, Implicit, Progress, Tables};
use crate::arena::Arena;
use crate::factors::axes::axes_memory;
use crate::factors::{FactorsError, Observations, Predictor, turn_to_principal_axes};
use crate::model::ScanOrder;
use crate::rank::{ListQuality, Scored};
use crate::ratings::{Entry, Sparse};
use crate::{ItemId, UserId, Workers, workers};

/// One pair in this many is held out.
const HOLD_ONE_IN: u32 = 5;
/// With fewer people to judge by, a search would follow chance.
const MIN_JUDGES: usize = 50;
const MAX_JUDGES: usize = 5000;
const TRIAL_SWEEPS: u32 = 8;
const MAX_TRIALS: usize = 16;
const FIRST_CONFIDENCE: f32 = 3.0;
/// λ starts at this share of the singular value that events with no pattern would reach.
const FIRST_SHRINKAGE: f32 = 0.3;

/// Settings for [`Implicit`], and how they did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Trial {
    /// α.
    pub confidence: f32,
    /// λ.
    pub regularization: f32,
    /// NDCG@10 on the holdout, if they were tried on one.
    pub ndcg: Option<f32>,
}

/// From the first guess: doublings of α, and steps of half as much again in λ.
type Steps = [i32; 2];

pub(super) const fn memory(items: usize) -> usize {
    ScanOrder::memory(items).saturating_add(axes_memory(128))
}

/// The settings that are so many steps from the first guess. λ follows α, so that the steps of one
/// hardly change the best value of the other.
pub(super) fn guess(given: &Implicit, events: &Events<'_>, [bolder, tighter]: Steps) -> Trial {
    let confidence = given.confidence.unwrap_or(libm::scalbnf(FIRST_CONFIDENCE, bolder));
    let chance = (1.0 + confidence) * (events.usual_roots[0] + events.usual_roots[1]);
    let shrinkage = FIRST_SHRINKAGE * libm::powf(1.5, tighter as f32);
    Trial {
        confidence,
        regularization: given.regularization.unwrap_or(shrinkage * chance),
        ndcg: None,
    }
}

/// Walks each setting that is left out for as long as the holdout gains. Returns where that
/// ends and its NDCG, or `None` if the holdout is too small.
pub(super) fn search<const K: usize>(
    given: &Implicit,
    data: &Observations<'_>,
    tables: &mut Tables<'_, K>,
    mut arena: Arena<'_>,
    rng: &mut (impl Rng + Clone),
    workers: &impl Workers,
    observe: &mut dyn FnMut(Progress<'_>),
) -> Result<Option<(Steps, Option<f32>)>, FactorsError> {
    let holdout = Holdout { all: data.by_user, salt: rng.next_u32() };
    let judges = (0..data.users()).filter(|&user| holdout.of(user).next().is_some());
    if judges.take(MIN_JUDGES).count() < MIN_JUDGES || data.items > ScanOrder::MAX_ITEMS {
        return Ok(None);
    }
    let events = Events::new(data, |user, item| !holdout.holds(user, item), &mut arena)?;
    let memory = arena.into_rest();
    let mut tried = heapless::Vec::<Steps, MAX_TRIALS>::new();
    let mut attempt = |steps: Steps| {
        if tried.contains(&steps) || tried.push(steps).is_err() {
            return Ok::<_, FactorsError>(None);
        }
        let mut trial = guess(given, &events, steps);
        // The same start for each, so that they differ by their settings alone.
        tables.train(
            &events,
            &trial,
            given.sweeps.min(TRIAL_SWEEPS),
            &mut rng.clone(),
            workers,
            &mut |_| {},
        );
        turn_to_principal_axes(
            tables.users.as_flattened_mut(),
            tables.items.as_flattened_mut(),
            K,
            memory,
        )?;
        let model = tables.predictor();
        trial.ndcg =
            Some(holdout.ndcg(&model, &ScanOrder::new(&model, memory)?, &events.sides[0], workers));
        observe(Progress::Tried(&trial));
        Ok(Some(trial))
    };

    let moves = [[0, 1], [0, -1], [1, 0], [-1, 0]];
    let is_free = |step: &Steps| {
        if step[0] == 0 { given.regularization.is_none() } else { given.confidence.is_none() }
    };
    let (mut place, mut best) = ([0, 0], attempt([0, 0])?);
    loop {
        let start = place;
        for step in moves.into_iter().filter(is_free) {
            while let Some(trial) = attempt([place[0] + step[0], place[1] + step[1]])?
                && best.is_none_or(|best| trial.ndcg > best.ndcg)
            {
                (place, best) = ([place[0] + step[0], place[1] + step[1]], Some(trial));
            }
        }
        if place == start {
            return Ok(Some((place, best.and_then(|best| best.ndcg))));
        }
    }
}

/// Pairs chosen by a hash, so that no list of them is kept.
struct Holdout<'a> {
    all: Sparse<'a>,
    salt: u32,
}

impl Holdout<'_> {
    fn holds(&self, user: usize, item: usize) -> bool {
        let pair = (user as u64) << 32 | u64::from(item as u32 ^ self.salt);
        (crate::random::mix(pair) as u32).is_multiple_of(HOLD_ONE_IN)
    }

    /// The items that a person chose and that are held out.
    fn of(&self, user: usize) -> impl Iterator<Item = ItemId> {
        let held =
            move |entry: &&Entry| entry.value > 0.0 && self.holds(user, entry.index as usize);
        self.all.row(user).iter().filter(held).map(|entry| ItemId::at(entry.index as usize))
    }

    fn ndcg(
        &self,
        model: &Predictor<'_>,
        order: &ScanOrder<'_>,
        seen: &Sparse<'_>,
        workers: &impl Workers,
    ) -> f32 {
        let (stride, mut quality) = (self.all.row_count() / MAX_JUDGES + 1, ListQuality::default());
        let judge = |run: &mut core::ops::Range<usize>| {
            let (mut quality, mut places) =
                (ListQuality::default(), [Scored::default(); ListQuality::LEN]);
            for user in run.filter(|user| user.is_multiple_of(stride)) {
                if let (Some(row), Some(_)) = (model.user(UserId::at(user)), self.of(user).next()) {
                    let skip = |item: ItemId| Entry::find(seen.row(user), item.index()).is_some();
                    quality
                        .add(order.recommend(model, Some(row), skip, &mut places), self.of(user));
                }
            }
            quality
        };
        workers::run_each(workers, workers::runs(&self.all, 1000), judge, |own| {
            quality.merge(&own)
        });
        quality.ndcg()
    }
}
