//! Whether a condition can be satisfied: what a level's files rule out for one actor, whatever the
//! inputs and the seed.

use std::ops::RangeInclusive;

use sidle::format::{
    Access, Action, Behaviour, BehaviourId, Condition, Heading, Node, Number, Quantity, Ref, Start,
    State, Target, Template, Value, cells_covered,
};
use sidle::{TagSet, Tile};

use crate::inventory::{Inventory, first_state, reachable_states, tags_with_tail};

/// In a level that writes anything else, such as tiles or other actors, nothing is ruled out.
const MODELLED_WRITES: Access = Access::OWN
    .union(Access::SHARED)
    .union(Access::SIGNALS)
    .union(Access::SPAWNS)
    .union(Access::PUSHED)
    .union(Access::WIN)
    .union(Access::LOSE);

/// The actor that an expectation is about.
pub(super) struct ActorAnalysis<'a> {
    inventory: &'a Inventory<'a>,
    name: String,
    behaviour: &'a Behaviour,
    /// `None` for a spawn.
    placed: Option<(Start, &'a Template)>,
    /// Each `Spawn` that may have made it.
    spawns: Vec<&'a Action>,
    /// For each state, whether it may get there.
    reaches: Vec<bool>,
    /// The tags that other actors and their segments may have.
    others: TagSet,
}

impl<'a> ActorAnalysis<'a> {
    /// `None` if no actor can have this name.
    pub fn named(name: &str, inventory: &'a Inventory<'a>) -> Option<Self> {
        let level = inventory.level;
        let catalog = level.catalog();
        let key = catalog.actor_named(name).filter(|&key| inventory.has_actor(key))?;
        let placed = inventory.start(key).map(|it| (it, &level.templates()[it.template.index()]));
        let id = match placed {
            Some((_, template)) => template.behaviour.id,
            None => catalog.behaviour_named(catalog.stem(key.stem))?,
        };
        let has_others = |&&other: &&BehaviourId| other != id || inventory.most(id) != Some(1);
        let others = inventory.behaviours.iter().filter(has_others);
        let behaviour = &catalog[id];
        let mut analysis = Self {
            inventory,
            name: name.into(),
            behaviour,
            placed,
            spawns: inventory.spawns_of(id).filter(|_| placed.is_none()).collect(),
            reaches: vec![true; behaviour.states.len()],
            others: others.map(|&other| tags_with_tail(&catalog[other])).collect(),
        };
        let spawned_in = analysis.spawns.iter().filter_map(|spawn| Some(first_state(spawn)?.1));
        let firsts = spawned_in.chain(placed.map(|(_, template)| template.first_state()));
        analysis.reaches =
            reachable_states(behaviour, firsts, |it| analysis.why_never(&it.when, true).is_none());
        Some(analysis)
    }

    /// Why a condition never has the value `wanted`, if that is certain.
    pub fn why_never(&self, condition: &Condition, wanted: bool) -> Option<String> {
        use Condition::*;
        if !MODELLED_WRITES.contains(self.inventory.effects.writes) {
            return None;
        }
        match (condition, wanted) {
            (Not(inner), _) => self.why_never(inner, !wanted),
            (All(parts), true) | (Any(parts), false) => {
                parts.iter().find_map(|part| self.why_never(part, wanted))
            }
            (Any(parts), true) | (All(parts), false) => {
                let causes = parts.iter().map(|part| self.why_never(part, wanted));
                let mut causes: Vec<_> = causes.collect::<Option<_>>()?;
                causes.dedup();
                Some(if parts.is_empty() {
                    "a list is empty".into()
                } else {
                    causes.join(", and ")
                })
            }
            (Becomes(edge), true) => self.why_never(&edge.condition, true),
            (Grounded, false) => self.because(
                self.behaviour.body.is_cell(),
                "is a Cell actor, and so always `Grounded`",
            ),
            (Always, false) => Some("`Always` always holds".into()),
            (InState(listed), _) => {
                let is_listed = |state: &State| listed.iter().any(|it| it.text == state.name);
                let which = if wanted { "that is listed" } else { "but those listed" };
                let never = self.states().all(|state| is_listed(state) != wanted);
                self.because(never, &format!("has no way to any state {which}"))
            }
            (AtLeast(a, b), _) => {
                let (a, b) = (self.bounds(a), self.bounds(b));
                match wanted {
                    true => (a.end() < b.start()).then(|| {
                        format!("what is at most {} never reaches {}", a.end(), b.start())
                    }),
                    false => (a.start() >= b.end()).then(|| {
                        format!("what is at least {} is never under {}", a.start(), b.end())
                    }),
                }
            }
            (Is(formula), _) if self.constant(formula).is_some() => {
                let is_zero = self.constant(formula) == Some(Number::ZERO);
                (is_zero == wanted).then(|| {
                    format!("its formula is {} 0", if wanted { "always" } else { "never" })
                })
            }
            (_, true) => self.why_never_holds(condition),
            (_, false) => None,
        }
    }

