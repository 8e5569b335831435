use std::fs;
use std::time::Instant;

use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_time::TimeUpdateStrategy;
use glam::{IVec2, Vec3};
use sidle::{Blocked, Map, Outcome, Phase, Run, Sim, StateHash, TagSet, Tags, Tile, Touch};
use sidle_bevy::{FollowTransform, LevelLoaded, Mount};

use super::*;

fn frame(app: &mut App, seconds: f64) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)))
        .update();
}

/// Updates with the clock stopped, while files load on other threads.
fn wait(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    let start = Instant::now();
    while !is_done(app.world_mut()) {
        assert!(start.elapsed().as_secs() < 60, "{:?}", app.world().get_resource::<LevelFault>());
        std::thread::sleep(Duration::from_millis(2));
        frame(app, 0.0);
    }
}

fn has(how: LevelLoaded) -> impl FnMut(&mut World) -> bool {
    move |world| {
        world
            .resource_mut::<Messages<LevelLoaded>>()
            .iter_current_update_messages()
            .any(|loaded| *loaded == how)
    }
}

fn plain_app(plugin: SidlePlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin));
    let strict = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..<_>::default() };
    app.edit_schedule(FixedUpdate, |schedule| _ = schedule.set_build_settings(strict.clone()));
    frame(&mut app, 0.0);
    app
}

fn spawn(app: &mut App, behaviour: &str, x: f32, y: f32) -> Entity {
    let actor = app.world_mut().library().actor(behaviour).unwrap();
    app.world_mut().spawn(actor.at(x, y)).id()
}

fn drawn(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().translation
}

#[test]
fn the_length_of_frames_changes_no_hash() {
    #[derive(Resource, Default)]
    struct Hashes(Vec<StateHash>);
    let mut sim = Sim::load(format!("{REPOSITORY}/levels/tour.ron")).unwrap();
    let expected: Vec<_> =
        (0..150).map_while(|_| (sim.tick() == Ok(Outcome::Running)).then(|| sim.hash())).collect();
    assert!(expected.len() > 20);
    for lengths in [&[1.0 / 20.0][..], &[1.0 / 144.0], &[0.001, 0.11, 0.016, 0.0, 0.047]] {
        let mut app = app(REPOSITORY, "levels/tour.ron", false);
        let note = |world: &mut World| {
            let hash = world.state_hash();
            world.resource_mut::<Hashes>().0.extend(hash);
        };
        app.init_resource::<Hashes>().add_systems(FixedUpdate, note.after(Phase::React));
        wait(&mut app, |world| world.state_hash().is_some());
        let (mut lengths, mut seconds) = (lengths.iter().cycle(), 0.0);
        while let Some(length) = lengths.next().filter(|_| seconds < 3.2) {
            frame(&mut app, *length);
            seconds += length;
        }
        assert_eq!(app.world().resource::<Hashes>().0[..expected.len()], expected);
        let tick_rate = f64::from(sim.level().tick_rate());
        assert!(
            (f64::from(app.world().resource::<Run>().tick()) - seconds * tick_rate).abs() <= 1.0
        );
    }
}

#[test]
fn bodies_and_cell_actors_are_drawn_moving_smoothly() {
    let mut app = plain_app(SidlePlugin::new(Frame::xz(2.0)));
    app.world_mut().spawn((Tags::PLAYER, FollowTransform, Transform::from_xyz(200.0, 0.0, 20.0)));
    // The sentry stands still between its walks.
    let cast = [("zombie", 2.5, 10.0), ("straight", 4.0, 20.0), ("sentry", 2.0, 30.0)];
    let cast = cast
        .map(|(behaviour, speed, row)| (spawn(&mut app, behaviour, 0.0, row), speed * 2.0 / 144.0));
    frame(&mut app, 0.02);
    let (mut last, mut stalls) = (cast.map(|(entity, _)| drawn(&app, entity)), [0; 3]);
    for _ in 0..4 * 144 {
        frame(&mut app, 1.0 / 144.0);
        for (index, (entity, usual)) in cast.into_iter().enumerate() {
            let moved =
                std::mem::replace(&mut last[index], drawn(&app, entity)).distance(last[index]);
            assert!(moved < usual * 1.1, "{index}: {moved} for {usual}");
            stalls[index] += u32::from(moved < usual * 0.9);
        }
    }
    // A Cell actor waits for its first step, and a moment more whenever a step falls between ticks.
    assert!(stalls[0] == 0 && stalls[1] < 60, "{stalls:?}");
    let zombie = app.world().get::<Transform>(cast[0].0).unwrap();
    assert!(zombie.translation.abs_diff_eq(Vec3::new(20.0, 0.0, 20.0), 0.01), "{zombie:?}");
    assert!(zombie.forward().abs_diff_eq(Vec3::X, 1e-4));
}

