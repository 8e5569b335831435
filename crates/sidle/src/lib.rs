//! A data-driven enemy-movement engine on `bevy_ecs`.
//!
//! ```
//! use sidle::format::{Loader, MemoryFiles};
//!
//! let text = r#"(map: ["p..#"], legend: { 'p': (behaviour: "ping_pong") })"#;
//! let level = Loader::new(MemoryFiles::default().with("hall.ron", text)).level("hall.ron")?;
//! let mut sim = sidle::Sim::new(level)?;
//! for _ in 0..25 {
//!     sim.tick()?;
//! }
//! assert_eq!(sim.actor("ping_pong").unwrap().pose().at.x, 2.0);
//! # Ok::<(), sidle::Diagnostics>(())
//! ```

mod actor;
mod decide;
mod host;
mod inspect;
mod library;
mod motion;
mod observe;
mod phase;
mod react;
mod reload;
mod senses;
mod sim;
mod space;
mod state;

pub use actor::{
    Actor, Body, Directions, Facts, HostMotor, Intent, Pose, PreviousPose, Radius, Segment, Stride,
    Tags, Tail,
};
pub use bevy_ecs;
pub use bevy_ecs::entity::Entity;
pub use glam::{IVec2, Vec2};
pub use host::arrivals::NewActor;
pub use host::custom::Call;
pub use host::messages::{Blocked, Ended, Report, StateChanged};
pub use host::rollback::{Desync, Rollback, check_rollback};
pub use host::saves::{RestoreError, Snapshot};
pub use host::space::{Asker, HostSpace, SpaceMut};
pub use host::world::SidleWorld;
pub use inspect::journal::{Journal, Note, Obstacle};
pub use inspect::questions::QuestionId;
pub use inspect::view::ActorView;
pub use library::Library;
pub use motion::solver::{Form, Momentum, Physique};
pub use observe::{Contacts, Touch};
pub use phase::{Phase, systems};
#[cfg(feature = "watch")]
pub use reload::watcher::Watcher;
pub use sidle_format as format;
pub use sidle_format::{Compass, Diagnostics, Input, Level, Loader, Map, Outcome, TagSet, Tile};
pub use sim::Sim;
pub use state::Run;
pub use state::hash::StateHash;
