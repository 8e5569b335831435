//! Merges a behaviour with those that it `extends`.
//!
//! Each piece is picked before it is checked, so that an error points into the file that has it,
//! and a piece that a child replaces is not held against the child.

use super::inheritance::Inheritance;
use super::words::timing;
use super::{Behaviour, Goto, Rule, Scope, Stage, State};
use crate::language::{GotoFile, NodeMut, RuleFile, StageFile, StateFile};
use crate::{Access, Condition, Look, Move, Node, Place, Range, Ref, Span, TagSet, Value};

/// What each file of an inheritance chain gives for a behaviour or a state, nearest first.
struct Layers<'a, T>(Vec<(&'a T, Place)>);

impl<'a, T> Layers<'a, T> {
    fn pick<F>(
        &self,
        name: &'static str,
        field: impl Fn(&'a T) -> &'a Option<F>,
    ) -> Option<(&'a F, Place)> {
        self.0.iter().find_map(|(layer, place)| Some((field(layer).as_ref()?, place.field(name))))
    }
}

/// A layer's `move` and `script`, of which a nearer layer replaces both.
type MoveOrScript<'a> = (&'a Option<Move>, &'a Option<Vec<StageFile>>, &'a Place);

impl Inheritance {
    /// Fills in the outline.
    pub fn link(&self, mut behaviour: Behaviour, scope: &mut Scope) -> Behaviour {
        let layers =
            Layers(self.0.iter().map(|layer| (&*layer.file, layer.place.clone())).collect());
        if let Some((body, place)) = layers.pick("body", |file| &file.body) {
            behaviour.body = body.clone();
            scope.body(&mut behaviour.body, &place);
        }
        let mut number = |picked: Option<(&Value, Place)>, range| {
            picked.map_or_else(Value::default, |(value, place)| {
                let mut value = value.clone();
                scope.value(&mut value, range, &place);
                value
            })
        };
        behaviour.climb = number(layers.pick("climb", |file| &file.climb), Range::NotNegative);
        behaviour.tail = number(layers.pick("tail", |file| &file.tail), Range::Count);
        scope.sample(NodeMut::Value(&mut behaviour.climb, Range::NotNegative));
        for (file, place) in &layers.0 {
            behaviour.rules.extend(rules(&file.rules, &place.field("rules"), scope));
        }
        // The outline has already put it first, if there is such a state.
        if let Some((start, place)) = layers.pick("start", |file| &file.start) {
            scope.state(&start.text, &place);
        }
        let mut usual = behaviour.states[0].clone();
        apply_overrides(
            &mut usual,
            layers.pick("tags", |file| &file.tags),
            layers.pick("blocked_by", |file| &file.blocked_by),
            layers.pick("look", |file| &file.look),
            scope,
        );
        let moves = layers.0.iter().map(|(file, place)| (&file.movement, &file.script, place));
        let stand = Stage {
            place: usual.place.clone(),
            enter: Vec::new(),
            movement: Move::default(),
            until: None,
        };
        usual.stages = stages(moves, scope).unwrap_or(vec![stand]);
        let mut of_states = Vec::from_iter(behaviour.states.iter().map(|_| Layers(Vec::new())));
        for (file, place) in &layers.0 {
            let table = place.field("states");
            for (index, (name, state)) in file.states.iter().enumerate() {
                if let Some(id) = behaviour.state_named(name) {
                    of_states[id.index()].0.push((state, table.item(index)));
                }
            }
        }
        for (state, layers) in behaviour.states.iter_mut().zip(&of_states) {
            *state = link_state(State { name: state.name.clone(), ..usual.clone() }, layers, scope);
        }
        scope.uses.memory |= behaviour.states.len() > 1;
        let uses_tail = scope.uses.effects.writes(crate::Access::TAIL) || behaviour.has_tail();
        if behaviour.body.size() > 1 && uses_tail {
            scope.faults.add(|| {
                let error = behaviour
                    .place
                    .field("body")
                    .error("a `Cell` with a `size` above 1 can't have a tail");
                error.hint("leave out `size`, or `tail` and `Grow`")
            });
        }
        behaviour
    }
}

