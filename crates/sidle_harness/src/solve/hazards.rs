//! Finds the actors that can do nothing to a run but lose it.
//!
//! Invariant: inputs that win with these actors also win without them. So a level that can't be won
//! without them can't be won at all, and that takes far fewer states to show. Any doubt keeps an actor.

use sidle::format::{
    Access, Action, Behaviour, BehaviourId, Condition, Effects, Heading, Node, Rule, State,
};
use sidle::{Entity, Level, Sim, TagSet};

use crate::graph::reachable;
use crate::inventory::{Inventory, effects, spawns, tags_with_tail};

/// What one actor writes and another reads, where the two are matched up here.
const CHANNELS: Access = Access::SIGNALS.union(Access::SHARED);
/// An actor that writes anything else, such as a win or a tile, is always kept.
const MODELLED_WRITES: Access =
    Access::OWN.union(CHANNELS).union(Access::SPAWNS).union(Access::LOSE);
/// An actor that reads anything else is taken to depend on every other.
const MODELLED_READS: Access = Access::OWN
    .union(CHANNELS)
    .union(Access::INPUT)
    .union(Access::TILES)
    .union(Access::TAGGED)
    .union(Access::TOUCHES)
    .union(Access::CLEARED)
    .union(Access::BLOCKERS);

/// How a behaviour's actors bear on others, apart from the rules that only lose on contact.
struct Influence<'a> {
    /// Its `tags` include those that block it.
    effects: Effects,
    /// Those by which others find it.
    tags: TagSet,
    spawns: Vec<BehaviourId>,
    states: &'a [State],
    /// Those on `Path` are planned for together, whichever of them blocks which.
    is_on_path: bool,
}

impl<'a> Influence<'a> {
    fn of(behaviour: &'a Behaviour) -> Self {
        let nodes = behaviour.nodes_with(|rule| !is_fatal_touch(rule));
        let mut effects = effects(&nodes);
        effects.tags |= behaviour.blocked_by();
        Self {
            effects,
            tags: tags_with_tail(behaviour),
            spawns: spawns(&nodes).collect(),
            states: &behaviour.states,
            is_on_path: nodes
                .iter()
                .any(|(node, _)| matches!(node, Node::Heading(Heading::Path(_)))),
        }
    }

    fn is_always_kept(&self) -> bool {
        !MODELLED_WRITES.contains(self.effects.writes)
    }

    /// Whether its actors can change what those of the behaviour `id` do.
    fn affects(&self, id: BehaviourId, other: &Self) -> bool {
        !MODELLED_READS.contains(other.effects.reads)
            || self.tags.meets(other.effects.tags)
            || other.effects.reads(self.effects.writes & CHANNELS)
            || self.spawns.contains(&id)
            || (self.is_on_path && other.is_on_path)
            || self.may_fill_a_state_of(other)
    }

    fn may_fill_a_state_of(&self, other: &Self) -> bool {
        let mut limited = other.states.iter().filter(|state| state.limit.is_some());
        limited.any(|limited| self.states.iter().any(|state| state.name == limited.name))
    }
}

/// A rule that fires on no tick of a run that wins, and that fewer actors can't make fire.
fn is_fatal_touch(rule: &Rule) -> bool {
    use Condition::{All, Any, Blocked, Touches};
    let is_contact = |node| {
        matches!(node, Node::Tag(_) | Node::Condition(Touches(_) | Blocked | All(_) | Any(_)))
    };
    // Only a plain `Lose` is sure to lose.
    rule.actions.iter().any(|action| matches!(action, Action::Lose))
        && !Node::Condition(&rule.when).any(&|node| !is_contact(node))
}

/// For each behaviour, whether it is always kept, or can affect one that matters.
fn what_matters(level: &Level) -> Vec<bool> {
    let mut all = Vec::from_iter(level.catalog().behaviours().map(|(_, it)| Influence::of(it)));
    for template in level.templates().iter().filter(|template| template.player.is_some()) {
        all[template.behaviour.id.index()].effects.reads |= Access::ACTORS;
    }
    let behaviours = Inventory::of(level).behaviours;
    let all = &all;
    let in_play = || behaviours.iter().copied();
    let kept = reachable(in_play().filter(|id| all[id.index()].is_always_kept()), |kept| {
        in_play().filter(move |id| all[id.index()].affects(kept, &all[kept.index()]))
    });
    (0..all.len()).map(|index| kept.contains(&BehaviourId::new(index))).collect()
}

/// Takes them out of a run, and says whether there were any.
pub(super) fn remove(sim: &mut Sim) -> bool {
    let matters = what_matters(sim.level());
    let catalog = sim.level().catalog();
    let is_hazard = |name| catalog.behaviour_named(name).is_some_and(|id| !matters[id.index()]);
    let hazards = sim.actors().filter(|actor| is_hazard(&actor.behaviour().name));
    let hazards: Vec<Entity> = hazards.map(|actor| actor.entity()).collect();
    for &hazard in &hazards {
        sim.despawn(hazard);
    }
    !hazards.is_empty()
}

#[cfg(test)]
mod tests {
    use sidle::format::{Loader, MemoryFiles, Stream};
    use sidle::tooling::SimTools;
    use sidle::{Compass, Outcome};

    use super::*;
    use crate::{Wanted, find_files};

