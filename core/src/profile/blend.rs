//! How much each kind of evidence counts, learned from every choice on the device.
//!
//! The chance of an item is taken to be a weighted sum of its evidence, over that of all items.
//! A kind's weight is the choices that it explained, over those that it would have at a weight of
//! one. So a coffee machine learns that people take the same again, and a shop that they do not buy
//! one thing twice in a visit.

use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

use super::trace::{Phase, Trace, UNIT, phase};

/// Events further apart than this, in seconds, are two visits.
const VISIT_GAP: u32 = 30 * 60;
/// A person's own items by how long ago they came, and then the crowd's: each at any time of day,
/// and at this one. Last, what nobody has chosen.
const KINDS: usize = 2 * (RECENCIES + 1) + 1;
/// This visit, the last, up to 4 ago, up to 16 ago, and before.
const RECENCIES: usize = 5;
/// The crowd is half believed after this many choices.
const CROWD_DOUBT: i32 = 20 * UNIT as i32;
/// Each weight starts at a half, as if from this much evidence.
const START: f32 = 2.0;
/// What is kept of the evidence at each choice.
const MEMORY: f32 = 0.999;

/// All zero when new.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Blend {
    /// For each kind, the choices that it explained and those expected of it.
    counts: [[f32; 2]; KINDS],
    /// Additions to the crowd since it last faded.
    pub(super) additions: u32,
}

/// The evidence about one person at one time.
#[derive(Debug, Default)]
pub(super) struct Outlook {
    /// `None` when it is out of date.
    pub(super) person: Option<usize>,
    pub(super) stamp: u32,
    pub(super) now: Phase,
    pub(super) is_new_visit: bool,
    /// What one step of each kind of evidence adds to a score.
    gains: [f32; KINDS],
    /// Each kind's evidence over all items, in choices.
    totals: [f32; KINDS],
    /// One over the sum of every item's score.
    pub(super) share: f32,
    /// The weight of all that is not the person's own habit, which the model shares in.
    pub(super) discovery: f32,
    /// From 1 for a new device, towards 0 as the crowd comes to speak for a stranger.
    pub(super) doubt_in_crowd: f32,
}

impl Outlook {
    #[inline(never)]
    pub(super) fn update(
        &mut self,
        person: usize,
        blend: &Blend,
        own: &[Trace],
        crowd: &[Trace],
        stamp: u32,
    ) {
        let last = own
            .iter()
            .fold(0, |last, trace| last.max(if trace.age == 0 { trace.stamp } else { 0 }));
        (self.person, self.stamp, self.now, self.discovery) =
            (Some(person), stamp, phase(stamp), 0.0);
        self.is_new_visit = stamp == 0 || last == 0 || stamp.abs_diff(last) > VISIT_GAP;
        let mut sums = [Sums::default(); KINDS / 2 + 1];
        for trace in own.iter().filter(|trace| trace.weight > 0) {
            sums[self.recency(trace) % RECENCIES].add(trace);
        }
        crowd.iter().for_each(|trace| sums[RECENCIES].add(trace));
        let crowd_step = 1.0 / (sums[RECENCIES].weight + CROWD_DOUBT) as f32;
        sums[RECENCIES + 1].weight = UNIT.into();

        let mut total = 0.0;
        for (kind, [explained, expected]) in blend.counts.iter().enumerate() {
            let (kind, weight) = (kind % KINDS, (explained + 0.5 * START) / (expected + START));
            let step = if kind / 2 == RECENCIES { crowd_step } else { 1.0 / f32::from(UNIT) };
            self.totals[kind] =
                sums[kind / 2].weights(self.now, contrast(kind / 2))[kind % 2] as f32 * step;
            (self.gains[kind], total) = (weight * step, total + weight * self.totals[kind]);
            self.discovery += if kind / 2 < RECENCIES { 0.0 } else { weight };
        }
        (self.share, self.doubt_in_crowd) = (1.0 / total, CROWD_DOUBT as f32 * crowd_step);
    }

