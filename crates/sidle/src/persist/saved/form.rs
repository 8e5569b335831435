//! A game with names in place of indexes, so that another version of its level can take it up.
//!
//! Invariant: this is what players' files hold. A change here is a new version, with a migration.

use std::borrow::Cow;
use std::collections::VecDeque;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use sidle_format::{Compass, Ends, Input, Outcome};

use crate::compile::registry::Addition;
use crate::model::{EdgeState, Footing, Location, Momentum, Pose, Segment};

/// Borrowed from a running level, or owned once it has been read from a file.
pub(crate) type Text<'a> = Cow<'a, str>;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedGame<'a> {
    pub tick: u32,
    pub tick_rate: u32,
    pub outcome: Outcome,
    pub ended_on: Option<u32>,
    pub shared: Vec<SavedParam<'a>>,
    /// Inputs that were sent and have yet to arrive.
    pub waiting: Vec<Input>,
    pub stick: Vec2,
    /// The buttons that are being held down.
    #[serde(default)]
    pub held: Vec<Text<'a>>,
    /// Only in a turn-based level.
    pub turns: Option<SavedTurns>,
    pub signals: Vec<SavedSignal<'a>>,
    pub encounters: SavedEncounters<'a>,
    /// The tags that actors have had, and those that only the host's own entities have.
    pub seen: Vec<Text<'a>>,
    pub seen_on_guests: Vec<Text<'a>>,
    /// The last name given to a spawn, for each stem.
    pub last_names: Vec<SavedName<'a>>,
    /// What the host had added to the level.
    pub added: Cow<'a, [Addition]>,
    pub map: MapOutline,
    pub tiles: Vec<SavedTile>,
    pub entries: Vec<SavedEntry<'a>>,
    /// In actor order, with all that the level placed.
    pub actors: Vec<SavedActor<'a>>,
    #[serde(default)]
    pub commands: SavedCommands,
    /// Stored beside the rest, since version 1 has none.
    #[serde(skip)]
    pub jams: SavedJams,
}

/// Actors go by their places among the `actors`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct SavedJams {
    pub waits: Vec<SavedWait>,
    /// Who, where, and for how many ticks.
    pub stays: Vec<(usize, Vec2, u32)>,
    pub plans: Vec<Vec<SavedItinerary>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedWait {
    pub actor: usize,
    pub delay: i32,
    pub fewest: u16,
    pub rounds: u16,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedItinerary {
    pub actor: usize,
    pub goal: IVec2,
    /// Each cell, and its turn there.
    pub visits: Vec<(IVec2, u16)>,
}

/// What the host had commanded. Actors go by their places among the `actors`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct SavedCommands {
    pub paused: Vec<usize>,
    pub focused: Vec<(usize, SavedSubject)>,
    /// These two are for the next tick.
    pub waiting: Vec<(usize, SavedCommand)>,
    pub tiles: Vec<(IVec2, SavedKind)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum SavedSubject {
    Actor(usize),
    /// The bits of one of the host's own entities.
    Guest(u64),
}

/// Each number is the bits of an `f64`, which not every format gives back exactly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum SavedCommand {
    Goto(Box<str>),
    SetParam(Box<str>, u64),
    Tell(Box<str>),
    Knock(Vec2, u64),
}

/// A kind of tile.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SavedKind {
    pub glyph: char,
    /// How many later kinds have that glyph too, as those of a host's map may.
    pub hidden_by: u16,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SavedTurns {
    pub begun: u32,
    /// Of the latest one, and in a whole one.
    pub ticks_left: u32,
    pub length: u32,
}

/// A cell that play has changed.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedTile {
    pub cell: IVec2,
    /// What the level had there. If it now has another, that wins.
    pub start: char,
    pub tile: char,
    /// As [`SavedKind`]'s.
    #[serde(default)]
    pub hidden_by: u16,
}

/// A checksum of each column and of each row.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MapOutline {
    pub columns: Vec<u32>,
    pub rows: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedName<'a> {
    pub stem: Text<'a>,
    pub ordinal: u32,
}

/// Both values are in billionths.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedParam<'a> {
    pub name: Text<'a>,
    /// What the files gave it. If they now give another, that wins.
    pub start: i64,
    pub value: i64,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedSignal<'a> {
    pub name: Text<'a>,
    /// Its place among the `actors`.
    pub sender: usize,
    /// The same, for the one that it was told to.
    pub hearer: Option<usize>,
    pub from: SavedLocation,
}

