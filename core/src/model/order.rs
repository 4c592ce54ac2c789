//! Exact top-N that skips most items.
//!
//! A score is at most `bias + ‖p‖‖q‖`. Items are grouped into blocks of like bias and norm, and a
//! block whose bound is below the list so far is skipped whole. In the other blocks, an item's
//! first four factors and the norm of the rest bound it more tightly, so that few need a whole
//! dot product. The ideas are those of LEMP and FEXIPRO.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::arena::{Arena, words_for};
use crate::factors::{Predictor, Row};
use crate::kernel::{Simd, rows::dot_of_four, vectorized};
use crate::rank::{self, Scored, Sieve, Top};
use crate::ratings::CapacityError;
use crate::{ItemId, heap, slices};

/// The factors that are multiplied out before the rest are bounded.
pub(super) const HEAD: usize = 4;
const BLOCK_LEN: usize = 16;
const USUAL_RANK: usize = 32;
/// Stretches a bound to cover the rounding in it and in the score.
const ROUNDING: f32 = 2e-5;

/// A run of entries, with the largest bias and norm in it, in the order's units and rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(crate) struct Block {
    start: u32,
    pub(super) bias: i16,
    pub(super) norm: u8,
    len: u8,
}

/// The order in which to scan items, and the bounds that let a scan skip them.
///
/// It changes no result. At worst nothing is skipped, and each item costs one more multiplication
/// than in a plain scan, or five more in f32. It works best after [`turn_to_principal_axes`].
///
/// [`turn_to_principal_axes`]: crate::factors::turn_to_principal_axes
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ScanOrder<'a> {
    /// One step of a block's bias, then one step of a norm.
    pub(crate) units: &'a [f32],
    /// The most promising first.
    pub(crate) blocks: &'a [Block],
    /// An item in the upper 24 bits, and the norm of its factors after the head in the lower 8.
    pub(crate) entries: &'a [u32],
}

/// Scores for one person, as keys of a [`Top`].
pub(super) trait Query {
    /// No item in the block has a higher key.
    fn bound(&self, block: &Block) -> i32;

    /// Passes each of a block's items whose key is at least `lowest` to `enter`, which returns the
    /// next `lowest`.
    fn search(&self, entries: &[u32], lowest: i32, enter: impl FnMut(usize, i32) -> i32);
}

#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
pub(super) struct Measured {
    item: u32,
    /// In steps of the bias unit.
    bias: f32,
    norm: f32,
    tail: f32,
}

impl Measured {
    pub(super) fn new(item: usize, bias: f32, factors: &[f32]) -> Self {
        let tail = factors.get(HEAD..).unwrap_or_default();
        Self { item: item as u32, bias, norm: norm(factors), tail: norm(tail) }
    }
}

/// Never too low, not even for values whose squares underflow, and at most 1.6% too high.
pub(super) fn norm(values: &[f32]) -> f32 {
    // Halving a float's bits follows tangents to the root. A true root costs a chip 500 bytes.
    let tangent = |square: f32| f32::from_bits((square.to_bits() >> 1) + 0x1FC0_0001);
    let square = values.iter().fold(1e-35, |sum, value| sum + value * value) * (1.0 + ROUNDING);
    let between = tangent(square * 0.5) * core::f32::consts::SQRT_2;
    f32::from_bits(tangent(square).to_bits().min(between.to_bits()))
}

impl<'a> ScanOrder<'a> {
    /// The most items that an order can number.
    pub const MAX_ITEMS: usize = (1 << 24) - 1;

    /// How long the memory for [`Self::new`] must be.
    pub const fn memory(items: usize) -> usize {
        words_for(&[2, items.div_ceil(BLOCK_LEN) * 2, items, items.saturating_mul(4)])
    }

    /// The order for a model's items. It holds for as long as they do not change.
    pub fn new(model: &Predictor<'_>, memory: &'a mut [f32]) -> Result<Self, CapacityError> {
        let items = model.items.biases.len();
        let bias_unit = largest(model.items.biases.iter().copied()) / 32_000.0 + f32::MIN_POSITIVE;
        let measured = (0..items).filter_map(|item| {
            let row = model.items.row(item, model.rank)?;
            Some(Measured::new(item, row.bias / bias_unit, row.factors))
        });
        Self::arrange(model, measured, bias_unit, &mut Arena::new(memory))
    }

    pub(super) fn arrange(
        model: &Predictor<'_>,
        measured: impl Iterator<Item = Measured>,
        bias_unit: f32,
        arena: &mut Arena<'a>,
    ) -> Result<Self, CapacityError> {
        let capacity = model.items.biases.len();
        (capacity <= Self::MAX_ITEMS).then_some(()).ok_or(CapacityError)?;
        let items = arena.take::<Measured>(capacity)?;
        let count = items.iter_mut().zip(measured).map(|(place, item)| *place = item).count();
        let items = items.get_mut(..count).unwrap_or_default();
        let (units, entries) = (arena.take::<f32>(2)?, arena.take::<u32>(count)?);
        let blocks = arena.take::<Block>(count.div_ceil(BLOCK_LEN))?;

        // Bands of like norm, each cut into blocks of like bias.
        heap::sort(items, &|first, second| first.norm > second.norm);
        let norm_unit = items.first().map_or(0.0, |longest| longest.norm / 254.0);
        let (mut rest, band_len) = (&mut *items, BLOCK_LEN * blocks.len().isqrt());
        while let Some(band @ [_, ..]) = rest.split_off_mut(..band_len.min(rest.len())) {
            heap::sort(band, &|first, second| {
                (first.bias, first.norm) > (second.bias, second.norm)
            });
        }

        let steps = |norm: f32| libm::ceilf(norm / norm_unit) as u8;
        for (entry, item) in entries.iter_mut().zip(&*items) {
            *entry = item.item << 8 | u32::from(steps(item.tail));
        }
        for ((number, block), own) in (0..).zip(&mut *blocks).zip(items.chunks(BLOCK_LEN)) {
            *block = Block {
                start: number * BLOCK_LEN as u32,
                bias: own.first().map_or(0, |highest| libm::ceilf(highest.bias) as i16),
                norm: steps(largest(own.iter().map(|item| item.norm))),
                len: own.len() as u8,
            };
        }
        let people = slices::rows(model.users.factors, model.rank).map(norm);
        let usual_norm = people.sum::<f32>() / model.users.biases.len().max(1) as f32;
        let promise = |block: &Block| {
            f32::from(block.bias) * bias_unit + f32::from(block.norm) * norm_unit * usual_norm
        };
        heap::sort(blocks, &|first, second| promise(first) > promise(second));
        units.iter_mut().zip([bias_unit, norm_unit]).for_each(|(place, unit)| *place = unit);
        Ok(Self { units, blocks, entries })
    }

