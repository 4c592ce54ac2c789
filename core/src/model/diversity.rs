//! Re-ranks against sameness and popularity, in the manner of maximal marginal relevance.

use super::Model;
use crate::ItemId;
use crate::neighbours::cosine;
use crate::rank::Scored;
use crate::ratings::clamp;

pub(super) const CANDIDATES_TO_A_SLOT: usize = 10;
/// The cost of being just like an item above, and of being e times as popular. A unit is the gap in
/// score between the best candidate and the worst.
const SAMENESS: f32 = 1.4;
const POPULARITY: f32 = 0.84;

impl Model<'_> {
    /// The cosine of two items' factors, or 0 in a model with none.
    pub fn item_similarity(&self, first: ItemId, second: ItemId) -> f32 {
        let pairs = self.item_values(first).zip(self.item_values(second)).skip(1);
        let [product, first, second] = pairs.fold([0.0; 3], |sums, (first, second)| {
            [sums[0] + first * second, sums[1] + first * first, sums[2] + second * second]
        });
        cosine(product, first, second)
    }

    /// On a log scale. With no counts at hand it goes by the factors, which grow with the evidence.
    fn popularity(&self, item: ItemId) -> f32 {
        let squares =
            || self.item_values(item).skip(1).map(|factor| factor * factor).sum::<f32>() + 1e-12;
        libm::logf(
            self.item_counts.get(item.index()).map_or_else(squares, |&count| count as f32 + 1.0),
        )
    }
}

/// Moves a diverse `len` of the candidates to the front. They come in falling order of score.
pub(super) fn reorder(
    model: &Model<'_>,
    diversity: f32,
    candidates: &mut [Scored<ItemId>],
    len: usize,
) {
    let diversity = clamp(diversity, 0.0, 1.0);
    let [Scored { score: best, .. }, .., Scored { score: worst, .. }] = *candidates else { return };
    let gain = if best > worst { (1.0 - diversity) / (best - worst) } else { 0.0 };
    for filled in 0..len {
        // People look at the top of a list most, so the bottom is where variety costs least.
        let depth = (filled + 1) as f32 / len as f32;
        let weight = diversity * (depth * depth) * (depth * depth);
        let merit = |place: &Scored<ItemId>| {
            (place.score - worst) * gain - weight * POPULARITY * model.popularity(place.id)
        };
        let Some((chosen, rest)) = candidates.split_at_mut_checked(filled) else { return };
        let (mut best, mut best_value) = (0, f32::MIN);
        for (position, candidate) in rest.iter().enumerate() {
            // Sameness only lowers a value, so most candidates need no comparing.
            let (merit, mut value) = (merit(candidate), f32::MAX);
            for other in core::iter::once(None).chain(chosen.iter().map(Some)) {
                let sameness =
                    other.map_or(0.0, |other| model.item_similarity(candidate.id, other.id));
                value = clamp(merit - weight * SAMENESS * sameness, f32::MIN, value);
                if value <= best_value {
                    break;
                }
            }
            if value > best_value {
                (best, best_value) = (position, value);
            }
        }
        crate::slices::move_last_to_front(rest.get_mut(..=best).unwrap_or_default());
    }
}
