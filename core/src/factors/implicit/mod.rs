//! Weighted ALS for events, after Hu, Koren and Volinsky.
//!
//! Every pair counts: one with events is pulled towards 1, the harder the more events it has, and
//! every other pair is pulled gently towards 0.

mod solve;
mod tune;

pub use tune::Trial;

use rand_core::Rng;

use super::{FactorsError, Observations, Predictor, Side};
use crate::arena::{Arena, words_for};
use crate::kernel::sqrt;
use crate::model::{Feedback, event_strength};
use crate::pca::Products;
use crate::ratings::{CapacityError, Scale, Sparse};
use crate::{Workers, random, slices};

/// The deviation of the items' first factors is about this.
const START: f32 = 0.01;

/// The trainer for clicks, plays and purchases. A value is a number of events. Zero is none, and a
/// negative value is a dislike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Implicit {
    /// The number of factors.
    pub rank: usize,
    /// How many times each side is solved.
    pub sweeps: u32,
    /// α: how much more a usual pair with events weighs than one with none. Left out, it is chosen
    /// on a holdout.
    pub confidence: Option<f32>,
    /// λ, for a row with a usual number of events. Left out, it is chosen on a holdout.
    pub regularization: Option<f32>,
}

impl Default for Implicit {
    fn default() -> Self {
        Self { rank: 32, sweeps: 15, confidence: None, regularization: None }
    }
}

/// What [`Implicit::fit`] learned.
#[derive(Clone, Copy, Debug)]
pub struct ImplicitModel<'a> {
    /// Scores near 1 for what a person would choose, and near 0 for the rest.
    pub predictor: Predictor<'a>,
    /// How to fold a newcomer in.
    pub feedback: Feedback,
    /// The settings used, with their figure on the holdout if there was a search.
    pub settings: Trial,
}

/// How [`Implicit::fit`] is getting on.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// Settings were tried on the holdout.
    Tried(&'a Trial),
    /// The model after this many sweeps with the settings that were chosen, with its rows padded.
    Swept(u32, &'a Predictor<'a>),
}

impl Implicit {
    /// How long the memory for [`Self::fit`] must be, with rows of `K` values.
    pub const fn memory<const K: usize>(&self, data: &Observations<'_>) -> usize {
        let (users, items) = (data.users(), data.items);
        let search = if self.is_settled() { 0 } else { tune::memory(items) };
        words_for(&[
            Tables::<K>::memory(users, items),
            Events::memory(users, items, data.count()),
            search,
        ])
    }

    const fn is_settled(&self) -> bool {
        self.confidence.is_some() && self.regularization.is_some()
    }

    /// Trains with rows padded to `K`, a multiple of 8. No result depends on the padding or on the
    /// workers.
    pub fn fit<'a, const K: usize>(
        &self,
        data: &Observations<'_>,
        memory: &'a mut [f32],
        rng: &mut (impl Rng + Clone),
        workers: &impl Workers,
        observe: &mut dyn FnMut(Progress<'_>),
    ) -> Result<ImplicitModel<'a>, FactorsError> {
        const { assert!(K.is_multiple_of(8), "rows are whole SIMD vectors") };
        data.check()?;
        let valid = |setting: Option<f32>| setting.is_none_or(|value| (0.0..=1e9).contains(&value));
        if !((1..=K).contains(&self.rank)
            && self.sweeps > 0
            && valid(self.confidence)
            && valid(self.regularization))
        {
            return Err(FactorsError::OutOfRange);
        }
        let mut arena = Arena::new(memory);
        let mut tables = Tables::<K>::new(data, self.rank, &mut arena)?;
        let searched = if self.is_settled() {
            None
        } else {
            tune::search(self, data, &mut tables, arena.lend(), rng, workers, observe)?
        };
        let events = Events::new(data, |_, _| true, &mut arena)?;
        // λ is worked out again, as it grows with the events that the search held out.
        let (steps, ndcg) = searched.unwrap_or_default();
        let settings = Trial { ndcg, ..tune::guess(self, &events, steps) };
        tables.train(&events, &settings, self.sweeps, rng, workers, observe);

        let feedback = Feedback::Events {
            confidence: settings.confidence * events.gain,
            ridge: 0.0,
            growth: settings.regularization / events.usual_roots[0],
        };
        let Tables { users, items, zeros, .. } = tables;
        let side = |rows: &'a mut [[f32; K]]| Side {
            biases: zeros.get(..rows.len()).unwrap_or_default(),
            factors: slices::narrow(rows.as_flattened_mut(), K, self.rank),
        };
        let (users, items) = (side(users), side(items));
        if !users.factors.iter().chain(items.factors).all(|factor| factor.is_finite()) {
            return Err(FactorsError::Diverged);
        }
        let predictor =
            Predictor { scale: Scale::EVENTS, offset: 0.0, rank: self.rank, users, items };
        Ok(ImplicitModel { predictor, feedback, settings })
    }
}

