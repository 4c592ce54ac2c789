//! What the three ways in share: from the columns' moments and a covariance operator to a [`Pca`].

use super::solver::{Operator, Solver};
use super::{Pca, PcaError, Request};
use crate::arena::{Arena, words_for};
use crate::kernel::sqrt;
use crate::kernel::{Lanes, panel, vectorized};
use crate::slices;

pub(super) struct Analysis<'a> {
    pub(super) mean: &'a mut [f32],
    pub(super) weights: &'a mut [f32],
    pub(super) solver: Solver<'a>,
    zero_scores: &'a mut [f32],
    request: Request,
    samples: usize,
    total_variance: f32,
}

impl<'a> Analysis<'a> {
    pub(super) const fn memory(columns: usize, components: usize) -> usize {
        let components = if components < columns { components } else { columns };
        words_for(&[columns, columns, components])
            .saturating_add(Solver::memory(columns, components))
    }

    pub(super) fn new(
        samples: usize,
        columns: usize,
        request: &Request,
        arena: &mut Arena<'a>,
    ) -> Result<Self, PcaError> {
        if columns == 0 {
            return Err(PcaError::Shape);
        }
        if samples < 2 {
            return Err(PcaError::TooFewSamples);
        }
        let components = request.components.min(columns);
        Ok(Self {
            mean: arena.take(columns)?,
            weights: arena.take(columns)?,
            zero_scores: arena.take(components)?,
            solver: Solver::new(columns, components, request.max_iterations, arena)?,
            request: *request,
            samples,
            total_variance: 0.0,
        })
    }

    /// Turns the sums of squared deviations that the caller left in `weights` into the weights.
    ///
    /// Returns the factor that takes sums of weighted products to a covariance of trace 1. The
    /// solver wants that, so that nothing overflows or underflows whatever the units.
    pub(super) fn weigh_columns(&mut self) -> Result<f32, PcaError> {
        let degrees = (self.samples - 1) as f32;
        for weight in &mut *self.weights {
            let variance = *weight / degrees;
            let rescale = self.request.standardize && variance.is_normal() && variance > 0.0;
            self.total_variance += if rescale { 1.0 } else { variance };
            *weight = if rescale { 1.0 / sqrt(variance) } else { 1.0 };
        }
        if !self.total_variance.is_finite() {
            return Err(PcaError::NotFinite);
        }
        Ok(if self.total_variance.is_normal() { 1.0 / self.total_variance / degrees } else { 0.0 })
    }

    /// Solves from sums of centred products in the lower triangle of a square matrix.
    /// Returns what [`Self::weigh_columns`] does.
    pub(super) fn solve_matrix(&mut self, matrix: &mut [f32]) -> Result<f32, PcaError> {
        let columns = self.weights.len();
        for (column, weight) in self.weights.iter_mut().enumerate() {
            *weight = matrix.get(column * (columns + 1)).copied().unwrap_or(0.0);
        }
        let factor = self.weigh_columns()?;
        for (row, row_weight) in self.weights.iter().enumerate() {
            for (column, weight) in self.weights.iter().enumerate() {
                // A row is rewritten only after the rows above have read its lower part.
                let sum = matrix.get(row.max(column) * columns + row.min(column)).copied();
                if let (Some(sum), Some(place)) = (sum, matrix.get_mut(row * columns + column)) {
                    *place = sum * (row_weight * weight) * factor;
                }
            }
        }
        let mut multiply = |input: &[Lanes], output: &mut [Lanes]| {
            vectorized!(simd => for (out, row) in output.iter_mut().zip(slices::rows(matrix, columns)) {
                *out = panel::dots(simd, row, input);
            });
        };
        self.solver.run(&mut multiply as Operator);
        Ok(factor)
    }

    pub(super) fn finish(self) -> Pca<'a> {
        let converged = self.solver.converged;
        let (eigenvalues, axes) = self.solver.found.finish();
        eigenvalues.iter_mut().for_each(|value| *value *= self.total_variance);
        for (score, axis) in self.zero_scores.iter_mut().zip(slices::rows(axes, self.mean.len())) {
            let terms = self.mean.iter().zip(&*self.weights).zip(axis);
            *score = -terms.map(|((mean, weight), loading)| mean * weight * loading).sum::<f32>();
        }
        Pca {
            mean: self.mean,
            weights: self.weights,
            eigenvalues,
            axes,
            zero_scores: self.zero_scores,
            samples: self.samples,
            total_variance: self.total_variance,
            converged,
        }
    }
}
