//! Items at a byte to a factor, scored in integers.

use super::Model;
use super::order::{self, Block, HEAD, Measured, Query, ScanOrder};
use crate::arena::{Arena, words_for};
use crate::factors::{Predictor, Row};
use crate::kernel::int8::{self, Quad, Weights};
use crate::rank::{Scored, Top};
use crate::ratings::CapacityError;
use crate::{ItemId, Prediction, Source, UserId, slices};

/// The items' biases and factors as int8, with one scale to each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Int8Items<'a> {
    /// One step of a bias, then one step on each axis.
    pub(crate) scales: &'a [f32],
    pub(crate) biases: &'a [i8],
    /// Each row is padded with zeros to whole quads.
    pub(crate) quads: &'a [Quad],
}

impl<'a> Int8Items<'a> {
    /// The highest rank. Sums of that many products fit an `i32`.
    pub const MAX_RANK: usize = 128;

    /// How long the memory for [`Self::quantize`] must be.
    pub const fn memory(items: usize, rank: usize) -> usize {
        let quads = items.saturating_mul(rank.div_ceil(4));
        words_for(&[rank.saturating_add(1), items.div_ceil(4), quads, ScanOrder::memory(items)])
    }

    /// Rounds a model's items, and orders them for scanning. The rank is from 1 to the highest.
    pub fn quantize(
        model: &Predictor<'_>,
        memory: &'a mut [f32],
    ) -> Result<(Self, ScanOrder<'a>), CapacityError> {
        let (items, rank) = (model.items, model.rank);
        (1..=Self::MAX_RANK).contains(&rank).then_some(()).ok_or(CapacityError)?;
        let (count, mut arena) = (items.biases.len(), Arena::new(memory));
        let scales = arena.take::<f32>(rank + 1)?;
        let biases = arena.take::<[i8; 4]>(count.div_ceil(4))?.as_flattened_mut();
        let biases = biases.get_mut(..count).unwrap_or_default();
        let quads = arena.take::<Quad>(count.saturating_mul(rank.div_ceil(4)))?;

        let rows = || items.biases.iter().zip(slices::rows(items.factors, rank));
        let values = |(bias, factors): (&f32, _)| {
            core::iter::once(*bias).chain(<[f32]>::iter(factors).copied())
        };
        for (axis, scale) in scales.iter_mut().enumerate() {
            *scale = order::largest(rows().filter_map(|row| values(row).nth(axis))) / 127.0;
        }
        for ((row, bias), quads) in
            rows().zip(&mut *biases).zip(slices::rows_mut(quads, rank.div_ceil(4)))
        {
            // A scale of 0 gives NaN, which becomes 0.
            let mut bytes =
                values(row).zip(&*scales).map(|(value, scale)| libm::roundf(value / scale) as i8);
            *bias = bytes.next().unwrap_or(0);
            quads.fill_with(|| {
                u32::from_le_bytes([0; 4].map(|zero| bytes.next().unwrap_or(zero) as u8))
            });
        }

        let rounded = Self { scales, biases, quads };
        let measured = rounded.biases.iter().enumerate().map(|(item, &bias)| {
            let mut factors = [0.0; Self::MAX_RANK];
            factors
                .iter_mut()
                .zip(rounded.values(ItemId::at(item)).skip(1))
                .for_each(|(place, value)| *place = value);
            Measured::new(item, bias.into(), factors.get(..rank).unwrap_or_default())
        });
        Ok((rounded, ScanOrder::arrange(model, measured, rounded.bias_scale(), &mut arena)?))
    }

    /// How many items there are: none unless the model is int8.
    pub fn count(&self) -> usize {
        self.biases.len()
    }

    /// An item's bias, then its factors, as the floats that they stand for.
    pub fn values(&self, item: ItemId) -> impl Iterator<Item = f32> + use<'a> {
        let row = self.row(item.index()).into_iter();
        let bytes = row.flat_map(|(bias, quads)| {
            core::iter::once(bias)
                .chain(quads.iter().flat_map(|quad| quad.to_le_bytes()).map(|byte| byte as i8))
        });
        bytes.zip(self.scales).map(|(byte, scale)| f32::from(byte) * scale)
    }

    fn bias_scale(&self) -> f32 {
        self.scales.first().copied().unwrap_or(0.0)
    }

    #[inline(always)]
    pub(crate) fn quads_in_row(&self) -> usize {
        self.scales.len().saturating_sub(1).div_ceil(4)
    }

    #[inline(always)]
    fn row(&self, item: usize) -> Option<(i8, &'a [Quad])> {
        let (bias, len) = (*self.biases.get(item)?, self.quads_in_row());
        let start = item.wrapping_mul(len);
        Some((bias, self.quads.get(start..start.wrapping_add(len))?))
    }
}

/// Answers from an int8 [`Model`], as [`Recommender`](super::Recommender) does. Firmware that uses
/// only this links no other algorithm.
#[derive(Clone, Copy, Debug)]
pub struct Int8Recommender<'a>(&'a Model<'a>);

