//! Lends threads to the core.

use std::sync::OnceLock;

use picorec::{OneThread, Workers};
use rayon::prelude::*;

pub struct Threads(Option<usize>);

impl Threads {
    /// `None` is one to a core. No thread starts until there is work for it.
    pub fn new(count: Option<usize>) -> Self {
        Self(count)
    }

    /// How much of some work to put in a job: a few jobs to a thread, and none under `least`.
    pub fn share(&self, work: usize, least: usize) -> usize {
        if self.0 == Some(1) || work <= least || !self.has_pool() {
            return work.max(1);
        }
        work.div_ceil(4 * rayon::current_num_threads()).max(least)
    }

    /// Where the system refuses threads, the work is done without.
    fn has_pool(&self) -> bool {
        static STARTED: OnceLock<bool> = OnceLock::new();
        *STARTED.get_or_init(|| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(self.0.unwrap_or(0));
            pool.use_current_thread().build_global().is_ok()
        })
    }
}

impl Workers for Threads {
    fn run<Job: Send>(&self, jobs: &mut [Job], work: impl Fn(&mut Job) + Sync) {
        if self.0 == Some(1) || jobs.len() < 2 || !self.has_pool() {
            return OneThread.run(jobs, work);
        }
        jobs.par_iter_mut().with_max_len(1).for_each(&work);
    }
}
