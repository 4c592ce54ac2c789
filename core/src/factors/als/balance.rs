//! From the beliefs to the smallest model that predicts as they do.
//!
//! Both sides are centred, so that the biases are those of an average person and item. The factors
//! become uncorrelated on both sides at once, and so each one's share of the predictions is known.

use super::beliefs::Beliefs;
use crate::arena::{Arena, words_for};
use crate::factors::axes::{axes_memory, turn};
use crate::factors::{FactorsError, Predictor, Side};
use crate::kernel::{rows::dot, sqrt, vectorized};
use crate::ratings::Scale;
use crate::slices::{self, rows_mut};

/// A factor is dropped if it moves predictions by less than this share of the ratings' variance,
const LEAST_SHARE: f32 = 1e-4;
/// and by less than this share of what the first factor does.
const LEAST_OF_FIRST: f32 = 0.01;

pub(super) const fn memory(users: usize, items: usize, rank: usize) -> usize {
    let sides = words_for(&[users, users.saturating_mul(rank), items, items.saturating_mul(rank)]);
    words_for(&[
        sides,
        rank.saturating_add(1),
        rank.saturating_add(1),
        rank,
        rank,
        axes_memory(rank),
    ])
}

struct Table<'a> {
    biases: &'a mut [f32],
    factors: &'a mut [f32],
    /// The bias and the factors of the average row.
    centre: &'a mut [f32],
    rated_rows: f32,
}

impl<'a> Table<'a> {
    fn new(
        beliefs: &Beliefs<'_>,
        rank: usize,
        arena: &mut Arena<'a>,
    ) -> Result<Self, FactorsError> {
        let (rows, centre) = (beliefs.row_count(), arena.take::<f32>(rank + 1)?);
        let rated_rows = beliefs.means().flatten().count() as f32;
        for mean in beliefs.means().flatten() {
            centre.iter_mut().zip(mean).for_each(|(sum, value)| *sum += value / rated_rows);
        }
        Ok(Self {
            biases: arena.take(rows)?,
            factors: arena.take(rows.saturating_mul(rank))?,
            centre,
            rated_rows,
        })
    }

    fn fill(&mut self, beliefs: &Beliefs<'_>, other_centre: &[f32], unit: f32) {
        let other_centre = other_centre.get(1..).unwrap_or_default();
        let own = self.biases.iter_mut().zip(rows_mut(self.factors, other_centre.len()));
        vectorized!(simd => for ((bias, factors), mean) in own.zip(beliefs.means()) {
            let mut gaps = mean.unwrap_or_default().iter().zip(&*self.centre).map(|(value, centre)| value - centre);
            let Some(own_bias) = gaps.next() else { continue };
            factors.iter_mut().zip(gaps).for_each(|(factor, gap)| *factor = gap);
            *bias = (own_bias + dot(simd, factors, other_centre)) * unit;
        });
    }

    /// Multiplies each factor by its gain, and keeps only those that have one.
    fn stretch(&mut self, rank: usize, gains: impl Iterator<Item = f32> + Clone) {
        for row in rows_mut(self.factors, rank) {
            row.iter_mut().zip(gains.clone()).for_each(|(factor, gain)| *factor *= gain);
        }
        self.factors = slices::narrow(core::mem::take(&mut self.factors), rank, gains.count());
    }
}

pub(super) fn finish<'a>(
    [user_beliefs, item_beliefs]: [&Beliefs<'_>; 2],
    rank: usize,
    scale: Scale,
    mut arena: Arena<'a>,
) -> Result<Predictor<'a>, FactorsError> {
    let (mut users, mut items) =
        (Table::new(user_beliefs, rank, &mut arena)?, Table::new(item_beliefs, rank, &mut arena)?);
    users.fill(user_beliefs, items.centre, scale.deviation);
    items.fill(item_beliefs, users.centre, scale.deviation);
    let mut centres = users.centre.iter().zip(&*items.centre);
    let shift = centres.next().map_or(0.0, |(user, item)| user + item);
    let shift = centres.fold(shift, |sum, (user, item)| sum + user * item);

    let (deviations, turned) = (arena.take::<f32>(rank)?, arena.take::<f32>(rank)?);
    let inverse = |deviation: f32| if deviation > 1e-12 { 1.0 / deviation } else { 0.0 };
    for by_users in [true, false] {
        let measured = if by_users { &users } else { &items };
        let pca = crate::pca::about_origin(measured.factors, rank, arena.lend().into_rest())?;
        let share = (measured.biases.len().max(2) - 1) as f32 / measured.rated_rows;
        for (deviation, variance) in deviations.iter_mut().zip(pca.eigenvalues()) {
            *deviation = sqrt(variance * share);
        }
        turn(users.factors, &pca, turned);
        turn(items.factors, &pca, turned);
        if by_users {
            users.stretch(rank, deviations.iter().copied().map(inverse));
            items.stretch(rank, deviations.iter().copied());
        }
    }

    let first = deviations.first().copied().unwrap_or(0.0);
    let counts = |deviation: &&f32| {
        **deviation * **deviation >= LEAST_SHARE || **deviation >= first * sqrt(LEAST_OF_FIRST)
    };
    let kept = deviations.iter().take_while(counts).take(if first > 0.0 { rank } else { 1 });
    // An even split of each factor between the sides keeps the bounds of a scan tight.
    let root_unit = sqrt(scale.deviation);
    users.stretch(rank, kept.clone().map(|&deviation| sqrt(deviation) * root_unit));
    items.stretch(rank, kept.clone().map(|&deviation| inverse(sqrt(deviation)) * root_unit));
    Ok(Predictor {
        scale,
        offset: scale.mean + shift * scale.deviation,
        rank: kept.count(),
        users: Side { biases: users.biases, factors: users.factors },
        items: Side { biases: items.biases, factors: items.factors },
    })
}
