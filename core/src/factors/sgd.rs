//! The gradient step, and a sweep of it over ratings.

use rand_core::Rng;

use super::predictor::is_met;
use super::{Factors, FactorsError, Pace, Sgd, Table};
use crate::kernel::rows::{dot, update};
use crate::kernel::{Simd, vectorized};
use crate::ratings::{Scale, clamp};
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

    /// Gives an id its random start, unless the model has met it.
    #[inline(always)]
    fn meet(&mut self, index: usize, pace: &Pace, rng: &mut impl Rng) {
        if let Some((row, _)) = self.get(index).filter(|(row, bias)| !is_met(**bias, *row)) {
            let used = row.get_mut(..pace.rank.min(K)).unwrap_or_default();
            random::fill_gaussian(used, pace.start_deviation, rng);
        }
    }
}

/// One update. Returns the error before it.
#[inline(always)]
fn descend<S: Simd, const K: usize>(
    simd: S,
    (p, user_bias): (&mut [f32; K], &mut f32),
    (q, item_bias): (&mut [f32; K], &mut f32),
    target: f32,
    pace: &Pace,
) -> f32 {
    let error = (target - *user_bias - *item_bias) - dot(simd, p, q);
    let step = clamp(error, -pace.max_error, pace.max_error);
    *user_bias = *user_bias * pace.bias_keep + step * pace.bias_gain;
    *item_bias = *item_bias * pace.bias_keep + step * pace.bias_gain;
    update(simd, p, q, pace.keep, step * pace.gain);
    error
}

/// Updates on each rating in turn. Returns the sum of the squared errors.
pub(super) fn sweep<const K: usize>(
    users: &mut Block<'_, K>,
    items: &mut Block<'_, K>,
    ratings: &[Rating],
    offset: f32,
    pace: &Pace,
) -> f32 {
    vectorized!(simd => {
        let (mut users, mut items, pace, offset) = (users.trimmed(), items.trimmed(), *pace, offset);
        let mut total = 0.0;
        // Partial sums keep an f32 total exact enough over millions of ratings.
        for run in ratings.chunks(4096) {
            let mut squares = 0.0;
            for rating in run {
                let rows = (users.get(rating.user.index()), items.get(rating.item.index()));
                if let (Some(user), Some(item)) = rows {
                    let error = descend(simd, user, item, rating.value - offset, &pace);
                    squares += error * error;
                }
            }
            total += squares;
        }
        total
    })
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
        self.meet(&[rating], pace, rng)?;
        let (mut users, mut items) = (Block::whole(&mut self.users), Block::whole(&mut self.items));
        let rows = users.get(rating.user.index()).zip(items.get(rating.item.index()));
        let ((p, user_bias), (q, item_bias)) = rows.ok_or(FactorsError::Capacity)?;
        let target = rating.value - self.offset;
        vectorized!(simd => {
            let error = descend(simd, (p, user_bias), (q, item_bias), target, pace);
            if (dot(simd, p, q) + *user_bias + *item_bias).is_finite() {
                return Ok(error);
            }
            (*p, *user_bias, *q, *item_bias) = ([0.0; K], 0.0, [0.0; K], 0.0);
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
            let (user, item) = (rating.user.index(), rating.item.index());
            users.get(user).and(items.get(item)).ok_or(FactorsError::Capacity)?;
            rating.is_in_range().then_some(()).ok_or(FactorsError::OutOfRange)?;
            users.meet(user, pace, rng);
            items.meet(item, pace, rng);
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
    libm::sqrtf(squares / count.max(1) as f32)
}