    /// Whether `h` is taken out, beside an `x` that wins. `m` is only a go-between.
    fn is_removed(x: &str, h: &str, entry: &str) -> bool {
        let text = format!(
            r#"(map: ["..."], shared: {{ "n": 0 }}, behaviours: {{
                "winner": (tags: [], blocked_by: [], rules: [(when: Touches("m"), do: [Win])]),
                "x": (extends: "winner", {x}),
                "m": (tags: ["m"], blocked_by: ["door"], shared: {{ "n": 0 }}),
                "h": (tags: ["h"], {h}),
            }}, actors: [
                (behaviour: "x", at: (0, 0), {entry}), (behaviour: "m", at: (1, 0)), (behaviour: "h", at: (2, 0)),
            ])"#
        );
        let level = Loader::new(MemoryFiles::default().with("a.ron", text)).level("a.ron");
        let mut sim = Sim::new(level.unwrap_or_else(|faults| panic!("{faults}"))).unwrap();
        remove(&mut sim);
        assert!(sim.actor("x").is_some() && sim.actor("m").is_some());
        sim.actor("h").is_none()
    }

    fn rule(when: &str, actions: &str) -> String {
        format!("rules: [(when: {when}, do: [{actions}])]")
    }

    #[test]
    fn an_actor_goes_if_it_can_only_lose_the_run() {
        assert!(is_removed(&rule(r#"Any([Blocked, Touches("h")])"#, "Lose"), "", ""));
        assert!(is_removed("", &rule(r#"Sees(range: 3, of: Named("x"))"#, "Lose"), ""));
        assert!(is_removed("", &rule("Always", r#"Emit("s"), Set("n", 1), Respawn"#), ""));
    }

    #[test]
    fn an_actor_stays_if_it_writes_anything_that_is_not_modelled() {
        for writes in
            [Access::TILES, Access::ACTORS, Access::HOST, Access::from_bits_retain(1 << 31)]
        {
            let effects = Effects { writes, ..Effects::default() };
            assert!(
                Influence {
                    effects,
                    tags: TagSet::NONE,
                    spawns: Vec::new(),
                    states: &[],
                    is_on_path: false
                }
                .is_always_kept()
            );
        }
    }

    #[test]
    fn on_each_shipped_level_the_others_do_the_same_until_the_run_is_lost() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../levels");
        let mut compared = 0;
        for path in find_files(&[folder.into()], Wanted::Everything) {
            let level = Loader::default().level(path.unwrap()).unwrap();
            for seed in 0..4 {
                let [mut whole, mut part] = [(); 2].map(|()| Sim::new(level.clone()).unwrap());
                let (mut stream, has_hazards) = (Stream::new(seed, "", 0), remove(&mut part));
                while has_hazards && whole.run().tick() < 300 && part.actors().count() > 0 {
                    let input = (stream.below(16) == 0).then(|| Compass::ALL[stream.below(8)]);
                    let [outcome, without] = [&mut whole, &mut part].map(|sim| {
                        input.into_iter().for_each(|input| sim.send(input));
                        sim.force_tick().unwrap()
                    });
                    if outcome == Outcome::Lost {
                        break;
                    }
                    assert_eq!(outcome, without, "{}", level.place());
                    for actor in part.actors() {
                        let twin = whole.actor(&actor.name().to_string()).unwrap();
                        assert_eq!(actor.pose(), twin.pose(), "{}", level.place());
                        compared += 1;
                    }
                    if outcome == Outcome::Won {
                        break;
                    }
                }
            }
        }
        assert!(compared > 10_000, "{compared}");
    }

    #[test]
    fn an_actor_stays_if_it_may_help() {
        let (emits, none) = (rule("Always", r#"Emit("s")"#), String::new);
        let when = |condition| rule(condition, "Turn(Left)");
        let on_path = || "move: Step(speed: 1, heading: Path(Home))".to_owned();
        let cases = [
            (when(r#"Touches("h")"#), none()),
            (when(r#"Cleared("h")"#), none()),
            (when(r#"Within(range: 1, of: Ahead(of: Nearest("h"), by: 1))"#), none()),
            (when(r#"Within(range: 1, of: Named("h"))"#), none()),
            (when(r#"AtLeast(Count("tail"), 1)"#), "tail: 1".into()),
            (when("Within(range: 1)"), r#"states: { "a": (), "b": (tags: ["player"]) }"#.into()),
            (when(r#"Signal("s")"#), emits.clone()),
            (when(r#"FacedBy(Sender("s"))"#), emits),
            (when(r#"AtLeast("n", 1)"#), rule("Always", r#"Add("n", 1)"#)),
            (rule(r#"Not(Touches("h"))"#, "Lose"), none()),
            (rule(r#"All([Touches("h"), Chance(0.5)])"#, "Lose"), none()),
            (rule("Always", "Respawn"), none()),
            (rule("Always", "Teleport(Home)"), none()),
            (rule("Always", r#"Spawn(behaviour: "h")"#), none()),
            (r#"states: { "a": (), "b": (blocked_by: ["h"]) }"#.into(), none()),
            (r#"script: [(until: Touches("h"))]"#.into(), none()),
            ("body: Upright".into(), none()),
            (r#"move: Step(speed: 1, pushes: ["h"])"#.into(), none()),
            (none(), r#"move: Step(speed: 1, pushes: ["m"])"#.into()),
            (none(), rule("Always", "Win")),
            (on_path(), on_path()),
            (r#"states: { "a": (), "b": (limit: 1) }"#.into(), r#"states: { "b": () }"#.into()),
            (none(), rule("Always", r#"Spawn(behaviour: "m")"#)),
            (none(), r#"states: { "a": (tags: ["door"]) }"#.into()),
        ];
        for (x, h) in cases {
            assert!(!is_removed(&x, &h, ""), "{x} / {h}");
        }
        assert!(!is_removed(&when("Within(range: 1)"), "", r#"player: Nearest("h")"#));
    }
}
