//! The baseline: a mean and a bias for each side.

use super::{FactorsError, Predictor, Side};
use crate::Rating;
use crate::arena::{Arena, words_for};
use crate::ratings::Scale;

/// Each bias is damped as if it had this many more ratings, all at the mean.
const DAMPING: f32 = 5.0;
const SWEEPS: usize = 8;

/// How long the memory for [`fit_biases`] must be.
pub const fn biases_memory(users: usize, items: usize) -> usize {
    words_for(&[users, items, users, items])
}

/// Fits damped biases by alternating least squares. With `users` at 0, fits the items alone.
///
/// ```
/// use picorec::{ItemId, Rating, UserId, factors::{biases_memory, fit_biases}};
///
/// let ratings = [Rating::new(0, 0, 5.0), Rating::new(1, 0, 5.0), Rating::new(1, 1, 2.0)];
/// let mut memory = [0.0; biases_memory(2, 2)];
/// let model = fit_biases(&ratings, 2, 2, &mut memory)?;
/// assert!(model.predict(UserId(0), ItemId(1)).rating < model.scale.mean);
/// # Ok::<(), picorec::factors::FactorsError>(())
/// ```
pub fn fit_biases<'a>(
    ratings: &[Rating],
    users: usize,
    items: usize,
    memory: &'a mut [f32],
) -> Result<Predictor<'a>, FactorsError> {
    if ratings.is_empty() {
        return Err(FactorsError::NoRatings);
    }
    let mut arena = Arena::new(memory);
    let (user_biases, item_biases) = (arena.take::<f32>(users)?, arena.take::<f32>(items)?);
    let (user_counts, item_counts) = (arena.take::<u32>(users)?, arena.take::<u32>(items)?);
    for rating in ratings {
        rating.is_in_range().then_some(()).ok_or(FactorsError::OutOfRange)?;
        *item_counts.get_mut(rating.item.index()).ok_or(FactorsError::Capacity)? += 1;
        if users > 0 {
            *user_counts.get_mut(rating.user.index()).ok_or(FactorsError::Capacity)? += 1;
        }
    }
    let scale = Scale::of(ratings);
    let residuals =
        || ratings.iter().map(|r| (r.user.index(), r.item.index(), r.value - scale.mean));
    for _ in 0..if users > 0 { SWEEPS } else { 1 } {
        let by_item = residuals().map(|(user, item, residual)| (item, user, residual));
        solve_side(item_biases, item_counts, user_biases, by_item);
        solve_side(user_biases, user_counts, item_biases, residuals());
    }
    Ok(Predictor {
        scale,
        offset: scale.mean,
        rank: 0,
        users: Side { biases: user_biases, factors: &[] },
        items: Side { biases: item_biases, factors: &[] },
    })
}

fn solve_side(
    biases: &mut [f32],
    counts: &[u32],
    other_biases: &[f32],
    residuals: impl Iterator<Item = (usize, usize, f32)>,
) {
    biases.fill(0.0);
    for (own, other, residual) in residuals {
        if let Some(sum) = biases.get_mut(own) {
            *sum += residual - other_biases.get(other).copied().unwrap_or(0.0);
        }
    }
    for (bias, &count) in biases.iter_mut().zip(counts) {
        *bias /= count as f32 + DAMPING;
    }
}
