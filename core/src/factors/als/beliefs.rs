//! One side of the model during training: a belief for each row, and the prior that they share.

use super::solve::{MAX_WIDTH, Solver, Totals, belief_len};
use super::{Standard, features, first_variance};
use crate::arena::{Arena, words_for};
use crate::factors::regression::{Regression, row_width};
use crate::kernel::symmetric::add_square;
use crate::kernel::{LANES, Lanes, vectorized};
use crate::ratings::{CapacityError, Sparse};
use crate::slices::{self, rows, rows_mut};
use crate::{Workers, workers};

const LEAST_VARIANCE: f32 = 1e-7;
/// A feature's effect is damped as if this many more rows had it and showed none.
const RIDGE: f32 = 30.0;
/// Solving a row takes about as long as summing this many of its ratings.
const ROW_COST: u64 = 40;

pub(super) struct Beliefs<'a> {
    ratings: Sparse<'a>,
    weights: Sparse<'a>,
    by_attribute: Sparse<'a>,
    features: &'a [[f32; features::COUNT]],
    rank: usize,
    width: usize,
    /// For each row, the mean of its bias and factors, and then their second moments.
    beliefs: &'a mut [Lanes],
    /// Each row's mean less that of its prior.
    residuals: &'a mut [Lanes],
    /// For the constant, each feature and each attribute, what it adds to a prior's mean.
    coefficients: &'a mut [Lanes],
    variances: &'a mut [f32],
}

impl<'a> Beliefs<'a> {
    pub(super) const fn memory(rows: usize, attributes: usize, rank: usize) -> usize {
        let width = row_width(rank);
        let lanes = width.saturating_mul(LANES);
        words_for(&[
            rows.saturating_mul(belief_len(width)).saturating_mul(LANES),
            rows.saturating_mul(lanes),
            attributes.saturating_add(1 + features::COUNT).saturating_mul(lanes),
            lanes,
        ])
    }

    pub(super) fn new(
        [ratings, weights, by_attribute]: [Sparse<'a>; 3],
        features: &'a [[f32; features::COUNT]],
        rank: usize,
        arena: &mut Arena<'a>,
    ) -> Result<Self, CapacityError> {
        let width = row_width(rank);
        let (rows, inputs) = (ratings.row_count(), 1 + features::COUNT + by_attribute.row_count());
        let beliefs = arena.take(rows.saturating_mul(belief_len(width)))?;
        let residuals = arena.take(rows.saturating_mul(width))?;
        let coefficients = arena.take(inputs.saturating_mul(width))?;
        let variances = arena.take(width * LANES)?;
        variances.fill(first_variance(rank));
        Ok(Self {
            ratings,
            weights,
            by_attribute,
            features,
            rank,
            width,
            beliefs,
            residuals,
            coefficients,
            variances,
        })
    }

    /// Each row's bias and factors, or `None` if it has no rating.
    pub(super) fn means(&self) -> impl Iterator<Item = Option<&[f32]>> {
        rows(self.beliefs, belief_len(self.width)).enumerate().map(|(index, belief)| {
            belief.get(..self.width).filter(|_| self.is_rated(index)).map(<[Lanes]>::as_flattened)
        })
    }

    pub(super) fn row_count(&self) -> usize {
        self.ratings.row_count()
    }

    #[inline(always)]
    fn is_rated(&self, index: usize) -> bool {
        !self.ratings.row(index).is_empty()
    }

    /// Takes these factors as certain.
    pub(super) fn start_from(&mut self, factors: &[f32]) {
        let own = rows_mut(self.beliefs, belief_len(self.width))
            .zip(rows_mut(self.residuals, self.width));
        vectorized!(simd => for ((belief, residual), factors) in own.zip(rows(factors, self.rank)) {
            let Some((mean, moments)) = belief.split_at_mut_checked(self.width) else { return };
            slices::copy(mean.as_flattened_mut().get_mut(1..).unwrap_or_default(), factors);
            slices::copy(residual, mean);
            add_square(simd, moments.as_chunks_mut().0, 0.0, mean);
        });
    }

    /// Solves every row and fits the prior again. Returns the expected sum of squared errors.
    pub(super) fn update(
        &mut self,
        other: &Self,
        standard: Standard,
        noise: f32,
        workers: &impl Workers,
    ) -> f32 {
        let Self { ratings, weights, rank, width, .. } = *self;
        let mut ridges = [[1.0; LANES]; MAX_WIDTH];
        for (ridge, variance) in
            ridges.as_flattened_mut().iter_mut().zip(&*self.variances).take(rank + 1)
        {
            *ridge = noise / variance;
        }
        let solver = Solver { other: other.beliefs, standard, ridges: &ridges, width, rank, noise };

        let (mut beliefs, mut residuals) = (&mut *self.beliefs, &mut *self.residuals);
        let jobs = workers::runs(&ratings, ROW_COST).filter_map(|run| {
            let own = beliefs.split_off_mut(..run.len() * belief_len(width))?;
            Some((run.clone(), own, residuals.split_off_mut(..run.len() * width)?))
        });
        let mut totals = Totals::default();
        workers::run_each(
            workers,
            jobs,
            |(run, beliefs, residuals)| {
                let own = rows_mut(beliefs, belief_len(width)).zip(rows_mut(residuals, width));
                solver.solve(
                    run.clone().map(|index| [ratings.row(index), weights.row(index)]).zip(own),
                )
            },
            |own| totals.add(&own),
        );
        self.fit_means();
        self.fit_variances(&totals);
        totals.squared_error as f32
    }

    /// One pass is exact for the components, which are orthogonal. The attributes catch up over
    /// the sweeps.
    fn fit_means(&mut self) {
        let (ratings, mut step) = (self.ratings, [Lanes::default(); MAX_WIDTH]);
        let step = step.get_mut(..self.width).unwrap_or_default();
        let mut regression = Regression { residuals: self.residuals, step, ridge: RIDGE };
        let rated = |&(index, ..): &(usize, f32, f32)| !ratings.row(index).is_empty();
        vectorized!(simd => for (input, coefficients) in rows_mut(self.coefficients, self.width).enumerate() {
            if input <= features::COUNT {
                let value = |row: &[f32; _]| row.get(input).copied().unwrap_or(1.0);
                let column = self.features.iter().enumerate().map(|(index, row)| (index, value(row), 1.0));
                regression.refit(simd, coefficients, column.filter(rated));
            } else {
                let holders = self.by_attribute.row(input - features::COUNT - 1).iter();
                let column = holders.map(|entry| (entry.index as usize, entry.value, 1.0));
                regression.refit(simd, coefficients, column.filter(rated));
            }
        });
    }

    fn fit_variances(&mut self, totals: &Totals) {
        let (mut sums, mut count) = (totals.variances, 0usize);
        for (_, residual) in
            rows(self.residuals, self.width).enumerate().filter(|(index, _)| self.is_rated(*index))
        {
            let pairs = sums.as_flattened_mut().iter_mut().zip(residual.as_flattened());
            pairs.for_each(|(sum, gap)| *sum += gap * gap);
            count += 1;
        }
        for (variance, sum) in self.variances.iter_mut().zip(sums.as_flattened()) {
            *variance = sum / count as f32 + LEAST_VARIANCE;
        }
    }
}
