//! What must be so in every level. `SIDLE_LEVELS=100000` tries more of them.

use std::collections::HashMap;

use sidle::format::{cell_of, cells_under};
use sidle::{Sim, TagSet};

use crate::generated::Maker;
use crate::scene::level;

const TICKS: u32 = 60;

/// Runs each level twice, doing `meddle` to one run before every tick, and `check`ing both after it.
fn for_each_level(
    may_overlap: bool,
    meddle: impl Fn(&mut Sim),
    check: impl Fn(&Sim) -> Result<(), String>,
) {
    let levels = std::env::var("SIDLE_LEVELS").map_or(25, |count| count.parse().unwrap());
    for seed in 0..levels {
        let mut maker = Maker::new(seed, may_overlap);
        let text = maker.level();
        let mut sims = [0, 1].map(|_| Sim::new(level(&text)).unwrap());
        for tick in 1..=TICKS {
            meddle(&mut sims[1]);
            let input = maker.input();
            for sim in &mut sims {
                input.iter().for_each(|input| sim.send(input.clone()));
                sim.tick().unwrap();
            }
            let same = (sims[0].hash() == sims[1].hash())
                .then_some(())
                .ok_or("the two runs differ".to_owned());
            if let Err(trouble) = same.and_then(|()| check(&sims[0])) {
                panic!("seed {seed}, tick {tick}: {trouble}\n{text}");
            }
        }
    }
}

fn changes_nothing(meddle: impl Fn(&mut Sim)) {
    for_each_level(true, meddle, |_| Ok(()));
}

#[test]
fn every_number_stays_finite_and_no_actor_is_ever_inside_a_wall() {
    let check = |sim: &Sim| {
        sim.actors().try_for_each(|actor| {
            let (pose, map) = (actor.pose(), sim.level().map());
            let finite = pose.at.is_finite()
                && pose.facing.is_normalized()
                && actor.velocity().is_finite()
                && actor.tail().all(|segment| segment.at.is_finite());
            // A spawn may start overlapping a wall, if it is wider than its maker, and is then eased out.
            let radius = actor
                .body()
                .filter(|_| actor.template().is_some())
                .map_or(0.01, |body| body.physique.radius - 0.01);
            let clear = |cell| map.tile(cell).is_some_and(|tile| !tile.tags.meets(TagSet::WALL));
            let sound = finite
                && cells_under(pose.at, radius).all(clear)
                && pose.height >= map.height(cell_of(pose.at));
            sound.then_some(()).ok_or(format!("{} is at {pose:?}", actor.name()))
        })
    };
    for_each_level(true, |_| {}, check);
}

#[test]
fn no_two_that_block_each_other_are_ever_in_one_cell() {
    let check = |sim: &Sim| {
        let mut taken = HashMap::new();
        let mut enemies = sim
            .actors()
            .filter(|actor| actor.body().is_none() && actor.state().tags == TagSet::ENEMY);
        enemies.try_for_each(|actor| match taken.insert(cell_of(actor.pose().at), actor) {
            Some(other) => Err(format!("{} is in {}", actor.name(), other.name())),
            None => Ok(()),
        })
    };
    for_each_level(false, |_| {}, check);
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
        (0..3).for_each(|_| drop(sim.tick()));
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
