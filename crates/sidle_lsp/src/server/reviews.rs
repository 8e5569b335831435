//! Design warnings, which play the level and so are found on another thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use sidle_format::{Diagnostic, Loader};

use super::Event;

/// Gives the design warnings of some files, judged together. Once the flag is set its answer is
/// no longer wanted, and it should return as soon as it can.
pub type Reviewer = fn(&Loader, &[PathBuf], &Arc<AtomicBool>) -> Vec<Diagnostic>;

/// The warnings that a review has found.
pub struct Reviewed {
    /// The file that it was for.
    pub path: PathBuf,
    pub faults: Vec<Diagnostic>,
    cancelled: Arc<AtomicBool>,
}

struct Job {
    loader: Loader,
    /// The file that it is for, then those that use it.
    paths: Vec<PathBuf>,
    cancelled: Arc<AtomicBool>,
}

/// Runs one review at a time.
pub struct Reviews {
    jobs: Sender<Job>,
    running: Option<Arc<AtomicBool>>,
}

impl Reviews {
    pub fn spawn(review: Reviewer, events: Sender<Event>) -> io::Result<Self> {
        /// A main thread's, since loading is recursive.
        const STACK: usize = 8 << 20;
        let (jobs, waiting) = mpsc::channel();
        thread::Builder::new().name("reviews".into()).stack_size(STACK).spawn(move || {
            for Job { loader, mut paths, cancelled } in waiting {
                let faults = catch_unwind(AssertUnwindSafe(|| review(&loader, &paths, &cancelled)));
                let (path, faults) = (paths.swap_remove(0), faults.unwrap_or_default());
                _ = events.send(Event::Reviewed(Reviewed { path, faults, cancelled }));
            }
        })?;
        Ok(Self { jobs, running: None })
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none()
    }

    pub fn start(&mut self, loader: Loader, paths: Vec<PathBuf>) {
        let cancelled = Arc::clone(self.running.insert(Arc::default()));
        _ = self.jobs.send(Job { loader, paths, cancelled });
    }

    pub fn cancel(&mut self) {
        if let Some(cancelled) = self.running.take() {
            cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// A review's result, unless it was cancelled.
    pub fn finish(&mut self, reviewed: Reviewed) -> Option<Reviewed> {
        let stands = !reviewed.cancelled.load(Ordering::Relaxed);
        self.running.take_if(|_| stands).map(|_| reviewed)
    }
}

impl Drop for Reviews {
    fn drop(&mut self) {
        self.cancel();
    }
}
