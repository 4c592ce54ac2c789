//! The gradient step, and a sweep of it over ratings.

use crate::kernel::sqrt;
use rand_core::Rng;

use super::predictor::is_met;
use super::{Factors, FactorsError, Pace, Sgd, Table};
use crate::kernel::rows::{dot, update};
use crate::kernel::{Simd, prefetch, vectorized};
use crate::ratings::Scale;
use crate::{Rating, random};

/// The rows and biases of a run of ids.
#[derive(Default)]
pub(super) struct Block<'a, const K: usize> {
    first: usize,
    rows: &'a mut [[f32; K]],
    biases: &'a mut [f32],
}

impl<'a, const K: usize> Block<'a, K> {
    #[inline(always)]
    pub(super) fn whole(table: &'a mut impl Table<K>) -> Self {
        let (rows, biases) = table.parts_mut();
        Self { first: 0, rows, biases }
    }

    /// Splits off the ids below `end`.
    pub(super) fn take_until(&mut self, end: usize) -> Self {
        let len = end.saturating_sub(self.first).min(self.rows.len()).min(self.biases.len());
        let first = self.first;
        self.first += len;
        let rows = self.rows.split_off_mut(..len).unwrap_or_default();
        Self { first, rows, biases: self.biases.split_off_mut(..len).unwrap_or_default() }
    }

    /// A copy in registers, with one length to check in place of two.
    #[inline(always)]
    fn trimmed(&mut self) -> Block<'_, K> {
        let len = self.rows.len().min(self.biases.len());
        let rows = self.rows.get_mut(..len).unwrap_or_default();
        Block { first: self.first, rows, biases: self.biases.get_mut(..len).unwrap_or_default() }
    }

    #[inline(always)]
    fn get(&mut self, index: usize) -> Option<(&mut [f32; K], &mut f32)> {
        let position = index.wrapping_sub(self.first);
        Some((self.rows.get_mut(position)?, self.biases.get_mut(position)?))
    }
}

/// The rows and biases that one rating touches.
struct Pair<'a, const K: usize> {
    user: (&'a mut [f32; K], &'a mut f32),
    item: (&'a mut [f32; K], &'a mut f32),
}

impl<'a, const K: usize> Pair<'a, K> {
    #[inline(always)]
    fn of(users: &'a mut Block<K>, items: &'a mut Block<K>, rating: &Rating) -> Option<Self> {
        Some(Self { user: users.get(rating.user.index())?, item: items.get(rating.item.index())? })
    }

    /// Gives each side its random start, unless the model has met it.
    #[inline(always)]
    fn meet(&mut self, pace: &Pace, rng: &mut impl Rng) {
        #[cold]
        fn start(row: &mut [f32], pace: &Pace, rng: &mut impl Rng) {
            if !is_met(0.0, row) {
                let used = row.get_mut(..pace.rank.min(row.len())).unwrap_or_default();
                random::fill_gaussian(used, pace.start_deviation, rng);
            }
        }
        let mut meet = |(row, bias): &mut (&mut [f32; K], &mut f32)| {
            if !is_met(**bias, row.get(..1).unwrap_or_default()) {
                start(*row, pace, rng);
            }
        };
        meet(&mut self.user);
        meet(&mut self.item);
    }

    /// `target` is the rating less the model's offset.
    #[inline(always)]
    fn error<S: Simd>(&self, simd: S, target: f32) -> f32 {
        (target - *self.user.1 - *self.item.1) - dot(simd, self.user.0, self.item.0)
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, error: f32, pace: &Pace) {
        let step = pace.limit(error);
        for bias in [&mut *self.user.1, &mut *self.item.1] {
            *bias = *bias * pace.bias_keep + step * pace.bias_gain;
        }
        update(simd, self.user.0, self.item.0, pace.keep, step * pace.gain);
    }
}

/// Updates on each rating in turn. Returns the sum of the squared errors.
pub(super) fn sweep<const K: usize>(
    users: &mut Block<'_, K>,
    items: &mut Block<'_, K>,
    ratings: &[Rating],
    offset: f32,
    pace: &Pace,
) -> f32 {
    // Partial sums keep an f32 total exact enough over millions of ratings.
    let runs = ratings.chunks(4096);
    runs.map(|run| vectorized!(simd => sweep_run(simd, users.trimmed(), items.trimmed(), run, offset, *pace))).sum()
}

/// An error takes long to come out of its dot product. So the next rating's is started before this
/// one's update, and is worked out again in the rare case that the update changed one of its rows.
#[inline(always)]
fn sweep_run<S: Simd, const K: usize>(
    simd: S,
    mut users: Block<'_, K>,
    mut items: Block<'_, K>,
    ratings: &[Rating],
    offset: f32,
    pace: Pace,
) -> f32 {
    macro_rules! error {
        ($rating:expr) => {
            match Pair::of(&mut users, &mut items, $rating) {
                Some(pair) => pair.error(simd, $rating.value - offset),
                None => return f32::NAN,
            }
        };
    }
    let Some(first) = ratings.first() else { return 0.0 };
    let (mut error, mut squares) = (error!(first), 0.0);
    let beyond_cache = K >= 32 && users.rows.len() > 4096;
    for (position, rating) in ratings.iter().enumerate() {
        let soon = ratings.get(position + 8).filter(|_| beyond_cache);
        if let Some(pair) = soon.and_then(|soon| Pair::of(&mut users, &mut items, soon)) {
            prefetch(simd, pair.user.0);
            prefetch(simd, pair.item.0);
        }
        let next = ratings.get(position + 1).unwrap_or(rating);
        let next_error = error!(next);
        if let Some(mut pair) = Pair::of(&mut users, &mut items, rating) {
            pair.descend(simd, error, &pace);
        }
        squares += error * error;
        error = next_error;
        if next.user == rating.user || next.item == rating.item {
            core::hint::cold_path();
            error = error!(next);
        }
    }
    squares
}

