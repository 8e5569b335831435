//! Plays, records, checks and explains Sidle runs. It knows nothing of how they are shown.
//!
//! ```
//! use sidle::format::{Loader, MemoryFiles};
//!
//! let files = MemoryFiles::default()
//!     .with("hall.ron", r#"(map: ["p..#"], legend: { 'p': (behaviour: "ping_pong") })"#)
//!     .with("hall.replay.ron", r#"(level: "hall.ron", expect: [(actor: "ping_pong", eventually: Blocked)])"#);
//! let verdict = sidle_harness::verify(&Loader::new(files).replay("hall.replay.ron")?)?;
//! assert!(verdict.failures.is_empty());
//! # Ok::<(), sidle::Diagnostics>(())
//! ```

mod check;
mod explain;
mod files;
mod find;
mod game;
mod recording;
mod session;
mod trace;
mod verify;
pub mod words;

pub use check::{check_file, distinct};
pub use explain::{Event, Explainer};
pub use files::{try_writing, write_file, write_new_file};
pub use find::{Wanted, find_files};
pub use game::{Game, Pace};
pub use recording::Recording;
pub use session::Session;
pub use trace::write_json_line;
pub use verify::{Failure, Verdict, verify, verify_file};
