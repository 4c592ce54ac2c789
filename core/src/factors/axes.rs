//! Turns a model onto its items' principal axes.

use super::FactorsError;
use crate::arena::{Arena, words_for};
use crate::kernel::{rows::dot, vectorized};
use crate::pca::{self, PcaError, Request};
use crate::slices::rows_mut;

/// How long the memory for [`turn_to_principal_axes`] must be.
pub const fn axes_memory(items: usize, rank: usize) -> usize {
    words_for(&[rank, pca::table_memory(items, rank, rank)])
}

/// Rotates both sides' rows so that the first factors carry most of the items' variance. Dot
/// products change only by rounding.
pub fn turn_to_principal_axes(
    user_factors: &mut [f32],
    item_factors: &mut [f32],
    rank: usize,
    memory: &mut [f32],
) -> Result<(), FactorsError> {
    let mut arena = Arena::new(memory);
    let turned = arena.take::<f32>(rank)?;
    let pca = match pca::of_table(item_factors, rank, &Request::top(rank), arena.into_rest()) {
        Err(PcaError::TooFewSamples) => return Ok(()),
        outcome => outcome?,
    };
    vectorized!(simd => for row in rows_mut(user_factors, rank).chain(rows_mut(item_factors, rank)) {
        for (factor, axis) in turned.iter_mut().zip(pca.axes()) {
            *factor = dot(simd, row, axis);
        }
        row.iter_mut().zip(&*turned).for_each(|(old, new)| *old = *new);
    });
    Ok(())
}