fn link_state(mut state: State, layers: &Layers<StateFile>, scope: &mut Scope) -> State {
    if let Some((_, place)) = layers.0.first() {
        state.place = place.clone();
    }
    apply_overrides(
        &mut state,
        layers.pick("tags", |file| &file.tags),
        layers.pick("blocked_by", |file| &file.blocked_by),
        layers.pick("look", |file| &file.look),
        scope,
    );
    if let Some((limit, place)) = layers.pick("limit", |file| &file.limit) {
        let mut limit = limit.clone();
        scope.value(&mut limit, Range::Count, &place);
        state.limit = Some((limit, place));
    }
    if let Some((actions, place)) = layers.pick("enter", |file| &file.enter) {
        state.enter = scope.actions(actions, &place);
    }
    if let Some((written, place)) = layers.pick("rules", |file| &file.rules) {
        state.rules = rules(written, &place, scope);
    }
    if let Some(own) =
        stages(layers.0.iter().map(|(file, place)| (&file.movement, &file.script, place)), scope)
    {
        state.stages = own;
    }
    state
}

type TagList<'a> = Option<(&'a Vec<Ref<TagSet>>, Place)>;

fn apply_overrides(
    state: &mut State,
    tags: TagList,
    blocked_by: TagList,
    look: Option<(&Look, Place)>,
    scope: &mut Scope,
) {
    if let Some((_, place)) = &blocked_by {
        state.blocked_by_place = Some(place.clone());
    }
    for (set, list) in [(&mut state.tags, tags), (&mut state.blocked_by, blocked_by)] {
        if let Some((list, place)) = list {
            *set = scope.catalog.tag_set(list, &place, scope.faults);
        }
    }
    if let Some((look, place)) = look {
        if look.glyph.is_some_and(char::is_control) {
            scope.faults.add(|| {
                place.field("glyph").error("a glyph must be a character that can be printed")
            });
        }
        state.look = look.or(state.look);
    }
}

fn rules(written: &[RuleFile], place: &Place, scope: &mut Scope) -> Vec<Rule> {
    let link = |(index, rule): (usize, &RuleFile)| {
        let (place, mut when) = (place.item(index), rule.when.clone());
        scope.condition(&mut when, &place.field("when"));
        let late = timing(Node::Condition(&when)).reads(Access::CLEARED);
        let actions = scope.actions(&rule.actions, &place.field("do"));
        let goto = rule.goto.as_ref().map(|goto| match goto {
            GotoFile::State(name) => Goto::State(scope.state(name, &place.field("goto"))),
            GotoFile::Previous => Goto::Previous,
        });
        scope.uses.returns |= goto == Some(Goto::Previous);
        Rule { place, when, actions, goto, late }
    };
    written.iter().enumerate().map(link).collect()
}

fn stages<'a>(
    mut layers: impl Iterator<Item = MoveOrScript<'a>>,
    scope: &mut Scope,
) -> Option<Vec<Stage>> {
    let (movement, script, place) =
        layers.find(|(movement, script, _)| movement.is_some() || script.is_some())?;
    let Some(script) = script else {
        let place = place.field("move");
        let mut movement = movement.clone()?;
        scope.movement(&mut movement, &place);
        return Some(vec![Stage { place, enter: Vec::new(), movement, until: None }]);
    };
    let place = place.field("script");
    if movement.is_some() {
        scope
            .faults
            .add(|| place.error("`script` takes the place of `move`").hint("keep one of the two"));
    }
    if script.is_empty() {
        scope.faults.add(|| place.error("a script needs at least one stage"));
    }
    scope.uses.memory = true;
    scope.context.span = Span::Stage;
    let link = |(index, stage): (usize, &StageFile)| {
        let place = place.item(index);
        // A stage that only does something has nothing to wait for.
        let mut until =
            stage.until.clone().or(stage.movement.is_none().then_some(Condition::Always));
        if let Some(until) = &mut until {
            let earlier = scope.uses.watches.len();
            scope.condition(until, &place.field("until"));
            scope.uses.watches[earlier..].iter_mut().for_each(|watch| watch.in_until = true);
        }
        let enter = scope.actions(&stage.actions, &place.field("do"));
        let mut movement = stage.movement.clone().unwrap_or_default();
        scope.movement(&mut movement, &place.field("move"));
        Stage { place, enter, movement, until }
    };
    let stages = script.iter().enumerate().map(link).collect();
    scope.context.span = Span::State;
    Some(stages)
}
