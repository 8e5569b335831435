//! Every word of a behaviour in one flat list, each with its place.

use sidle::format::{
    Action, Behaviour, BehaviourId, Catalog, Condition, Heading, Move, Place, Quantity, Ref, Rule,
    TagSet, Target,
};

#[derive(Clone, Copy)]
pub(crate) enum Word<'a> {
    Condition(&'a Condition),
    Heading(&'a Heading),
    Target(&'a Target),
    Action(&'a Action),
    /// A tag that one of the others asks about.
    Tag(&'a Ref<TagSet>),
}

impl Word<'_> {
    /// Whether it counts time or steps.
    pub fn is_timed(self) -> bool {
        matches!(
            self,
            Self::Condition(Condition::After(_) | Condition::Every(_) | Condition::Steps(_))
        )
    }

    /// Whether it draws from the actor's random stream.
    pub fn draws(self) -> bool {
        matches!(
            self,
            Self::Condition(Condition::Chance(_))
                | Self::Heading(Heading::Random | Heading::Wander)
                | Self::Action(Action::Respawn)
        )
    }
}

#[derive(Default)]
pub(crate) struct Words<'a>(pub Vec<(Word<'a>, Place)>);

/// A behaviour's own rules, then those of each state.
pub(crate) fn rules(behaviour: &Behaviour) -> impl Iterator<Item = &Rule> {
    behaviour.rules.iter().chain(behaviour.states.iter().flat_map(|state| &state.rules))
}

pub(crate) fn moves(behaviour: &Behaviour) -> impl Iterator<Item = &Move> {
    behaviour.states.iter().flat_map(|state| &state.stages).map(|stage| &stage.movement)
}

/// Whether it has a move other than `Stand`.
pub(crate) fn has_a_move(behaviour: &Behaviour) -> bool {
    moves(behaviour).any(|movement| movement.heading().is_some())
}

/// The tags that it has in any of its states.
pub(crate) fn tags(behaviour: &Behaviour) -> TagSet {
    behaviour.states.iter().map(|state| state.tags).collect()
}

/// Whether it is tagged `"player"` in any of its states.
pub(crate) fn may_be_player(behaviour: &Behaviour) -> bool {
    tags(behaviour).meets(TagSet::PLAYER)
}

/// Whether a host takes part, which may provide or do anything.
pub(crate) fn needs_a_host(catalog: &Catalog) -> bool {
    catalog.behaviours().any(|(_, behaviour)| !behaviour.uses.calls.is_empty())
}

/// Whether an action takes its actor away from where it is.
pub(crate) fn removes(action: &Action) -> bool {
    matches!(action, Action::Despawn | Action::Respawn | Action::Teleport(_))
}

impl<'a> Words<'a> {
    pub fn of(behaviour: &'a Behaviour) -> Self {
        Self::with_rules(behaviour, |_| true)
    }

    /// Leaves out the rules that aren't `wanted`.
    pub fn with_rules(behaviour: &'a Behaviour, wanted: impl Fn(&Rule) -> bool) -> Self {
        let mut words = Self::default();
        for rule in rules(behaviour).filter(|rule| wanted(rule)) {
            words.condition(&rule.when, rule.place.field("when"));
            words.actions(&rule.actions, rule.place.field("do"));
        }
        for state in &behaviour.states {
            words.actions(&state.enter, state.place.field("enter"));
            for stage in &state.stages {
                words.actions(&stage.enter, stage.place.field("do"));
                stage
                    .until
                    .iter()
                    .for_each(|until| words.condition(until, stage.place.field("until")));
                // A plain `move` is its own stage, and has no such field.
                let place = stage.place.field("move");
                for (name, heading) in
                    [("heading", stage.movement.heading()), ("face", stage.movement.face())]
                {
                    heading
                        .into_iter()
                        .for_each(|heading| words.heading(heading, place.field(name)));
                }
            }
        }
        words
    }

    pub fn of_when(rule: &'a Rule) -> Self {
        Self::of_condition(&rule.when, &rule.place.field("when"))
    }

    pub fn of_condition(condition: &'a Condition, place: &Place) -> Self {
        let mut words = Self::default();
        words.condition(condition, place.clone());
        words
    }

    pub fn of_target(target: &'a Target, place: Place) -> Self {
        let mut words = Self::default();
        words.target(target, place);
        words
    }

    pub fn iter(&self) -> impl Iterator<Item = Word<'a>> {
        self.0.iter().map(|(word, _)| *word)
    }

    pub fn deeds(&self) -> impl Iterator<Item = &'a Action> {
        self.iter()
            .filter_map(|word| if let Word::Action(action) = word { Some(action) } else { None })
    }

    pub fn spawns(&self) -> impl Iterator<Item = BehaviourId> {
        self.deeds().filter_map(|action| match action {
            Action::Spawn { behaviour, .. } => Some(behaviour.id),
            _ => None,
        })
    }

    fn actions(&mut self, actions: &'a [Action], list: Place) {
        for (index, action) in actions.iter().enumerate() {
            let place = list.item(index);
            match action {
                Action::Face(heading) => self.heading(heading, place.item(0)),
                Action::Spawn { facing, .. } => self.heading(facing, place.field("facing")),
                Action::Remember(target) | Action::Teleport(target) => {
                    self.target(target, place.item(0))
                }
                _ => {}
            }
            self.0.push((Word::Action(action), place));
        }
    }

    fn condition(&mut self, condition: &'a Condition, place: Place) {
        use Condition::*;
        let first = place.item(0);
        match condition {
            Touches(tag) | OnTile(tag) | Cleared(tag) => self.0.push((Word::Tag(tag), first)),
            Within { of, .. } | InBox { of, .. } | Sees { of, .. } | InLine { of, .. } => {
                self.target(of, place.field("of"))
            }
            FacedBy(target) | CanReach(target) => self.target(target, first),
            Free(heading) => self.heading(heading, first),
            AtLeast(a, b) => {
                for (index, quantity) in [a, b].into_iter().enumerate() {
                    if let Quantity::Count(tag) = quantity {
                        self.0.push((Word::Tag(tag), place.item(index).item(0)));
                    }
                }
            }
            All(parts) | Any(parts) => {
                parts
                    .iter()
                    .enumerate()
                    .for_each(|(index, part)| self.condition(part, first.item(index)));
            }
            Not(inner) => self.condition(inner, first),
            Becomes(edge) => self.condition(&edge.condition, first),
            _ => {}
        }
        self.0.push((Word::Condition(condition), place));
    }

    fn heading(&mut self, heading: &'a Heading, place: Place) {
        use Heading::*;
        let first = place.item(0);
        match heading {
            Toward(target) | Away(target) | Closest(target) | Path(target) | Orbit(target) => {
                self.target(target, first)
            }
            FirstFree(parts) => parts
                .iter()
                .enumerate()
                .for_each(|(index, part)| self.heading(part, first.item(index))),
            If(condition, then, otherwise) => {
                self.condition(condition, first);
                self.heading(then, place.item(1));
                self.heading(otherwise, place.item(2));
            }
            Blend(parts) => {
                parts
                    .iter()
                    .enumerate()
                    .for_each(|(index, (_, part))| self.heading(part, first.item(index).item(1)));
            }
            Separate { tag, .. } | Align { tag, .. } | Cohere { tag, .. } => {
                self.0.push((Word::Tag(tag), place.field("tag")))
            }
            _ => {}
        }
        self.0.push((Word::Heading(heading), place));
    }

    fn target(&mut self, target: &'a Target, place: Place) {
        match target {
            Target::Nearest(tag) => self.0.push((Word::Tag(tag), place.item(0))),
            Target::Ahead { of, .. } => self.target(of, place.field("of")),
            Target::Mirror { of, through } => {
                self.target(of, place.field("of"));
                self.target(through, place.field("through"));
            }
            _ => {}
        }
        self.0.push((Word::Target(target), place));
    }
}
