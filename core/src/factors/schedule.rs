//! The order of an epoch's updates.
//!
//! Many ratings are cut into a grid of user blocks by item blocks. The cells on one diagonal share
//! no row, so threads can take them in any order and the bits stay the same. Inside a cell, ratings
//! are grouped by a small run of users, which keeps those rows in cache, and shuffled.

use rand_core::Rng;

use super::Pace;
use super::sgd::{Block, sweep};
use crate::{Rating, Workers, draw};

const BLOCKS: usize = 8;
/// With fewer ratings, waking a thread costs more than a cell's work.
const GRID_FROM: usize = 1 << 19;
const GROUPS: usize = 256;
const MIN_GROUP_BITS: u32 = 6;
const BINS: usize = 256;

pub(super) struct Schedule<'a> {
    blocks: usize,
    user_ends: [usize; BLOCKS],
    item_ends: [usize; BLOCKS],
    /// By user block, then item block.
    cells: [[&'a [Rating]; BLOCKS]; BLOCKS],
}

impl<'a> Schedule<'a> {
    /// Reorders the ratings in place.
    pub(super) fn new(ratings: &'a mut [Rating], rng: &mut impl Rng) -> Self {
        let whole = [usize::MAX; BLOCKS];
        let mut schedule =
            Self { blocks: 1, user_ends: whole, item_ends: whole, cells: Default::default() };
        if ratings.len() < GRID_FROM {
            schedule.cells[0][0] = mix(ratings, rng);
        } else {
            schedule.cut_into_grid(ratings, rng);
        }
        schedule
    }

    #[inline(never)]
    fn cut_into_grid(&mut self, ratings: &'a mut [Rating], rng: &mut impl Rng) {
        let users = Cuts::balanced(ratings, |rating| rating.user.index());
        let items = Cuts::balanced(ratings, |rating| rating.item.index());
        let stripes = partition::<BLOCKS>(ratings, |rating| users.block(rating.user.index()));
        for (row, stripe) in self.cells.iter_mut().zip(stripes) {
            let cells = partition::<BLOCKS>(stripe, |rating| items.block(rating.item.index()));
            for (place, cell) in row.iter_mut().zip(cells) {
                *place = mix(cell, rng);
            }
        }
        (self.blocks, self.user_ends, self.item_ends) = (BLOCKS, users.ends, items.ends);
    }

    /// One epoch. Returns the sum of the squared errors.
    pub(super) fn run<const K: usize>(
        &self,
        mut users: Block<'_, K>,
        mut items: Block<'_, K>,
        offset: f32,
        pace: &Pace,
        workers: &impl Workers,
    ) -> f32 {
        if self.blocks == 1 {
            return sweep(&mut users, &mut items, self.cells[0][0], offset, pace);
        }
        let mut jobs: [_; BLOCKS] = core::array::from_fn(|block| Job {
            users: users.take_until(self.user_ends[block]),
            items: items.take_until(self.item_ends[block]),
            ratings: &[],
            squares: 0.0,
        });
        for diagonal in 0..BLOCKS {
            for (block, job) in jobs.iter_mut().enumerate() {
                job.ratings = self.cells[block][(block + diagonal) % BLOCKS];
            }
            workers.run(&mut jobs, |job| {
                job.squares += sweep(&mut job.users, &mut job.items, job.ratings, offset, pace);
            });
            // Each job passes its item block to the one before it.
            let first = core::mem::take(&mut jobs[0].items);
            let passed = jobs.iter_mut().rev().map(|job| &mut job.items);
            passed.fold(first, |block, place| core::mem::replace(place, block));
        }
        jobs.iter().map(|job| job.squares).sum()
    }
}

struct Job<'a, const K: usize> {
    users: Block<'a, K>,
    items: Block<'a, K>,
    ratings: &'a [Rating],
    squares: f32,
}

/// Runs of ids that hold about equal numbers of ratings.
struct Cuts {
    shift: u32,
    block_of_bin: [u8; BINS],
    ends: [usize; BLOCKS],
}

impl Cuts {
    fn balanced(ratings: &[Rating], id: impl Fn(&Rating) -> usize) -> Self {
        let shift = shift_to_fit(ratings.iter().map(&id).max().unwrap_or(0), BINS);
        let mut counts = [0usize; BINS];
        for rating in ratings {
            counts[(id(rating) >> shift) % BINS] += 1;
        }
        let mut cuts = Self { shift, block_of_bin: [0; BINS], ends: [0; BLOCKS] };
        let share = ratings.len() / BLOCKS + 1;
        let mut before = 0;
        for (bin, count) in counts.into_iter().enumerate() {
            let block = ((before + count / 2) / share).min(BLOCKS - 1);
            cuts.block_of_bin[bin] = block as u8;
            cuts.ends[block] = (bin + 1) << shift;
            before += count;
        }
        cuts
    }

    #[inline]
    fn block(&self, id: usize) -> usize {
        self.block_of_bin[(id >> self.shift) % BINS].into()
    }
}

/// The least shift that brings `largest` below `limit`, a power of two.
fn shift_to_fit(largest: usize, limit: usize) -> u32 {
    (usize::BITS - largest.leading_zeros()).saturating_sub(limit.trailing_zeros())
}

/// Groups a cell's ratings by runs of users, and shuffles each group.
fn mix<'a>(cell: &'a mut [Rating], rng: &mut impl Rng) -> &'a [Rating] {
    // Apart, so that a small model on a chip does not pay its stack.
    #[inline(never)]
    fn in_groups(cell: &mut [Rating], first: usize, shift: u32, rng: &mut impl Rng) {
        for group in partition::<GROUPS>(cell, |rating| (rating.user.index() - first) >> shift) {
            draw(group, group.len(), rng);
        }
    }
    let users = || cell.iter().map(|rating| rating.user.index());
    let (first, last) = (users().min().unwrap_or(0), users().max().unwrap_or(0));
    let shift = shift_to_fit(last - first, GROUPS).max(MIN_GROUP_BITS);
    if (last - first) >> shift == 0 {
        draw(cell, cell.len(), rng);
    } else {
        in_groups(cell, first, shift, rng);
    }
    cell
}

/// Sorts in place by a key below `N`, and returns the ratings of each key.
fn partition<const N: usize>(
    mut ratings: &mut [Rating],
    key: impl Fn(&Rating) -> usize,
) -> impl Iterator<Item = &mut [Rating]> {
    let mut counts = [0usize; N];
    for rating in &*ratings {
        counts[key(rating) % N] += 1;
    }
    let mut next = [0usize; N];
    let mut total = 0;
    for (next, count) in next.iter_mut().zip(counts) {
        (*next, total) = (total, total + count);
    }
    // Each swap settles one rating. Sweeping on, and not chasing the rating that came back, leaves
    // the swaps independent of each other, which is several times faster.
    let mut unsettled = true;
    while core::mem::take(&mut unsettled) {
        let mut end = 0;
        for part in 0..N {
            end += counts[part];
            for position in next[part]..end {
                let Some(&rating) = ratings.get(position) else { break };
                let home = &mut next[key(&rating) % N];
                let displaced =
                    ratings.get_mut(*home).map(|place| core::mem::replace(place, rating));
                if let (Some(place), Some(displaced)) = (ratings.get_mut(position), displaced) {
                    *place = displaced;
                }
                *home += 1;
            }
            unsettled |= next[part] < end;
        }
    }
    counts.into_iter().map(move |count| ratings.split_off_mut(..count).unwrap_or_default())
}
