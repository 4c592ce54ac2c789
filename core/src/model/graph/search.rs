//! A beam search through a graph's layers.

use core::cell::Cell;

use super::{DEGREE, Model, NO_LINK, Parts, THINNING};
use crate::kernel::bytes::{self, CHUNK};
use crate::kernel::{Simd, prefetch, vectorized};
use crate::model::order::largest;

/// Marks a candidate whose links have been followed. Items are below it.
const FOLLOWED: u32 = 1 << 31;

/// With more items than this, rows are sent for before they are needed.
const FITS_IN_CACHE: usize = 1 << 17;

/// Working memory, which a shared reference can change.
pub(crate) type Pair = Cell<[u32; 2]>;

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
        self.four_scores(simd, parts, &[item; 4])[0]
    }

    /// Items that do not exist spoil the others' scores.
    #[inline(always)]
    fn four_scores<S: Simd>(
        &self,
        simd: S,
        parts: &Parts<'_>,
        &[a, b, c, d]: &[u32; 4],
    ) -> [i32; 4] {
        // Ranks from 17 to 32 are the usual ones, and a known length saves most of the checks.
        if let (2, (rows, _)) = (parts.plan.chunks, parts.rows.as_chunks::<2>()) {
            let row = |item: u32| rows.get(item as usize).unwrap_or(&[[0; CHUNK]; 2]);
            return bytes::four_dots(simd, &self.0, [row(a), row(b), row(c), row(d)]);
        }
        bytes::four_dots(simd, &self.0, [parts.row(a), parts.row(b), parts.row(c), parts.row(d)])
    }
}

pub(super) struct Walk<'a> {
    parts: Parts<'a>,
    /// A bit to each member of the layer.
    seen: &'a [Pair],
    /// Scores and items, best first.
    beam: &'a [Pair],
    len: usize,
}

impl<'a> Walk<'a> {
    /// In pairs of words.
    pub(super) const fn memory(items: usize, effort: usize) -> usize {
        items.div_ceil(64) + effort
    }

    pub(super) fn new(parts: Parts<'a>, memory: &'a [Pair]) -> Option<Self> {
        let (seen, beam) = memory.split_at_checked(parts.plan.items.div_ceil(64))?;
        Some(Self { parts, seen, beam, len: 0 })
    }

    /// From the top down to `lowest`, where it keeps `effort` candidates in view. It goes only among
    /// the items below `linked`.
    pub(super) fn descend(&mut self, query: &Query, lowest: usize, effort: usize, linked: u32) {
        self.len = 0;
        vectorized!(simd => {
            self.admit(query.score(simd, &self.parts, 0), 0, 1);
            for layer in (lowest..self.parts.plan.top_layer().max(lowest) + 1).rev() {
                self.cross(simd, query, layer, if layer == lowest { effort.min(self.beam.len()) } else { 1 }, linked);
            }
        });
    }

    /// Best first.
    pub(super) fn found(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.beam.iter().take(self.len).map(|place| place.get()[1] & !FOLLOWED)
    }

    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, query: &Query, layer: usize, effort: usize, linked: u32) {
        let (parts, shift) = (self.parts, THINNING * layer % 32);
        let links = parts.links.get(parts.plan.lists_below(layer)..).unwrap_or_default();
        let seen = self.seen.get(..parts.plan.members(layer).div_ceil(64)).unwrap_or_default();
        seen.iter().for_each(|pair| pair.set([0; 2]));
        let is_new = |item: u32| {
            let member = (item >> shift) as usize;
            let Some(pair) = seen.get(member / 64) else { return false };
            let (word, bit) = (&pair.as_array_of_cells()[member / 32 % 2], 1 << (member % 32));
            word.replace(word.get() | bit) & bit == 0
        };
        for place in self.beam.iter().take(self.len) {
            let [score, item] = place.get();
            place.set([score, item & !FOLLOWED]);
            is_new(item & !FOLLOWED);
        }

        // A branch that goes either way costs more than the work that it would save, so each step
        // below is done for every link, and a count moves on only for those that pass.
        let (mut next, mut fresh, mut hopeful) = (0, [0; DEGREE], [(0, 0); DEGREE]);
        while let Some(place) = self.beam.get(next).filter(|_| next < self.len) {
            let [score, item] = place.get();
            next += 1;
            let Some(own) = links.get((item >> shift) as usize).filter(|_| item & FOLLOWED == 0)
            else {
                continue;
            };
            place.set([score, item | FOLLOWED]);
            let (mut count, mut hopes) = (0, 0);
            for &other in own.iter().take_while(|&&other| other != NO_LINK) {
                fresh[count % DEGREE] = other;
                count += usize::from(is_new(other) & (other < linked));
            }
            if parts.plan.items > FITS_IN_CACHE {
                fresh.iter().take(count).for_each(|&other| prefetch(simd, parts.row(other)));
            }
            let bar = self
                .beam
                .get(effort.wrapping_sub(1))
                .filter(|_| self.len >= effort)
                .map_or(i32::MIN, |last| last.get()[0] as i32);
            for (first, four) in (0..count).step_by(4).zip(fresh.as_chunks().0) {
                for (lane, score) in query.four_scores(simd, &parts, four).into_iter().enumerate() {
                    hopeful[hopes % DEGREE] = (score, four[lane % 4]);
                    hopes += usize::from((score > bar) & (first + lane < count));
                }
            }
            for &(score, other) in hopeful.iter().take(hopes) {
                prefetch(simd, links.get((other >> shift) as usize).map_or(&[][..], |own| own));
                next = next.min(self.admit(score, other, effort));
            }
        }
    }

    /// Returns where a candidate went, or a place past the end if it is not among the best `effort`.
    #[inline(always)]
    fn admit(&mut self, score: i32, item: u32, effort: usize) -> usize {
        let Some(beam) = self.beam.get(..effort) else { return usize::MAX };
        let mut position = self.len;
        while let Some(above) = beam
            .get(position.wrapping_sub(1))
            .map(Cell::get)
            .filter(|above| (above[0] as i32) < score)
        {
            beam.get(position).inspect(|place| place.set(above));
            position -= 1;
        }
        beam.get(position).inspect(|place| place.set([score as u32, item]));
        self.len = (self.len + 1).min(effort);
        position
    }
}
