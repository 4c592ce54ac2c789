//! A few steps of conjugate gradients on each row, from where the last sweep left it.

use super::root_of_length;
use crate::kernel::rows::{add_multiple, dot};
use crate::kernel::{Simd, vectorized};
use crate::model::event_pull;
use crate::ratings::{Entry, Sparse};
use crate::{Workers, workers};

const STEPS: usize = 3;
/// A row's products with the Gram matrix take about as long as this many of its events.
const ROW_COST: u64 = 16;
/// A row this near to its solution is left alone, before a square can underflow.
const SETTLED: f32 = 1e-20;

pub(super) struct Solver<'a, const K: usize> {
    pub(super) other: &'a [[f32; K]],
    /// The sum of the squares of all of `other`: the pull of every pair towards 0.
    pub(super) gram: &'a [[f32; K]],
    pub(super) confidence: f32,
    pub(super) growth: f32,
}

impl<const K: usize> Solver<'_, K> {
    pub(super) fn solve(
        &self,
        mut rows: &mut [[f32; K]],
        events: &Sparse<'_>,
        workers: &impl Workers,
    ) {
        let jobs = workers::runs(events, ROW_COST)
            .filter_map(|run| Some((run.start, rows.split_off_mut(..run.len())?)));
        let work = |(start, rows): &mut (usize, &mut [[f32; K]])| {
            vectorized!(simd => for (index, row) in rows.iter_mut().enumerate() {
                *row = self.improved(simd, *row, events.row(*start + index));
            });
        };
        workers::run_each(workers, jobs, work, |()| {});
    }

    #[inline(always)]
    fn improved<S: Simd>(&self, simd: S, mut row: [f32; K], events: &[Entry]) -> [f32; K] {
        if events.is_empty() {
            return [0.0; K];
        }
        let ridge = self.growth * root_of_length(events.len());
        // Downhill is against the gradient, so these hold minus the usual residual and direction.
        let mut gradient = self.product::<S, true>(simd, &row, events, ridge);
        let (mut direction, mut squares) = (gradient, dot(simd, &gradient, &gradient));
        for _ in 0..STEPS {
            if squares < SETTLED {
                break;
            }
            let bent = self.product::<S, false>(simd, &direction, events, ridge);
            let curvature = dot(simd, &direction, &bent);
            if curvature <= 0.0 {
                break;
            }
            let length = -squares / curvature;
            add_multiple(simd, &mut row, &direction, length);
            add_multiple(simd, &mut gradient, &bent, length);
            let (previous, before) = (direction, squares);
            (direction, squares) = (gradient, dot(simd, &gradient, &gradient));
            add_multiple(simd, &mut direction, &previous, squares / before);
        }
        row
    }

    /// The row's normal matrix times `vector`, less the right-hand side if `GRADIENT`.
    #[inline(always)]
    fn product<S: Simd, const GRADIENT: bool>(
        &self,
        simd: S,
        vector: &[f32; K],
        events: &[Entry],
        ridge: f32,
    ) -> [f32; K] {
        // Two sums, so that one addition need not wait for the last.
        let (mut even, mut odd) = ([0.0; K], [0.0; K]);
        add_multiple(simd, &mut even, vector, ridge);
        for ([first, second], weights) in
            self.gram.as_chunks().0.iter().zip(vector.as_chunks::<2>().0)
        {
            add_multiple(simd, &mut even, first, weights[0]);
            add_multiple(simd, &mut odd, second, weights[1]);
        }
        add_multiple(simd, &mut even, &odd, 1.0);
        for event in events {
            let Some(other) = self.other.get(event.index as usize) else { continue };
            let (weight, target) = event_pull(event.value * self.confidence);
            let pull = weight * dot(simd, other, vector);
            add_multiple(simd, &mut even, other, if GRADIENT { pull - target } else { pull });
        }
        even
    }
}
