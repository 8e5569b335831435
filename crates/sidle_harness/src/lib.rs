//! Plays, records, checks and explains Sidle runs. It knows nothing of how they are shown.
//!
//! ```
//! use sidle::format::{Loader, MemoryFiles};
//!
//! let files = MemoryFiles::default()
//!     .with("hall.ron", r#"(map: ["p..#"], legend: { 'p': (behaviour: "ping_pong") })"#)
//!     .with("hall.replay.ron", r#"(level: "hall.ron", expect: [(actor: "ping_pong", eventually: Blocked)])"#);
//! let verdict = sidle_harness::verify(&Loader::new(files).replay("hall.replay.ron")?)?;
//! assert!(verdict.passed());
//! # Ok::<(), sidle::Diagnostics>(())
//! ```

#[cfg(feature = "cargo-test")]
mod cargo_test;
mod check;
mod design;
mod explain;
mod files;
mod find;
mod fuzz;
mod game;
mod golden;
mod graph;
mod inventory;
mod junit;
mod pool;
mod quotes;
mod recording;
mod session;
mod solve;
mod timeline;
mod trace;
mod turns;
mod verify;
pub mod words;

#[cfg(feature = "cargo-test")]
pub use cargo_test::{replay_trials, test_replays};
pub use check::check_file;
pub use design::{Review, cancellable, distinct, review_behaviours, review_level, review_replay};
pub use explain::{Event, Explainer, Fate, RuleLine, RuleVerdict};
pub use files::{Output, OutputKind, way_to, write_new_file};
pub use find::{Wanted, find_files, stray_goldens};
pub use fuzz::{FuzzReport, FuzzSettings, Violation, cause_of_loss, fuzz};
pub use game::{Game, Pace};
pub use golden::{Difference, Golden};
pub use junit::{Case, Problem, junit};
pub use recording::Recording;
pub use session::Session;
pub use solve::{Answer, Budget, Search, Shortage, solve};
pub use timeline::{
    ActorPath, Blockage, Firing, Interest, Mark, MarkKind, PlaybackClock, Timeline,
};
pub use trace::write_json_line;
pub use turns::turns_of;
pub use verify::{Failure, Verdict, read_replay, verify, verify_file};
