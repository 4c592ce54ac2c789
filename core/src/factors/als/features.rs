//! What PCA gives ALS: each row's place in the pattern of who rated what, and where to start.

use super::{Standard, first_variance};
use crate::arena::{Arena, words_for};
use crate::kernel::sqrt;
use crate::pca::{self, PcaError, Request, is_wide};
use crate::ratings::{Entry, Sparse};
use crate::slices::{rows, rows_mut};
use crate::{Workers, workers};

/// Principal components to a row.
pub(super) const COUNT: usize = 31;
/// A row has length 1, so a smaller eigenvalue is rounding.
const LEAST_VARIANCE: f32 = 1e-6;
/// The variance of the items' first factors, as a share of their prior's.
const START: f32 = 0.4;

pub(super) struct Found<'a> {
    /// Standardised scores.
    pub(super) users: &'a [[f32; COUNT]],
    pub(super) items: &'a [[f32; COUNT]],
    /// A row of factors to each item.
    pub(super) start: &'a [f32],
}

pub(super) const fn memory(users: usize, items: usize, rank: usize) -> usize {
    words_for(&[
        users.saturating_mul(COUNT),
        items.saturating_mul(COUNT),
        items.saturating_mul(rank),
    ])
}

/// What [`find`] uses beyond [`memory`], and gives back.
pub(super) const fn scratch(users: usize, items: usize, rank: usize) -> usize {
    words_for(&[
        pattern_memory(users, items),
        pattern_memory(items, users),
        pca::ratings_memory(items, rank),
    ])
}

const fn pattern_memory(rows: usize, columns: usize) -> usize {
    if is_wide(rows, columns) {
        pca::unit_rows_memory(rows, columns, COUNT)
    } else {
        pca::ratings_memory(columns, COUNT)
    }
}

struct Job<'a> {
    matrix: Sparse<'a>,
    columns: usize,
    /// Given for the start, and not for a pattern.
    standard: Option<Standard>,
    components: usize,
    out: &'a mut [f32],
    memory: &'a mut [f32],
}

pub(super) fn find<'a, 'b>(
    [by_user, by_item]: [Sparse<'b>; 2],
    standard: Standard,
    rank: usize,
    arena: &mut Arena<'a>,
    workers: &impl Workers,
) -> Result<Found<'a>, PcaError> {
    let (user_count, item_count) = (by_user.row_count(), by_item.row_count());
    let (users, items) =
        (arena.take::<[f32; COUNT]>(user_count)?, arena.take::<[f32; COUNT]>(item_count)?);
    let start = arena.take::<f32>(item_count.saturating_mul(rank))?;
    let mut scratch = arena.lend();
    let mut job = |matrix: Sparse<'b>, columns, standard: Option<Standard>, components, out| {
        let memory = scratch.take(match standard {
            Some(_) => pca::ratings_memory(columns, components),
            None => pattern_memory(matrix.row_count(), columns),
        })?;
        Ok::<_, PcaError>(Job { matrix, columns, standard, components, out, memory })
    };
    let jobs = [
        job(by_user, item_count, None, COUNT, users.as_flattened_mut())?,
        job(by_user, item_count, Some(standard), rank, &mut *start)?,
        job(by_item, user_count, None, COUNT, items.as_flattened_mut())?,
    ];
    let mut outcome = Ok(());
    workers::run_each(workers, jobs.into_iter(), Job::run, |own| outcome = outcome.and(own));
    outcome.map(|()| Found { users, items, start })
}

impl Job<'_> {
    fn run(&mut self) -> Result<(), PcaError> {
        if self.matrix.row_count() < 2 {
            return Ok(());
        }
        // The span of the components matters here, and not each one's last digits.
        let request = Request { max_iterations: 1, ..Request::top(self.components) };
        let standard = self.standard;
        let values = |row: &[Entry]| match standard {
            Some(Standard { mean, gain, .. }) => (gain, -mean * gain),
            None => (0.0, 1.0 / sqrt(row.len().max(1) as f32)),
        };
        let count = self.matrix.row_count();
        if standard.is_none() && is_wide(count, self.columns) {
            let (variances, scores) =
                pca::of_unit_rows(&self.matrix, self.columns, values, &request, self.memory)?;
            let gain = sqrt((count - 1) as f32);
            for (index, out) in rows_mut(self.out, self.components).enumerate() {
                for ((out, scores), &variance) in
                    out.iter_mut().zip(rows(scores, count)).zip(variances)
                {
                    *out = scores
                        .get(index)
                        .filter(|_| variance > LEAST_VARIANCE)
                        .map_or(0.0, |score| score * gain);
                }
            }
            return Ok(());
        }
        let pca = pca::of_mapped(&self.matrix, self.columns, values, &request, self.memory)?;
        for (index, out) in rows_mut(self.out, self.components).enumerate() {
            if standard.is_some() {
                let gain = sqrt(START * first_variance(self.components) * self.columns as f32);
                let loadings = pca.axes().filter_map(|axis| axis.get(index));
                out.iter_mut().zip(loadings).for_each(|(factor, loading)| *factor = loading * gain);
            } else if let row @ [_, ..] = self.matrix.row(index) {
                pca.project_mapped(row, values(row), out);
                for (score, &variance) in out.iter_mut().zip(pca.eigenvalues()) {
                    *score = if variance > LEAST_VARIANCE { *score / sqrt(variance) } else { 0.0 };
                }
            }
        }
        Ok(())
    }
}