/// Actors go by their places among the `actors`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedEncounters<'a> {
    pub touchers: Vec<SavedToucher<'a>>,
    /// An owner, and a tag that its tail touched.
    pub tail_touches: Vec<(usize, Text<'a>)>,
    /// Spawns that have yet to be apart from their parents.
    pub unparted: Vec<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedToucher<'a> {
    pub of: usize,
    pub tag: Text<'a>,
    /// `None` for one of the host's own entities, as `behaviour` is.
    pub actor: Option<usize>,
    pub location: SavedLocation,
    pub speed: f32,
    pub behaviour: Option<Text<'a>>,
    /// In billionths.
    pub params: Vec<(Text<'a>, i64)>,
}

/// What the level said of some actors. If it now says otherwise, they start again.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedEntry<'a> {
    pub behaviour: Text<'a>,
    pub named: bool,
    pub facing: Compass,
    pub params: Vec<(Text<'a>, i64)>,
    pub route: Vec<Vec2>,
    pub ends: Ends,
    pub parent: Option<Text<'a>>,
    pub state: Option<Text<'a>>,
    pub player: Option<String>,
    pub velocity: Option<Vec2>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedActor<'a> {
    pub name: SavedName<'a>,
    pub home: Vec2,
    pub origin: Origin<'a>,
    /// `None` once it has gone.
    pub now: Option<SavedState<'a>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Origin<'a> {
    /// By the level, from one of the `entries`.
    Placed {
        entry: u32,
        scattered: bool,
    },
    Spawned(Box<SavedSpawn<'a>>),
    /// A spawn that has gone, and is listed only for a signal or an encounter.
    Unknown,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedSpawn<'a> {
    pub behaviour: Text<'a>,
    pub has_own_params: bool,
    /// Its place among the `actors`, unless it has gone.
    pub parent: Option<usize>,
    pub ends: Ends,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedState<'a> {
    pub state: Text<'a>,
    pub stage: u32,
    pub pose: Pose,
    pub blocked: bool,
    pub moved: bool,
    #[serde(default)]
    pub at_edge: bool,
    /// A host has set one of its params, though its behaviour sets none.
    #[serde(default)]
    pub was_given_params: bool,
    pub touched: Box<[Text<'a>]>,
    /// How many of the cells under it blocked it already. Only more than that move it.
    pub walls: u32,
    pub motion: SavedMotion,
    #[serde(default)]
    pub knock: Option<Box<SavedKnock>>,
    pub tail: Option<Box<SavedTail>>,
    pub blackboard: Option<Box<SavedBlackboard<'a>>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum SavedMotion {
    Cell { last_step: Option<Compass>, clock: i64 },
    Body(Box<SavedMomentum>),
}

/// The distance and the seconds are in billionths.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SavedKnock {
    pub direction: Vec2,
    pub distance: i64,
    pub seconds: i64,
    pub ticks: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SavedJourney {
    pub goal: IVec2,
    pub goal_is_actor: bool,
    pub priority: u8,
    pub is_resting: bool,
    pub retry_in: u8,
    pub was_refused: bool,
    pub detour_from: Option<IVec2>,
    #[serde(default)]
    pub right_of_way: u16,
    #[serde(default)]
    pub stalls: u8,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedTrajectory {
    /// The ticks that each has left, and where it ends.
    pub legs: Vec<(u32, Vec2)>,
    pub catches: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedTail {
    pub segments: VecDeque<Segment>,
    pub path: VecDeque<Segment>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedBlackboard<'a> {
    pub in_state: SavedClock,
    pub in_stage: SavedClock,
    /// The last other state that it was in.
    pub previous: Option<Text<'a>>,
    pub stream: u64,
    pub params: Vec<SavedParam<'a>>,
    pub remembered: Option<SavedLocation>,
    pub waypoint: u32,
    pub route: Box<[Vec2]>,
    pub edges: Vec<SavedEdge>,
    pub presses: VecDeque<Compass>,
    pub last_moved: Option<Compass>,
    pub course: Vec2,
    pub drift: f32,
    pub journey: Option<SavedJourney>,
    #[serde(default)]
    pub trajectory: Option<SavedTrajectory>,
    pub leftover: u32,
    /// In ticks.
    pub age: u32,
    /// Those of its state, and of its stage.
    pub seeds: [u32; 2],
    /// In billionths.
    pub samples: Vec<Option<i64>>,
    pub touches: Vec<(Text<'a>, u32)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SavedClock {
    pub ticks: u32,
    pub steps: u32,
}

/// Declares the stored twin of one of the engine's small types. A change to that type then fails to compile here.
macro_rules! twin {
    (struct $saved:ident of $own:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* }) => {
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub(crate) struct $saved { $($(#[$meta])* pub $field: $type),* }
        twin!($saved, $own, |$saved { $($field),* }| Self { $($field),* });
        twin!($own, $saved, |$own { $($field),* }| Self { $($field),* });
    };
    (enum $saved:ident of $own:ident { $($variant:ident),* }) => {
        #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub(crate) enum $saved { $($variant),* }
        twin!($saved, $own, |it| match it { $($saved::$variant => Self::$variant),* });
        twin!($own, $saved, |it| match it { $($own::$variant => Self::$variant),* });
    };
    ($from:ident, $to:ident, |$pattern:pat_param| $result:expr) => {
        impl From<$from> for $to {
            fn from($pattern: $from) -> Self {
                $result
            }
        }
    };
}

twin!(struct SavedLocation of Location { at: Vec2, facing: Vec2 });

twin!(struct SavedMomentum of Momentum {
    velocity: Vec2,
    rise: f32,
    spin: Vec2,
    remainder: Vec2,
    #[serde(default)]
    footing: Footing
});
twin!(enum SavedEdge of EdgeState { Low, Rising, High });
