//! Builds a graph a batch of items at a time. Those of a batch look for their neighbours together,
//! and are then linked in order, so that no byte depends on the threads.

use core::cell::Cell;

use zerocopy::{FromBytes, IntoBytes};

use super::search::{Query, Walk};
use super::{DEGREE, Graph, NO_LINK, Parts, Plan, Purpose, THINNING};
use crate::arena::{Arena, words_for};
use crate::kernel::bytes::CHUNK;
use crate::kernel::{Simd, sqrt, vectorized};
use crate::model::order::largest;
use crate::ratings::CapacityError;
use crate::slices::{row_mut, rows_mut};
use crate::{ItemId, Model, Workers, heap, workers};

/// Candidates in view while an item looks for its neighbours.
const EFFORT: usize = 80;
/// A list is cut to this, which leaves room for links back before it has to be cut again.
const CHOSEN: usize = 24;
const JOBS: usize = 8;
/// A batch is at most this, and at most a 32nd of the items before it, as its own do not meet.
const BATCH: usize = 2048;

type List = [u32; DEGREE];

impl<'a> Graph<'a> {
    /// How long the memory for [`Self::build`] must be.
    pub const fn memory(items: usize, rank: usize) -> usize {
        let [head, rows, links] = Plan::new(items, rank.saturating_add(1)).parts();
        words_for(&[
            head.saturating_add(rows).saturating_add(links),
            BATCH * DEGREE,
            Walk::memory(items, EFFORT).saturating_mul(2 * JOBS),
        ])
    }

    /// Indexes a model's items. It searches at about the least effort that `is_enough` accepts.
    pub fn build(
        model: &Model<'_>,
        purpose: Purpose,
        memory: &'a mut [f32],
        workers: &impl Workers,
        mut is_enough: impl FnMut(Graph<'_>) -> bool,
    ) -> Result<Self, CapacityError> {
        let has_bias = |item| model.item_values(ItemId::at(item)).next() != Some(0.0);
        let values = model.predictor.rank.saturating_add(usize::from(
            purpose == Purpose::Lists && (0..model.item_count()).any(has_bias),
        ));
        let (plan, mut arena) = (Plan::new(model.item_count(), values), Arena::new(memory));
        (1..1 << 24).contains(&plan.items).then_some(()).ok_or(CapacityError)?;
        let [head, rows, links] = plan.parts();
        let words = arena.take::<u32>(head.saturating_add(rows).saturating_add(links))?;
        let (fixed, links) =
            words.split_at_mut_checked(head.saturating_add(rows)).ok_or(CapacityError)?;
        write_rows(model, purpose, plan, fixed).ok_or(CapacityError)?;
        links.fill(NO_LINK);
        let (found, scratch) = (
            arena.take::<List>(BATCH)?,
            arena.take::<[u32; 2]>(Walk::memory(plan.items, EFFORT).saturating_mul(JOBS))?,
        );
        let parts = Parts::of(fixed, plan).ok_or(CapacityError)?;
        for layer in (0..plan.top_layer() + 1).rev() {
            Layer { parts, number: layer }.link(links.as_chunks_mut().0, found, scratch, workers);
        }

        let mut suffices = |effort: usize| {
            crate::slices::copy(words, &[effort as u32, values as u32]);
            is_enough(Graph { words })
        };
        // Doubling, and then halving the gap between too little and enough.
        let (mut least, mut enough) = (0, 0);
        while enough < Self::MAX_EFFORT && !suffices(enough) {
            (least, enough) = (enough + 1, (2 * enough).max(8));
        }
        while enough - least > enough / 16 {
            match least.midpoint(enough) {
                middle if suffices(middle) => enough = middle,
                middle => least = middle + 1,
            }
        }
        crate::slices::copy(words, &[enough as u32, values as u32]);
        Ok(Self { words })
    }
}

fn write_rows(model: &Model<'_>, purpose: Purpose, plan: Plan, words: &mut [u32]) -> Option<()> {
    let values = |item: usize| {
        let own = model.item_values(ItemId::at(item));
        let (gain, bias) = match purpose {
            Purpose::Lists => (1.0, own.clone().next()),
            Purpose::Similar => (
                model.shrunk(1.0, item)
                    / sqrt(own.clone().skip(1).map(|factor| factor * factor).sum::<f32>() + 1e-30),
                None,
            ),
        };
        own.skip(1).map(move |factor| factor * gain).chain(bias)
    };
    let (head, rows) = words.split_at_mut_checked(plan.parts()[0])?;
    let steps = <[f32]>::mut_from_bytes(head.get_mut(CHUNK..)?.as_mut_bytes()).ok()?;
    for item in 0..plan.items {
        steps
            .iter_mut()
            .zip(values(item))
            .for_each(|(step, value)| *step = largest([*step, value / 127.0].into_iter()));
    }
    for (item, row) in rows_mut(rows.as_mut_bytes(), plan.chunks * CHUNK).enumerate() {
        for ((byte, value), step) in row.iter_mut().zip(values(item)).zip(&*steps) {
            *byte = libm::roundf(value / step) as i8 as u8;
        }
    }
    Some(())
}

struct Layer<'a> {
    /// With no links.
    parts: Parts<'a>,
    number: usize,
}

