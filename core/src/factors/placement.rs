//! Places items that nobody has rated, from their attributes.

use super::regression::{Regression, row_width};
use super::{Attributes, FactorsError, Predictor, Side};
use crate::ItemId;
use crate::arena::{Arena, words_for};
use crate::kernel::{LANES, Lanes, rows::dot, sqrt, vectorized};
use crate::model::Feedback;
use crate::pca::{self, Request};
use crate::ratings::{Entry, Scale, Sparse};
use crate::slices::{self, row, rows_mut};

/// An attribute's effect is damped as if this many more items had it and showed none.
const RIDGE: f32 = 10.0;
const PASSES: usize = 12;

/// What each attribute adds to an item's bias and factors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement<'a> {
    /// A row for an item with no attribute, and then one for each attribute.
    pub(crate) rows: &'a [f32],
}

impl<'a> Placement<'a> {
    /// How long the memory for [`Self::fit`] must be.
    pub const fn memory(model: &Predictor<'_>, attributes: &Attributes<'_>) -> usize {
        let (items, padded) =
            (model.items.biases.len(), row_width(model.rank).saturating_mul(LANES));
        words_for(&[
            attributes.count.saturating_add(1).saturating_mul(padded),
            items.saturating_mul(padded),
            padded,
            items,
            Sparse::memory(attributes.count, attributes.by_item.entries.len()),
        ])
    }

    /// Regresses the model's items on their attributes. An item weighs as the root of its entry in
    /// `counts`, its number of ratings, or 1 with no entry.
    pub fn fit(
        model: &Predictor<'_>,
        counts: &[u32],
        attributes: &Attributes<'_>,
        memory: &'a mut [f32],
    ) -> Result<Self, FactorsError> {
        let (mut arena, items, width) =
            (Arena::new(memory), model.items.biases.len(), row_width(model.rank));
        let coefficients =
            arena.take::<Lanes>(attributes.count.saturating_add(1).saturating_mul(width))?;
        let (residuals, step) =
            (arena.take::<Lanes>(items.saturating_mul(width))?, arena.take(width)?);
        let weights = arena.take::<f32>(items)?;
        let by_attribute = attributes.by_item.transposed(attributes.count, &mut arena)?;
        for (item, (residual, weight)) in rows_mut(residuals, width).zip(&mut *weights).enumerate()
        {
            if let (Some(own), [bias, factors @ ..]) =
                (model.item(ItemId::at(item)), residual.as_flattened_mut())
            {
                (*bias, *weight) =
                    (own.bias, counts.get(item).map_or(1.0, |&count| sqrt(count as f32)));
                slices::copy(factors, own.factors);
            }
        }
        let usual = weights.iter().sum::<f32>() / items as f32;
        let weight = |item: usize| weights.get(item).copied().unwrap_or(0.0);
        let mut regression =
            Regression { residuals, step, ridge: RIDGE * usual + f32::MIN_POSITIVE };
        vectorized!(simd => for _ in 0..PASSES {
            let mut rows = rows_mut(coefficients, width);
            regression.refit(simd, rows.next().unwrap_or_default(), (0..items).map(|item| (item, 1.0, weight(item))));
            for (attribute, own) in rows.enumerate() {
                let holders = by_attribute.row(attribute).iter();
                regression.refit(simd, own, holders.map(|entry| (entry.index as usize, entry.value, weight(entry.index as usize))));
            }
        });
        Ok(Self {
            rows: slices::narrow(coefficients.as_flattened_mut(), width * LANES, model.rank + 1),
        })
    }

    /// Writes the factors of an item with these attributes, and returns its bias.
    pub fn place(&self, attributes: &[Entry], factors: &mut [f32]) -> f32 {
        let mut bias = 0.0;
        factors.fill(0.0);
        let own =
            attributes.iter().map(|entry| ((entry.index as usize).saturating_add(1), entry.value));
        for (index, strength) in core::iter::once((0, 1.0)).chain(own) {
            if let [bias_effect, effects @ ..] = row(self.rows, index, factors.len() + 1) {
                bias += strength * bias_effect;
                factors
                    .iter_mut()
                    .zip(effects)
                    .for_each(|(factor, effect)| *factor += strength * effect);
            }
        }
        bias
    }
}

/// How long the memory for [`fit_content`] must be.
pub const fn content_memory(attributes: &Attributes<'_>, rank: usize) -> usize {
    let (items, count) = (attributes.by_item.ends.len(), attributes.count);
    let weighted = Sparse::memory(items, attributes.by_item.entries.len());
    words_for(&[
        items,
        items.saturating_mul(rank),
        count,
        weighted,
        pca::ratings_memory(count, rank),
    ])
}

/// A model from attributes alone, for a catalogue with no ratings. Items are unit vectors in the
/// principal components of their attributes, of which the rare ones weigh more.
pub fn fit_content<'a>(
    attributes: &Attributes<'_>,
    rank: usize,
    memory: &'a mut [f32],
) -> Result<(Predictor<'a>, Feedback), FactorsError> {
    let (by_item, rank) = (attributes.by_item, rank.min(attributes.count));
    let (mut arena, items) = (Arena::new(memory), by_item.row_count());
    let (biases, factors) =
        (arena.take::<f32>(items)?, arena.take::<f32>(items.saturating_mul(rank))?);
    let rarities = arena.take::<f32>(attributes.count)?;
    for entry in by_item.entries {
        *rarities.get_mut(entry.index as usize).ok_or(FactorsError::Capacity)? += entry.value.abs();
    }
    rarities
        .iter_mut()
        .for_each(|held| *held = sqrt(libm::logf(1.0 + items as f32 / (1.0 + *held))));
    let cells = by_item.cells().map(|(item, attribute, value)| {
        (item, attribute, value * rarities.get(attribute).unwrap_or(&0.0))
    });
    let weighted = Sparse::collect(cells, items, by_item.entries.len(), &mut arena)?;

    let request = Request { max_iterations: 20, ..Request::top(rank) };
    let pca = pca::of_ratings(&weighted, attributes.count, &request, arena.into_rest())?;
    vectorized!(simd => for (item, own) in rows_mut(factors, rank).enumerate() {
        pca.project_sparse(weighted.row(item), own);
        let length = sqrt(dot(simd, own, own) + 1e-12);
        own.iter_mut().for_each(|factor| *factor /= length);
    });
    let predictor = Predictor {
        scale: Scale::EVENTS,
        rank,
        items: Side { biases, factors },
        ..Predictor::default()
    };
    // One choice weighs as much as the share of the catalogue that lies along one axis.
    let along_an_axis = items as f32 / rank.max(1) as f32;
    Ok((
        predictor,
        Feedback::Events { confidence: along_an_axis, ridge: along_an_axis, growth: 0.0 },
    ))
}
