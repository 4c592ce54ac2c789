//! An approximate index: a hierarchical navigable small world (Malkov and Yashunin) over int8
//! copies of the items. A search walks uphill from item to item, and the model scores where it ends.
//!
//! Every 16th item of a layer is also in the one above, so no list of members is kept.

mod build;
mod search;

use zerocopy::{FromBytes, IntoBytes};

use super::Model;
use crate::factors::Row;
use crate::kernel::bytes::{CHUNK, Chunk};
use crate::rank::{Sieve, Top};
use crate::{ItemId, slices};
pub(crate) use search::Pair;
use search::{Query, Walk};

/// Links from an item, in each layer.
const DEGREE: usize = 32;
/// Each layer has one item in `1 << THINNING` of the one below.
const THINNING: usize = 4;
/// Beyond those wanted, the model scores this many candidates, which rounding may have put too low.
const MARGIN: usize = 6;
const NO_LINK: u32 = u32::MAX;

/// What a [`Graph`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The highest scores for a person.
    Lists,
    /// The highest cosines with an item.
    Similar,
}

/// An index for one [`Purpose`]. It is empty in a model that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Graph<'a> {
    /// The effort and the values in a row, then a step for each axis, each item's row, and each layer's links.
    pub(crate) words: &'a [u32],
}

/// The sizes of a graph's parts.
#[derive(Clone, Copy)]
struct Plan {
    items: usize,
    /// In a row: the factors, the bias unless all are 0, and zeros.
    chunks: usize,
}

impl Plan {
    const fn new(items: usize, values: usize) -> Self {
        Self {
            items,
            chunks: if values <= Model::MAX_RANK { values } else { Model::MAX_RANK + 1 }
                .div_ceil(CHUNK),
        }
    }

    /// The members of a layer. There are none above the first with only one.
    const fn members(&self, layer: usize) -> usize {
        let (last, shift) = (self.items.saturating_sub(1), THINNING * layer);
        if layer > 6 || (layer > 0 && last >> shift == 0) { 0 } else { (last >> shift) + 1 }
    }

    /// How many items' links come before a layer's.
    const fn lists_below(&self, layer: usize) -> usize {
        if layer == 0 {
            0
        } else {
            self.lists_below(layer - 1).saturating_add(self.members(layer - 1))
        }
    }

    fn top_layer(&self) -> usize {
        (1..).take_while(|&layer| self.members(layer) > 0).count()
    }

    /// The words of the effort and the steps, of the rows, and of the links.
    const fn parts(&self) -> [usize; 3] {
        [
            CHUNK + self.chunks * CHUNK,
            self.items.saturating_mul(self.chunks * CHUNK / 4),
            self.lists_below(7).saturating_mul(DEGREE),
        ]
    }
}

#[derive(Clone, Copy)]
struct Parts<'a> {
    plan: Plan,
    steps: &'a [f32],
    rows: &'a [Chunk],
    links: &'a [[u32; DEGREE]],
}

impl<'a> Parts<'a> {
    fn of(words: &'a [u32], plan: Plan) -> Option<Self> {
        let [head, rows, _] = plan.parts();
        let (head, rest) = words.split_at_checked(head)?;
        let (rows, links) = rest.split_at_checked(rows)?;
        let steps = <[f32]>::ref_from_bytes(head.get(CHUNK..)?.as_bytes()).ok()?;
        Some(Self {
            plan,
            steps,
            rows: <[Chunk]>::ref_from_bytes(rows.as_bytes()).ok()?,
            links: links.as_chunks().0,
        })
    }

    #[inline(always)]
    fn row(&self, item: u32) -> &'a [Chunk] {
        slices::row(self.rows, item as usize, self.plan.chunks)
    }
}

impl Graph<'_> {
    /// The most candidates that a search keeps in view.
    const MAX_EFFORT: usize = 4096;

    /// How many candidates a search keeps in view. More is slower, and misses less.
    fn effort(&self) -> usize {
        self.words.first().map_or(0, |&effort| effort as usize)
    }

    /// Its size in an image.
    pub fn bytes(&self) -> usize {
        size_of_val(self.words)
    }
}

impl Model<'_> {
    /// The words that a search of either graph works in.
    pub(super) fn search_memory(&self) -> usize {
        2 * Walk::memory(self.item_count(), Graph::MAX_EFFORT)
    }

    /// Visits about the `extra` items that score highest with `weights`: one to each factor, and then one for the bias.
    #[inline(always)]
    fn search(
        &self,
        graph: Graph<'_>,
        weights: impl Iterator<Item = f32> + Clone,
        extra: usize,
        memory: &[Pair],
        mut visit: impl FnMut(ItemId),
    ) -> Option<()> {
        let parts =
            Parts::of(graph.words, Plan::new(self.item_count(), *graph.words.get(1)? as usize))?;
        let effort = graph.effort().saturating_add(extra).min(Graph::MAX_EFFORT);
        let mut walk = Walk::new(parts, memory)?;
        walk.descend(&Query::new(weights, parts.steps), 0, effort, u32::MAX);
        for item in walk.found().take(extra.saturating_add(MARGIN)) {
            visit(ItemId::at(item as usize));
        }
        Some(())
    }

    /// `unwanted` is about how many of the best the sieve will refuse.
    pub(super) fn offer_from_graph(
        &self,
        user: Row<'_>,
        unwanted: usize,
        memory: &[Pair],
        sieve: &impl Sieve,
        top: &mut Top<'_, ItemId>,
    ) {
        let (weights, extra) =
            (user.factors.iter().copied().chain([1.0]), unwanted.saturating_add(top.capacity()));
        crate::kernel::vectorized!(simd => self.search(self.list_graph, weights, extra, memory, #[inline(always)] |item| {
            let score = match self.predictor.items.any_row(item.index(), self.predictor.rank).filter(|_| self.int8.count() == 0) {
                Some(row) => self.predictor.score(simd, Some(user), Some(row)).0,
                None => self.plain_score(Some(user), item),
            };
            top.sift(sieve, item, score);
        }));
    }

    /// Visits some of the items most like one.
    pub(super) fn near_in_graph(
        &self,
        item: ItemId,
        count: usize,
        memory: &[Pair],
        visit: impl FnMut(ItemId),
    ) {
        self.search(
            self.similar_graph,
            self.item_values(item).skip(1),
            count.saturating_add(1),
            memory,
            visit,
        );
    }
}
