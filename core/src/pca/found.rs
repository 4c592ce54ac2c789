//! The components found so far.

use crate::kernel::sqrt;
use core::mem::swap;

use crate::kernel::{LANES, Lanes, panel, vectorized};
use crate::ratings::clamp;
use crate::slices::{rows, rows_mut};

pub(super) struct Found<'a> {
    pub(super) eigenvalues: &'a mut [f32],
    pub(super) axes: &'a mut [f32],
    pub(super) columns: usize,
    pub(super) count: usize,
}

impl<'a> Found<'a> {
    pub(super) fn is_complete(&self) -> bool {
        self.count >= self.eigenvalues.len()
    }

    /// Adds one lane of `vectors`, over `unit`, made orthonormal to the axes before it.
    pub(super) fn push(&mut self, eigenvalue: f32, vectors: &[Lanes], lane: usize, unit: f32) {
        let (Some(place), Some((earlier, later))) = (
            self.eigenvalues.get_mut(self.count),
            self.axes.split_at_mut_checked(self.count * self.columns),
        ) else {
            return;
        };
        (*place, self.count) = (eigenvalue, self.count + 1);
        let axis = later.get_mut(..self.columns).unwrap_or_default();
        axis.iter_mut().zip(vectors).for_each(|(entry, row)| *entry = row[lane % LANES] / unit);
        for other in rows(earlier, axis.len()) {
            let overlap = dot(axis, other);
            axis.iter_mut().zip(other).for_each(|(entry, other)| *entry -= overlap * other);
        }
        let length = sqrt(dot(axis, axis) + f32::MIN_POSITIVE);
        axis.iter_mut().for_each(|entry| *entry /= length);
    }

    /// Removes the axes from every lane of `vectors`.
    #[inline(never)]
    pub(super) fn deflate(&self, vectors: &mut [Lanes]) {
        vectorized!(simd => for axis in rows(self.axes, self.columns).take(self.count) {
            let amounts = panel::scaled(&panel::dots(simd, axis, vectors), -1.0);
            panel::add_vector(simd, vectors, axis, &amounts);
        });
    }

    /// The eigenvalues in falling order, and their axes with a fixed sign.
    pub(super) fn finish(self) -> (&'a mut [f32], &'a [f32]) {
        for (value, axis) in self.eigenvalues.iter_mut().zip(rows_mut(self.axes, self.columns)) {
            *value = if *value > 0.0 { *value } else { 0.0 };
            fix_sign(axis);
        }
        // Near-equal eigenvalues can be found out of order.
        while !self.eigenvalues.is_sorted_by(|first, second| first >= second) {
            let mut components = self.eigenvalues.iter_mut().zip(rows_mut(self.axes, self.columns));
            let Some(mut previous) = components.next() else { break };
            for (value, axis) in components {
                if *value > *previous.0 {
                    swap(value, previous.0);
                    axis.iter_mut().zip(previous.1).for_each(|(first, second)| swap(first, second));
                }
                previous = (value, axis);
            }
        }
        (self.eigenvalues, self.axes)
    }
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// Makes the first of the largest entries positive. Entries within 0.1% tie, so that rounding does
/// not decide the sign of an axis like (0.707, −0.707).
fn fix_sign(axis: &mut [f32]) {
    let largest = axis.iter().fold(0.0, |most, entry| clamp(entry.abs(), most, f32::MAX));
    let flip =
        axis.iter().find(|entry| entry.abs() >= 0.999 * largest).is_some_and(|entry| *entry < 0.0);
    // Adding zero turns -0 into 0.
    axis.iter_mut().for_each(|entry| *entry = if flip { -*entry } else { *entry } + 0.0);
}
