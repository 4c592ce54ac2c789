//! Items at a byte to a factor, scored in integers.

use super::Model;
use super::order::{self, Block, HEAD, Measured, Query, ScanOrder};
use crate::arena::{Arena, words_for};
use crate::factors::{Predictor, Row};
use crate::kernel::int8::{MAX_QUADS, Quad, Scan, Weights};
use crate::rank::{Scored, Sieve, Top};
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
    pub(super) const MAX_RANK: usize = 4 * MAX_QUADS;

    /// How long the memory for [`Self::quantize`] must be.
    pub const fn memory(items: usize, rank: usize) -> usize {
        let quads = items.saturating_mul(rank.div_ceil(4));
        words_for(&[rank.saturating_add(1), items.div_ceil(4), quads, ScanOrder::memory(items)])
    }

    /// Rounds a model's items, and orders them for scanning. The rank is from 1 to 128.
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
        let bias_unit = rounded.scales.first().copied().unwrap_or(0.0);
        Ok((rounded, ScanOrder::arrange(model, measured, bias_unit, &mut arena)?))
    }

    /// How many items there are: none unless the model is int8.
    pub fn count(&self) -> usize {
        self.biases.len()
    }

    /// An item's bias, then its factors, as the floats that they stand for.
    pub fn values(&self, item: ItemId) -> impl Iterator<Item = f32> + Clone + use<'a> {
        let row = self.row(item.index()).into_iter();
        let bytes = row.flat_map(|(bias, quads)| {
            core::iter::once(bias)
                .chain(quads.iter().flat_map(|quad| quad.to_le_bytes()).map(|byte| byte as i8))
        });
        bytes.zip(self.scales).map(|(byte, scale)| f32::from(byte) * scale)
    }

    /// [`Self::values`] as a loop, which takes a chip a third of the instructions.
    #[inline(always)]
    pub(super) fn visit(&self, item: ItemId, mut visit: impl FnMut(f32)) {
        let (Some((bias, quads)), Some((bias_scale, scales))) =
            (self.row(item.index()), self.scales.split_first())
        else {
            return;
        };
        visit(i32::from(bias) as f32 * bias_scale);
        for (&byte, scale) in zerocopy::IntoBytes::as_bytes(quads).iter().zip(scales) {
            visit(i32::from(byte as i8) as f32 * scale);
        }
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
        self.predict_for(self.0.predictor.user(user), item)
    }

    #[inline(never)]
    pub(super) fn predict_for(&self, user: Option<Row<'_>>, item: ItemId) -> Prediction {
        let predictor = &self.0.predictor;
        let mut memory = [Weights::default(); MAX_QUADS];
        let entry = [(item.index().min(ScanOrder::MAX_ITEMS) as u32) << 8];
        let scored = IntegerQuery::new(self.0, user, &mut memory).and_then(|query| {
            let (_, key) = query.scan.next_candidate(&mut &entry[..], i32::MIN)?;
            let source = if user.is_some() { Source::Model } else { Source::ItemBias };
            (user.is_some() || query.bias_weight > 0).then(|| (query.score(key), source))
        });
        let (score, source) = scored.unwrap_or_else(|| predictor.score_without_item(user));
        Prediction::new(score, source, &predictor.scale)
    }

    /// See [`Recommender::recommend`](super::Recommender::recommend).
    pub fn recommend<'p>(
        &self,
        user: UserId,
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        let rated = self.0.rated.of(user);
        self.0.best_by_int8(self.0.predictor.user(user), &|item| rated.contains(item), places)
    }
}

impl Model<'_> {
    #[inline(never)]
    pub(crate) fn best_by_int8<'p>(
        &self,
        user: Option<Row<'_>>,
        sieve: &(impl Sieve + ?Sized),
        places: &'p mut [Scored<ItemId>],
    ) -> (&'p [Scored<ItemId>], Source) {
        let mut top = Top::new(places);
        if user.is_none() && self.offer_favourites(sieve, &mut top) {
            let len = top.finish().len();
            return (places.get(..len).unwrap_or_default(), self.favourites_source());
        }
        let mut len = 0;
        with_weights(self.int8.quads_in_row(), &mut |memory| {
            if let Some(query) = &IntegerQuery::new(self, user, memory) {
                self.order.scan(query, sieve, &mut top);
                len = top.sort_with(|key| query.score(key));
            }
        });
        (places.get(..len).unwrap_or_default(), self.scan_source(user.is_some()))
    }
}

/// Lends room for a person's weights. A low rank then takes little stack.
#[inline(always)]
fn with_weights(quads: usize, work: &mut dyn FnMut(&mut [Weights])) {
    #[inline(never)]
    fn lend<const QUADS: usize>(work: &mut dyn FnMut(&mut [Weights])) {
        work(&mut [Weights::default(); QUADS]);
    }
    if quads <= 4 { lend::<4>(work) } else { lend::<MAX_QUADS>(work) }
}

/// A person as integer weights: a score is `start + unit · key`.
struct IntegerQuery<'a> {
    scan: Scan<'a>,
    bias_weight: i32,
    norm_weight: i32,
    start: f32,
    unit: f32,
}

impl<'a> IntegerQuery<'a> {
    /// With the conversion of the results, these are the only float operations of a query.
    #[inline(never)]
    fn new(model: &Model<'a>, user: Option<Row<'_>>, memory: &'a mut [Weights]) -> Option<Self> {
        let (predictor, items) = (&model.predictor, &model.int8);
        let factors = user.map_or(&[][..], |user| user.factors);
        let (&bias_scale, scales) = items.scales.split_first()?;
        let worth = |axis: usize| Some(factors.get(axis)? * scales.get(axis)?);
        let norm = order::norm(factors) * model.order.norm_unit();
        let tail = order::norm(factors.get(HEAD..).unwrap_or_default()) * model.order.norm_unit();
        // A power of two that fits each weight in 15 bits, and the weight of a norm in 21.
        let largest = order::largest((0..).map_while(worth)).to_bits();
        let exponent =
            largest.max(bias_scale.to_bits()).max(norm.to_bits().saturating_sub(6 << 23)) >> 23;
        let exponent = exponent.clamp(15, 255) - 14;
        let in_units = |value: f32| (value * f32::from_bits((254 - exponent) << 23)) as i32;

        // Rounding weights towards zero and norms up keeps the bounds true.
        let weights = memory.get_mut(..items.quads_in_row())?;
        let mut lanes = [0; 4];
        for axis in 0..4 * weights.len() {
            lanes[axis % 4] = worth(axis).map_or(0, in_units) as i16;
            weights.get_mut(axis / 4).into_iter().for_each(|quad| *quad = Weights::new(lanes));
        }
        let (bias_weight, tail_weight) = (in_units(bias_scale), in_units(tail).wrapping_add(1));
        Some(Self {
            scan: Scan::new(items.biases, items.quads, weights, bias_weight, tail_weight)?,
            bias_weight,
            norm_weight: in_units(norm).wrapping_add(1),
            start: user.map_or(predictor.offset, |user| predictor.offset + user.bias),
            unit: f32::from_bits(exponent << 23),
        })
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
    fn search(
        &self,
        mut entries: &[u32],
        mut lowest: i32,
        mut enter: impl FnMut(usize, i32) -> i32,
    ) {
        while let Some((item, key)) = self.scan.next_candidate(&mut entries, lowest) {
            lowest = enter(item, key);
        }
    }
}
