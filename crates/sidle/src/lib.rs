//! A data-driven enemy-movement engine on `bevy_ecs`. Behaviours and levels are RON files, and the
//! same files and inputs give the same bits on every platform.
//!
//! A tick has four [`Phase`]s. A behaviour never moves anything: it states an intent, a motor acts
//! on that, and the engine compares positions to see what happened. So one file drives an actor on
//! the built-in motors or on yours.
//!
//! # In your own `World`
//!
//! Start with the [`prelude`], and add [`systems`] to a schedule that runs once a tick. Spawn actors from the
//! [`Library`], [command](ActorCommands) them, read them through [`Actors`], and observe what they do.
//!
//! ```
//! use sidle::prelude::*;
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::default());
//! schedule.add_systems(sidle::systems());
//!
//! world.spawn((Pose::at(0.0, 0.0), Tags::PLAYER));
//! let zombie = world.library().actor("zombie")?.at(5.0, 0.0);
//! let zed = world.spawn(zombie).set_param("speed", 4).id();
//! world.entity_mut(zed).observe(|touch: On<Touch>, mut commands: Commands| {
//!     commands.entity(touch.actor).knock(Vec2::X * 3.0, 0.2);
//! });
//!
//! // It gets to the player in a second, and is thrown back.
//! (0..65).for_each(|_| schedule.run(&mut world));
//! assert!(world.view(zed).unwrap().pose().at.x > 3.0);
//! # Ok::<(), sidle::Diagnostics>(())
//! ```
//!
//! # With another ECS, or none
//!
//! A [`Sim`] owns the world and runs the phases. Both have the calls of [`SidleWorld`].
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
//! | Command an actor | [`ActorCommands`], [`Focus`], [`Paused`], [`Persistent`] |
//! | Open a door | [`LevelCommands`], [`SidleWorld::set_tile`] |
//! | Move or remove an [`Actor`] | Write its [`Pose`], or despawn it |
//! | Be chased, seen and touched | A [`Pose`] and [`Tags`], perhaps a [`Radius`]; [`Library::tag`] |
//! | Give input, and read the tick and the [`Outcome`] | [`Run`], [`Input`], [`Compass`] |
//! | Read or set a score or a mode | [`SidleWorld::shared_param`], [`SidleWorld::set_shared`] |
//! | Read an actor | [`Actors`], which gives an [`ActorView`]; or [`Pose`], [`PreviousPose`], [`Facts`], [`Body`], [`Tail`], [`SpawnedBy`] |
//! | Hear what happened | Observe, or [listen](SidleWorld::listen) for, [`Emitted`], [`Touch`], [`Blocked`], [`StateChanged`], [`Ended`] |
//! | Move actors yourself | [`HostMotor`], with [`Intent`] or [`Stride`]; [`Contacts`]; [`Phase::systems`] |
//! | Have actors sense your scenery | [`HostSpace`], [`SpaceMut`] |
//! | Add words to the language | [`SidleWorld::add_heading`], [`add_condition`](SidleWorld::add_condition), [`add_target`](SidleWorld::add_target), [`add_number`](SidleWorld::add_number), [`add_action`](SidleWorld::add_action), each given a [`Call`] |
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

/// What most games need, with `bevy_ecs`'s own prelude.
pub mod prelude {
    #[doc(no_inline)]
    pub use bevy_ecs::prelude::*;

    #[doc(no_inline)]
    pub use crate::{
        Actor, ActorCommands, ActorView, Actors, Blocked, Call, Compass, CustomTarget, Emitted,
        Ended, Focus, HostMotor, IVec2, Input, Intent, Level, LevelCommands, Library, Loader, Map,
        NewActor, Outcome, Paused, Persistent, Phase, Pose, Radius, Run, SidleWorld, Sim, Snapshot,
        SpawnedBy, Spawns, StateChanged, TagSet, Tags, Tile, Touch, Vec2,
    };
}

pub use bevy_ecs;
pub use bevy_ecs::entity::Entity;
pub use compile::Library;
pub use eval::custom::{Call, CustomTarget};
pub use eval::host_space::{Asker, HostSpace};

pub use glam::{IVec2, Vec2};
pub use host::arrivals::NewActor;
pub use host::commands::{ActorCommands, LevelCommands};
#[cfg(feature = "reflect")]
pub use host::inspection::ActorInfo;
pub use host::lineage::{SpawnedBy, Spawns};
pub use host::rollback::{Desync, Rollback, check_rollback};
pub use host::schedule::{Phase, systems};
pub use host::sim::Sim;
pub use host::source::Actors;
pub use host::space::SpaceMut;
pub use host::view::ActorView;
#[cfg(feature = "watch")]
pub use host::watcher::Watcher;
pub use host::world::SidleWorld;
pub use model::{
    Blocked, Body, BoxShape, Contacts, Directions, Emitted, Ended, Facts, Focus, Footing, Form,
    HostMotor, Intent, Journal, Momentum, Note, Obstacle, Paused, Persistent, Physique, Pose,
    PreviousPose, Radius, Report, Run, Segment, StateChanged, Stride, Tags, Tail, Touch,
};
pub use persist::digest::StateHash;
pub use persist::snapshot::{RestoreError, Snapshot};
pub use sidle_format as format;
pub use sidle_format::{
    Compass, Diagnostics, Ends, Input, Level, Loader, Map, Outcome, TagSet, Tile,
};

pub use tooling::QuestionId;
pub use world::Actor;
