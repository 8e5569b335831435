//! What each word reads and writes.
//!
//! Invariant: every word has an arm here. The linker, the engine's tables, the solver and the design
//! warnings derive from it, so a word that understates its effects can lead to a false proof.

#![deny(clippy::wildcard_enum_match_arm)]

use std::ops::{BitOr, BitOrAssign};

use super::{
    Action, Body, Condition, Heading, Move, Node, Param, Quantity, Target, Value, Variable,
};
use crate::TagSet;

bitflags::bitflags! {
    /// Parts of a run's state, as a word reads or writes them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Access: u64 {
        /// Where the actor is.
        const POSITION = 1;
        /// The way that it faces.
        const FACING = 1 << 1;
        /// How fast its body goes.
        const VELOCITY = 1 << 2;
        /// Whether it moved in this tick, or was blocked.
        const MOTION = 1 << 3;
        /// Its state, and the stage of its script.
        const STATE = 1 << 4;
        /// The heading of its move, and so whatever that reads.
        const HEADING = 1 << 5;
        /// The time and the steps that it has spent in its state or stage.
        const CLOCK = 1 << 6;
        /// Its random stream, which each read moves on.
        const DRAWS = 1 << 7;
        /// Whether a `Becomes` held a tick ago.
        const EDGES = 1 << 8;
        /// Its own params.
        const PARAMS = 1 << 9;
        /// The place that it remembers.
        const REMEMBERED = 1 << 10;
        /// Its route, and how far along that it is.
        const ROUTE = 1 << 11;
        /// Where it started.
        const HOME = 1 << 12;
        /// How many segments it has.
        const TAIL = 1 << 13;
        /// Whether it is in the level.
        const PRESENCE = 1 << 14;
        /// Whether the map's edge held it in this tick.
        const EDGE_CONTACT = 1 << 56;
        /// The knock that has taken the place of its move.
        const KNOCK = 1 << 57;

        /// Where the stick points.
        const STICK = 1 << 15;
        /// The presses of a direction that wait for `Steer`.
        const STEERING = 1 << 16;
        /// The buttons pressed in this tick.
        const BUTTONS = 1 << 17;
        /// The buttons that are being held down.
        const HELD_BUTTONS = 1 << 59;

        /// The level's shared params.
        const SHARED = 1 << 18;
        /// Signals, and who sent them.
        const SIGNALS = 1 << 19;
        /// The map.
        const TILES = 1 << 20;
        /// The actors and segments that have [`Effects::tags`].
        const TAGGED = 1 << 21;
        /// Which of those tags it touched in this tick.
        const TOUCHES = 1 << 22;
        /// Whether any actor with those tags is left, once the tick's other actions are done.
        const CLEARED = 1 << 23;
        /// The actors and segments in its `blocked_by`.
        const BLOCKERS = 1 << 24;
        /// Other actors, whatever their tags.
        const ACTORS = 1 << 25;
        /// Where the Cell actors that have [`Effects::tags`] are, as a step that pushes changes it.
        const PUSHED = 1 << 58;
        /// New actors.
        const SPAWNS = 1 << 26;
        /// Whether the run is won.
        const WIN = 1 << 27;
        /// Whether the run is lost.
        const LOSE = 1 << 28;
        /// The host's own code, which may read or write anything at all.
        const HOST = 1 << 29;

        /// How long the actor has been in the level.
        const AGE = 1 << 48;
        /// The draws that it made on entering its state or stage.
        const HELD_DRAWS = 1 << 49;
        /// Which of a `Spawn`'s `count` it is making.
        const INDEX = 1 << 50;
    }
}

