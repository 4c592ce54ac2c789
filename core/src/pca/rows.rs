//! The products of sparse rows with each other. They have the eigenvalues of the covariance, and
//! their eigenvectors are the rows' scores, which are short where rows are few.

use super::solver::Solver;
use super::{PcaError, Request};
use crate::arena::Arena;
use crate::kernel::panel::{self, scaled};
use crate::kernel::{LANES, Lanes, sqrt, vectorized};
use crate::ratings::{Entry, Sparse};

pub(super) struct Rows<'a, Map> {
    pub(super) ratings: &'a Sparse<'a>,
    /// Gives what a row's values are multiplied by, and what is then added to them.
    pub(super) map: &'a Map,
    /// Of the columns. None is 1 for all.
    pub(super) weights: &'a [f32],
    /// Takes the products to a trace of at most 1.
    pub(super) factor: f32,
}

impl<Map: Fn(&[Entry]) -> (f32, f32)> Rows<'_, Map> {
    /// `sums` has a place for each column.
    pub(super) fn solve<'m>(
        &self,
        request: &Request,
        sums: &mut [Lanes],
        arena: &mut Arena<'m>,
    ) -> Result<Solver<'m>, PcaError> {
        let count = self.ratings.row_count();
        let mut solver =
            Solver::new(count, request.components.min(count), request.max_iterations, arena)?;
        solver.run(&mut |input, output| {
            self.combine(input, sums, |weight| weight * weight);
            vectorized!(simd => for (index, out) in output.iter_mut().enumerate() {
                let row = self.ratings.row(index);
                *out = scaled(&panel::sparse_dots(simd, row, (self.map)(row), sums), self.factor);
            });
            let shift = minus_mean(output);
            output.iter_mut().for_each(|row| *row = add(row, &shift));
        });
        Ok(solver)
    }

    /// Gives `target` the axis of each of the scores that [`Self::solve`] found.
    pub(super) fn find_axes(
        &self,
        mut solved: Solver<'_>,
        sums: &mut [Lanes],
        target: &mut Solver<'_>,
    ) {
        target.converged = solved.converged;
        solved.each_panel(|scores, _, eigenvalues| {
            self.combine(scores, sums, |weight| weight);
            for (lane, &eigenvalue) in eigenvalues.iter().enumerate() {
                target.found.push(eigenvalue, sums, lane, sqrt(eigenvalue / self.factor));
            }
        });
    }

    /// The sum of the centred rows, each times its amounts, with each column times a gain from its weight.
    #[inline(always)]
    fn combine(&self, amounts: &[Lanes], sums: &mut [Lanes], gain: impl Fn(f32) -> f32) {
        sums.fill([0.0; LANES]);
        let shift = minus_mean(amounts);
        vectorized!(simd => {
            for (index, amounts) in amounts.iter().enumerate() {
                let row = self.ratings.row(index);
                panel::add_sparse(simd, sums, row, (self.map)(row), &add(amounts, &shift));
            }
            sums.iter_mut().zip(self.weights).for_each(|(sum, &weight)| *sum = scaled(sum, gain(weight)));
        });
    }
}

#[inline(always)]
fn add(first: &Lanes, second: &Lanes) -> Lanes {
    let mut sum = *first;
    sum.iter_mut().zip(second).for_each(|(sum, value)| *sum += value);
    sum
}

fn minus_mean(vectors: &[Lanes]) -> Lanes {
    scaled(
        &vectors.iter().fold([0.0; LANES], |sum, row| add(&sum, row)),
        -1.0 / vectors.len() as f32,
    )
}
