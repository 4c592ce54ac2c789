//! PCA of a dense table.

use super::analysis::Analysis;
use super::{Pca, PcaError, Products, Request};
use crate::arena::{Arena, words_for};
use crate::kernel::gram::BATCH;
use crate::kernel::panel::{self, scaled};
use crate::kernel::{LANES, Lanes, vectorized};
use crate::slices;

/// Whether the covariance matrix is worth forming. Otherwise each product passes over the table.
const fn forms_covariance(rows: usize, columns: usize) -> bool {
    columns <= 2048 && columns / 2 <= rows
}

/// How long the memory for [`of_table`] must be.
pub const fn table_memory(rows: usize, columns: usize, components: usize) -> usize {
    let shared = words_for(&[Analysis::memory(columns, components), columns]);
    if !forms_covariance(rows, columns) {
        return shared;
    }
    shared + words_for(&[columns * columns, Products::memory(columns)])
}

pub(crate) const fn origin_memory(columns: usize) -> usize {
    words_for(&[
        Analysis::memory(columns, columns),
        columns.saturating_mul(columns),
        Products::memory(columns),
    ])
}

/// All of the principal axes of a narrow table that is not centred first.
pub(crate) fn about_origin<'a>(
    values: &[f32],
    columns: usize,
    memory: &'a mut [f32],
) -> Result<Pca<'a>, PcaError> {
    let (mut arena, rows) = (Arena::new(memory), values.len().checked_div(columns).unwrap_or(0));
    let request = Request { max_iterations: 50, ..Request::top(columns) };
    let mut analysis = Analysis::new(rows.max(2), columns, &request, &mut arena)?;
    let matrix = arena.take(columns.saturating_mul(columns))?;
    Products::new(columns, &mut arena)?.sum(values, analysis.mean, matrix);
    analysis.solve_matrix(matrix)?;
    Ok(analysis.finish())
}

/// The principal components of `values`: one sample after another, each of `columns` values.
pub fn of_table<'a>(
    values: &[f32],
    columns: usize,
    request: &Request,
    memory: &'a mut [f32],
) -> Result<Pca<'a>, PcaError> {
    let rows = values.len().checked_div(columns).ok_or(PcaError::Shape)?;
    if rows * columns != values.len() {
        return Err(PcaError::Shape);
    }
    let mut arena = Arena::new(memory);
    let mut analysis = Analysis::new(rows, columns, request, &mut arena)?;
    let centred = arena.take::<f32>(columns)?;

    let from_covariance = forms_covariance(rows, columns);
    let factor = if from_covariance {
        let matrix = arena.take(columns * columns)?;
        estimate_mean(values, (rows / BATCH).max(1), analysis.mean);
        sum_products(values, analysis.mean, matrix, &mut arena)?;
        analysis.solve_matrix(matrix)?
    } else {
        estimate_mean(values, 1, analysis.mean);
        for row in slices::rows(values, columns) {
            for ((squares, value), mean) in
                analysis.weights.iter_mut().zip(row).zip(&*analysis.mean)
            {
                *squares += (value - mean) * (value - mean);
            }
        }
        analysis.weigh_columns()?
    };

    let (mean, weights) = (&*analysis.mean, &*analysis.weights);
    let mut through_table = |input: &[Lanes], output: &mut [Lanes]| {
        output.fill([0.0; LANES]);
        vectorized!(simd => for row in slices::rows(values, columns) {
            for (((out, value), mean), weight) in centred.iter_mut().zip(row).zip(mean).zip(weights) {
                *out = (value - mean) * weight;
            }
            let scores = scaled(&panel::dots(simd, centred, input), factor);
            panel::add_vector(simd, output, centred, &scores);
        });
    };
    if !from_covariance {
        analysis.solver.run(&mut through_table);
    } else if analysis.solver.is_ill_conditioned() {
        analysis.solver.refine(&mut through_table);
    }
    Ok(analysis.finish())
}

/// The mean of every `stride`th row, into zeros. It is exact for a constant column.
fn estimate_mean(values: &[f32], stride: usize, mean: &mut [f32]) {
    let mut count = 0.0;
    for row in slices::rows(values, mean.len()).step_by(stride.max(1)) {
        for ((sum, value), first) in mean.iter_mut().zip(row).zip(values) {
            *sum += value - first;
        }
        count += 1.0;
    }
    mean.iter_mut().zip(values).for_each(|(sum, first)| *sum = first + *sum / count);
}

/// Fills the lower triangle of `matrix` with sums of centred products, and corrects `mean`.
///
/// One pass about an estimate of the mean is as exact as two, unless the estimate is more than a
/// deviation off. Then the pass is repeated.
fn sum_products(
    values: &[f32],
    mean: &mut [f32],
    matrix: &mut [f32],
    arena: &mut Arena<'_>,
) -> Result<(), PcaError> {
    let columns = mean.len().max(1);
    let (mut products, rows) = (Products::new(columns, arena)?, (values.len() / columns) as f32);
    for _ in 0..2 {
        let sums = products.sum(values, mean, matrix);
        let mut near_enough = true;
        for (column, ((row, sum), mean)) in
            slices::rows_mut(matrix, columns).zip(sums).zip(&mut *mean).enumerate()
        {
            let shift = sum / rows;
            row.iter_mut().zip(sums).for_each(|(product, other_sum)| *product -= shift * other_sum);
            near_enough &= row.get(column).is_some_and(|&squares| squares >= shift * sum);
            *mean += shift;
        }
        if near_enough {
            break;
        }
    }
    Ok(())
}