#[test]
fn a_patrol_goes_clockwise_on_screen_round_the_hosts_own_map() {
    let mut app =
        plain_app(SidlePlugin::new(Frame::xy(10.0).with_origin(Vec3::new(100.0, 0.0, 0.0))));
    let ring = |cell| if cell == IVec2::ONE { Tile::WALL } else { Tile::FLOOR };
    app.world_mut().set_map(Map::from_fn(IVec2::splat(3), ring).unwrap()).unwrap();
    let patrol = spawn(&mut app, "patrol_clockwise", 0.0, 0.0);
    app.world_mut().entity_mut(patrol).insert(Mount { offset: Vec3::Z, turns: false });
    let mut blocks = app.world().resource::<Messages<Blocked>>().get_cursor();
    let mut corners = Vec::new();
    for _ in 0..33 {
        frame(&mut app, 0.1);
        let blocked = blocks.read(app.world().resource()).count() > 0;
        corners.extend(blocked.then(|| drawn(&app, patrol).round().to_array()));
    }
    assert_eq!(
        corners,
        [[120.0, 0.0, 1.0], [120.0, -20.0, 1.0], [100.0, -20.0, 1.0], [100.0, 0.0, 1.0]]
    );
    assert_eq!(app.world().get::<Transform>(patrol).unwrap().rotation, glam::Quat::IDENTITY);
}

#[test]
fn a_player_moved_by_its_transform_touches_what_it_passes_and_not_what_it_appears_beyond() {
    for plugin in
        [SidlePlugin::default(), SidlePlugin::default().in_schedules(FixedPreUpdate, FixedLast)]
    {
        let mut app = plain_app(plugin);
        app.world_mut().listen_for_touches(TagSet::PLAYER);
        let [_, passed] = [2.0, 7.0].map(|x| spawn(&mut app, "food", x, 0.0));
        let player = app
            .world_mut()
            .spawn((Tags::PLAYER, FollowTransform, Transform::from_xyz(5.0, 0.0, 9.0)))
            .id();
        frame(&mut app, 0.05);
        app.world_mut().get_mut::<Transform>(player).unwrap().translation.x = 9.0;
        frame(&mut app, 0.05);
        let touches: Vec<_> = app.world_mut().resource_mut::<Messages<Touch>>().drain().collect();
        assert_eq!(touches, [Touch { actor: passed, other: Some(player), tags: TagSet::PLAYER }]);
    }
}

/// A project on the disk, and an app that watches it.
struct Project(tempfile::TempDir, App);

impl Project {
    fn new(active: &'static str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap();
        ["levels", "behaviours"].iter().for_each(|name| fs::create_dir(path.join(name)).unwrap());
        fs::write(
            path.join("levels/hall.ron"),
            r#"(map: ["m......"], legend: { 'm': (behaviour: "mover") })"#,
        )
        .unwrap();
        fs::write(path.join("behaviours/mover.ron"), "()").unwrap();
        let mut app = app(path.to_str().unwrap(), active, true);
        wait(&mut app, has(LevelLoaded::Started));
        Self(folder, app)
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    /// Waits until the mover is one that takes a step a tick this way, and gives its column after one.
    fn column_after_a_step(&mut self, heading: &str) -> f32 {
        wait(&mut self.1, |world| {
            let mover = world.actor("mover").unwrap();
            format!("{:?}", mover.state().stages[0].movement).contains(heading)
        });
        frame(&mut self.1, 0.02);
        self.1.world().actor("mover").unwrap().pose().at.x
    }
}

fn mover(heading: &str) -> String {
    format!("(move: Step(speed: 50, heading: {heading}))")
}

#[test]
fn saves_reach_the_running_game_and_a_broken_one_changes_nothing() {
    let mut project = Project::new("levels/hall.ron");
    project.write("behaviours/mover.ron", &mover("East"));
    assert_eq!(project.column_after_a_step("East"), 1.0);

    project.write("behaviours/mover.ron", "(move: Stp)");
    wait(&mut project.1, |world| world.contains_resource::<LevelFault>());
    assert_eq!(project.column_after_a_step("East"), 2.0);

    project.write("behaviours/mover.tmp", &mover("West"));
    let folder = project.0.path().join("behaviours");
    fs::rename(folder.join("mover.tmp"), folder.join("mover.ron")).unwrap();
    assert_eq!(project.column_after_a_step("West"), 1.0);
    assert!(!project.1.world().contains_resource::<LevelFault>());

    project.write(
        "levels/hall.ron",
        r#"(map: ["m..o"], legend: { 'm': (behaviour: "mover"), 'o': (behaviour: "food") })"#,
    );
    wait(&mut project.1, |world| world.actor("food").is_some());
    assert_eq!(project.1.world().actor("mover").unwrap().pose().at.x, 1.0);

    let again = project.1.world().resource::<ActiveLevel>().clone();
    let wall_on_start = |cell: IVec2| if cell.x == 0 { Tile::WALL } else { Tile::FLOOR };
    project.1.insert_resource(ActiveLevel {
        map: Map::from_fn(IVec2::new(9, 1), wall_on_start),
        ..again
    });
    wait(&mut project.1, |world| world.resource::<Run>().tick() == 0);
    assert_eq!(project.column_after_a_step("West"), 1.0);
}

#[test]
fn a_game_with_no_level_reloads_the_behaviours_that_it_spawns() {
    let mut project = Project::new("behaviours/mover.ron");
    spawn(&mut project.1, "mover", -5.0, 0.0);
    frame(&mut project.1, 0.02);
    project.write("behaviours/mover.ron", &mover("West"));
    assert_eq!(project.column_after_a_step("West"), -6.0);
}
