//! Which of a host's words each stage needs answered, so that no other is asked.

use std::sync::Arc;

use sidle_format::{
    Access, Behaviour, BehaviourId, CallId, CallKind, Catalog, Node, Range, Stage, State, Value,
    Varies,
};

use super::Mode;
use super::registry::RuntimeRegistry;
use crate::model::ModeId;

/// When a host's words are asked.
#[derive(Clone, Copy)]
pub(crate) enum Occasion {
    Decide,
    React,
    /// Before an actor enters a state between ticks, when any of its words may be read.
    Entry,
}

/// One word that is to be asked.
pub(crate) struct Need {
    pub call: CallId,
    /// Its place among the registered words, unless a tool stands in for it.
    pub system: Option<usize>,
    pub args: Args,
}

/// Where a word's `args` come from.
pub(crate) enum Args {
    Constant(Box<[f32]>),
    Params,
    /// They need more than params.
    World,
}

/// For each [`Occasion`].
type Needs = [Arc<[Need]>; 3];

pub(crate) struct CallPlan {
    /// By mode. It is empty if no behaviour calls anything.
    needs: Vec<Needs>,
    is_needed: [bool; 3],
    /// Some word has [`Args::World`].
    pub reads_the_world: bool,
    /// The most calls that any behaviour has.
    pub width: usize,
}

impl CallPlan {
    pub fn of(catalog: &Catalog, modes: &[Mode], registry: &RuntimeRegistry) -> Self {
        let calls = || catalog.behaviours().map(|(_, behaviour)| &behaviour.uses.calls);
        let width = calls().map(Vec::len).max().unwrap_or(0);
        let reads_the_world = calls().flatten().any(|it| matches!(Args::of(&it.args), Args::World));
        let mut needs = Vec::new();
        if width > 0 {
            let stages = catalog.behaviours().map(|(id, it)| by_stage(id, it, registry));
            let stages = Vec::from_iter(stages);
            needs.extend(modes.iter().map(|mode| {
                stages[mode.behaviour.index()][mode.state.index()][mode.stage as usize].clone()
            }));
        }
        let is_needed = [0, 1, 2].map(|occasion| needs.iter().any(|it| !it[occasion].is_empty()));
        Self { needs, is_needed, reads_the_world, width }
    }

    #[inline]
    pub fn is_needed(&self, occasion: Occasion) -> bool {
        self.is_needed[occasion as usize]
    }

    #[inline]
    pub fn of_mode(&self, mode: ModeId, occasion: Occasion) -> &[Need] {
        self.needs.get(mode.index()).map_or(&[], |needs| &needs[occasion as usize])
    }
}

impl Args {
    fn of(args: &[Value]) -> Self {
        match args.iter().map(|arg| Some(arg.constant()?.to_f32())).collect() {
            Some(constants) => Self::Constant(constants),
            None if args.iter().any(|arg| arg.varies() >= Varies::EachTick) => Self::World,
            None => Self::Params,
        }
    }
}

/// The needs of each stage of each state.
fn by_stage(id: BehaviourId, behaviour: &Behaviour, registry: &RuntimeRegistry) -> Vec<Vec<Needs>> {
    let calls = &behaviour.uses.calls;
    let need = |call: CallId| Need {
        call,
        system: registry.word(id, call),
        args: Args::of(&calls[call.index()].args),
    };
    let answered = (0..calls.len()).filter(|&call| calls[call].kind != CallKind::Action);
    let all: Arc<[Need]> = answered.map(CallId::new).map(need).collect();
    let on_entry = on_entry(behaviour);
    let of_stage = |state: &State, stage: &Stage| {
        let [decide, react] = calls_of(behaviour, state, stage, &on_entry)
            .map(|calls| calls.into_iter().map(need).collect());
        [decide, react, all.clone()]
    };
    let of_state =
        |state: &State| state.stages.iter().map(|stage| of_stage(state, stage)).collect();
    behaviour.states.iter().map(of_state).collect()
}

/// Adds the calls inside a node, but for actions, which have no answer.
fn gather(node: Node, calls: &mut Vec<CallId>) {
    calls.extend(node.call().filter(|_| !matches!(node, Node::Action(_))));
    node.for_each_child(|_, child| gather(child, calls));
}

/// What a `goto`, or the end of a stage, may come to read.
fn on_entry(behaviour: &Behaviour) -> Vec<CallId> {
    let mut calls = Vec::new();
    for state in &behaviour.states {
        let actions = state.enter.iter().chain(state.stages.iter().flat_map(|stage| &stage.enter));
        let limit = state.limit.iter().map(|(limit, _)| Node::Value(limit, Range::Any));
        actions.map(Node::Action).chain(limit).for_each(|node| gather(node, &mut calls));
    }
    calls
}

/// Those of Decide, and those of React.
fn calls_of(
    behaviour: &Behaviour,
    state: &State,
    stage: &Stage,
    on_entry: &[CallId],
) -> [Vec<CallId>; 2] {
    let (mut decide, mut react) = (Vec::new(), Vec::new());
    let body = [Node::Body(&behaviour.body), Node::Value(&behaviour.climb, Range::Any)];
    body.into_iter().chain([Node::Move(&stage.movement)]).for_each(|it| gather(it, &mut decide));

    let rules = || behaviour.rules.iter().chain(&state.rules);
    let watched = behaviour.uses.watches.iter().map(|watch| &watch.condition);
    let conditions = rules().map(|rule| &rule.when).chain(&stage.until).chain(watched);
    let actions = rules().flat_map(|rule| &rule.actions).map(Node::Action);
    conditions.map(Node::Condition).chain(actions).for_each(|node| gather(node, &mut react));
    if stage.until.is_some() || rules().any(|rule| rule.goto.is_some()) {
        react.extend(on_entry);
    }
    if behaviour.uses.effects.reads(Access::HEADING) {
        react.extend(&decide);
    }
    [decide, react].map(|mut calls| {
        calls.sort_unstable();
        calls.dedup();
        calls
    })
}
