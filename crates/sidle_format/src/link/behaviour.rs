//! A behaviour that has been checked, with its parents merged in.

use std::sync::Arc;

use super::ParamSpec;
use super::catalog::Names;
use crate::{Action, Body, Call, Condition, Look, Move, Place, StateId, TagSet, Value};

/// How one kind of actor moves and reacts.
#[derive(Clone, Debug)]
pub struct Behaviour {
    /// As levels ask for it.
    pub name: Box<str>,
    /// Where it is written.
    pub place: Place,
    /// The name and the place of each behaviour that it `extends`, nearest first.
    pub parents: Vec<(Box<str>, Place)>,
    /// Its own params, in the order of [`Param::Own`](crate::Param::Own).
    pub params: Vec<ParamSpec>,
    /// What it is made of.
    pub body: Body,
    /// The tallest rise that it walks up.
    pub climb: Value,
    /// The segments that it starts with.
    pub tail: Value,
    /// Checked in every state, before the state's own.
    pub rules: Vec<Rule>,
    /// At least one. The first is the start.
    pub states: Vec<State>,
    /// What it needs from the engine.
    pub uses: Uses,
    pub(crate) index: Arc<Index>,
}

/// Finds a behaviour's states and params by name, however many it has.
#[derive(Debug)]
pub(crate) struct Index {
    pub states: Names,
    pub params: Names,
}

impl Behaviour {
    /// Whether its actors may ever have segments.
    pub fn has_tail(&self) -> bool {
        self.uses.grows || self.tail != Value::default()
    }

    /// Whether it has a move other than `Stand`, or a body that can be pushed.
    pub fn can_move(&self) -> bool {
        let mut stages = self.states.iter().flat_map(|state| &state.stages);
        !self.body.is_cell() || stages.any(|stage| !matches!(stage.movement, Move::Stand { .. }))
    }

    /// Whether the player directs it, with `Input` or `Steer`.
    pub fn is_played(&self) -> bool {
        self.uses.stick || self.uses.steers
    }

    /// Whether viewers leave it out in every state.
    pub fn is_hidden(&self) -> bool {
        self.states.iter().all(|state| state.look.is_hidden())
    }

    /// The state with this name.
    pub fn state_named(&self, name: &str) -> Option<StateId> {
        self.index.states.get_index_of(name).map(StateId::new)
    }

    /// The index of the own param with this name.
    pub fn param_named(&self, name: &str) -> Option<usize> {
        self.index.params.get_index_of(name)
    }
}

/// One state, with the behaviour's defaults filled in.
#[derive(Clone, Debug)]
pub struct State {
    /// As `goto` asks for it.
    pub name: Box<str>,
    /// Where it is written.
    pub place: Place,
    /// What it is, to others.
    pub tags: TagSet,
    /// What stops it.
    pub blocked_by: TagSet,
    /// Where that is written, unless it is the default.
    pub blocked_by_place: Option<Place>,
    /// How viewers draw it.
    pub look: Look,
    /// Run on entering.
    pub enter: Vec<Action>,
    /// Its own rules.
    pub rules: Vec<Rule>,
    /// Its script. A plain `move` is one stage that never ends.
    pub stages: Vec<Stage>,
}

/// One stage of a script.
#[derive(Clone, Debug)]
pub struct Stage {
    /// Where it is written.
    pub place: Place,
    /// Run on starting.
    pub enter: Vec<Action>,
    /// How the actor moves meanwhile.
    pub movement: Move,
    /// When it ends, if ever.
    pub until: Option<Condition>,
}

/// `(when:, do:, goto:)`.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Where it is written.
    pub place: Place,
    /// When it fires.
    pub when: Condition,
    /// What it does.
    pub actions: Vec<Action>,
    /// The state that it leads to.
    pub goto: Option<StateId>,
    /// It uses `Cleared`, and so is judged once the tick's other actions have taken effect.
    pub late: bool,
}

/// What a behaviour, or a probe, needs from the engine. An actor pays for nothing else.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// It keeps something from tick to tick: a clock, a draw, a place, a press.
    pub memory: bool,
    /// It counts the time or the steps that it spends in a state.
    pub timed: bool,
    /// The seconds of each `After`.
    pub afters: Vec<Value>,
    /// The seconds of each `Every`.
    pub everys: Vec<Value>,
    /// The count of each `Steps`.
    pub steps: Vec<Value>,
    /// It draws from its random stream.
    pub draws: bool,
    /// It has the heading `Input`.
    pub stick: bool,
    /// It has `Steer`.
    pub steers: bool,
    /// It has `Cleared`.
    pub late: bool,
    /// It has `Set` or `Add` on a param of its own.
    pub writes_params: bool,
    /// It reads or writes a shared param.
    pub shares: bool,
    /// It has `Grow`.
    pub grows: bool,
    /// The tags that its `Touches` ask about.
    pub feels: TagSet,
    /// Its `Becomes` conditions, inner ones first, in the order of [`EdgeId`](crate::EdgeId).
    pub watches: Vec<Watch>,
    /// Its `Custom` calls, in the order of [`CallId`](crate::CallId).
    pub calls: Vec<Call>,
}

/// The inside of a `Becomes`. It is read on every tick, whether or not its rule is reached.
#[derive(Clone, Debug)]
pub struct Watch {
    /// What is watched.
    pub condition: Condition,
    /// It uses `Cleared`.
    pub late: bool,
    /// It counts time or steps, which start again with each state.
    pub timed: bool,
    /// It is part of an `until`, and so counts from the start of the stage.
    pub in_until: bool,
}

/// A condition that is asked about an actor from outside its behaviour, as a replay does.
#[derive(Clone, Debug)]
pub struct Probe {
    /// What is asked.
    pub condition: Condition,
    /// Its own `Becomes` conditions.
    pub watches: Vec<Watch>,
}
