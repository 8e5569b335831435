//! What must be so in every level. `SIDLE_LEVELS=100000` tries more of them.

use std::path::PathBuf;

use sidle::format::{Access, Number, cell_of, cells_covered, cells_under};
use sidle::tooling::SimTools;
use sidle::{ActorView, IVec2, Note, Sim, Stride, TagSet};

use crate::generated::{Maker, Variety};
use crate::scene::level;

const TICKS: u32 = 60;
/// A slow tick is many steps of the body motor, so a level at a low rate gets fewer.
const SECONDS: u32 = 5;

type Verdict = Result<(), String>;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SIDLE_LEVELS").map_or(16, |count| count.parse().unwrap())
}

fn ticks(sim: &Sim) -> u32 {
    TICKS.min(SECONDS * sim.level().tick_rate())
}

/// Runs each level twice, doing `meddle` to one run before every tick, and `check`ing both after it.
/// Where anything may happen, the level is also edited now and then.
fn for_each_level(variety: Variety, meddle: impl Fn(&mut Sim), check: impl Fn(&Sim) -> Verdict) {
    for seed in seeds() {
        let mut maker = Maker::new(seed, variety);
        let mut sims = [0, 1].map(|_| Sim::new(level(&maker.level())).unwrap());
        for tick in 1..=ticks(&sims[0]) {
            if variety > Variety::Apart && seed / 4 % 2 == 1 && tick % 8 == 0 {
                maker.edit();
                let edited = level(&maker.level());
                sims.iter_mut().for_each(|sim| sim.reload(edited.clone()).unwrap());
            }
            meddle(&mut sims[1]);
            let input = maker.input();
            for sim in &mut sims {
                input.iter().for_each(|input| sim.send(input.clone()));
                sim.force_tick().unwrap();
            }
            let same = demand(sims[0].hash() == sims[1].hash(), || "the two runs differ".into());
            if let Err(trouble) = same.and_then(|()| check(&sims[0])) {
                panic!("seed {seed}, tick {tick}: {trouble}\n{}", maker.level());
            }
        }
    }
}

fn demand(holds: bool, trouble: impl FnOnce() -> String) -> Verdict {
    holds.then_some(()).ok_or_else(trouble)
}

fn each_actor(variety: Variety, is_sound: impl Fn(&Sim, ActorView) -> bool) {
    let check = |sim: &Sim| {
        sim.actors().try_for_each(|actor| {
            demand(is_sound(sim, actor), || format!("{} is at {:?}", actor.name(), actor.pose()))
        })
    };
    for_each_level(variety, |_| {}, check);
}

/// The cells of a Cell actor.
fn square(actor: ActorView) -> impl Iterator<Item = IVec2> {
    cells_covered(actor.pose().at, None, actor.behaviour().body.size())
}

fn changes_nothing(meddle: impl Fn(&mut Sim)) {
    for_each_level(Variety::Extreme, meddle, |_| Ok(()));
}

#[test]
fn every_number_stays_finite() {
    each_actor(Variety::Extreme, |_, actor| {
        let pose = actor.pose();
        pose.at.extend(pose.height).is_finite()
            && pose.facing.is_normalized()
            && actor.velocity().is_finite()
            && actor.tail().all(|segment| segment.at.extend(segment.height).is_finite())
    });
}

#[test]
fn no_actor_is_ever_inside_a_wall() {
    each_actor(Variety::Extreme, |sim, actor| {
        let (pose, map) = (actor.pose(), sim.world().resource::<sidle::Library>().map());
        // A spawn may start overlapping a wall, if it is wider than its maker, and is then eased out.
        let radius = actor
            .body()
            .filter(|_| actor.template().is_some())
            .map_or(0.0, |body| (body.physique.radius - 0.01).max(0.0));
        let clear = |cell| map.tile(cell).is_some_and(|tile| !tile.tags.meets(TagSet::WALL));
        cells_under(pose.at, radius).all(clear)
            && (actor.body().is_some() || square(actor).all(clear))
            && pose.height >= map.height(cell_of(pose.at))
    });
}

#[test]
fn no_actor_enters_a_rise_that_it_cannot_climb() {
    each_actor(Variety::Apart, |sim, actor| {
        let (pose, map) = (actor.pose(), sim.world().resource::<sidle::Library>().map());
        let climb = if actor.behaviour().climb == <_>::default() { 0.0 } else { 0.5 };
        match (actor.body(), sim.world().get::<Stride>(actor.entity())) {
            (Some(body), _) => cells_under(pose.at, body.physique.radius - 0.01)
                .all(|cell| map.height(cell) <= pose.height + climb),
            (None, step) => {
                let left = |step: &Stride| {
                    cells_covered(
                        step.previous_cell().as_vec2(),
                        None,
                        actor.behaviour().body.size(),
                    )
                };
                step.is_some_and(|step| {
                    left(step).any(|cell| pose.height <= map.height(cell) + climb)
                })
            }
        }
    });
}

