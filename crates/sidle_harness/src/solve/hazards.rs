//! Finds the actors that can do nothing to a run but lose it.
//!
//! Invariant: inputs that win with these actors also win without them. So a level that can't be won
//! without them can't be won at all, and that takes far fewer states to show. Any doubt keeps an actor.

use rustc_hash::FxHashSet;
use sidle::format::{Action, Behaviour, BehaviourId, Condition, Heading, Param, Rule, Target};
use sidle::{Entity, Level, Sim, TagSet};

use crate::terms::{self, Word, Words};

/// The ways in which one behaviour's actors can reach another's, or be reached.
#[derive(Clone, Copy, Default)]
struct Channels {
    tags: TagSet,
    signals: bool,
    shared: bool,
}

/// What a behaviour has to do with others.
#[derive(Default)]
struct Ties {
    wins: bool,
    gives: Channels,
    /// Apart from what only makes it lose.
    minds: Channels,
    /// It depends on others in some way that isn't followed up here.
    minds_all: bool,
    spawns: Vec<BehaviourId>,
}

impl Ties {
    fn of(behaviour: &Behaviour) -> Self {
        let mut ties = Self::default();
        ties.gives.tags = terms::tags(behaviour);
        if behaviour.has_tail() {
            ties.gives.tags |= TagSet::TAIL;
        }
        ties.minds.tags = behaviour.states.iter().map(|state| state.blocked_by).collect();
        ties.minds.shared = behaviour.uses.effects.reads(sidle::format::Access::SHARED);
        ties.minds_all = !behaviour.body.is_cell();
        Words::with_rules(behaviour, |rule| !is_fatal_touch(rule))
            .iter()
            .for_each(|it| ties.note(it));
        ties
    }

    fn note(&mut self, word: Word) {
        match word {
            Word::Tag(tag) => self.minds.tags |= tag.id,
            Word::Target(Target::Player) => self.minds.tags |= TagSet::PLAYER,
            Word::Target(Target::Sender(_)) | Word::Condition(Condition::Signal(_)) => {
                self.minds.signals = true
            }
            Word::Target(Target::Named(_))
            | Word::Action(Action::Respawn | Action::Teleport(_)) => self.minds_all = true,
            Word::Action(Action::Spawn { behaviour, .. }) => {
                self.minds_all = true;
                self.spawns.push(behaviour.id);
            }
            Word::Action(Action::Win) => self.wins = true,
            Word::Action(Action::Emit(_)) => self.gives.signals = true,
            Word::Action(Action::Set(param, _) | Action::Add(param, _)) => {
                self.gives.shared |= matches!(param.id, Param::Shared(_))
            }
            // A host's word may do anything.
            Word::Action(Action::Custom { .. })
            | Word::Condition(Condition::Custom { .. })
            | Word::Heading(Heading::Custom { .. }) => (self.wins, self.minds_all) = (true, true),
            Word::Action(_) | Word::Condition(_) | Word::Heading(_) | Word::Target(_) => {}
        }
    }

    fn reach(&self, id: BehaviourId, other: &Self) -> bool {
        let (gives, minds) = (self.gives, other.minds);
        other.minds_all
            || gives.tags.meets(minds.tags)
            || (gives.signals && minds.signals)
            || (gives.shared && minds.shared)
            || self.spawns.contains(&id)
    }
}

/// A rule that fires on no tick of a run that wins, and that fewer actors can't make fire.
fn is_fatal_touch(rule: &Rule) -> bool {
    let is_contact = |word| {
        use Condition::*;
        matches!(word, Word::Tag(_) | Word::Condition(Touches(_) | Blocked | All(_) | Any(_)))
    };
    rule.actions.iter().any(|action| matches!(action, Action::Lose))
        && Words::of_when(rule).iter().all(is_contact)
}

/// For each behaviour, whether it can win, or can reach one that matters.
fn what_matters(level: &Level) -> Vec<bool> {
    let mut ties = Vec::from_iter(level.catalog().behaviours().map(|(_, it)| Ties::of(it)));
    for template in level.templates().iter().filter(|template| template.player.is_some()) {
        ties[template.behaviour.id.index()].minds_all = true;
    }
    // One that is neither placed nor spawned has no say, whatever it would do.
    let placed = level.starts().iter().map(|start| level.behaviour_of(start));
    let in_play =
        FxHashSet::from_iter(placed.chain(ties.iter().flat_map(|ties| ties.spawns.clone())));
    for (id, _) in level.catalog().behaviours().filter(|(id, _)| !in_play.contains(id)) {
        ties[id.index()] = Ties::default();
    }
    let mut matters = Vec::from_iter(ties.iter().map(|ties| ties.wins));
    let mut open = Vec::from_iter((0..ties.len()).filter(|&index| matters[index]));
    while let Some(reached) = open.pop() {
        for (index, other) in ties.iter().enumerate() {
            if !matters[index] && other.reach(BehaviourId::new(reached), &ties[reached]) {
                matters[index] = true;
                open.push(index);
            }
        }
    }
    matters
}

/// Takes them out of a run, and says whether there were any.
pub(super) fn remove(sim: &mut Sim) -> bool {
    let (matters, catalog) = (what_matters(sim.level()), sim.level().catalog());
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
                        sim.tick().unwrap()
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
            (none(), rule("Always", "Win")),
            (none(), rule("Always", r#"Spawn(behaviour: "m")"#)),
            (none(), r#"states: { "a": (tags: ["door"]) }"#.into()),
        ];
        for (x, h) in cases {
            assert!(!is_removed(&x, &h, ""), "{x} / {h}");
        }
        assert!(!is_removed(&when("Within(range: 1)"), "", r#"player: Nearest("h")"#));
    }
}
