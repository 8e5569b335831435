//! What a level's rules ask of the player, worked out backwards from each `Win`.
//!
//! Invariant: this only orders the search. However wrong it is, the answer stays true.

use sidle::TagSet;
use sidle::format::{
    Access, Action, ActorName, BehaviourId, Catalog, Condition, Goto, Node, Param, Quantity, Rule,
    StateId, Target, Value,
};

use super::feasibility::may_hold;

/// Something to bring about.
pub(super) enum Goal {
    /// Nothing is known of how.
    Unknown,
    All(Vec<Goal>),
    Any(Vec<Goal>),
    /// The player should go to one of these.
    Approach(Destination),
    /// An actor that isn't the player should meet something else that isn't.
    Collide(BehaviourId, TagSet),
    /// None with this tag should be left.
    Clear(TagSet),
    /// `least` should come down to `most`, or that go up to it, for an actor of this behaviour.
    Level {
        owner: BehaviourId,
        most: Quantity,
        least: Quantity,
        by: Box<Goal>,
    },
    /// So many seconds should pass.
    Outlast(BehaviourId, Value),
    /// An actor should get into a state, and `then` something more should happen.
    Enter {
        owner: BehaviourId,
        state: StateId,
        by: Box<Goal>,
        then: Box<Goal>,
    },
}

/// Some actors or places.
pub(super) enum Destination {
    /// Actors and tiles.
    Tagged(TagSet),
    Behaviour(BehaviourId),
    Named(ActorName),
    Cell(BehaviourId, Value, Value),
}

impl Goal {
    pub fn of(catalog: &Catalog) -> Self {
        let mut planner = Planner { catalog, depth: 0, fuel: 256 };
        Self::Any(planner.causes(&|_, action| action.effects().writes(Access::WIN)))
    }
}

/// Rules may cause one another without end, so it follows only so many, and only so far.
struct Planner<'a> {
    catalog: &'a Catalog,
    depth: u32,
    fuel: u32,
}

