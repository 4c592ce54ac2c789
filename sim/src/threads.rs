//! Lends threads to the core.

use std::sync::Once;

use picorec::{OneThread, Workers};
use rayon::prelude::*;

pub struct Threads(Option<usize>);

impl Threads {
    /// `None` is one to a core. No thread starts until there is work for it.
    pub fn new(count: Option<usize>) -> Self {
        Self(count)
    }
}

impl Workers for Threads {
    fn run<Job: Send>(&self, jobs: &mut [Job], work: impl Fn(&mut Job) + Sync) {
        if self.0 == Some(1) {
            return OneThread.run(jobs, work);
        }
        static START: Once = Once::new();
        START.call_once(|| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(self.0.unwrap_or(0));
            // If a pool is there already, it serves as well.
            let _ = pool.use_current_thread().build_global();
        });
        jobs.par_iter_mut().with_max_len(1).for_each(&work);
    }
}
