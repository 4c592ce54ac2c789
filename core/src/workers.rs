//! How a host lends threads to the core.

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
