//! What one actor tried, what stopped it, and which rules fired.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{ActorName, Compass, Place, TagSet};

use super::{Intent, Pose};

/// Takes notes on one actor. Following it doesn't change what it does.
#[derive(Resource, Default)]
pub struct Journal {
    followed: Option<Entity>,
    notes: Vec<Note>,
    /// A host's commands have begun the coming tick's notes.
    has_begun: bool,
}

/// One thing that happened to the followed actor.
#[derive(Clone, Debug)]
pub enum Note {
    /// A step was due, and these were its directions, best first.
    Tried(Vec<Compass>),
    /// A step was due, and its heading gave no direction, so it waits.
    NoDirection,
    /// Its move stands, since a formula's target is missing.
    MoveLacksTarget,
    /// An action did nothing, for the same reason.
    ActionLacksTarget,
    /// A direction wasn't free.
    Stopped(Compass, Obstacle),
    /// Its move was to make room for this actor, or to back out of a corridor for it.
    GaveWay(Entity),
    /// Its step waits, or a body slows, until this actor has gone first.
    WaitedFor(Entity),
    /// A body left its path to pass others, of whom this is the nearest.
    SteeredRound(Entity),
    /// Its step was on a way round actors that stay put.
    WentRound,
    /// Its move was by a plan that clears a jam.
    ClearedJam,
    /// Its step pushed another actor, which has these tags.
    Pushed(TagSet),
    /// Another actor's step pushed it this way, in place of any step of its own.
    WasPushed(Compass),
    /// A `Knock` in this direction took the place of its move.
    Knocked(Vec2),
    /// The target of its `Attach` is missing, so it stands.
    NoTarget,
    /// A body's intent.
    Drove(Intent),
    /// A box jumped at this speed, since its `Path` or its `Flee` goes that way.
    Jumped(f32),
    /// The host gave it this command, as Rust spells it.
    Commanded(String),
    /// The host's `goto` did nothing, since the state with this name was at its `limit`.
    CommandRefused(Box<str>),
    /// It is `Paused`.
    Paused,
    /// The rule written here fired.
    Fired(Place),
    /// A rule held, but didn't fire, since the state that it leads to was at its `limit`.
    Refused {
        /// Where the rule is written.
        rule: Place,
        /// The state's name.
        state: Box<str>,
    },
    /// It entered the state with this name.
    Entered(Box<str>),
    /// It spawned the actor with this name.
    Spawned(ActorName),
    /// It left the level, having touched these tags on its last tick.
    Despawned(TagSet),
    /// It gave a cell the tile that this character stands for.
    SetTile(IVec2, char),
    /// It started the stage written here.
    Started(Place),
    /// `Teleport` or `Respawn` moved it.
    Teleported {
        /// Where its move, or an earlier action, had left it.
        from: Pose,
        /// Where it was put.
        to: Pose,
    },
}

/// Why a direction wasn't free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The map ends there.
    Edge,
    /// A tile or an actor there has these of its `blocked_by` tags.
    Tagged(TagSet),
    /// The ground is higher than it climbs.
    Rise,
    /// A diagonal step needs both cells beside it free.
    Corner,
}

impl Journal {
    /// Follows this actor from now on, or nobody.
    pub fn follow(&mut self, actor: Option<Entity>) {
        self.followed = actor;
    }

    /// Whom it follows.
    pub fn followed(&self) -> Option<Entity> {
        self.followed
    }

    /// The notes of the latest tick, in order.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(crate) fn begin_tick(&mut self) {
        if !std::mem::take(&mut self.has_begun) {
            self.notes.clear();
        }
    }

    /// For notes that come before Decide's.
    pub(crate) fn begin_early(&mut self) {
        self.notes.clear();
        self.has_begun = true;
    }

    pub(crate) fn note(&mut self, note: Note) {
        self.notes.push(note);
    }
}