impl Access {
    /// All that is the actor's own.
    pub const OWN: Self = Self::POSITION
        .union(Self::FACING)
        .union(Self::VELOCITY)
        .union(Self::MOTION)
        .union(Self::STATE)
        .union(Self::HEADING)
        .union(Self::CLOCK)
        .union(Self::DRAWS)
        .union(Self::AGE)
        .union(Self::HELD_DRAWS)
        .union(Self::INDEX)
        .union(Self::EDGES)
        .union(Self::PARAMS)
        .union(Self::REMEMBERED)
        .union(Self::ROUTE)
        .union(Self::HOME)
        .union(Self::TAIL)
        .union(Self::EDGE_CONTACT)
        .union(Self::KNOCK)
        .union(Self::PRESENCE);
    /// All that the player does.
    pub const INPUT: Self =
        Self::STICK.union(Self::STEERING).union(Self::BUTTONS).union(Self::HELD_BUTTONS);
}

/// What some words read and write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// What their results depend on.
    pub reads: Access,
    /// What they may change.
    pub writes: Access,
    /// The tags that they ask about: of actors under [`Access::TAGGED`], and of tiles under [`Access::TILES`].
    pub tags: TagSet,
}

/// How often a value can change. Each allows all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    /// It is the same for every actor, for ever.
    Never,
    /// With the actor's own params.
    WithOwnParams,
    /// With the level's shared params too.
    WithSharedParams,
    /// From tick to tick, and from actor to actor.
    EachTick,
    /// Even between two reads in one tick.
    EachRead,
}

impl Effects {
    /// Whether they read any of these.
    #[inline]
    pub fn reads(self, any: Access) -> bool {
        self.reads.intersects(any)
    }

    /// Whether they write any of these.
    #[inline]
    pub fn writes(self, any: Access) -> bool {
        self.writes.intersects(any)
    }

    /// How often their result can change.
    #[inline]
    pub fn varies(self) -> Varies {
        if self.reads.is_empty() {
            Varies::Never
        } else if self.reads == Access::PARAMS {
            Varies::WithOwnParams
        } else if (Access::PARAMS | Access::SHARED).contains(self.reads) {
            Varies::WithSharedParams
        } else if self.reads(Access::DRAWS | Access::HOST) {
            Varies::EachRead
        } else {
            Varies::EachTick
        }
    }
}

impl BitOr for Effects {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            tags: self.tags | other.tags,
        }
    }
}

impl BitOrAssign for Effects {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<Effects> for Effects {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(NONE, Self::bitor)
    }
}

impl Node<'_> {
    /// What it reads and writes, with all that is inside it.
    pub fn effects(self) -> Effects {
        let mut effects = self.own_effects();
        self.for_each_child(|_, child| effects |= child.effects());
        effects
    }

    /// What it reads and writes, apart from what is inside it.
    pub fn own_effects(self) -> Effects {
        match self {
            Self::Body(body) => of_body(body),
            Self::Move(movement) => of_move(movement),
            Self::Heading(heading) => of_heading(heading),
            Self::Target(target) => of_target(target),
            Self::Condition(condition) => of_condition(condition),
            Self::Action(action) => of_action(action),
            Self::Quantity(Quantity::Count(tag)) => tagged(tag.id),
            Self::Value(Value::Formula(_), _) => NONE,
            Self::Value(value, _) => value.effects(),
            Self::Variable(variable) => of_variable(variable),
            // A name's effects are those of the word that it stands in.
            Self::Quantity(Quantity::Value(_))
            | Self::Assigned(_)
            | Self::Tag(_)
            | Self::Signal(_)
            | Self::Button(_)
            | Self::State(_)
            | Self::Actor(_)
            | Self::Spawned(_) => NONE,
        }
    }
}

impl Value {
    /// What it reads. This is quick enough to ask in a tick.
    #[inline]
    pub fn effects(&self) -> Effects {
        match self {
            Self::Number(_) => NONE,
            Self::Param(param, _) => reads(storage(param.id)),
            Self::Formula(formula) => formula.effects,
        }
    }

    /// How often it can change.
    #[inline]
    pub fn varies(&self) -> Varies {
        self.effects().varies()
    }
}

const NONE: Effects = reads(Access::empty());
const HOST: Effects = Effects { writes: Access::HOST, ..reads(Access::HOST) };

const fn reads(reads: Access) -> Effects {
    Effects { reads, writes: Access::empty(), tags: TagSet::NONE }
}