#[test]
fn no_actor_enters_another_that_blocks_it() {
    let is_enemy = |actor: &ActorView| actor.state().tags == TagSet::ENEMY;
    let span = |actor: ActorView| {
        let feet = actor.pose().height;
        (feet, feet + actor.body().map_or(1.0, |body| body.physique.tallness()))
    };
    let keeps_out = |one: ActorView, other: ActorView| {
        let (here, there) = (one.pose().at, other.pose().at);
        // No two of these levels' actors reach so far, and most pairs are farther apart.
        if here.distance_squared(there) > 16.0 {
            return true;
        }
        let level = span(one).0.max(span(other).0) < span(one).1.min(span(other).1) - 0.01;
        match [one, other].map(|actor| actor.body().map(|body| body.physique.radius)) {
            [None, None] => square(one).all(|cell| square(other).all(|taken| taken != cell)),
            [Some(radius), None] => {
                !level
                    || cells_under(here, radius - 0.01)
                        .all(|cell| square(other).all(|taken| taken != cell))
            }
            // One that lands on another slides off, so only those that share a floor are held to it.
            [Some(a), Some(b)] if span(one).0 == span(other).0 => {
                a + b - here.distance(there) < a.min(b) / 2.0
            }
            _ => true,
        }
    };
    each_actor(Variety::Apart, |sim, actor| {
        let mut others = sim.actors().filter(|other| other.entity() != actor.entity());
        !is_enemy(&actor) || others.all(|other| !is_enemy(&other) || keeps_out(actor, other))
    });
}

#[test]
fn dropping_the_caches_changes_nothing() {
    changes_nothing(Sim::drop_caches);
}

#[test]
fn reloading_unchanged_files_changes_nothing() {
    changes_nothing(|sim| sim.reload(sim.level().clone()).unwrap());
}

#[test]
fn going_on_and_restoring_changes_nothing() {
    changes_nothing(|sim| {
        let saved = sim.save();
        sim.send(sidle::Input::SouthWest);
        (0..3).for_each(|_| drop(sim.force_tick()));
        sim.restore(&saved).unwrap();
    });
}

#[test]
fn following_an_actor_changes_nothing() {
    changes_nothing(|sim| {
        let next = sim.actors().nth(sim.run().tick() as usize % 20).map(|actor| actor.entity());
        sim.follow(next);
    });
}

#[test]
fn scrambling_the_tables_changes_nothing() {
    #[derive(bevy_ecs::component::Component)]
    struct Extra;

    changes_nothing(|sim| {
        let chosen: Vec<_> = sim
            .actors()
            .skip(sim.run().tick() as usize % 5)
            .step_by(3)
            .map(|actor| actor.entity())
            .collect();
        for entity in chosen {
            let mut entity = sim.world_mut().entity_mut(entity);
            if entity.take::<Extra>().is_none() {
                entity.insert(Extra);
            }
        }
    });
}

/// All that can be seen of a run, a line for each actor. `Debug` tells any two floats apart.
pub fn visible_state(sim: &Sim) -> Vec<String> {
    let describe = |actor: ActorView| {
        let motion = (actor.pose(), actor.body().map(|body| body.momentum), actor.smooth_pose(0.5));
        let facts = (actor.facts().moved(), actor.facts().blocked());
        let parts = (Vec::from_iter(actor.tail()), Vec::from_iter(actor.params()));
        format!("{} {} {motion:?} {facts:?} {parts:?}", actor.name(), actor.state().name)
    };
    let run = format!("{:?} {:?}", sim.run().outcome(), Vec::from_iter(sim.shared()));
    sim.actors().map(describe).chain([run]).collect()
}

#[test]
fn fast_paths_give_the_same_bits_as_general_ones() {
    for (seed, variety) in seeds().flat_map(|it| [(it, Variety::Apart), (it, Variety::Extreme)]) {
        let mut maker = Maker::new(seed, variety);
        let texts = [maker.level(), maker.level_without_fast_paths()];
        let mut sims = texts.map(|text| Sim::new(level(&text)).unwrap());
        for tick in 1..=ticks(&sims[0]) {
            let input = maker.input();
            for sim in &mut sims {
                if let Some(input) = &input {
                    sim.send(input.clone());
                }
                sim.force_tick().unwrap();
            }
            let [fast, general] = sims.each_ref().map(visible_state);
            for (fast, general) in fast.iter().zip(&general) {
                assert_eq!(fast, general, "seed {seed}, tick {tick}\n{}", maker.level());
            }
        }
    }
}

