//! A behaviour that has been checked, with its parents merged in.

use std::sync::Arc;

use super::catalog::Names;
use super::{ParamSpec, Uses, Watch};
use crate::{
    Access, Action, Body, Condition, Effects, Look, Move, Node, Place, Range, StateId, TagSet,
    Value, Varies,
};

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
    /// What a replay or a host asks about its actors, besides.
    pub observed: Observed,
    pub(crate) index: Arc<NameIndex>,
}

/// Finds a behaviour's states and params by name, however many it has.
#[derive(Debug)]
pub(crate) struct NameIndex {
    pub states: Names,
    pub params: Names,
}

/// What must be kept up for someone outside a behaviour. It changes nothing that its actors do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observed {
    /// Touches with these tags.
    pub touches: TagSet,
    /// How many of those with these tags it touches.
    pub counts: TagSet,
    /// The first toucher with each of these tags.
    pub touchers: TagSet,
    /// Its tail's touches with these tags.
    pub tail_touches: TagSet,
    /// The time and the steps spent in a state.
    pub clocks: bool,
    /// Whether the map's edge held it.
    pub edge: bool,
}

impl Behaviour {
    /// The tags whose touches someone asks about.
    pub fn noticed_touches(&self) -> TagSet {
        self.uses.feels | self.observed.touches
    }

    /// The tags whose touches someone counts.
    pub fn counted_touches(&self) -> TagSet {
        self.uses.counts | self.observed.counts
    }

    /// The tags that some `Toucher` asks about.
    pub fn noticed_touchers(&self) -> TagSet {
        self.uses.touchers | self.observed.touchers
    }

    /// The tags that some `TailTouches` asks about.
    pub fn noticed_tail_touches(&self) -> TagSet {
        self.uses.tail_feels | self.observed.tail_touches
    }

    /// Whether someone asks for the time or the steps that its actors spend in a state.
    pub fn keeps_clocks(&self) -> bool {
        self.uses.timed || self.observed.clocks
    }

    /// Whether its body, its `climb` or its `tail` has a formula that params alone don't give.
    pub fn starts_by_formula(&self) -> bool {
        !self.uses.sampled.is_empty() || self.tail.varies() >= Varies::EachTick
    }

    /// Whether someone asks `AtEdge` of its actors.
    pub fn notices_edge(&self) -> bool {
        self.uses.effects.reads(Access::EDGE_CONTACT) || self.observed.edge
    }

    /// The tags of the Cell actors that any of its moves pushes.
    pub fn pushes(&self) -> TagSet {
        self.moves().map(Move::pushes).collect()
    }

    /// Whether its actors may ever have segments.
    pub fn has_tail(&self) -> bool {
        self.uses.effects.writes(Access::TAIL) || self.tail != Value::default()
    }

    /// Whether it has a move other than `Stand`, a `Knock`, or a body that can be pushed.
    pub fn can_move(&self) -> bool {
        !self.body.is_cell() || self.has_a_move() || self.uses.effects.writes(Access::KNOCK)
    }

    /// Whether it can move or turn, so that its facing is worth showing.
    pub fn has_a_front(&self) -> bool {
        self.can_move() || self.uses.effects.writes(Access::FACING)
    }

    /// Whether it has a move other than `Stand`.
    pub fn has_a_move(&self) -> bool {
        self.moves().any(|movement| !matches!(movement, Move::Stand { .. }))
    }

    /// Whether any of its moves is on `Path` or `Flee`.
    pub fn finds_ways(&self) -> bool {
        self.moves().filter_map(Move::heading).any(crate::Heading::finds_a_way)
    }

    /// The move of each stage of each state.
    pub fn moves(&self) -> impl Iterator<Item = &Move> {
        self.states.iter().flat_map(|state| &state.stages).map(|stage| &stage.movement)
    }

    /// Its top-level rules, then those of each state.
    pub fn all_rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().chain(self.states.iter().flat_map(|state| &state.rules))
    }

    /// The tags that it has in any of its states.
    pub fn tags(&self) -> TagSet {
        self.states.iter().map(|state| state.tags).collect()
    }

    /// The tags that block it in any of its states.
    pub fn blocked_by(&self) -> TagSet {
        self.states.iter().map(|state| state.blocked_by).collect()
    }

    /// Every node of its syntax tree, with its place.
    pub fn nodes(&self) -> Vec<(Node<'_>, Place)> {
        self.nodes_with(|_| true)
    }

    /// The same, without the rules that aren't `wanted`.
    pub fn nodes_with(&self, wanted: impl Fn(&Rule) -> bool) -> Vec<(Node<'_>, Place)> {
        let mut roots = vec![
            (Node::Body(&self.body), self.place.field("body")),
            (Node::Value(&self.climb, Range::NotNegative), self.place.field("climb")),
            (Node::Value(&self.tail, Range::Count), self.place.field("tail")),
        ];
        for rule in self.all_rules().filter(|rule| wanted(rule)) {
            roots.push((Node::Condition(&rule.when), rule.place.field("when")));
            roots.extend(listed(&rule.actions, rule.place.field("do")));
        }
        for state in &self.states {
            roots.extend(listed(&state.enter, state.place.field("enter")));
            if let Some((limit, place)) = &state.limit {
                roots.push((Node::Value(limit, Range::Count), place.clone()));
            }
            for stage in &state.stages {
                roots.extend(listed(&stage.enter, stage.place.field("do")));
                if let Some(until) = &stage.until {
                    roots.push((Node::Condition(until), stage.place.field("until")));
                }
                // A plain `move` is its own stage, and so is found with no such field.
                roots.push((Node::Move(&stage.movement), stage.place.field("move")));
            }
        }
        roots.into_iter().flat_map(|(root, place)| root.subtree(place)).collect()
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

fn listed(actions: &[Action], list: Place) -> impl Iterator<Item = (Node<'_>, Place)> {
    actions.iter().enumerate().map(move |(index, action)| (Node::Action(action), list.item(index)))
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
    /// How many of the level's actors may be in states of this name before a `goto` to this one is
    /// refused, and where that is written.
    pub limit: Option<(Value, Place)>,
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
    pub goto: Option<Goto>,
    /// It uses `Cleared`, and so is judged once the tick's other actions have taken effect.
    pub late: bool,
}

impl Rule {
    /// What its actions read and write.
    pub fn action_effects(&self) -> Effects {
        self.actions.iter().map(Action::effects).collect()
    }
}

/// Where a rule leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goto {
    /// To this state.
    State(StateId),
    /// To the last other state that the actor was in. If there is none, to the start.
    Previous,
}

impl Goto {
    /// The state that it means to an actor with this previous one.
    #[inline]
    pub fn state(self, previous: StateId) -> StateId {
        match self {
            Self::State(state) => state,
            Self::Previous => previous,
        }
    }
}

/// A condition that is asked about an actor from outside its behaviour, as a replay does.
#[derive(Clone, Debug)]
pub struct Probe {
    /// What is asked.
    pub condition: Condition,
    /// Its own `Becomes` conditions. Their ids follow those of the behaviour's.
    pub watches: Vec<Watch>,
    /// It uses `Cleared`, and so is judged late, as such a rule is.
    pub late: bool,
}
