//! Which of a host's words each stage needs answered, so that no other is asked.

use sidle_format::{Access, Behaviour, CallId, Catalog, Node, Range, Stage, State};

use super::Mode;

/// When a host's words are asked.
#[derive(Clone, Copy)]
pub(crate) enum Occasion {
    Decide,
    React,
}

/// For each [`Occasion`].
type Needs = [Box<[CallId]>; 2];

pub(crate) struct CallPlan {
    /// By behaviour, state and stage. A behaviour that calls nothing has no states here.
    needs: Vec<Vec<Vec<Needs>>>,
    is_needed: [bool; 2],
    /// The most calls that any behaviour has.
    pub width: usize,
}

impl CallPlan {
    pub fn of(catalog: &Catalog) -> Self {
        let of_behaviour = |(_, behaviour): (_, &Behaviour)| {
            let states = behaviour.states.iter().filter(|_| !behaviour.uses.calls.is_empty());
            let on_entry =
                if behaviour.uses.calls.is_empty() { vec![] } else { on_entry(behaviour) };
            let of_state = |state: &State| {
                state.stages.iter().map(|stage| needs(behaviour, state, stage, &on_entry)).collect()
            };
            states.map(of_state).collect()
        };
        let needs: Vec<Vec<Vec<Needs>>> = catalog.behaviours().map(of_behaviour).collect();
        let any =
            |occasion: usize| needs.iter().flatten().flatten().any(|it| !it[occasion].is_empty());
        let widths = catalog.behaviours().map(|(_, behaviour)| behaviour.uses.calls.len());
        Self { is_needed: [any(0), any(1)], width: widths.max().unwrap_or(0), needs }
    }

    #[inline]
    pub fn is_needed(&self, occasion: Occasion) -> bool {
        self.is_needed[occasion as usize]
    }

    #[inline]
    pub fn of_mode(&self, mode: &Mode, occasion: Occasion) -> &[CallId] {
        let stages = self.needs[mode.behaviour.index()].get(mode.state.index());
        stages.map_or(&[], |stages| &stages[mode.stage as usize][occasion as usize])
    }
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

fn needs(behaviour: &Behaviour, state: &State, stage: &Stage, on_entry: &[CallId]) -> Needs {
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
        calls.into()
    })
}
