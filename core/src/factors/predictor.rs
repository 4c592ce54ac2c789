use crate::kernel::{Simd, rows::dot, vectorized};
use crate::rank::{Scored, Sieve, Top};
use crate::ratings::Scale;
use crate::{Errors, ItemId, Prediction, Rating, Source, UserId};

/// What a model has learned of every person, or of every item.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Side<'a> {
    /// One bias to each id.
    pub biases: &'a [f32],
    /// One row of factors to each id, end to end.
    pub factors: &'a [f32],
}

/// What a model has learned of one person or one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    /// How far above the offset their ratings lie.
    pub bias: f32,
    /// Their place in the latent space.
    pub factors: &'a [f32],
}

impl<'a> Side<'a> {
    /// The row of an id that the model has met.
    #[inline(always)]
    pub(crate) fn row(&self, index: usize, rank: usize) -> Option<Row<'a>> {
        self.any_row(index, rank).filter(|row| is_met(row.bias, row.factors))
    }

    #[inline(always)]
    pub(crate) fn any_row(&self, index: usize, rank: usize) -> Option<Row<'a>> {
        let bias = *self.biases.get(index)?;
        Some(Row { bias, factors: self.factors.get(index.wrapping_mul(rank)..)?.get(..rank)? })
    }
}

#[inline(always)]
pub(super) fn is_met(bias: f32, factors: &[f32]) -> bool {
    // By bits, which needs no software floats on a chip without an FPU.
    let is_set = |value: &f32| value.to_bits() << 1 != 0;
    is_set(&bias) || factors.iter().any(is_set)
}

/// A trained model, borrowed from wherever it lives: RAM, flash or a file.
///
/// ```
/// use picorec::{ItemId, UserId, factors::{Predictor, Side}};
///
/// let model = Predictor {
///     rank: 3,
///     users: Side { biases: &[0.0], factors: &[1.0, -3.0, 3.0] },
///     items: Side { biases: &[0.0], factors: &[1.0, 3.0, 3.0] },
///     ..Predictor::default()
/// };
/// assert_eq!(model.predict(UserId(0), ItemId(0)).score, 1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Predictor<'a> {
    /// The scale of the training ratings.
    pub scale: Scale,
    /// Where a score starts: about the mean rating, or 0 in a model with no biases.
    pub offset: f32,
    /// Factors in a row; 0 for biases alone.
    pub rank: usize,
    /// The people.
    pub users: Side<'a>,
    /// The items.
    pub items: Side<'a>,
}

impl<'a> Predictor<'a> {
    /// A person's row, if the model has met them.
    #[inline(always)]
    pub fn user(&self, user: UserId) -> Option<Row<'a>> {
        self.users.row(user.index(), self.rank)
    }

    /// An item's row, if the model has met it.
    #[inline(always)]
    pub fn item(&self, item: ItemId) -> Option<Row<'a>> {
        self.items.row(item.index(), self.rank)
    }

    /// Predicts a rating. Ids that the model has not met fall back on the biases.
    pub fn predict(&self, user: UserId, item: ItemId) -> Prediction {
        vectorized!(simd => self.combine(simd, self.user(user), self.item(item)))
    }

    /// The errors of its predictions of some ratings.
    pub fn errors(&self, ratings: &[Rating]) -> Errors {
        let mut errors = Errors::default();
        vectorized!(simd => for rating in ratings {
            let prediction = self.combine(simd, self.user(rating.user), self.item(rating.item));
            errors.add(prediction.rating, rating.value);
        });
        errors
    }

    /// A scale for a model whose ratings are not at hand. It has no ends, and the mean and the
    /// deviation are those of some of the model's own scores.
    pub fn own_scale(&self) -> Scale {
        let people = if self.users.biases.is_empty() { self.items } else { self.users };
        let score = |probe: u32| {
            let draw = crate::random::mix(probe.into());
            let pick = |side: Side<'a>, bits: u32| {
                side.any_row(
                    ((u64::from(bits) * side.biases.len() as u64) >> 32) as usize,
                    self.rank,
                )
            };
            vectorized!(simd => self.score(simd, pick(people, draw as u32), pick(self.items, (draw >> 32) as u32)).0)
        };
        Scale {
            min: -Rating::LIMIT,
            max: Rating::LIMIT,
            ..Scale::of_values((0..10_000).map(score))
        }
    }

    /// Fills `places` with the best items for `user`, without those that `skip` names. Scores are
    /// not kept on the scale. A stranger gets the items with the highest biases.
    pub fn recommend<'p>(
        &self,
        user: UserId,
        skip: impl Fn(ItemId) -> bool,
        places: &'p mut [Scored<ItemId>],
    ) -> &'p [Scored<ItemId>] {
        let mut top = Top::new(places);
        self.offer(self.user(user), &skip, &mut top);
        top.finish()
    }

    pub(crate) fn offer(
        &self,
        user: Option<Row>,
        sieve: &(impl Sieve + ?Sized),
        top: &mut Top<'_, ItemId>,
    ) {
        vectorized!(simd => for index in 0..self.items.biases.len() {
            let Some(item) = self.items.row(index, self.rank) else { continue };
            top.sift(sieve, ItemId::at(index), self.score(simd, user, Some(item)).0);
        });
    }

    #[inline(always)]
    fn combine<S: Simd>(&self, simd: S, user: Option<Row>, item: Option<Row>) -> Prediction {
        let (score, source) = self.score(simd, user, item);
        Prediction::new(score, source, &self.scale)
    }

    #[inline(always)]
    pub(crate) fn score<S: Simd>(
        &self,
        simd: S,
        user: Option<Row>,
        item: Option<Row>,
    ) -> (f32, Source) {
        match (user, item) {
            (Some(user), Some(item)) => (
                self.offset + user.bias + item.bias + dot(simd, user.factors, item.factors),
                if self.rank > 0 { Source::Model } else { Source::Biases },
            ),
            (None, Some(item)) if item.bias != 0.0 => (self.offset + item.bias, Source::ItemBias),
            _ => self.score_without_item(user),
        }
    }

    #[inline(always)]
    pub(crate) fn score_without_item(&self, user: Option<Row>) -> (f32, Source) {
        match user {
            Some(user) if user.bias != 0.0 => (self.offset + user.bias, Source::UserBias),
            _ => (self.scale.mean, Source::GlobalMean),
        }
    }
}
