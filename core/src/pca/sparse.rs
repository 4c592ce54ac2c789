//! PCA of sparse ratings, which are never made dense.

use super::analysis::Analysis;
use super::rows::Rows;
use super::solver::Solver;
use super::{Pca, PcaError, Request};
use crate::arena::{Arena, words_for};
use crate::kernel::panel::{self, scaled};
use crate::kernel::{LANES, Lanes, vectorized};
use crate::ratings::{Entry, Sparse};

/// Adding -0 changes no value, so the compiler drops it.
pub(super) const UNCHANGED: (f32, f32) = (1.0, -0.0);

/// With over this many columns to a row, it is quicker to solve with the products of rows.
const WIDE: usize = 8;

pub(crate) const fn is_wide(rows: usize, columns: usize) -> bool {
    columns / WIDE > rows
}

/// How long the memory for [`of_ratings`] must be.
pub const fn ratings_memory(columns: usize, components: usize) -> usize {
    let rows = columns / WIDE;
    let by_rows = Solver::memory(rows, if components < rows { components } else { rows });
    words_for(&[Analysis::memory(columns, components), columns.saturating_mul(LANES), by_rows])
}

/// The principal components of the rows of `ratings`, with 0 wherever there is no rating.
///
/// [`Sparse::by_user`] makes people the samples and items the `columns`; [`Sparse::by_item`] does
/// the reverse.
pub fn of_ratings<'a>(
    ratings: &Sparse<'_>,
    columns: usize,
    request: &Request,
    memory: &'a mut [f32],
) -> Result<Pca<'a>, PcaError> {
    of_mapped(ratings, columns, |_| UNCHANGED, request, memory)
}

/// [`of_ratings`] with each value multiplied by, and then added to, what `map` gives for its row.
pub(crate) fn of_mapped<'a>(
    ratings: &Sparse<'_>,
    columns: usize,
    map: impl Fn(&[Entry]) -> (f32, f32),
    request: &Request,
    memory: &'a mut [f32],
) -> Result<Pca<'a>, PcaError> {
    let mut arena = Arena::new(memory);
    let mut analysis = Analysis::new(ratings.row_count(), columns, request, &mut arena)?;
    let weighted = arena.take::<Lanes>(columns)?;
    measure_columns(ratings, &map, &mut analysis, weighted)?;
    let factor = analysis.weigh_columns()?;

    let (mean, weights) = (&*analysis.mean, &*analysis.weights);
    if is_wide(ratings.row_count(), columns) && request.components < ratings.row_count() {
        let rows = Rows { ratings, map: &map, weights, factor };
        let solver = rows.solve(request, weighted, &mut arena)?;
        // Where there is next to no variance, scores say nothing of an axis.
        if factor > 0.0 && !solver.is_ill_conditioned() {
            rows.find_axes(solver, weighted, &mut analysis.solver);
            return Ok(analysis.finish());
        }
    }
    analysis.solver.run(&mut |input, output| {
        output.fill([0.0; LANES]);
        vectorized!(simd => {
            for ((out, row), &weight) in weighted.iter_mut().zip(input).zip(weights) {
                *out = scaled(row, weight);
            }
            // Centring a row would fill it, so the mean's part is taken from the products.
            let mean_scores = panel::dots(simd, mean, weighted);
            let mut total = [0.0; LANES];
            for row in (0..ratings.row_count()).map(|row| ratings.row(row)) {
                let mapping = map(row);
                let raw = panel::sparse_dots(simd, row, mapping, weighted);
                let scores = core::array::from_fn(|lane| (raw[lane] - mean_scores[lane]) * factor);
                panel::add_sparse(simd, output, row, mapping, &scores);
                total = core::array::from_fn(|lane| total[lane] - scores[lane]);
            }
            panel::add_vector(simd, output, mean, &total);
            output.iter_mut().zip(weights).for_each(|(row, &weight)| *row = scaled(row, weight));
        });
    });
    Ok(analysis.finish())
}

/// How long the memory for [`of_unit_rows`] must be.
pub(crate) const fn unit_rows_memory(rows: usize, columns: usize, components: usize) -> usize {
    words_for(&[Solver::memory(rows, components), columns.saturating_mul(LANES)])
}

/// For rows that `map` gives a length of 1: each component's variance, and then each one's scores
/// as a unit vector. The solver works with the products of rows, so few rows make it quick however
/// many columns there are.
pub(crate) fn of_unit_rows<'a>(
    ratings: &Sparse<'_>,
    columns: usize,
    map: impl Fn(&[Entry]) -> (f32, f32),
    request: &Request,
    memory: &'a mut [f32],
) -> Result<(&'a [f32], &'a [f32]), PcaError> {
    let mut arena = Arena::new(memory);
    let rows = Rows { ratings, map: &map, weights: &[], factor: 1.0 / ratings.row_count() as f32 };
    let solver = rows.solve(request, arena.take(columns)?, &mut arena)?;
    let (variances, scores) = solver.found.finish();
    Ok((variances, scores))
}

/// Each column's mean and sum of squared deviations, taken about its first rating.
fn measure_columns(
    ratings: &Sparse<'_>,
    map: impl Fn(&[Entry]) -> (f32, f32),
    analysis: &mut Analysis<'_>,
    scratch: &mut [Lanes],
) -> Result<(), PcaError> {
    for row in (0..ratings.row_count()).map(|row| ratings.row(row)) {
        let (gain, shift) = map(row);
        for entry in row {
            let column = scratch.get_mut(entry.index as usize).ok_or(PcaError::Shape)?;
            let ([count, sum, squares, first, ..], value) = (column, entry.value * gain + shift);
            if *count == 0.0 {
                *first = value;
            }
            let gap = value - *first;
            (*count, *sum, *squares) = (*count + 1.0, *sum + gap, *squares + gap * gap);
        }
    }
    let rows = ratings.row_count() as f32;
    let columns = analysis.mean.iter_mut().zip(&mut *analysis.weights).zip(&*scratch);
    for ((mean, deviations), &[count, sum, squares, first, ..]) in columns {
        let shift = if count > 0.0 { sum / count } else { 0.0 };
        let rated_mean = first + shift;
        *mean = rated_mean * (count / rows);
        *deviations = (squares - shift * sum) + *mean * rated_mean * (rows - count);
    }
    Ok(())
}