impl<Users: Table<K>, Items: Table<K>, const K: usize> Factors<Users, Items, K> {
    /// Forgets everything, ready for [`Self::step`] or [`Self::epoch`] on ratings of this scale.
    pub fn start(&mut self, sgd: &Sgd, scale: Scale) -> Result<(), FactorsError> {
        sgd.check(K)?;
        if !(-Rating::LIMIT <= scale.min && scale.max <= Rating::LIMIT && scale.mean.is_finite()) {
            return Err(FactorsError::OutOfRange);
        }
        self.forget(scale, if sgd.textbook { 0.0 } else { scale.mean });
        Ok(())
    }

    /// Learns from one rating, and returns the error that it had before.
    ///
    /// ```
    /// use picorec::{FixedFactors, Rating, Sgd, ratings::Scale};
    ///
    /// let stars = Scale { min: 1.0, max: 5.0, mean: 3.0, deviation: 1.0 };
    /// let (mut model, sgd, mut rng) = (FixedFactors::<4, 9, 2>::new(), Sgd::default(), picorec::seeded(1));
    /// model.start(&sgd, stars)?;
    /// let (rating, pace) = (Rating::new(3, 8, 5.0), sgd.pace(&stars, 0));
    /// let first_error = model.step(rating, &pace, &mut rng)?;
    /// assert!(model.step(rating, &pace, &mut rng)? < first_error);
    /// # Ok::<(), picorec::factors::FactorsError>(())
    /// ```
    pub fn step(
        &mut self,
        rating: Rating,
        pace: &Pace,
        rng: &mut impl Rng,
    ) -> Result<f32, FactorsError> {
        rating.is_in_range().then_some(()).ok_or(FactorsError::OutOfRange)?;
        let (mut users, mut items) = (Block::whole(&mut self.users), Block::whole(&mut self.items));
        let mut pair = Pair::of(&mut users, &mut items, &rating).ok_or(FactorsError::Capacity)?;
        pair.meet(pace, rng);
        let target = rating.value - self.offset;
        vectorized!(simd => {
            let error = pair.error(simd, target);
            // A step that multiplies the rows a thousandfold is running away. Zero times an
            // infinite error is NaN, which fails too.
            if (pace.limit(error) * pace.gain + 0.0 * error).abs() <= 1e3 {
                pair.descend(simd, error, pace);
                return Ok(error);
            }
            for (row, bias) in [pair.user, pair.item] {
                (*row, *bias) = ([0.0; K], 0.0);
            }
            Err(FactorsError::Diverged)
        })
    }

    /// Learns from each rating in the order given, and returns the RMSE of the errors on the way.
    pub fn epoch(
        &mut self,
        ratings: &[Rating],
        pace: &Pace,
        rng: &mut impl Rng,
    ) -> Result<f32, FactorsError> {
        self.meet(ratings, pace, rng)?;
        let (mut users, mut items) = (Block::whole(&mut self.users), Block::whole(&mut self.items));
        let squares = sweep(&mut users, &mut items, ratings, self.offset, pace);
        self.ensure(self.is_finite())?;
        Ok(rmse(squares, ratings.len()))
    }

    /// Checks the ratings, and gives their new users and items a random start.
    #[inline]
    pub(super) fn meet(
        &mut self,
        ratings: &[Rating],
        pace: &Pace,
        rng: &mut impl Rng,
    ) -> Result<(), FactorsError> {
        let (mut users, mut items) = (Block::whole(&mut self.users), Block::whole(&mut self.items));
        for rating in ratings {
            rating.is_in_range().then_some(()).ok_or(FactorsError::OutOfRange)?;
            Pair::of(&mut users, &mut items, rating).ok_or(FactorsError::Capacity)?.meet(pace, rng);
        }
        Ok(())
    }

    pub(super) fn is_finite(&self) -> bool {
        // Below this bound no dot product overflows.
        let tame =
            |values: &[f32]| values.iter().fold(true, |all, value| all & (value.abs() < 1e17));
        [self.users.parts(), self.items.parts()]
            .iter()
            .all(|(rows, biases)| tame(rows.as_flattened()) && tame(biases))
    }

    /// Forgets a model that has diverged, so that no NaN is ever kept.
    pub(super) fn ensure(&mut self, sound: bool) -> Result<(), FactorsError> {
        if !sound {
            self.forget(self.scale, self.offset);
            return Err(FactorsError::Diverged);
        }
        Ok(())
    }
}

pub(super) fn rmse(squares: f32, count: usize) -> f32 {
    sqrt(squares / count.max(1) as f32)
}