    /// No item gets more from the crowd. The time of day can at most treble a weight, and rounding
    /// can add a little.
    pub(super) fn crowd_ceiling(&self, crowd: &[Trace]) -> f32 {
        let heaviest = crowd.iter().fold(0, |most, trace| trace.weight.max(most));
        (f32::from(heaviest) + 16.0)
            * (self.gains[2 * RECENCIES] + 3.1 * self.gains[2 * RECENCIES + 1])
    }

    /// How many visits ago a trace's last event was. It is 0 for this visit.
    #[inline(always)]
    pub(super) fn visits_since(&self, trace: &Trace) -> u32 {
        u32::from(trace.age) + u32::from(self.is_new_visit)
    }

    /// Which of the [`RECENCIES`] a trace is of.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn recency(&self, trace: &Trace) -> usize {
        let visits = self.visits_since(trace);
        usize::from(visits >= 1)
            + usize::from(visits >= 2)
            + usize::from(visits >= 5)
            + usize::from(visits >= 17)
    }

    /// What a trace adds to its item's score at any time of day, and at this one.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn parts(&self, trace: &Trace, pair: usize) -> [f32; 2] {
        let mut sums = Sums::default();
        sums.add(trace);
        let ([always, now], kind) =
            (sums.weights(self.now, contrast(pair)), 2 * pair.min(RECENCIES));
        [always as f32 * self.gains[kind], now as f32 * self.gains[kind + 1]]
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn score(&self, own: Option<&Trace>, crowd: Option<&Trace>) -> f32 {
        let own = own.map_or([0.0; 2], |trace| self.parts(trace, self.recency(trace)));
        let crowd = crowd.map_or([0.0; 2], |trace| self.parts(trace, RECENCIES));
        (own[0] + own[1]) + (crowd[0] + crowd[1])
    }
}

/// The crowd has the evidence for a sharper view of the time of day.
#[inline(always)]
fn contrast(pair: usize) -> i32 {
    if pair < RECENCIES { 1 } else { 2 }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    weight: i32,
    phase: [i32; 2],
}

impl Sums {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add(&mut self, trace: &Trace) {
        self.weight += i32::from(trace.weight);
        self.phase =
            [self.phase[0] + i32::from(trace.phase[0]), self.phase[1] + i32::from(trace.phase[1])];
    }

    /// The weight, and the weight as it stands at a time of day: from 0 at the opposite time to
    /// `1 + contrast` times as much.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn weights(&self, now: Phase, contrast: i32) -> [i32; 2] {
        let agreement = (self.phase[0] >> 3)
            .wrapping_mul(now[0].into())
            .wrapping_add((self.phase[1] >> 3).wrapping_mul(now[1].into()))
            >> 4;
        [self.weight, (self.weight + contrast * agreement).max(self.weight.min(0))]
    }
}

impl Blend {
    /// Whether its counts are such as real choices give. If not, it starts again.
    #[inline(never)]
    pub(super) fn keep_if_sound(&mut self) -> bool {
        let is_sound = |all, count: &f32| all & (count.to_bits() < 1e12f32.to_bits());
        self.counts.as_flattened().iter().fold(true, is_sound) || {
            self.zero();
            false
        }
    }

    /// Learns from a choice, before the tables have it.
    #[inline(never)]
    pub(super) fn learn(&mut self, outlook: &Outlook, own: Option<&Trace>, crowd: Option<&Trace>) {
        let (own, crowd) =
            (own.filter(|trace| trace.weight > 0), crowd.filter(|trace| trace.weight > 0));
        for ([explained, expected], total) in self.counts.iter_mut().zip(&outlook.totals) {
            (*explained, *expected) =
                (*explained * MEMORY, *expected * MEMORY + total * outlook.share);
        }
        let score = outlook.score(own, crowd);
        let mut credit = |trace: &Trace, pair: usize| {
            for ([explained, _], part) in
                self.counts.iter_mut().skip(2 * pair).zip(&outlook.parts(trace, pair))
            {
                *explained += part / score;
            }
        };
        own.inspect(|trace| credit(trace, outlook.recency(trace)));
        crowd.inspect(|trace| credit(trace, RECENCIES));
        if own.or(crowd).is_none() {
            self.counts[KINDS - 1][0] += 1.0;
        }
        // So that no snapshot is written that could not be read back.
        self.keep_if_sound();
    }
}
