//! A bar on standard error, if that is a terminal, for work that has gone on for a while.
//!
//! Invariant: the work only counts. Reading the clock and drawing are left to another thread.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError::Timeout};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

const PATIENCE: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// Does `work`, which keeps a count of how much of `total` is done. With no total there is no bar.
pub fn showing<R>(total: Option<u64>, unit: &'static str, work: impl FnOnce(&AtomicU64) -> R) -> R {
    let template = "{bar:24} {human_pos}/{human_len} {msg}, {eta} left";
    with_bar(total.map(|total| Bar { total, unit, template }), work)
}

/// Does `work`, which keeps a count that has no known end.
pub fn counting<R>(unit: &'static str, work: impl FnOnce(&AtomicU64) -> R) -> R {
    let template = "{spinner} {human_pos} {msg} in {elapsed}, {per_sec:0}";
    with_bar(Some(Bar { total: u64::MAX, unit, template }), work)
}

struct Bar {
    total: u64,
    unit: &'static str,
    template: &'static str,
}

fn with_bar<R>(bar: Option<Bar>, work: impl FnOnce(&AtomicU64) -> R) -> R {
    let done = &AtomicU64::new(0);
    thread::scope(|scope| {
        let (_working, over) = mpsc::channel();
        if let Some(bar) = bar.filter(|_| io::stderr().is_terminal()) {
            scope.spawn(move || draw(bar, done, &over));
        }
        work(done)
    })
}

/// Does a job for each item on all cores, and gives the results in the items' order.
pub fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    unit: &'static str,
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    showing(Some(items.len() as u64), unit, |done| {
        let results = items.par_iter().with_max_len(1).map(&job);
        results.inspect(|_| _ = done.fetch_add(1, Relaxed)).collect()
    })
}

fn draw(Bar { total, unit, template }: Bar, done: &AtomicU64, over: &Receiver<()>) {
    if over.recv_timeout(PATIENCE) != Err(Timeout) {
        return;
    }
    let style = ProgressStyle::with_template(template);
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(total)
        .with_style(style)
        .with_message(unit)
        .with_position(done.load(Relaxed));
    bar.reset_eta();
    while over.recv_timeout(REFRESH) == Err(Timeout) {
        bar.set_position(done.load(Relaxed));
    }
    bar.finish_and_clear();
}