impl Layer<'_> {
    fn link(
        &self,
        links: &mut [List],
        found: &mut [List],
        scratch: &mut [[u32; 2]],
        workers: &impl Workers,
    ) {
        let (plan, shift) = (self.parts.plan, THINNING * self.number % 32);
        let (first_list, mut done) = (plan.lists_below(self.number), 0);
        while done < plan.members(self.number) {
            let batch = row_mut(
                found,
                0,
                (done / 32).clamp(1, BATCH).min(plan.members(self.number) - done),
            );
            let (parts, share, mut rest) =
                (Parts { links, ..self.parts }, batch.len().div_ceil(JOBS), &mut *batch);
            let jobs = (0..JOBS).zip(rows_mut(scratch, Walk::memory(plan.items, EFFORT)));
            let jobs = jobs.filter_map(|(job, memory)| {
                Some((done + job * share, rest.split_off_mut(..share.min(rest.len()))?, memory))
            });
            let work = |(first, lists, memory): &mut (usize, &mut [List], &mut [[u32; 2]])| {
                let Some(mut walk) = Walk::new(parts, Cell::from_mut(*memory).as_slice_of_cells())
                else {
                    return;
                };
                for (offset, list) in lists.iter_mut().enumerate() {
                    let item = ((*first + offset) << shift) as u32;
                    walk.descend(&self.query(item), self.number, EFFORT, (done << shift) as u32);
                    *list = vectorized!(simd => self.choose(simd, item, walk.found()));
                }
            };
            workers::run_each(workers, jobs, work, |()| {});

            let links = links.get_mut(first_list..).unwrap_or_default();
            vectorized!(simd => for list in &*batch {
                links.get_mut(done).into_iter().for_each(|own| *own = *list);
                for &other in list.iter().take_while(|&&other| other != NO_LINK) {
                    if let Some(theirs) = links.get_mut((other >> shift) as usize) {
                        self.add(simd, other, theirs, (done << shift) as u32);
                    }
                }
                done += 1;
            });
        }
    }

    #[inline(always)]
    fn query(&self, item: u32) -> Query {
        let row = self.parts.row(item).as_flattened().iter().zip(self.parts.steps);
        Query::new(row.map(|(&byte, step)| f32::from(byte) * step), self.parts.steps)
    }

    /// Of candidates in falling order, those that are nearer to the item than to any chosen before,
    /// so that its links lead different ways. Where norms are skewed that leaves few, as one long item
    /// is nearer to every candidate, so the nearest of the others make up the number.
    #[inline(always)]
    fn choose<S: Simd>(&self, simd: S, item: u32, candidates: impl Iterator<Item = u32>) -> List {
        let (mut list, mut len) = ([NO_LINK; DEGREE], 0);
        let mut passed_over = heapless::Vec::<u32, CHOSEN>::new();
        for candidate in candidates.filter(|&candidate| candidate != item) {
            let query = self.query(candidate);
            let to_item = query.score(simd, &self.parts, item);
            if list
                .iter()
                .take(len)
                .all(|&chosen| query.score(simd, &self.parts, chosen) <= to_item)
            {
                list[len % DEGREE] = candidate;
                len += 1;
                if len == CHOSEN {
                    break;
                }
            } else {
                let _ = passed_over.push(candidate);
            }
        }
        list.iter_mut()
            .take(CHOSEN)
            .skip(len)
            .zip(passed_over)
            .for_each(|(link, other)| *link = other);
        list
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, owner: u32, list: &mut List, item: u32) {
        if let Some(free) = list.iter_mut().find(|link| **link == NO_LINK) {
            *free = item;
            return;
        }
        let (query, mut scored) = (self.query(owner), [(0, item); DEGREE + 1]);
        scored.iter_mut().zip(&*list).for_each(|((_, other), link)| *other = *link);
        scored
            .iter_mut()
            .for_each(|(score, other)| *score = query.score(simd, &self.parts, *other));
        heap::sort(&mut scored, &|first, second| first > second);
        *list = self.choose(simd, owner, scored.iter().map(|&(_, other)| other));
    }
}
