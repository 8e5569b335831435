use std::fs;
use std::path::Path;

use sidle::format::MemoryFiles;

use super::*;

/// The game's files, with one piece of text in place of another.
fn patched(old: &str, new: &str) -> Level {
    let assets = Path::new(LEVEL).ancestors().nth(2).unwrap();
    let mut files = MemoryFiles::default();
    for folder in ["levels", "behaviours"] {
        for file in fs::read_dir(assets.join(folder)).unwrap().map(Result::unwrap) {
            let text = fs::read_to_string(file.path()).unwrap().replace(old, new);
            files = files.with(Path::new(folder).join(file.file_name()), text);
        }
    }
    Loader::new(files).level("levels/keep.ron").unwrap()
}

impl Fight {
    /// With the first wave in, and its first orc two cells East of the hero. The knight is far off.
    fn begun() -> (Self, Entity) {
        let mut fight = Self::new(Loader::default().level(LEVEL).unwrap()).unwrap();
        fight.run(2);
        let [orc, knight] = ["orc", "knight"].map(|name| fight.entity(name));
        fight.world.set_pose(orc, Pose::at(5.0, 8.0));
        fight.world.set_pose(knight, Pose::at(1.0, 1.0));
        (fight, orc)
    }

    fn entity(&self, name: &str) -> Entity {
        self.world.actor(name).unwrap().entity()
    }

    fn actor(&self, entity: Entity) -> ActorView<'_> {
        self.world.view(entity).unwrap()
    }

    fn at(&self, entity: Entity) -> Vec2 {
        self.world.get::<Pose>(entity).unwrap().at
    }

    fn orcs(&self) -> Vec<Entity> {
        let orcs = self.world.actors().filter(|actor| &*actor.behaviour().name == "orc");
        orcs.map(|orc| orc.entity()).collect()
    }
}

#[test]
fn the_script_plays() -> Result {
    main()
}

#[test]
fn an_orc_that_swings_hurts_the_games_own_hero() {
    let (mut fight, _) = Fight::begun();
    fight.run(60);
    assert_eq!(fight.health(fight.hero), 19);
}

#[test]
fn the_knight_fights_for_the_other_team() {
    let (mut fight, orc) = Fight::begun();
    fight.world.set_pose(fight.entity("knight"), Pose::at(4.0, 9.0));
    fight.run(90);
    assert_eq!((fight.health(orc), fight.health(fight.entity("knight"))), (2, 20));
}

#[test]
fn a_larger_wave_comes_when_the_last_is_beaten() {
    let (mut fight, _) = Fight::begun();
    assert_eq!(fight.orcs().len(), 3);
    fight.orcs().into_iter().for_each(|orc| _ = fight.world.entity_mut(orc).insert(Health(0)));
    fight.run(2);
    assert_eq!(fight.orcs().len(), 4);
}

#[test]
fn a_stunned_orc_stands_for_two_seconds() {
    let (mut fight, orc) = Fight::begun();
    fight.world.run_system_cached(game::stun).unwrap();
    fight.run(99);
    assert_eq!((&*fight.actor(orc).state().name, fight.at(orc).x), ("stunned", 5.0));
    fight.run(1);
    assert_eq!(&*fight.actor(orc).state().name, "hunt");
}

#[test]
fn a_slowed_orc_walks_a_cell_a_second_and_the_others_as_before() {
    let (mut fight, orc) = Fight::begun();
    fight.world.run_system_cached(game::slow).unwrap();
    fight.run(25);
    assert!((fight.at(orc).x - 4.5).abs() < 0.01, "{}", fight.at(orc));
    assert_eq!(fight.actor(fight.entity("orc#2")).param("speed"), Some(2.5));
}

#[test]
fn a_strike_throws_an_orc_back_and_its_last_heart_makes_it_flee() {
    let (mut fight, orc) = Fight::begun();
    fight.world.entity_mut(orc).insert((Pose::at(4.0, 8.0), Health(2)));
    fight.world.run_system_cached(game::strike).unwrap();
    fight.run(10);
    assert!(fight.at(orc).distance(Vec2::new(6.0, 8.0)) < 0.01, "{}", fight.at(orc));
    assert_eq!(&*fight.actor(orc).state().name, "flee");
}

#[test]
fn a_taunted_orc_goes_for_the_knight_until_he_falls() {
    let (mut fight, orc) = Fight::begun();
    let knight = fight.entity("knight");
    fight.world.run_system_cached(game::taunt).unwrap();
    fight.run(130);
    assert!(fight.health(knight) < 20 && fight.health(fight.hero) == 20);
    fight.world.despawn(knight);
    fight.world.goto(orc, "hunt");
    fight.run(1);
    assert_eq!(fight.actor(orc).target_entity(), Some(fight.hero));
}

#[test]
fn sentries_sleep_until_the_hero_is_near_and_come_through_an_open_door() {
    let (mut fight, _) = Fight::begun();
    let sentry = fight.entity("sentry#2");
    let post = fight.at(sentry);
    fight.run(50);
    assert!(fight.actor(sentry).is_paused() && fight.at(sentry) == post);

    fight.world.entity_mut(fight.hero).insert(Pose::at(15.0, 7.0));
    fight.world.goto(sentry, "hunt");
    fight.run(2);
    let door = game::DOOR.as_vec2();
    assert!(!fight.actor(sentry).is_paused() && !fight.actor(sentry).path().contains(&door));
    fight.world.run_system_cached(game::toggle_door).unwrap();
    fight.run(1);
    assert!(fight.actor(sentry).path().contains(&door));
    fight.run(150);
    assert!(fight.at(sentry).x < door.x);
}

#[test]
fn a_quicksave_outlasts_a_patch_of_the_behaviours() -> Result {
    let (mut fight, orc) = Fight::begun();
    fight.world.run_system_cached(game::slow)?;
    fight.world.run_system_cached(game::stun)?;
    fight.world.run_system_cached(game::taunt)?;
    fight.world.run_system_cached(game::toggle_door)?;
    fight.world.entity_mut(orc).insert(Health(3));
    fight.run(25);
    game::save(&mut fight.world)?;

    let mut later = Fight::new(patched("After(2)", "After(1)"))?;
    later.world.insert_resource(fight.world.resource::<game::Quicksave>().clone());
    game::load(&mut later.world)?;
    let (orc, knight) = (later.entity("orc"), later.entity("knight"));
    assert_eq!((later.health(orc), later.actor(orc).param("speed")), (3, Some(1.0)));
    assert_eq!(later.world.get(orc), Some(&Focus(knight)));
    assert_eq!(later.world.library().map().tile(game::DOOR), Some(&Tile::FLOOR));
    // Half of its stun is over, now that one lasts a second.
    later.run(24);
    assert_eq!(&*later.actor(orc).state().name, "stunned");
    later.run(1);
    assert_eq!(&*later.actor(orc).state().name, "hunt");
    assert!(later.actor(later.entity("sentry")).is_paused());
    Ok(())
}
