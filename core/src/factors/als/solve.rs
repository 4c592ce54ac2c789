//! The belief about one row, given those about the rows that it meets.

use super::{Als, Standard};
use crate::factors::regression::row_width;
use crate::kernel::rows::dot;
use crate::kernel::symmetric::{self, add_four, add_scaled, tile_count};
use crate::kernel::{LANES, Lanes, Simd, vectorized};
use crate::ratings::Entry;
use crate::slices::{self, row};

pub(super) const MAX_WIDTH: usize = row_width(Als::MAX_RANK);
type Vector = [Lanes; MAX_WIDTH];

/// Lanes in a mean and its second moments.
pub(super) const fn belief_len(width: usize) -> usize {
    width.saturating_add(tile_count(width).saturating_mul(LANES))
}

/// Sums over rows.
#[derive(Default)]
pub(super) struct Totals {
    pub(super) variances: Vector,
    pub(super) squared_error: f64,
}

impl Totals {
    pub(super) fn add(&mut self, other: &Self) {
        let pairs =
            self.variances.as_flattened_mut().iter_mut().zip(other.variances.as_flattened());
        pairs.for_each(|(sum, variance)| *sum += variance);
        self.squared_error += other.squared_error;
    }
}

pub(super) struct Solver<'a> {
    pub(super) other: &'a [Lanes],
    pub(super) standard: Standard,
    /// The noise over each prior variance: what plain ALS calls λ.
    pub(super) ridges: &'a Vector,
    pub(super) width: usize,
    pub(super) rank: usize,
    pub(super) noise: f32,
}

impl Solver<'_> {
    /// Each row is its ratings and weights, then its belief and its residual.
    pub(super) fn solve<'r>(
        &self,
        rows: impl Iterator<Item = ([&'r [Entry]; 2], (&'r mut [Lanes], &'r mut [Lanes]))>,
    ) -> Totals {
        let (mut totals, mut scratch) = (Totals::default(), [Vector::default(); 4]);
        vectorized!(simd => for (data, (belief, residual)) in rows {
            if !data[0].is_empty() {
                self.solve_row(simd, data, belief, residual, &mut scratch, &mut totals);
            }
        });
        totals
    }

    /// The row's own bias meets a 1 where the other's bias is stored, and that bias moves to the
    /// rating's side of the equation.
    #[inline(always)]
    fn solve_row<S: Simd>(
        &self,
        simd: S,
        data: [&[Entry]; 2],
        belief: &mut [Lanes],
        residual: &mut [Lanes],
        [target, wanted, first, second]: &mut [Vector; 4],
        totals: &mut Totals,
    ) -> Option<()> {
        let width = self.width;
        let (target, wanted) = (target.get_mut(..width)?, wanted.get_mut(..width)?);
        let (first, second) = (first.get_mut(..width)?, second.get_mut(..width)?);
        // For now, minus the prior's mean.
        add_scaled(simd, residual, belief, -1.0);
        let [weight, sum, squares] = self.sum_others(simd, data, belief, target);

        let (mean, moments) = belief.split_at_mut_checked(width)?;
        let moments = moments.as_chunks_mut().0;
        symmetric::read_column(moments, 0, first);
        let unexplained = squares - 2.0 * target.first()?[0] + first.first()?[0];
        add_scaled(simd, target, first, -1.0);
        target.first_mut()?[0] = sum - core::mem::replace(&mut mean.first_mut()?[0], weight);
        symmetric::write_first_column(moments, mean);

        let ridges = self.ridges.as_flattened();
        symmetric::each_on_diagonal(moments, |index, value| {
            *value += ridges.get(index).unwrap_or(&1.0)
        });
        let pulls = ridges.iter().zip(residual.as_flattened()).zip(target.as_flattened());
        for (wanted, ((ridge, against), target)) in wanted.as_flattened_mut().iter_mut().zip(pulls)
        {
            *wanted = target - ridge * against;
        }
        slices::copy(mean, wanted);
        symmetric::invert(simd, moments, mean, [first, second]);

        // The expected error follows from the equation just solved, with no pass over the ratings.
        let (solution, mut spread) = (mean.as_flattened(), 0.0);
        symmetric::each_on_diagonal(moments, |index, &mut inverse| {
            let own = (totals.variances.as_flattened_mut().get_mut(index), ridges.get(index));
            if let ((Some(total), Some(ridge)), Some(value), true) =
                (own, solution.get(index), index <= self.rank)
            {
                *total += inverse * self.noise;
                spread += (1.0 - ridge * inverse) * self.noise - ridge * value * value;
            }
        });
        add_scaled(simd, wanted, target, -2.0);
        totals.squared_error +=
            f64::from(unexplained + dot(simd, solution, wanted.as_flattened()) + spread);
        symmetric::add_square(simd, moments, self.noise, mean);
        add_scaled(simd, residual, mean, 1.0);
        Some(())
    }

    /// Fills `sums` with the weighted sum of the others' beliefs, and `target` with that of their
    /// means times their ratings. Returns the weighted sums of 1, the ratings and their squares.
    #[inline(always)]
    fn sum_others<S: Simd>(
        &self,
        simd: S,
        [ratings, weights]: [&[Entry]; 2],
        sums: &mut [Lanes],
        target: &mut [Lanes],
    ) -> [f32; 3] {
        sums.fill(Lanes::default());
        target.fill(Lanes::default());
        let (len, mut totals, mut weights) = (sums.len(), [0.0; 3], weights.iter());
        let mut term = |entry: &Entry| {
            let (weight, rating) =
                (weights.next().map_or(1.0, |own| own.value), self.standard.apply(entry.value));
            totals = [
                totals[0] + weight,
                totals[1] + weight * rating,
                totals[2] + weight * rating * rating,
            ];
            (row(self.other, entry.index as usize, len), weight, weight * rating)
        };
        let (fours, rest) = ratings.as_chunks::<4>();
        for [a, b, c, d] in fours {
            let (a, b, c, d) = (term(a), term(b), term(c), term(d));
            add_four(simd, sums, [(a.0, a.1), (b.0, b.1), (c.0, c.1), (d.0, d.1)]);
            add_four(simd, target, [(a.0, a.2), (b.0, b.2), (c.0, c.2), (d.0, d.2)]);
        }
        for entry in rest {
            let (belief, weight, weighted_rating) = term(entry);
            add_scaled(simd, sums, belief, weight);
            add_scaled(simd, target, belief, weighted_rating);
        }
        totals
    }
}