fn writes(writes: Access) -> Effects {
    Effects { writes, ..NONE }
}

fn updates(access: Access) -> Effects {
    reads(access) | writes(access)
}

fn tagged(tags: TagSet) -> Effects {
    Effects { tags, ..reads(Access::TAGGED) }
}

/// What stops sight and paths: tiles, and the actors that are tagged `"wall"`.
fn walls() -> Effects {
    tagged(TagSet::WALL) | reads(Access::TILES)
}

#[inline]
fn storage(param: Param) -> Access {
    match param {
        Param::Own(_) => Access::PARAMS,
        Param::Shared(_) => Access::SHARED,
    }
}

fn of_variable(variable: &Variable) -> Effects {
    use Variable::*;
    match variable {
        Param(param) => reads(storage(param.id)),
        Time(_) => reads(Access::CLOCK),
        Age => reads(Access::AGE),
        Index => reads(Access::INDEX),
        Draw(Some(_)) => reads(Access::HELD_DRAWS),
        Draw(None) => reads(Access::DRAWS),
        // Its target says which other actors it reads, and may be the actor itself.
        Measure(crate::Measure::Speed, _) => {
            reads(Access::POSITION | Access::VELOCITY | Access::MOTION | Access::STATE)
        }
        Measure(..) => reads(Access::POSITION),
        ParamOf(..) => reads(Access::POSITION | Access::PARAMS),
        Count(tag) => tagged(tag.id),
        Touches(tag) => tagged(tag.id) | reads(Access::TOUCHES | Access::TILES),
        Custom(..) => HOST,
    }
}

fn of_body(body: &Body) -> Effects {
    match body {
        Body::Cell { .. } => NONE,
        // Bodies push one another, and a push is passed on through a crowd.
        Body::Upright { .. } | Body::Ball { .. } | Body::Box { .. } => {
            updates(Access::POSITION | Access::VELOCITY) | reads(Access::TILES | Access::ACTORS)
        }
    }
}

fn of_move(movement: &Move) -> Effects {
    let walks =
        updates(Access::POSITION | Access::FACING) | reads(Access::TILES | Access::BLOCKERS);
    match movement {
        Move::Stand { face: None } => NONE,
        Move::Stand { face: Some(_) } => writes(Access::FACING),
        Move::Step { pushes, .. } if pushes.is_empty() => walks,
        Move::Step { .. } => walks | tagged(movement.pushes()) | writes(Access::PUSHED),
        Move::Velocity { .. } | Move::Force { .. } | Move::Attach(..) => {
            walks | updates(Access::VELOCITY)
        }
    }
}

fn of_heading(heading: &Heading) -> Effects {
    use Heading::*;
    match heading {
        North | NorthEast | East | SouthEast | South | SouthWest | West | NorthWest => NONE,
        FirstFree(_) | If(..) | Blend(_) | Rotate(..) => NONE,
        Forward | Back | Left | Right => reads(Access::FACING),
        Input => reads(Access::STICK),
        Steer { .. } => reads(Access::STEERING | Access::FACING),
        Toward(_) | Away(_) | Orbit(_) => reads(Access::POSITION),
        Closest(_) => reads(Access::POSITION | Access::FACING),
        Path(_) => reads(Access::POSITION | Access::BLOCKERS) | walls(),
        Flee(_) => reads(Access::POSITION) | walls(),
        Random => reads(Access::DRAWS),
        Wander => reads(Access::DRAWS | Access::FACING),
        Separate { tag, .. } | Align { tag, .. } | Cohere { tag, .. } => {
            tagged(tag.id) | reads(Access::POSITION)
        }
        Custom { .. } => HOST,
    }
}