#[test]
fn some_levels_allow_every_fast_path_and_their_twins_allow_none() {
    let obstacles = |text: String| {
        let level = level(&text);
        let behaviours = || level.catalog().behaviours().map(|(_, behaviour)| behaviour);
        [
            !level.map().is_flat(),
            level.map().kinds().iter().any(|tile| tile.speed != Number::ONE),
            behaviours().any(|behaviour| !behaviour.body.is_cell()),
            behaviours().any(|behaviour| behaviour.has_tail()),
            level.templates().iter().any(|template| template.player.is_some()),
            level.catalog().tag_names(TagSet::ALL).count() >= 63,
        ]
    };
    let makers = || (0..16).map(|seed| Maker::new(seed, Variety::Extreme));
    let plain = makers().filter(|maker| obstacles(maker.level()) == [false; 6]);
    assert!(plain.count() >= 4);
    assert!(makers().all(|maker| obstacles(maker.level_without_fast_paths()) == [true; 6]));
}

/// `SIDLE_LEVELS=3000 SIDLE_FOLDER=/path cargo test -p sidle --test rules write_levels -- --ignored`
#[test]
#[ignore = "writes levels and replays on which to compare two builds"]
fn write_levels() {
    let folder = PathBuf::from(std::env::var_os("SIDLE_FOLDER").expect("SIDLE_FOLDER is not set"));
    std::fs::create_dir_all(&folder).unwrap();
    for seed in seeds() {
        let variety = if seed / 4 % 2 == 0 { Variety::Apart } else { Variety::Extreme };
        let mut maker = Maker::new(seed, variety);
        let text = maker.level();
        let ticks = ticks(&Sim::new(level(&text)).unwrap());
        let inputs = (1..=ticks).filter_map(|tick| Some(format!("({tick}, {}),", maker.input()?)));
        let inputs = String::from_iter(inputs);
        let replay = format!(r#"(level: "{seed}.ron", ticks: {ticks}, inputs: [{inputs}])"#);
        std::fs::write(folder.join(format!("{seed}.ron")), text).unwrap();
        std::fs::write(folder.join(format!("{seed}.replay.ron")), replay).unwrap();
    }
}

#[test]
fn storing_and_restoring_changes_nothing() {
    changes_nothing(|sim| {
        if sim.run().tick() % 3 == 0 {
            let text = serde_json::to_string(&sim.save()).unwrap();
            (0..2).for_each(|_| drop(sim.force_tick()));
            sim.restore(&serde_json::from_str(&text).unwrap()).unwrap();
        }
    });
}

/// Each rule's own condition is asked of each of its actors, beside a run in which nothing is.
#[test]
fn whenever_a_rule_fires_its_condition_is_seen_to_hold() {
    let mut fired = 0;
    for seed in seeds() {
        let mut maker = Maker::new(seed, Variety::Extreme);
        let plain = level(&maker.level());
        let (mut asked, mut probes) = (plain.clone(), Vec::new());
        // Those of the last behaviour, and a few of the others.
        for start in plain.starts().iter().rev().take(12) {
            let (id, name) =
                (plain.behaviour_of(start), plain.catalog().actor_name(start.name).to_string());
            let behaviour = &plain.catalog()[id];
            // A question has draws of its own, and `Arrived` may make one through the heading.
            let draws = Access::DRAWS
                | Access::HELD_DRAWS
                | if behaviour.uses.draws { Access::HEADING } else { Access::empty() };
            for rule in
                behaviour.rules.iter().chain(behaviour.states.iter().flat_map(|state| &state.rules))
            {
                if !rule.when.effects().reads(draws) {
                    let probe =
                        asked.catalog_mut().probe(id, rule.when.clone(), &rule.place).unwrap();
                    probes.push((name.clone(), rule.place.to_string(), probe));
                }
            }
        }
        let [mut plain, mut asked] = [plain, asked].map(|level| Sim::new(level).unwrap());
        let questions =
            asked.ask_all(probes.iter().map(|(name, _, probe)| (name.as_str(), probe.clone())));
        for tick in 1..=ticks(&plain) {
            let Some((name, ..)) = probes.get(tick as usize * 7 % probes.len().max(1)) else {
                break;
            };
            plain.follow(plain.actor(name).map(|actor| actor.entity()));
            let input = maker.input();
            for sim in [&mut plain, &mut asked] {
                input.iter().for_each(|input| sim.send(input.clone()));
                sim.force_tick().unwrap();
            }
            assert_eq!(plain.hash(), asked.hash(), "seed {seed}, tick {tick}");
            for note in plain.journal().notes().iter().filter(|_| plain.run().tick() == tick) {
                let Note::Fired(place) = note else { continue };
                let asks_it = |(_, probe): &(_, &(String, String, _))| {
                    (&probe.0, &probe.1) == (name, &place.to_string())
                };
                for (&question, _) in questions.iter().zip(&probes).filter(asks_it) {
                    assert!(
                        asked.held_with_rules(question).is_some(),
                        "seed {seed}, tick {tick}, {name} at {place}\n{}",
                        maker.level()
                    );
                    fired += 1;
                }
            }
        }
    }
    assert!(fired > 20, "{fired}");
}
