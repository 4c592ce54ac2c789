//! A beam search through a graph's layers.

use core::cell::Cell;

use super::{DEGREE, Model, NO_LINK, Parts, THINNING};
use crate::kernel::bytes::{self, CHUNK};
use crate::kernel::{Simd, prefetch, vectorized};
use crate::model::order::largest;

/// Marks a candidate whose links have been followed. Items are below it.
const FOLLOWED: u32 = 1 << 31;

/// Weights on the rows' bytes.
pub(super) struct Query([[i16; CHUNK]; Model::MAX_RANK / CHUNK + 1]);

impl Query {
    pub(super) fn new(weights: impl Iterator<Item = f32> + Clone, steps: &[f32]) -> Self {
        let worths = weights.zip(steps).map(|(weight, step)| weight * step);
        let (gain, mut query) = (32_000.0 / largest(worths.clone()), Self([[0; CHUNK]; _]));
        query
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(worths)
            .for_each(|(weight, worth)| *weight = (worth * gain) as i16);
        query
    }

    #[inline(always)]
    pub(super) fn score<S: Simd>(&self, simd: S, parts: &Parts<'_>, item: u32) -> i32 {
        bytes::dot(simd, &self.0, parts.row(item))
    }
}

pub(super) struct Walk<'a> {
    parts: Parts<'a>,
    /// A bit to each member of the layer.
    seen: &'a [Cell<u32>],
    /// Scores and items, best first.
    beam: &'a [[Cell<u32>; 2]],
    len: usize,
}

impl<'a> Walk<'a> {
    pub(super) const fn memory(items: usize, effort: usize) -> usize {
        items.div_ceil(32) + 2 * effort
    }

    pub(super) fn new(parts: Parts<'a>, memory: &'a [Cell<u32>]) -> Option<Self> {
        let (seen, beam) = memory.split_at_checked(parts.plan.items.div_ceil(32))?;
        Some(Self { parts, seen, beam: beam.as_chunks().0, len: 0 })
    }

    /// From the top down to `lowest`, where it keeps `effort` candidates in view.
    pub(super) fn descend(&mut self, query: &Query, lowest: usize, effort: usize) {
        self.descend_among(query, lowest, effort, u32::MAX);
    }

    /// [`Self::descend`] while only the items below `linked` are in the lowest layer.
    pub(super) fn descend_among(
        &mut self,
        query: &Query,
        lowest: usize,
        effort: usize,
        linked: u32,
    ) {
        self.len = 0;
        vectorized!(simd => {
            self.admit(query.score(simd, &self.parts, 0), 0, 1);
            for layer in (lowest..self.parts.plan.top_layer().max(lowest) + 1).rev() {
                self.cross(simd, query, layer, if layer == lowest { effort.min(self.beam.len()) } else { 1 }, linked);
            }
        });
    }

    pub(super) fn found(&self) -> impl Iterator<Item = (i32, u32)> + use<'a> {
        self.beam
            .iter()
            .take(self.len)
            .map(|[score, item]| (score.get() as i32, item.get() & !FOLLOWED))
    }

    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, query: &Query, layer: usize, effort: usize, linked: u32) {
        let (parts, shift) = (self.parts, THINNING * layer % 32);
        let links = parts.links.get(parts.plan.lists_below(layer)..).unwrap_or_default();
        let seen = self.seen.get(..parts.plan.members(layer).div_ceil(32)).unwrap_or_default();
        seen.iter().for_each(|word| word.set(0));
        let is_new = |item: u32| {
            let (word, bit) = ((item >> shift) as usize / 32, 1 << ((item >> shift) % 32));
            seen.get(word).is_some_and(|word| word.replace(word.get() | bit) & bit == 0)
        };
        for [_, item] in self.beam.iter().take(self.len) {
            item.set(item.get() & !FOLLOWED);
            is_new(item.get());
        }

        let mut next = 0;
        while let Some([_, item]) = self.beam.get(next).filter(|_| next < self.len) {
            next += 1;
            let Some(own) = links.get((item.replace(item.get() | FOLLOWED) >> shift) as usize)
            else {
                continue;
            };
            // All of the rows are sent for before the first is needed.
            let (mut fresh, mut count) = ([0; DEGREE], 0);
            for &other in own.iter().take_while(|&&other| other != NO_LINK) {
                fresh[count % DEGREE] = other;
                count += usize::from(is_new(other) & (other < linked));
            }
            let fresh = fresh.get(..count).unwrap_or_default();
            fresh.iter().for_each(|&other| prefetch(simd, parts.row(other)));
            for &other in fresh {
                if let Some(position) = self.admit(query.score(simd, &parts, other), other, effort)
                {
                    next = next.min(position);
                    prefetch(simd, links.get((other >> shift) as usize).map_or(&[][..], |own| own));
                }
            }
            while self
                .beam
                .get(next)
                .is_some_and(|[_, item]| next < self.len && item.get() & FOLLOWED != 0)
            {
                next += 1;
            }
        }
    }

    /// Returns where a candidate went, if it is among the best `effort`.
    #[inline(always)]
    fn admit(&mut self, score: i32, item: u32, effort: usize) -> Option<usize> {
        let is_better = |[other, _]: &[Cell<u32>; 2]| other.get() as i32 >= score;
        if self.len >= effort && is_better(self.beam.get(self.len.wrapping_sub(1))?) {
            return None;
        }
        let position = self.beam.get(..self.len)?.partition_point(is_better);
        self.len = (self.len + 1).min(effort);
        let moved = self.beam.get(position..self.len)?.as_flattened();
        moved
            .get(2..)?
            .iter()
            .rev()
            .zip(moved.iter().rev().skip(2))
            .for_each(|(to, from)| to.set(from.get()));
        moved.iter().zip([score as u32, item]).for_each(|(to, value)| to.set(value));
        Some(position)
    }
}
