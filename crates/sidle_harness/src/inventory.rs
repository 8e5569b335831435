//! What a level has in play: its behaviours, tiles, tags, signals and names.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sidle::format::{
    Access, Action, ActorName, Behaviour, BehaviourId, Effects, Node, Place, Ref, Rule, Start,
    StateId,
};
use sidle::{Level, TagSet, Tile};

use crate::graph::reachable;

/// Nodes of a syntax tree, each with its place.
pub(crate) type Nodes<'a> = [(Node<'a>, Place)];

pub(crate) struct Inventory<'a> {
    pub level: &'a Level,
    /// For each behaviour of the catalog.
    pub nodes: Vec<Vec<(Node<'a>, Place)>>,
    /// The behaviours that are placed, and those that they spawn.
    pub behaviours: Vec<BehaviourId>,
    pub spawned: Vec<BehaviourId>,
    /// Of all the behaviours in play.
    pub effects: Effects,
    /// The signals that they emit.
    pub signals: BTreeSet<&'a str>,
    /// For each behaviour of the catalog, how many actors the level places.
    placed: Vec<usize>,
    tiles: OnceCell<Vec<Tile>>,
    starts: OnceCell<FxHashMap<ActorName, Start>>,
}

impl<'a> Inventory<'a> {
    pub fn of(level: &'a Level) -> Self {
        let catalog = level.catalog();
        let nodes: Vec<_> = catalog.behaviours().map(|(_, it)| it.nodes()).collect();
        let starts = level.starts().iter().map(|start| level.behaviour_of(start));
        let spawned_by = |maker: BehaviourId| spawns(&nodes[maker.index()]);
        let behaviours = Vec::from_iter(reachable(starts, spawned_by));
        let mut placed = vec![0; nodes.len()];
        for start in level.starts() {
            placed[level.behaviour_of(start).index()] += 1;
        }
        Self {
            level,
            placed,
            spawned: behaviours.iter().copied().flat_map(spawned_by).collect(),
            effects: behaviours.iter().map(|&id| catalog[id].uses.effects).collect(),
            signals: behaviours.iter().flat_map(|id| emitted(&nodes[id.index()])).collect(),
            behaviours,
            nodes,
            tiles: OnceCell::new(),
            starts: OnceCell::new(),
        }
    }

    pub fn in_play(&self) -> impl Iterator<Item = (&'a Behaviour, &Nodes<'a>)> {
        self.behaviours.iter().map(|&id| (&self.level.catalog()[id], &self.nodes[id.index()][..]))
    }

    /// Each `Spawn` that makes this behaviour.
    pub fn spawns_of(&self, id: BehaviourId) -> impl Iterator<Item = &'a Action> {
        self.in_play().flat_map(|(_, nodes)| nodes).filter_map(move |(node, _)| match *node {
            Node::Action(action @ Action::Spawn { behaviour, .. }) if behaviour.id == id => {
                Some(action)
            }
            _ => None,
        })
    }

    /// The behaviours that the level itself places.
    pub fn placed(&self) -> impl Iterator<Item = &'a Behaviour> {
        let behaviours = self.level.catalog().behaviours();
        behaviours.filter(|(id, _)| self.placed[id.index()] > 0).map(|(_, behaviour)| behaviour)
    }

    /// Whether a step of some behaviour in play may push its actors.
    pub fn is_pushed(&self, behaviour: &Behaviour) -> bool {
        behaviour.body.is_cell()
            && self.effects.writes(Access::PUSHED)
            && self.in_play().any(|(other, _)| other.pushes().meets(behaviour.tags()))
    }

    /// The most actors of a behaviour that there can be, unless it is spawned.
    pub fn most(&self, id: BehaviourId) -> Option<usize> {
        (!self.spawned.contains(&id)).then_some(self.placed[id.index()])
    }

    /// The kinds of tile that are on the map, or that play may put there.
    pub fn tiles(&self) -> &[Tile] {
        self.tiles.get_or_init(|| {
            let map = self.level.map();
            let mut is_used = vec![self.effects.writes(Access::TILES); map.kinds().len()];
            for &kind in map.cells() {
                is_used[usize::from(kind)] = true;
            }
            map.kinds().iter().zip(is_used).filter_map(|(it, used)| used.then_some(*it)).collect()
        })
    }

    /// The tags that its actors and their segments may have.
    pub fn actor_tags(&self) -> TagSet {
        self.in_play().map(|(behaviour, _)| tags_with_tail(behaviour)).collect()
    }

    /// The tags that its tiles may have.
    pub fn tile_tags(&self) -> TagSet {
        self.tiles().iter().map(|tile| tile.tags).collect()
    }

    /// The names of the buttons that something reads.
    pub fn buttons(&self) -> impl Iterator<Item = &'a str> {
        self.in_play().flat_map(|(_, nodes)| nodes).filter_map(|(node, _)| match node {
            Node::Button(button) => Some(&*button.text),
            _ => None,
        })
    }

    /// The actor that the level places under this name.
    pub fn start(&self, name: ActorName) -> Option<Start> {
        let by_name = || self.level.starts().iter().map(|start| (start.name, *start)).collect();
        self.starts.get_or_init(by_name).get(&name).copied()
    }

    /// Whether an actor has this name at the start, or may get it when it is spawned.
    pub fn has_actor(&self, name: ActorName) -> bool {
        let catalog = self.level.catalog();
        let stem = |&id: &BehaviourId| Some(catalog.actor_named(&catalog[id].name)?.stem);
        self.start(name).is_some() || self.spawned.iter().any(|id| stem(id) == Some(name.stem))
    }
}