impl<'a> Model<'a> {
    /// `None` unless the items are int8.
    pub fn int8_recommender(&'a self) -> Option<Int8Recommender<'a>> {
        (self.int8.count() > 0).then_some(Int8Recommender(self))
    }
}

impl Int8Recommender<'_> {
    /// Predicts a rating.
    pub fn predict(&self, user: UserId, item: ItemId) -> Prediction {
        let (predictor, mut query) = (&self.0.predictor, IntegerQuery::new(self.0.int8));
        let user = predictor.user(user);
        query.aim(self.0, user);
        let (score, source) = match (query.key(item.index(), 0, i32::MIN), user) {
            (Some(key), Some(_)) => (query.score(key), Source::Model),
            (Some(key), None) if query.bias_weight > 0 => (query.score(key), Source::ItemBias),
            _ => predictor.score_without_item(user),
        };
        Prediction::new(score, source, &predictor.scale)
    }

    /// See [`Recommender::recommend`](super::Recommender::recommend).
    pub fn recommend<'p>(
        &self,
        user: UserId,
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        let (model, source) = (self.0, self.0.list_source(user));
        if source == Source::Popularity {
            return (model.most_rated(user, places), source);
        }
        let (mut top, mut query) = (Top::new(places), IntegerQuery::new(model.int8));
        query.aim(model, model.predictor.user(user));
        let rated = model.rated.of(user);
        model.order.scan(&query, |item| rated.contains(item), &mut top);
        (top.finish_with(|key| query.score(key)), source)
    }
}

/// A person as integer weights: a score is `start + unit · Σ weight · byte`.
struct IntegerQuery<'a> {
    items: Int8Items<'a>,
    start: f32,
    unit: f32,
    bias_weight: i32,
    norm_weight: i32,
    tail_weight: i32,
    weights: [Weights; Int8Items::MAX_RANK / 4],
}

impl<'a> IntegerQuery<'a> {
    #[inline(always)]
    fn new(items: Int8Items<'a>) -> Self {
        let weights = [Weights::default(); _];
        Self {
            items,
            start: 0.0,
            unit: 0.0,
            bias_weight: 0,
            norm_weight: 0,
            tail_weight: 0,
            weights,
        }
    }

    /// With the conversion of the results, these are the only float operations of a query.
    #[inline(never)]
    fn aim(&mut self, model: &Model<'_>, user: Option<Row<'_>>) {
        let predictor = &model.predictor;
        self.start = user.map_or(predictor.scale.mean, |user| predictor.offset + user.bias);
        let factors = user.map_or(&[][..], |user| user.factors);
        let (bias_scale, scales) =
            (self.items.bias_scale(), self.items.scales.get(1..).unwrap_or_default());
        let worths = factors.iter().zip(scales).map(|(factor, scale)| factor * scale);
        let [norm, tail] = [0, HEAD].map(|first| {
            order::norm(factors.get(first..).unwrap_or_default()) * model.order.norm_unit()
        });
        // A power of two that fits each weight in 15 bits, and the weight of a norm in 21.
        let largest = order::largest(worths.clone().chain([bias_scale, norm * (1.0 / 64.0)]));
        let exponent = (largest.to_bits() >> 23).max(15) - 14;
        self.unit = f32::from_bits(exponent << 23);
        let per_unit = f32::from_bits((254 - exponent) << 23);

        // Rounding weights towards zero and norms up keeps the bounds true.
        let mut weights = worths.map(|worth| (worth * per_unit) as i32 as i16);
        for quad in self.weights.iter_mut().take(self.items.quads_in_row()) {
            *quad = Weights::new([0; 4].map(|zero| weights.next().unwrap_or(zero)));
        }
        self.bias_weight = (bias_scale * per_unit) as i32;
        [self.norm_weight, self.tail_weight] =
            [norm, tail].map(|norm| ((norm * per_unit) as i32).wrapping_add(1));
    }

    fn score(&self, key: i32) -> f32 {
        self.start + key as f32 * self.unit
    }
}

impl Query for IntegerQuery<'_> {
    #[inline(always)]
    fn bound(&self, block: &Block) -> i32 {
        let bias = self.bias_weight.wrapping_mul(block.bias.into());
        bias.wrapping_add(self.norm_weight.wrapping_mul(block.norm.into()))
    }

    #[inline(always)]
    fn key(&self, item: usize, tail: u8, lowest: i32) -> Option<i32> {
        let (bias, [head, rest @ ..]) = self.items.row(item)? else { return None };
        let [head_weights, rest_weights @ ..] = &self.weights;
        let sum = head_weights.add_products(*head, self.bias_weight.wrapping_mul(bias.into()));
        let bound = sum.wrapping_add(self.tail_weight.wrapping_mul(tail.into()));
        (bound >= lowest).then(|| int8::dot(rest_weights, rest, sum))
    }
}