    pub(super) fn norm_unit(&self) -> f32 {
        self.units.get(1).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    pub(super) fn scan(
        &self,
        query: &impl Query,
        sieve: &(impl Sieve + ?Sized),
        top: &mut Top<'_, ItemId>,
    ) {
        let mut lowest = top.lowest_key();
        for block in self.blocks {
            if query.bound(block) < lowest {
                continue;
            }
            let Some(entries) = self.entries.get(block.start as usize..) else { continue };
            let Some(entries) = entries.get(..block.len.into()) else { continue };
            query.search(
                entries,
                lowest,
                #[inline(always)]
                |item, key| {
                    sieve.enter(top, ItemId::at(item), key);
                    lowest = top.lowest_key();
                    lowest
                },
            );
        }
    }

    /// [`Predictor::recommend`], with the same result, for the model that this order was made from.
    pub fn recommend<'p>(
        &self,
        model: &Predictor<'_>,
        user: Option<Row<'_>>,
        skip: impl Fn(ItemId) -> bool,
        places: &'p mut [Scored<ItemId>],
    ) -> &'p [Scored<ItemId>] {
        let mut top = Top::new(places);
        self.offer(model, user, &skip, &mut top);
        top.finish()
    }

    pub(super) fn offer(
        &self,
        model: &Predictor<'_>,
        user: Option<Row<'_>>,
        sieve: &(impl Sieve + ?Sized),
        top: &mut Top<'_, ItemId>,
    ) {
        if let (&[bias_unit, norm_unit], Some(user)) = (self.units, user)
            && let Some((&head, tail)) = user.factors.split_first_chunk()
        {
            let (norm_step, tail_step) = (norm(user.factors) * norm_unit, norm(tail) * norm_unit);
            let start = model.offset + user.bias;
            let ceiling =
                start + ROUNDING * (start.abs() + 32_768.0 * bias_unit + 256.0 * norm_step);
            if ceiling.is_finite() {
                return vectorized!(simd => {
                    let query = FloatQuery { simd, model: *model, user, head, ceiling, bias_unit, norm_step, tail_step };
                    // With the usual rank known to the compiler, the person's factors stay in registers.
                    match user.factors.first_chunk::<USUAL_RANK>() {
                        Some(factors) if model.rank == USUAL_RANK && crate::IS_HOST => {
                            let (model, user) = (Predictor { rank: USUAL_RANK, ..*model }, Row { factors, ..user });
                            self.scan(&FloatQuery { model, user, ..query }, sieve, top);
                        }
                        _ => self.scan(&query, sieve, top),
                    }
                });
            }
        }
        model.offer(user, sieve, top);
    }
}

/// The largest magnitude.
pub(super) fn largest(values: impl Iterator<Item = f32>) -> f32 {
    f32::from_bits(values.fold(0, |most, value| value.abs().to_bits().max(most)))
}

struct FloatQuery<'a, S> {
    simd: S,
    model: Predictor<'a>,
    user: Row<'a>,
    head: [f32; HEAD],
    /// Where a bound starts: the offset, the person's bias, and room for rounding.
    ceiling: f32,
    bias_unit: f32,
    norm_step: f32,
    tail_step: f32,
}

impl<S: Simd> Query for FloatQuery<'_, S> {
    #[inline(always)]
    fn bound(&self, block: &Block) -> i32 {
        rank::key(
            self.ceiling
                + f32::from(block.bias) * self.bias_unit
                + f32::from(block.norm) * self.norm_step,
        )
    }

    #[inline(always)]
    fn search(&self, entries: &[u32], mut lowest: i32, mut enter: impl FnMut(usize, i32) -> i32) {
        // Whether an item passes is too hard to foresee for a branch, so a count moves on instead.
        let (mut hopeful, mut count, floor) = ([0; BLOCK_LEN], 0, rank::score_of(lowest));
        for &entry in entries {
            let Some(row) = self.model.items.any_row((entry >> 8) as usize, self.model.rank) else {
                return;
            };
            let Some(head) = row.factors.first_chunk() else { return };
            let head = dot_of_four(self.simd, &self.head, head);
            let bound = self.ceiling + row.bias + f32::from(entry as u8) * self.tail_step + head;
            hopeful[count % BLOCK_LEN] = entry >> 8;
            count += usize::from(bound >= floor);
        }
        for &item in hopeful.iter().take(count) {
            let Some(row) = self.model.items.any_row(item as usize, self.model.rank) else {
                return;
            };
            let key = rank::key(self.model.score(self.simd, Some(self.user), Some(row)).0);
            if key >= lowest {
                lowest = enter(item as usize, key);
            }
        }
    }
}