    fn why_never_holds(&self, condition: &Condition) -> Option<String> {
        use Condition::*;
        let behaviour = self.behaviour;
        if let Some(cause) = self.why_formula_fails(Node::Condition(condition)) {
            return Some(cause);
        }
        match condition {
            Blocked => {
                self.because(behaviour.body.is_cell() && !behaviour.has_a_move(), "has no move")
            }
            Moved => {
                let moves = behaviour.uses.effects.writes(Access::POSITION)
                    || self.inventory.is_pushed(behaviour);
                self.because(!moves, "has no move")
            }
            AtEdge => {
                let wraps = behaviour.body.motor().wraps()
                    && behaviour.body.size() == 1
                    && self.inventory.level.map().wraps();
                self.because(!behaviour.can_move(), "has no move")
                    .or_else(|| self.because(wraps, "wraps round the map's edge"))
            }
            Steps(count) => {
                let needs_one = self.constant(count).is_some_and(|count| count >= Number::ONE);
                self.because(needs_one && !behaviour.has_a_move(), "has no move")
            }
            Arrived => {
                let is_there =
                    |node| matches!(node, Node::Target(it) if self.why_missing(it).is_none());
                let mut aims = behaviour.moves().filter_map(|movement| {
                    movement
                        .heading()
                        .map(Node::Heading)
                        .or(movement.attachment().map(Node::Target))
                });
                let never = !aims.any(|aim| aim.any(&is_there));
                self.because(never, "has no heading with a target that is ever there")
            }
            Finished => {
                let ends = |state: &State| state.stages.iter().all(|stage| stage.until.is_some());
                self.because(!self.states().any(ends), "has no script that ends")
            }
            Touches(tag) => self.why_untouched(tag),
            TailTouches(tag) => {
                self.because(!behaviour.has_tail(), "has no tail").or_else(|| self.why_alone(tag))
            }
            OnTile(tag) => self.why_never_on(tag),
            Ledge if !behaviour.body.motor().is_side_on() => {
                let is_flat = !self.inventory.tiles().iter().any(|tile| self.is_raised(tile));
                is_flat.then(|| "the map is flat".into())
            }
            FacedBy(Target::Cell(..) | Target::Home | Target::Waypoint) => {
                Some("a place faces nowhere".into())
            }
            Within { of, .. }
            | InBox { of, .. }
            | Sees { of, .. }
            | InLine { of, .. }
            | FacedBy(of)
            | CanReach(of)
            | Free(
                Heading::Toward(of) | Heading::Away(of) | Heading::Path(of) | Heading::Flee(of),
            ) => self.why_missing(of),
            Chance(share) => {
                (self.constant(share) == Some(Number::ZERO)).then(|| "the chance is 0".into())
            }
            Signal(signal) => self.why_unheard(&signal.text),
            Cleared(tag) => self.why_uncleared(tag),
            _ => None,
        }
    }

    /// A formula among a word's own numbers asks about a target that is never there.
    fn why_formula_fails(&self, node: Node) -> Option<String> {
        let mut cause = None;
        node.for_each_child(|_, child| match (node, child) {
            _ if cause.is_some() => {}
            (Node::Variable(_), Node::Target(target)) => cause = self.why_missing(target),
            (_, Node::Value(..) | Node::Variable(_)) => cause = self.why_formula_fails(child),
            _ => {}
        });
        cause
    }

    fn why_missing(&self, target: &Target) -> Option<String> {
        self.why_missing_with(target, self.placed.and_then(|(_, it)| it.player.as_deref()))
    }

    /// `player` is what the level has `Player` stand for.
    fn why_missing_with(&self, target: &Target, player: Option<&Target>) -> Option<String> {
        match (target, player) {
            (Target::Player, Some(given)) => self.why_missing_with(given, None),
            (Target::Player, None) => (!self.others.meets(TagSet::PLAYER)).then(|| {
                let name = &self.name;
                format!(
                    "its target is `Player`, and no actor other than `{name}` has the tag `player`"
                )
            }),
            (Target::Nearest(tag) | Target::Toucher(tag), _) => self.why_alone(tag),
            (Target::Parent, _) => {
                let has_none = self.placed.is_some_and(|(_, it)| it.parent.is_none());
                self.because(has_none, "isn't spawned, and its entry has no `parent`")
            }
            (Target::Sender(signal), _) => self.why_unheard(&signal.text),
            (Target::Named(name), _) => (!self.inventory.has_actor(name.id))
                .then(|| format!("the level has no actor `{name}`")),
            (Target::Waypoint, _) => {
                let gives_one = |spawn: &&Action| matches!(spawn, Action::Spawn { route, .. } if !route.is_empty());
                let has_route = self.placed.is_some_and(|(_, it)| !it.route.is_empty())
                    || self.spawns.iter().any(gives_one);
                self.because(!has_route, "has no route, and so no `Waypoint`")
            }
            (Target::Remembered, _) => {
                let remembers = self.behaviour.uses.effects.writes(Access::REMEMBERED);
                self.because(!remembers, "never does `Remember`")
            }
            (
                Target::Ahead { of, .. }
                | Target::Offset { of, .. }
                | Target::Spot { near: of, .. },
                _,
            ) => self.why_missing_with(of, player),
            (Target::Mirror { of, through }, _) => {
                [of, through].into_iter().find_map(|part| self.why_missing_with(part, player))
            }
            _ => None,
        }
    }

