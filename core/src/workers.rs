//! How a host lends threads to the core.

use core::ops::Range;

use crate::ratings::Sparse;

/// The most jobs that a pass over rows is cut into. It is fixed, so that no sum depends on threads.
const MAX_JOBS: usize = 32;

/// Runs jobs that share nothing, in any order or all at once. Results never depend on which.
pub trait Workers {
    /// Calls `work` once on each job and returns when all are done.
    fn run<Job: Send>(&self, jobs: &mut [Job], work: impl Fn(&mut Job) + Sync);
}

/// Runs every job on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct OneThread;

impl Workers for OneThread {
    fn run<Job: Send>(&self, jobs: &mut [Job], work: impl Fn(&mut Job) + Sync) {
        jobs.iter_mut().for_each(work);
    }
}

/// Runs of rows that take about equally long, if a row costs `row_cost` more than its entries.
pub(crate) fn runs(matrix: &Sparse<'_>, row_cost: u64) -> impl Iterator<Item = Range<usize>> {
    runs_of::<MAX_JOBS>(matrix, row_cost)
}

pub(crate) fn runs_of<const JOBS: usize>(
    matrix: &Sparse<'_>,
    row_cost: u64,
) -> impl Iterator<Item = Range<usize>> {
    let (rows, mut start) = (matrix.row_count(), 0);
    let total = matrix.entries.len() as u64 + row_cost * rows as u64;
    (1..JOBS + 1).filter_map(move |job| {
        let is_early = |&(row, &end): &(usize, &u32)| {
            (u64::from(end) + row_cost * row as u64) * (JOBS as u64) < total * job as u64
        };
        let len = matrix.ends.iter().enumerate().skip(start).take_while(is_early).count();
        let run = start..if job == JOBS { rows } else { start + len };
        start = run.end;
        (!run.is_empty()).then_some(run)
    })
}

/// Runs up to [`MAX_JOBS`] jobs, and passes their results to `collect` in order.
pub(crate) fn run_each<Job: Send, Outcome: Send>(
    workers: &impl Workers,
    mut jobs: impl Iterator<Item = Job>,
    work: impl Fn(&mut Job) -> Outcome + Sync,
    collect: impl FnMut(Outcome),
) {
    let mut places = heapless::Vec::<_, MAX_JOBS>::new();
    while jobs.next().is_some_and(|job| places.push((job, None)).is_ok()) {}
    workers.run(&mut places, |(job, outcome)| *outcome = Some(work(job)));
    places.iter_mut().filter_map(|(_, outcome)| outcome.take()).for_each(collect);
}
