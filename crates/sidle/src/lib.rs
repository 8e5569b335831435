//! A data-driven enemy-movement engine on `bevy_ecs`. Behaviours and levels are RON files, and the
//! same files and inputs give the same bits on every platform.
//!
//! A tick has four [`Phase`]s. A behaviour never moves anything: it states an intent, a motor acts
//! on that, and the engine compares positions to see what happened. So one file drives an actor on
//! the built-in motors or on yours.
//!
//! # In your own `World`
//!
//! Add [`systems`] to a schedule that runs once a tick. [`SidleWorld`] has every other call.
//!
//! ```
//! use bevy_ecs::prelude::*;
//! use sidle::{Pose, SidleWorld, Tags, Touch};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::default());
//! schedule.add_systems(sidle::systems());
//! world.listen::<Touch>();
//!
//! let player = world.spawn((Pose::at(0.0, 0.0), Tags::PLAYER)).id();
//! let zombie = world.library().actor("zombie")?.at(5.0, 0.0).param("speed", 4)?;
//! world.spawn((zombie, Name::new("Zed")));
//!
//! (0..60).for_each(|_| schedule.run(&mut world));
//! let mut touches = world.resource_mut::<Messages<Touch>>();
//! assert!(touches.drain().any(|touch| touch.other == Some(player)));
//! # Ok::<(), sidle::Diagnostics>(())
//! ```
//!
//! # With another ECS, or none
//!
//! A [`Sim`] owns the world and runs the phases.
//!
//! ```
//! use sidle::format::{Loader, MemoryFiles};
//!
//! let text = r#"(map: ["p..#"], legend: { 'p': (behaviour: "ping_pong") })"#;
//! let level = Loader::new(MemoryFiles::default().with("hall.ron", text)).level("hall.ron")?;
//! let mut sim = sidle::Sim::new(level)?;
//! let start = sim.save();
//! for _ in 0..25 {
//!     sim.tick()?;
//! }
//! assert_eq!(sim.actor("ping_pong").unwrap().pose().at.x, 2.0);
//! sim.restore(&start)?;
//! assert_eq!(sim.run().tick(), 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The whole API
//!
//! | To | Use |
//! |---|---|
//! | Read files | [`Loader`], which gives a [`Level`] or [`Diagnostics`]; the rest is in [`format`](mod@format) |
//! | Start, or hot-reload | [`SidleWorld::start_level`], [`SidleWorld::reload_level`], and `Watcher` with the feature `watch` |
//! | Use your own tiles | [`SidleWorld::set_map`], [`Map::from_fn`], [`Tile`] |
//! | Spawn | [`Library::actor`], which gives a [`NewActor`] |
//! | Move or remove an [`Actor`] | Write its [`Pose`], or despawn it |
//! | Be chased, seen and touched | A [`Pose`] and [`Tags`], perhaps a [`Radius`]; [`Library::tag`] |
//! | Give input, and read the tick and the [`Outcome`] | [`Run`], [`Input`], [`Compass`] |
//! | Read or set a score or a mode | [`SidleWorld::shared`], [`SidleWorld::set_shared`] |
//! | Read an actor | [`Pose`], [`PreviousPose`], [`Facts`], [`Body`], [`Tail`], or all by name in an [`ActorView`] |
//! | Hear what happened | [`SidleWorld::listen`] for [`Touch`], [`Blocked`], [`StateChanged`], [`Ended`] |
//! | Move actors yourself | [`HostMotor`], with [`Intent`] or [`Stride`]; [`Contacts`]; [`Phase::systems`] |
//! | Have actors sense your scenery | [`HostSpace`], [`SpaceMut`] |
//! | Add words to the language | [`SidleWorld::add_heading`], [`add_condition`](SidleWorld::add_condition), [`add_action`](SidleWorld::add_action), each given a [`Call`] |
//! | Rewind, or save a game | [`SidleWorld::save`], [`Snapshot`], [`StateHash`], [`check_rollback`] |
//! | Find out why | [`Journal`], [`Sim::ask`] |
//! | Write a solver, a test runner or a viewer | [`tooling`] |

mod compile;
mod eval;
mod host;
mod model;
mod motors;
mod persist;
mod phases;
mod support;
pub mod tooling;
mod world;

pub use bevy_ecs;
pub use bevy_ecs::entity::Entity;
pub use compile::Library;
pub use eval::custom::Call;
pub use eval::host_space::{Asker, HostSpace};

pub use glam::{IVec2, Vec2};
pub use host::arrivals::NewActor;
pub use host::messages::{Blocked, Ended, Report, StateChanged};
pub use host::rollback::{Desync, Rollback, check_rollback};
pub use host::schedule::{Phase, systems};
pub use host::sim::Sim;
pub use host::space::SpaceMut;
pub use host::view::ActorView;
#[cfg(feature = "watch")]
pub use host::watcher::Watcher;
pub use host::world::SidleWorld;
pub use model::{
    Body, BoxShape, Contacts, Directions, Facts, Footing, Form, HostMotor, Intent, Journal,
    Momentum, Note, Obstacle, Physique, Pose, PreviousPose, Radius, Run, Segment, Stride, Tags,
    Tail, Touch,
};
pub use persist::digest::StateHash;
pub use persist::snapshot::{RestoreError, Snapshot};
pub use sidle_format as format;
pub use sidle_format::{
    Compass, Diagnostics, Ends, Input, Level, Loader, Map, Outcome, TagSet, Tile,
};

pub use tooling::QuestionId;
pub use world::Actor;