fn emitted<'a>(nodes: &Nodes<'a>) -> Vec<&'a str> {
    let mut signals = Vec::new();
    for (emitter, _) in nodes.iter().filter(|(node, _)| node.own_effects().writes(Access::SIGNALS))
    {
        emitter.for_each_child(|_, child| {
            if let Node::Signal(signal) = child {
                signals.push(&*signal.text);
            }
        });
    }
    signals
}

pub(crate) fn spawns(nodes: &Nodes) -> impl Iterator<Item = BehaviourId> {
    nodes.iter().filter_map(|(node, _)| match node {
        Node::Spawned(behaviour) => Some(behaviour.id),
        _ => None,
    })
}

/// For a `Spawn`: what it makes, and the state that this starts in.
pub(crate) fn first_state(action: &Action) -> Option<(BehaviourId, StateId)> {
    let Action::Spawn { behaviour, state, .. } = action else { return None };
    Some((behaviour.id, state.as_ref().map_or_else(StateId::default, |state| state.id)))
}

/// All that some nodes read and write.
pub(crate) fn effects(nodes: &Nodes) -> Effects {
    nodes.iter().map(|(node, _)| node.own_effects()).collect()
}

/// The tags that its actors and their segments may have.
pub(crate) fn tags_with_tail(behaviour: &Behaviour) -> TagSet {
    behaviour.tags() | if behaviour.has_tail() { TagSet::TAIL } else { TagSet::NONE }
}

/// For each state, whether a chain of rules that `can_fire` leads there from one of `starts`.
pub(crate) fn reachable_states(
    behaviour: &Behaviour,
    starts: impl IntoIterator<Item = StateId>,
    can_fire: impl Fn(&Rule) -> bool,
) -> Vec<bool> {
    let gotos = |rules: &[Rule]| {
        let gotos = rules.iter().filter_map(|rule| rule.goto.filter(|_| can_fire(rule)));
        // `Previous` leads to a state that was reached already, or else to the start.
        Vec::from_iter(gotos.map(|goto| goto.state(StateId::default())))
    };
    let starts = starts.into_iter().chain(gotos(&behaviour.rules));
    let reached = reachable(starts, |state| gotos(&behaviour.states[state.index()].rules));
    (0..behaviour.states.len()).map(|index| reached.contains(&StateId::new(index))).collect()
}

/// The tags that a word itself names.
pub(crate) fn tags_named<'a>(word: Node<'a>) -> Vec<&'a Ref<TagSet>> {
    let mut tags = Vec::new();
    word.for_each_child(|_, child| {
        if let Node::Tag(tag) = child {
            tags.push(tag);
        }
    });
    tags
}

/// If a word looks only at actors and only tiles have its tag, or the other way round: the cause, and the word to use.
pub(crate) fn misplaced_tag(
    word: Node,
    tag: &Ref<TagSet>,
    [of_actors, of_tiles]: [TagSet; 2],
) -> Option<[String; 2]> {
    let effects = word.own_effects();
    let (asked, have, instead) = match (of_actors.meets(tag.id), of_tiles.meets(tag.id)) {
        (true, false) if !effects.reads(Access::TAGGED) => ("tiles", "actors", "Touches"),
        (false, true) if !effects.reads(Access::TILES) => ("actors", "tiles", "OnTile"),
        _ => return None,
    };
    let unnamed = if matches!(word, Node::Variable(_)) { "count" } else { "Count" };
    let (word, name) = (word.word().map_or(unnamed, |word| word.name), &tag.text);
    let cause = format!("`{word}` asks about {asked}, and only {have} have the tag `{name}`");
    Some([cause, format!("use `{instead}({name:?})`")])
}
