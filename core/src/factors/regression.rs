//! Ridge regression of many outputs at once, one feature at a time.

use crate::kernel::symmetric::add_scaled;
use crate::kernel::{LANES, Lanes, Simd};
use crate::slices::{row, row_mut};

/// Lanes that hold a bias and its factors.
pub(super) const fn row_width(rank: usize) -> usize {
    rank / LANES + 1
}

pub(super) struct Regression<'a> {
    /// What the features do not explain yet: a row of `step.len()` lanes to each sample.
    pub(super) residuals: &'a mut [Lanes],
    pub(super) step: &'a mut [Lanes],
    pub(super) ridge: f32,
}

impl Regression<'_> {
    /// Moves one feature's coefficients to their best values, given those of all the others.
    /// `column` has a sample, the feature's value in it and the sample's weight.
    #[inline(always)]
    pub(super) fn refit<S: Simd>(
        &mut self,
        simd: S,
        coefficients: &mut [Lanes],
        column: impl Iterator<Item = (usize, f32, f32)> + Clone,
    ) {
        let width = self.step.len();
        self.step.fill(Lanes::default());
        add_scaled(simd, self.step, coefficients, -self.ridge);
        let mut squares = self.ridge;
        for (sample, value, weight) in column.clone() {
            add_scaled(simd, self.step, row(self.residuals, sample, width), value * weight);
            squares += value * value * weight;
        }
        let gain = 1.0 / squares;
        add_scaled(simd, coefficients, self.step, gain);
        for (sample, value, _) in column {
            add_scaled(simd, row_mut(self.residuals, sample, width), self.step, -value * gain);
        }
    }
}
