//! Turns a model onto its items' principal axes.

use super::FactorsError;
use crate::arena::{Arena, words_for};
use crate::kernel::{rows::dot, vectorized};
use crate::pca::{self, Pca};
use crate::slices::{self, rows_mut};

/// How long the memory for [`turn_to_principal_axes`] must be.
pub const fn axes_memory(rank: usize) -> usize {
    words_for(&[rank, pca::origin_memory(rank)])
}

/// Rotates both sides' rows so that the items' factors are uncorrelated, with the strongest first.
/// Dot products change only by rounding.
pub fn turn_to_principal_axes(
    user_factors: &mut [f32],
    item_factors: &mut [f32],
    rank: usize,
    memory: &mut [f32],
) -> Result<(), FactorsError> {
    let mut arena = Arena::new(memory);
    let turned = arena.take::<f32>(rank)?;
    let pca = pca::about_origin(item_factors, rank, arena.into_rest())?;
    turn(user_factors, &pca, turned);
    turn(item_factors, &pca, turned);
    Ok(())
}

/// `turned` has room for one row.
pub(super) fn turn(factors: &mut [f32], pca: &Pca<'_>, turned: &mut [f32]) {
    vectorized!(simd => for row in rows_mut(factors, turned.len()) {
        for (factor, axis) in turned.iter_mut().zip(pca.axes()) {
            *factor = dot(simd, row, axis);
        }
        slices::copy(row, turned);
    });
}