fn of_target(target: &Target) -> Effects {
    use Target::*;
    match target {
        Cell(..) | Ahead { .. } | Mirror { .. } | Offset { .. } => NONE,
        Spot { .. } => reads(Access::POSITION | Access::TILES | Access::ACTORS),
        // A level may give it another meaning, which has effects of its own.
        Player => tagged(TagSet::PLAYER) | reads(Access::POSITION),
        Nearest(tag) => tagged(tag.id) | reads(Access::POSITION),
        Named(_) | Parent => reads(Access::ACTORS),
        Toucher(tag) => tagged(tag.id) | reads(Access::TOUCHES),
        Me => reads(Access::POSITION | Access::FACING),
        Sender(_) => reads(Access::SIGNALS | Access::POSITION),
        Home => reads(Access::HOME),
        Waypoint => reads(Access::ROUTE),
        Remembered => reads(Access::REMEMBERED),
        Custom { .. } => HOST,
    }
}

fn of_condition(condition: &Condition) -> Effects {
    use Condition::*;
    match condition {
        Always | All(_) | Any(_) | Not(_) | AtLeast(..) | Is(_) => NONE,
        Blocked | Moved => reads(Access::MOTION),
        AtEdge => reads(Access::MOTION | Access::EDGE_CONTACT),
        Grounded => reads(Access::POSITION | Access::TILES | Access::BLOCKERS),
        Arrived => reads(Access::POSITION | Access::HEADING),
        Touches(tag) => tagged(tag.id) | reads(Access::TOUCHES | Access::TILES),
        TailTouches(tag) => tagged(tag.id) | reads(Access::TOUCHES | Access::TAIL),
        After(_) | Every(_) | Steps(_) => reads(Access::CLOCK),
        InState(_) | Finished => reads(Access::STATE),
        Within { .. } | InBox { .. } | FacedBy(_) => reads(Access::POSITION),
        Sees { .. } => reads(Access::POSITION | Access::FACING) | walls(),
        Ledge => reads(Access::POSITION | Access::FACING | Access::TILES | Access::BLOCKERS),
        InLine { .. } | CanReach(_) => reads(Access::POSITION) | walls(),
        Free(_) => reads(Access::POSITION | Access::TILES | Access::BLOCKERS),
        OnTile(tag) => Effects { tags: tag.id, ..reads(Access::POSITION | Access::TILES) },
        Chance(_) => reads(Access::DRAWS),
        Signal(_) => reads(Access::SIGNALS),
        Pressed(_) => reads(Access::BUTTONS),
        Held(_) => reads(Access::BUTTONS | Access::HELD_BUTTONS),
        Cleared(tag) => tagged(tag.id) | reads(Access::CLEARED),
        Becomes(_) => reads(Access::EDGES),
        Custom { .. } => HOST,
    }
}

fn of_action(action: &Action) -> Effects {
    use Action::*;
    let finds_room = reads(Access::TILES | Access::ACTORS);
    match action {
        Turn(_) => updates(Access::FACING),
        Face(_) => writes(Access::FACING),
        Remember(_) => writes(Access::REMEMBERED),
        NextWaypoint => updates(Access::ROUTE),
        Jump(_) => writes(Access::VELOCITY) | reads(Access::POSITION | Access::TILES),
        Launch(_) => writes(Access::VELOCITY),
        Knock { .. } => {
            updates(Access::POSITION)
                | writes(Access::KNOCK)
                | reads(Access::TILES | Access::BLOCKERS)
        }
        Grow(_) => updates(Access::TAIL),
        Set(param, _) => writes(storage(param.id)),
        Add(param, _) => updates(storage(param.id)),
        Emit(_) | Tell(..) => writes(Access::SIGNALS) | reads(Access::POSITION | Access::FACING),
        Spawn { .. } => finds_room | reads(Access::POSITION) | writes(Access::SPAWNS),
        Teleport(_) => finds_room | writes(Access::POSITION),
        Respawn => finds_room | reads(Access::DRAWS) | writes(Access::POSITION | Access::PRESENCE),
        Despawn => writes(Access::PRESENCE),
        SetTile { .. } => writes(Access::TILES | Access::ACTORS),
        Win => writes(Access::WIN),
        Lose => writes(Access::LOSE),
        Custom { .. } => HOST,
    }
}
