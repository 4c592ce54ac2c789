//! A newcomer's row, from their history and the items as they are: one ridge regression.

use super::Model;
use super::prior::{event_pull, event_strength};
use crate::ItemId;
use crate::factors::Row;
use crate::kernel::{LANES, Lanes, panel};
use crate::ratings::{CapacityError, Entry};

/// The normal equations, gathered eight items at a time.
struct Equations<'a> {
    /// For the bias and each factor, its values in the items that wait.
    batch: &'a mut [Lanes],
    /// The lower triangle in row order, and then the right-hand side as one more row.
    matrix: &'a mut [f32],
    weights: Lanes,
    targets: Lanes,
    is_even: bool,
}

impl Model<'_> {
    /// The highest rank of a stored model.
    pub const MAX_RANK: usize = super::Int8Items::MAX_RANK;

    /// How long the memory for [`Self::newcomer`] must be, at a rank.
    pub const fn newcomer_memory(rank: usize) -> usize {
        if rank > Self::MAX_RANK { usize::MAX } else { (rank + 1) * (rank + 4 + 2 * LANES) / 2 }
    }

    /// `None` if the model has none of the items.
    pub(crate) fn fold_in<'m>(
        &self,
        history: &mut dyn Iterator<Item = Entry>,
        memory: &'m mut [f32],
    ) -> Result<Option<Row<'m>>, CapacityError> {
        let (rank, events) = (self.predictor.rank, self.prior.is_for_events());
        let memory = memory.get_mut(..Self::newcomer_memory(rank)).ok_or(CapacityError)?;
        memory.fill(0.0);
        let (batch, matrix) =
            memory.split_at_mut_checked((rank + 1) * LANES).ok_or(CapacityError)?;
        let mut equations = Equations {
            batch: batch.as_chunks_mut().0,
            matrix,
            weights: [0.0; _],
            targets: [0.0; _],
            is_even: !events,
        };
        let mut count = 0;
        for Entry { index, value } in history.filter(|entry| !events || entry.value != 0.0) {
            let (lane, mut places) = (count % LANES, equations.batch.iter_mut());
            if !self.read_item(ItemId::at(index as usize), &mut move |value| {
                places.next().into_iter().for_each(|lanes| lanes[lane % LANES] = value)
            }) {
                continue;
            }
            let bias = equations
                .batch
                .first_mut()
                .map_or(0.0, |lanes| core::mem::replace(&mut lanes[lane], 1.0));
            (equations.weights[lane], equations.targets[lane]) = if events {
                event_pull(event_strength(value) * self.prior.confidence())
            } else {
                (1.0, self.predictor.scale.clamp(value) - self.predictor.offset - bias)
            };
            count += 1;
            if lane == LANES - 1 {
                equations.absorb();
            }
        }
        if !count.is_multiple_of(LANES) {
            equations.is_even = false;
            equations.absorb();
        }
        let solution = equations.solve(self.prior.ridges(count));
        let is_sound = count > 0 && solution.iter().all(|value| value.to_bits() << 1 < 0xFF << 24);
        Ok(solution
            .split_first()
            .filter(|_| is_sound)
            .map(|(&bias, factors)| Row { bias, factors }))
    }

    /// Visits an item's bias and factors, from int8 or f32. Returns whether the model has it.
    ///
    /// Beside software floats a call costs nothing, and one copy is less code.
    #[cfg_attr(arm_m0, inline(never))]
    #[cfg_attr(not(arm_m0), inline(always))]
    pub(super) fn read_item(&self, item: ItemId, visit: &mut dyn FnMut(f32)) -> bool {
        if item.index() < self.int8.count() {
            self.int8.visit(item, visit);
            return true;
        }
        let Some(row) = self.predictor.items.any_row(item.index(), self.predictor.rank) else {
            return false;
        };
        visit(row.bias);
        row.factors.iter().for_each(|&factor| visit(factor));
        true
    }
}

impl<'a> Equations<'a> {
    #[inline(never)]
    fn absorb(&mut self) {
        let (batch, mut sums) = (&*self.batch, &mut *self.matrix);
        for row in 0..batch.len() + 1 {
            let mut scaled = [0.0; LANES];
            let weighted = match batch.get(row) {
                // Ratings all weigh 1, until the last batch.
                Some(own) if self.is_even => own,
                Some(own) => {
                    scaled
                        .iter_mut()
                        .zip(own)
                        .zip(&self.weights)
                        .for_each(|((scaled, own), weight)| *scaled = own * weight);
                    &scaled
                }
                None => &self.targets,
            };
            let own = sums.split_off_mut(..batch.len().min(row + 1)).unwrap_or_default();
            panel::add_row_dots(own, weighted, batch);
        }
        (self.weights, self.targets) = ([0.0; _], [0.0; _]);
    }

    /// By `LDLᵀ`, which needs no root. Treating the right-hand side as a row solves forwards.
    #[inline(never)]
    fn solve(self, ridge: impl Fn(usize) -> f32) -> &'a [f32] {
        let size = self.batch.len();
        let scaled = self.batch.as_flattened_mut();
        let mut start = 0;
        for row in 0..=size {
            let Some((above, rest)) = self.matrix.split_at_mut_checked(start) else { break };
            let (own, pivot) = rest.split_at_mut_checked(row).unwrap_or_default();
            let removed = eliminate(own, above, scaled);
            if let Some(pivot) = pivot.first_mut() {
                // The ridge alone bounds a pivot from below, whatever rounding does.
                let data = *pivot - removed;
                *pivot = 1.0 / (ridge(row) + if data > 0.0 { data } else { 0.0 });
                start += row + 1;
            }
        }
        let (mut lower, solution) = self.matrix.split_at_mut_checked(start).unwrap_or_default();
        let mut unsolved = &mut *solution;
        while let Some((value, earlier)) = unsolved.split_last_mut() {
            let row = lower
                .split_off_mut(lower.len().saturating_sub(earlier.len() + 1)..)
                .unwrap_or_default();
            earlier
                .iter_mut()
                .zip(row)
                .for_each(|(other, multiplier)| *other -= *multiplier * *value);
            unsolved = earlier;
        }
        solution
    }
}

/// Turns a row into multipliers, given the finished rows above it, each of which ends in the
/// inverse of its pivot. Returns what that takes from the row's own pivot.
#[inline(always)]
fn eliminate(row: &mut [f32], mut above: &[f32], scaled: &mut [f32]) -> f32 {
    let mut removed = 0.0;
    for (column, value) in row.iter_mut().enumerate() {
        let Some([multipliers @ .., inverse_pivot]) = above.split_off(..column + 1) else { break };
        let rest = multipliers
            .iter()
            .zip(&*scaled)
            .fold(*value, |rest, (theirs, own)| rest - theirs * own);
        if let Some(place) = scaled.get_mut(column) {
            *place = rest;
        }
        *value = rest * inverse_pivot;
        removed += rest * *value;
    }
    removed
}
