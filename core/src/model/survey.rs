//! Which items to ask a newcomer about.

use super::Model;
use crate::arena::{Arena, words_for};
use crate::factors::Predictor;
use crate::kernel::{Simd, rows::dot, sqrt, vectorized};
use crate::rank::{Scored, Top};
use crate::ratings::CapacityError;
use crate::slices::{rows, rows_mut};
use crate::{ItemId, Rating};

/// The number of answers that questions are chosen for.
const USUAL_ANSWERS: usize = 5;
/// An item's noise is pulled to the usual as if by this many ratings.
const NOISE_DAMPING: f32 = 20.0;

/// Picks the item whose answer would most reduce the doubt in a newcomer's predictions, leaning to
/// those that many know. What an answer is changes no later question; that there was one does.
#[derive(Debug)]
pub struct Survey<'a> {
    model: &'a Model<'a>,
    /// The covariance of the person's bias and factors, in units of the noise.
    doubt: &'a mut [f32],
    /// The second moments of the items that will be predicted, which weigh that doubt.
    importance: &'a mut [f32],
    item: &'a mut [f32],
    /// `doubt` times `item`.
    shift: &'a mut [f32],
}

impl<'a> Survey<'a> {
    /// How long the memory for [`Self::new`] must be.
    pub const fn memory(rank: usize) -> usize {
        let size = rank.saturating_add(1);
        words_for(&[size.saturating_mul(size), size.saturating_mul(size), size, size])
    }

    /// A survey with no answer yet.
    pub fn new(model: &'a Model<'a>, memory: &'a mut [f32]) -> Result<Self, CapacityError> {
        let (size, mut arena) = (model.predictor.rank.saturating_add(1), Arena::new(memory));
        let (doubt, importance) =
            (arena.take(size.saturating_mul(size))?, arena.take(size.saturating_mul(size))?);
        let mut survey =
            Self { model, doubt, importance, item: arena.take(size)?, shift: arena.take(size)? };
        let ridge = model.prior.ridges(USUAL_ANSWERS);
        for (axis, row) in rows_mut(survey.doubt, size).enumerate() {
            *row.get_mut(axis).ok_or(CapacityError)? = 1.0 / ridge(axis);
        }
        for (item, familiarity) in candidates(model) {
            survey.load(item);
            add_square(survey.importance, survey.item, familiarity);
        }
        Ok(survey)
    }

    /// Writes [`Model::item_noise`] from some of a model's training ratings. `counts` is scratch
    /// of the same length.
    pub fn measure_noise(
        model: &Predictor<'_>,
        ratings: &[Rating],
        noise: &mut [f32],
        counts: &mut [u32],
    ) {
        let mut total = f64::MIN_POSITIVE;
        noise.fill(0.0);
        counts.fill(0);
        for rating in ratings {
            let error = model.predict(rating.user, rating.item).rating - rating.value;
            if let (Some(sum), Some(count)) =
                (noise.get_mut(rating.item.index()), counts.get_mut(rating.item.index()))
            {
                (*sum, *count, total) = (
                    *sum + error * error,
                    count.saturating_add(1),
                    total + f64::from(error * error),
                );
            }
        }
        for (noise, &count) in noise.iter_mut().zip(&*counts) {
            let usual_errors = (f64::from(*noise) / total) as f32 * ratings.len() as f32;
            let relative = (usual_errors + NOISE_DAMPING) / (count as f32 + NOISE_DAMPING);
            // Training has fitted part of each difference away.
            *noise = relative * relative;
        }
    }

    /// The best item to ask about, of those that `asked` does not name.
    pub fn next(&mut self, asked: impl Fn(ItemId) -> bool) -> Option<ItemId> {
        let mut place = [Scored::default()];
        let mut best = Top::new(&mut place);
        vectorized!(simd => for (item, familiarity) in candidates(self.model).filter(|&(item, _)| !asked(item)) {
            let surprise = self.weigh(simd, item);
            let weighed = rows(self.importance, self.shift.len()).map(|row| dot(simd, row, self.shift));
            let settled: f32 = weighed.zip(&*self.shift).map(|(weighed, shift)| weighed * shift).sum();
            // The tiny term lets the best known come first where answers teach nothing.
            best.offer(item, sqrt(sqrt(familiarity)) * (settled / surprise + 1e-20));
        });
        best.finish().first().map(|best| best.id)
    }

    /// Takes in that an item has been answered.
    pub fn answered(&mut self, item: ItemId) {
        let surprise = vectorized!(simd => self.weigh(simd, item));
        add_square(self.doubt, self.shift, -1.0 / surprise);
    }

    fn load(&mut self, item: ItemId) {
        self.item.fill(0.0);
        let mut places = self.item.iter_mut();
        self.model.read_item(item, &mut |value| {
            places.next().into_iter().for_each(|place| *place = value)
        });
        self.item.iter_mut().take(1).for_each(|meets_the_bias| *meets_the_bias = 1.0);
    }

    /// Fills `shift`, and returns the variance of the answer.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, item: ItemId) -> f32 {
        self.load(item);
        for (shift, row) in self.shift.iter_mut().zip(rows(self.doubt, self.item.len())) {
            *shift = dot(simd, row, self.item);
        }
        self.model.item_noise.get(item.index()).unwrap_or(&1.0) + dot(simd, self.shift, self.item)
    }
}

/// Items, and how well known each is. An image with no counts has its favourites to go by.
fn candidates<'a>(model: &'a Model<'a>) -> impl Iterator<Item = (ItemId, f32)> {
    let listed = if model.item_counts.is_empty() { model.favourites } else { &[] };
    let all = (0..if listed.is_empty() { model.item_count() } else { 0 })
        .map(|item| (item, model.item_counts.get(item).map_or(1.0, |&count| count as f32)));
    let listed = listed.iter().map(|entry| (entry.index as usize, 1.0));
    all.chain(listed).map(|(item, familiarity)| (ItemId::at(item), familiarity))
}

fn add_square(matrix: &mut [f32], vector: &[f32], weight: f32) {
    for (row, own) in rows_mut(matrix, vector.len()).zip(vector) {
        row.iter_mut().zip(vector).for_each(|(sum, other)| *sum += own * weight * other);
    }
}
