//! Ratings from the leading principal components of what the biases leave over.

use super::{FactorsError, Predictor, Side, biases_memory, fit_biases};
use crate::arena::{Arena, words_for};
use crate::pca::{self, PcaError, Request};
use crate::ratings::Sparse;
use crate::slices;
use crate::{Rating, Ratings};

/// How long the memory for [`fit_svd`] must be.
pub const fn svd_memory(ratings: usize, users: usize, items: usize, rank: usize) -> usize {
    words_for(&[
        biases_memory(users, items),
        Sparse::memory(users, ratings),
        items,
        users.saturating_mul(rank),
        items.saturating_mul(rank),
        pca::ratings_memory(items, rank),
    ])
}

/// Fits biases, then a PCA by users of the residuals, with 0 where there is no rating. A person's
/// factors are their scores, and an item's are its loadings. The rank is at most the items.
pub fn fit_svd<'a>(
    ratings: &Ratings<impl AsRef<[Rating]>>,
    users: usize,
    items: usize,
    rank: usize,
    memory: &'a mut [f32],
) -> Result<Predictor<'a>, FactorsError> {
    let (ratings, rank) = (ratings.as_slice(), rank.min(items));
    let mut arena = Arena::new(memory);
    let baseline = fit_biases(ratings, users, items, arena.take(biases_memory(users, items))?)?;
    let bias = |side: Side, index: usize| side.biases.get(index).copied().unwrap_or(0.0);
    let cells = ratings.iter().map(|rating| {
        let (user, item) = (rating.user.index(), rating.item.index());
        let expected = baseline.offset + bias(baseline.users, user) + bias(baseline.items, item);
        (user, item, rating.value - expected)
    });
    let residuals = Sparse::collect(cells, users, ratings.len(), &mut arena)?;
    let item_biases = arena.take::<f32>(items)?;
    let user_factors = arena.take::<f32>(users.saturating_mul(rank))?;
    let item_factors = arena.take::<f32>(items.saturating_mul(rank))?;

    let pca = match pca::of_ratings(&residuals, items, &Request::top(rank), arena.into_rest()) {
        Err(PcaError::TooFewSamples) => return Ok(baseline),
        outcome => outcome?,
    };
    for (user, scores) in slices::rows_mut(user_factors, rank).enumerate() {
        if !residuals.row(user).is_empty() {
            pca.project_sparse(residuals.row(user), scores);
        }
    }
    let item_rows = item_biases.iter_mut().zip(slices::rows_mut(item_factors, rank));
    for (item, ((item_bias, loadings), mean)) in item_rows.zip(pca.mean()).enumerate() {
        *item_bias = bias(baseline.items, item) + mean;
        // An item with no rating keeps a row of exact zeros, which marks it as not met.
        for (loading, axis) in loadings.iter_mut().zip(pca.axes()).filter(|_| *item_bias != 0.0) {
            *loading = axis.get(item).copied().unwrap_or(0.0);
        }
    }
    Ok(Predictor {
        rank,
        users: Side { factors: user_factors, ..baseline.users },
        items: Side { biases: item_biases, factors: item_factors },
        ..baseline
    })
}