    fn why_alone(&self, tag: &Ref<TagSet>) -> Option<String> {
        (!self.others.meets(tag.id))
            .then(|| format!("no actor other than `{}` has the tag `{tag}`", self.name))
    }

    fn why_unheard(&self, signal: &str) -> Option<String> {
        (!self.inventory.signals.contains(signal))
            .then(|| format!("nothing emits the signal `{signal}`"))
    }

    /// A tile is touched only by bumping into it.
    fn why_untouched(&self, tag: &Ref<TagSet>) -> Option<String> {
        let alone = self.why_alone(tag)?;
        let stops =
            |tile: &Tile| tile.tags.meets(self.behaviour.blocked_by()) || self.is_raised(tile);
        if self.tiles_with(tag.id).next().is_none() {
            Some(alone)
        } else if self.tiles_with(tag.id).any(stops) {
            self.because(!self.behaviour.can_move(), "has no move, and so bumps no tile")
        } else {
            Some(format!(
                "`{tag}` is a tile that doesn't block `{}`, and only a bump touches a tile; use `OnTile({:?})`",
                self.name, tag.text
            ))
        }
    }

    fn why_never_on(&self, tag: &Ref<TagSet>) -> Option<String> {
        if self.tiles_with(tag.id).next().is_none() {
            return Some(format!("no tile has the tag `{tag}`"));
        }
        // A spawn may appear on any tile, and a body may be pushed onto one.
        let (start, _) = self.placed.filter(|_| self.behaviour.body.is_cell())?;
        let map = self.inventory.level.map();
        let mut under = cells_covered(start.at, None, self.behaviour.body.size());
        if under.any(|cell| map.tile(cell).is_none_or(|tile| tile.tags.meets(tag.id))) {
            return None;
        }
        let blocks = |tile: &Tile| self.states().all(|state| state.blocked_by.meets(tile.tags));
        if self.tiles_with(tag.id).all(blocks) {
            return Some(format!(
                "`{tag}` is a tile that always blocks `{}`; for a bump, use `Touches({:?})`",
                self.name, tag.text
            ));
        }
        self.why_never_holds(&Condition::Moved)
    }

    fn why_uncleared(&self, tag: &Ref<TagSet>) -> Option<String> {
        if !self.inventory.actor_tags().meets(tag.id) {
            return Some(format!("no actor has the tag `{tag}`"));
        }
        let behaviour = self.inventory.placed().find(|behaviour| {
            behaviour.states.iter().all(|state| state.tags.meets(tag.id))
                && !behaviour.uses.effects.writes(Access::PRESENCE)
        })?;
        Some(format!("`{}` has the tag `{tag}`, and never leaves", behaviour.name))
    }

    /// The least and the most that it can be.
    fn bounds(&self, quantity: &Quantity) -> RangeInclusive<Number> {
        match quantity {
            Quantity::Value(value) => match self.constant(value) {
                Some(number) => number..=number,
                None => Number::from_billionths(i64::MIN)..=Number::MAX,
            },
            Quantity::Count(tag) => {
                let catalog = self.inventory.level.catalog();
                let holders = self.inventory.behaviours.iter();
                let holders = holders.filter(|&&id| tags_with_tail(&catalog[id]).meets(tag.id));
                let most: Option<usize> = holders.map(|&id| self.inventory.most(id)).sum();
                let most = most.filter(|&most| most == 0 || tag.id != TagSet::TAIL);
                Number::ZERO..=most.map_or(Number::MAX, |most| Number::whole(most as i32))
            }
        }
    }

    /// A number's value, if it is known and play can't change it.
    fn constant(&self, value: &Value) -> Option<Number> {
        let catalog = self.inventory.level.catalog();
        let is_fixed = !catalog.is_written(self.behaviour, value);
        match self.placed {
            Some((_, template)) if is_fixed => Some(template.number(value, catalog)),
            _ => value.constant(),
        }
    }

    fn states(&self) -> impl Iterator<Item = &State> {
        self.behaviour.states.iter().zip(&self.reaches).filter_map(|(it, is)| is.then_some(it))
    }

    fn tiles_with(&self, tag: TagSet) -> impl Iterator<Item = &Tile> {
        self.inventory.tiles().iter().filter(move |tile| tile.tags.meets(tag))
    }

    fn is_raised(&self, tile: &Tile) -> bool {
        self.inventory.tiles().iter().any(|other| other.height < tile.height)
    }

    /// A cause that says something of the actor, if it `is_so`.
    fn because(&self, is_so: bool, predicate: &str) -> Option<String> {
        is_so.then(|| format!("`{}` {predicate}", self.name))
    }
}