impl Planner<'_> {
    const DEEPEST: u32 = 4;

    /// A goal for each place where a wanted action is done.
    fn causes(&mut self, wanted: &dyn Fn(BehaviourId, &Action) -> bool) -> Vec<Goal> {
        let mut goals = Vec::new();
        for (owner, behaviour) in self.catalog.behaviours() {
            let has = |actions: &[Action]| actions.iter().any(|action| wanted(owner, action));
            goals.extend(self.firings(owner, &|rule| has(&rule.actions)));
            for (index, state) in behaviour.states.iter().enumerate() {
                if has(&state.enter) || state.stages.iter().any(|stage| has(&stage.enter)) {
                    goals.push(
                        self.deeper(|it| it.enter(owner, StateId::new(index), Goal::Unknown)),
                    );
                }
            }
        }
        goals
    }

    /// A goal for each wanted rule of a behaviour.
    fn firings(&mut self, owner: BehaviourId, wanted: &dyn Fn(&Rule) -> bool) -> Vec<Goal> {
        let (catalog, behaviour) = (self.catalog, &self.catalog[owner]);
        let of_states = behaviour.states.iter().enumerate().flat_map(|(index, state)| {
            state.rules.iter().map(move |rule| (Some(StateId::new(index)), rule))
        });
        let rules = behaviour.rules.iter().map(|rule| (None, rule)).chain(of_states);
        let goal = |(state, rule): (Option<StateId>, &Rule)| {
            self.deeper(|it| match (state, it.condition(owner, &rule.when)) {
                (Some(state), then) => it.enter(owner, state, then),
                (None, goal) => goal,
            })
        };
        rules.filter(|(_, rule)| wanted(rule) && may_hold(&rule.when, catalog)).map(goal).collect()
    }

    fn deeper(&mut self, plan: impl FnOnce(&mut Self) -> Goal) -> Goal {
        if self.depth == Self::DEEPEST || self.fuel == 0 {
            return Goal::Unknown;
        }
        (self.depth, self.fuel) = (self.depth + 1, self.fuel - 1);
        let goal = plan(self);
        self.depth -= 1;
        goal
    }

    fn enter(&mut self, owner: BehaviourId, state: StateId, then: Goal) -> Goal {
        let by = Goal::Any(self.firings(owner, &|rule| rule.goto == Some(Goto::State(state))));
        Goal::Enter { owner, state, by: by.into(), then: then.into() }
    }

    fn condition(&mut self, owner: BehaviourId, condition: &Condition) -> Goal {
        use Condition::*;
        let mut each = |parts: &[_]| parts.iter().map(|part| self.condition(owner, part)).collect();
        match condition {
            All(parts) => Goal::All(each(parts)),
            Any(parts) => Goal::Any(each(parts)),
            Becomes(edge) => self.condition(owner, &edge.condition),
            Cleared(tag) => Goal::Clear(tag.id),
            Touches(tag) | OnTile(tag) => self.meet(owner, tag.id),
            Within { of, .. } | InBox { of, .. } | Sees { of, .. } | InLine { of, .. } => {
                match of {
                    Target::Nearest(tag) => self.meet(owner, tag.id),
                    Target::Named(name) if self.is_player(owner) => {
                        Goal::Approach(Destination::Named(name.id))
                    }
                    Target::Cell(x, y) => {
                        Goal::Approach(Destination::Cell(owner, x.clone(), y.clone()))
                    }
                    _ => Goal::Approach(Destination::Behaviour(owner)),
                }
            }
            After(seconds) => Goal::Outlast(owner, seconds.clone()),
            Signal(signal) => {
                Goal::Any(self.causes(
                    &|_, action| matches!(action, Action::Emit(sent) | Action::Tell(_, sent) if sent.id == signal.id),
                ))
            }
            InState(states) => Goal::Any(
                states.iter().map(|state| self.enter(owner, state.id, Goal::Unknown)).collect(),
            ),
            AtLeast(most, least) => self.level(owner, most, least),
            Is(formula) => Goal::Any(self.changes(owner, &Quantity::Value(formula.clone()))),
            Not(inner) => match &**inner {
                AtLeast(least, most) => self.level(owner, most, least),
                _ => Goal::Unknown,
            },
            _ => Goal::Unknown,
        }
    }

    fn level(&mut self, owner: BehaviourId, most: &Quantity, least: &Quantity) -> Goal {
        let by =
            Goal::Any([most, least].into_iter().flat_map(|it| self.changes(owner, it)).collect());
        Goal::Level { owner, most: most.clone(), least: least.clone(), by: by.into() }
    }

    /// The ways to make a quantity change.
    fn changes(&mut self, owner: BehaviourId, quantity: &Quantity) -> Vec<Goal> {
        let approach = |tags| Goal::Approach(Destination::Tagged(tags));
        match quantity {
            Quantity::Count(tag) => vec![approach(tag.id)],
            Quantity::Value(value) if value.constant().is_some() => Vec::new(),
            Quantity::Value(value) => {
                let mut goals = self.causes(&|doer, action| {
                    Node::Action(action).any(&|node| {
                        let Node::Assigned(param) = node else { return false };
                        let is_shared = matches!(param.id, Param::Shared(_));
                        value.reads_param(param.id) && (is_shared || doer == owner)
                    })
                });
                let tags = value.effects().tags;
                goals.extend((tags != TagSet::NONE).then(|| self.meet(owner, tags)));
                goals
            }
        }
    }

    fn meet(&self, owner: BehaviourId, tags: TagSet) -> Goal {
        match (self.is_player(owner), tags.meets(TagSet::PLAYER)) {
            (true, _) => Goal::Approach(Destination::Tagged(tags)),
            (_, true) => Goal::Approach(Destination::Behaviour(owner)),
            _ => Goal::Collide(owner, tags),
        }
    }

    fn is_player(&self, behaviour: BehaviourId) -> bool {
        self.catalog[behaviour].is_played()
    }
}