/// Events by user and by item, as signed strengths before `gain`.
struct Events<'a> {
    sides: [Sparse<'a>; 2],
    /// Takes the mean strength to 1.
    gain: f32,
    /// On each side, the mean over events of the root of their row's length.
    usual_roots: [f32; 2],
}

/// A row's λ grows with this. In proportion to its events would be too much, and not at all too little.
#[inline(always)]
fn root_of_length(len: usize) -> f32 {
    sqrt((len + 1) as f32)
}

impl<'a> Events<'a> {
    const fn memory(users: usize, items: usize, count: usize) -> usize {
        Sparse::memory(users, count).saturating_add(Sparse::memory(items, count))
    }

    fn new(
        data: &Observations<'_>,
        keep: impl Fn(usize, usize) -> bool + Copy,
        arena: &mut Arena<'a>,
    ) -> Result<Self, CapacityError> {
        let kept =
            data.cells().filter(move |&(user, item, value, _)| value != 0.0 && keep(user, item));
        let strengths =
            kept.map(|(user, item, value, weight)| (user, item, event_strength(value) * weight));
        let by_user = Sparse::collect(strengths, data.users(), data.count(), arena)?;
        let sides = [by_user, by_user.transposed(data.items, arena)?];
        let count = by_user.entries.len() as f64;
        let mean = |sum: f64| if sum > 0.0 { (sum / count) as f32 } else { 1.0 };
        let usual_roots = sides.map(|side| {
            let lengths = (0..side.row_count()).map(|row| side.row(row).len());
            mean(lengths.map(|len| len as f64 * f64::from(root_of_length(len))).sum())
        });
        let gain =
            1.0 / mean(by_user.entries.iter().map(|entry| f64::from(entry.value.abs())).sum());
        Ok(Self { sides, gain, usual_roots })
    }
}

struct Tables<'a, const K: usize> {
    users: &'a mut [[f32; K]],
    items: &'a mut [[f32; K]],
    /// The biases of both sides.
    zeros: &'a [f32],
    gram: &'a mut [[f32; K]],
    products: Products<'a>,
    rank: usize,
}

impl<'a, const K: usize> Tables<'a, K> {
    const fn memory(users: usize, items: usize) -> usize {
        let rows = users.saturating_add(items);
        words_for(&[
            users.saturating_mul(K),
            items.saturating_mul(K),
            rows,
            K * K,
            Products::memory(K),
        ])
    }

    fn new(
        data: &Observations<'_>,
        rank: usize,
        arena: &mut Arena<'a>,
    ) -> Result<Self, CapacityError> {
        Ok(Self {
            users: arena.take(data.users())?,
            items: arena.take(data.items)?,
            zeros: arena.take(data.users().max(data.items))?,
            gram: arena.take(K)?,
            products: Products::new(K, arena)?,
            rank,
        })
    }

    fn train(
        &mut self,
        events: &Events<'_>,
        settings: &Trial,
        sweeps: u32,
        rng: &mut impl Rng,
        workers: &impl Workers,
        observe: &mut dyn FnMut(Progress<'_>),
    ) {
        self.users.fill([0.0; K]);
        for row in &mut *self.items {
            row.iter_mut()
                .take(self.rank)
                .for_each(|factor| *factor = 2.0 * START * random::signed_unit(rng));
        }
        for done in 0..sweeps {
            for (side, (matrix, usual_root)) in
                events.sides.iter().zip(events.usual_roots).enumerate()
            {
                let (own, other) = if side == 0 {
                    (&mut *self.users, &*self.items)
                } else {
                    (&mut *self.items, &*self.users)
                };
                self.products.sum(other.as_flattened(), &[0.0; K], self.gram.as_flattened_mut());
                mirror(self.gram);
                let (confidence, growth) =
                    (settings.confidence * events.gain, settings.regularization / usual_root);
                solve::Solver { other, gram: self.gram, confidence, growth }
                    .solve(own, matrix, workers);
            }
            observe(Progress::Swept(done + 1, &self.predictor()));
        }
    }

    fn predictor(&self) -> Predictor<'_> {
        let side = |rows: &'_ [[f32; K]]| self.zeros.get(..rows.len()).unwrap_or_default();
        let users = Side { biases: side(self.users), factors: self.users.as_flattened() };
        let items = Side { biases: side(self.items), factors: self.items.as_flattened() };
        Predictor { scale: Scale::EVENTS, offset: 0.0, rank: K, users, items }
    }
}

/// Copies the lower triangle to the upper.
fn mirror<const K: usize>(mut matrix: &mut [[f32; K]]) {
    while let Some((last, others)) = matrix.split_last_mut() {
        let column = others.len() % K;
        others.iter_mut().zip(&*last).for_each(|(row, value)| row[column] = *value);
        matrix = others;
    }
}
