use std::fs;
use std::time::Instant;

use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_time::TimeUpdateStrategy;
use glam::{IVec2, Quat, Vec2, Vec3};
use sidle::{
    Blocked, Compass, Library, Map, NewActor, Outcome, Phase, Pose, RestoreError, Run, Sim,
    StateHash, TagSet, Tags, Tile, Touch,
};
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
    assert_eq!(app.world().get::<Transform>(patrol).unwrap().rotation, Quat::IDENTITY);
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

fn food(app: &mut App) -> NewActor {
    app.world_mut().resource_mut::<Library>().actor("food").unwrap()
}

#[test]
fn a_transform_places_an_actor_that_nothing_else_does() {
    let mut app = plain_app(SidlePlugin::new(Frame::xy(10.0).with_origin(Vec3::X * 100.0)));
    let food = food(&mut app);
    let there = Transform::from_xyz(130.0, -20.0, 7.0).with_scale(Vec3::splat(2.0));
    let turned = there.with_rotation(Quat::from_rotation_z(90_f32.to_radians()));
    let world = app.world_mut();
    let cases = [
        (world.spawn((food.clone(), there)).id(), (3.0, 2.0), Compass::East),
        (world.spawn(food.clone()).insert(there).id(), (3.0, 2.0), Compass::East),
        (world.spawn(there).insert(food.clone()).id(), (3.0, 2.0), Compass::East),
        (world.spawn((turned, food.clone())).id(), (3.0, 2.0), Compass::North),
        (world.spawn((food.clone().facing(Compass::West), turned)).id(), (3.0, 2.0), Compass::West),
        (world.spawn((food.clone().at(0.0, 0.0), turned)).id(), (0.0, 0.0), Compass::East),
        (world.spawn((food.clone(), Pose::at(0.0, 0.0), there)).id(), (0.0, 0.0), Compass::East),
        (
            world.spawn(food).insert(Pose::at(5.0, 1.0)).insert(there).id(),
            (5.0, 1.0),
            Compass::East,
        ),
    ];
    // Once while they wait to become actors, and once after.
    for seconds in [0.0, 0.1] {
        frame(&mut app, seconds);
        for (case, (entity, (x, y), facing)) in cases.into_iter().enumerate() {
            let pose = app.world().get::<Pose>(entity).unwrap();
            assert!(pose.facing.abs_diff_eq(facing.unit(), 1e-5), "{case}: {pose:?}");
            assert_eq!((pose.at, pose.height), (Vec2::new(x, y), 0.0), "{case}");
            assert_eq!(drawn(&app, entity), Vec3::new(100.0 + 10.0 * x, -10.0 * y, 7.0), "{case}");
            assert_eq!(app.world().get::<Transform>(entity).unwrap().scale, there.scale);
        }
    }
    assert_eq!(app.world().actors().count(), cases.len());
}

#[test]
fn a_mounted_mesh_stays_where_its_transform_puts_it() {
    let mut app = plain_app(SidlePlugin::new(Frame::xz(2.0)));
    let (food, there) = (food(&mut app), Transform::from_xyz(6.0, 0.5, 4.0));
    let mount = Mount { offset: Vec3::Y * 0.5, turns: false };
    let entity = app.world_mut().spawn((food, there, mount)).id();
    frame(&mut app, 0.1);
    assert_eq!(app.world().actor("food").unwrap().pose(), Pose::at(3.0, 2.0));
    assert_eq!(app.world().get::<Transform>(entity), Some(&there));
}

#[test]
fn a_startup_system_spawns_from_the_library_with_no_level() {
    fn populate(mut commands: Commands, mut library: ResMut<Library>) -> Result {
        let bait = library.tag("bait")?;
        commands.spawn((Tags(bait | TagSet::PLAYER), Pose::at(9.0, 0.0)));
        commands.spawn(library.actor("zombie")?.at(1.0, 0.0));
        Ok(())
    }
    let mut app = App::new();
    app.add_plugins((TimePlugin, SidlePlugin::default())).add_systems(Startup, populate);
    for _ in 0..5 {
        frame(&mut app, 0.1);
    }
    assert_eq!(app.world().resource::<Run>().tick(), 20);
    assert!(app.world().actor("zombie").unwrap().pose().at.x > 1.5);
    assert!(app.world().resource::<Library>().catalog().tag_named("bait").is_some());
}

#[test]
fn the_library_alone_is_no_running_level() {
    let sim = Sim::load(format!("{REPOSITORY}/levels/tour.ron")).unwrap();
    let mut app = plain_app(SidlePlugin::default());
    let timestep = app.world().resource::<bevy_time::Time<bevy_time::Fixed>>().timestep();
    drop(app.world_mut().resource_mut::<Library>().actor("classics/maze_clock").unwrap());
    frame(&mut app, 0.1);
    let world = app.world_mut();
    assert_eq!(world.resource::<bevy_time::Time<bevy_time::Fixed>>().timestep(), timestep);
    assert!(world.state_hash().is_none() && world.save().is_none());
    assert!(world.actors().next().is_none() && world.shared("scatter").is_none());
    assert!(!world.set_shared("scatter", 1.0));
    assert!(matches!(world.restore(&sim.save()), Err(RestoreError::NoLevel)));
    world.reload_level(sim.level().clone()).unwrap();
    assert_eq!(world.state_hash(), Some(sim.hash()));
}

#[test]
fn a_system_may_take_the_library_while_the_level_loads() {
    fn populate(
        mut loaded: MessageReader<LevelLoaded>,
        mut library: ResMut<Library>,
        mut commands: Commands,
    ) -> Result {
        for _ in loaded.read() {
            commands.spawn(library.actor("food")?.named("extra").at(1.0, 1.0));
        }
        Ok(())
    }
    let mut app = app(REPOSITORY, "levels/tour.ron", false);
    wait(app.add_systems(Update, populate), has(LevelLoaded::Started));
    frame(&mut app, 0.02);
    assert!(app.world().actor("extra").is_some() && app.world().actor("snake").is_some());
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

#[test]
fn a_built_in_comes_back_when_the_file_that_overrode_it_is_deleted() {
    let mut project = Project::new("levels/hall.ron");
    let can_move = |world: &World| world.actor("food").map(|food| food.behaviour().can_move());
    project.write("behaviours/food.ron", &mover("East"));
    project.write("levels/hall.ron", r#"(map: ["o.."], legend: { 'o': (behaviour: "food") })"#);
    wait(&mut project.1, |world| can_move(world) == Some(true));
    fs::remove_file(project.0.path().join("behaviours/food.ron")).unwrap();
    // Bevy reloads nothing for a deleted file, so it shows at the next save.
    project.write("behaviours/mover.ron", &mover("West"));
    wait(&mut project.1, |world| can_move(world) == Some(false));
    assert!(!project.1.world().contains_resource::<LevelFault>());
}

#[test]
fn a_turn_based_level_waits_for_each_input_and_its_glides_end() {
    let text = r#"(turn: 0.2, map: ["@....", "r...."], legend: { '@': (behaviour: "hero"), 'r': (behaviour: "rat") },
        behaviours: { "rat": (move: Step(speed: 2.5)) })"#;
    let files = sidle::format::MemoryFiles::default().with("hall.ron", text);
    let mut app = plain_app(SidlePlugin::default());
    app.world_mut().start_level(sidle::Loader::new(files).level("hall.ron").unwrap()).unwrap();
    let after_a_second = |app: &mut App| {
        (0..60).for_each(|_| frame(app, 1.0 / 60.0));
        let [hero, rat] = ["hero", "rat"].map(|name| app.world().actor(name).unwrap().entity());
        (app.world().resource::<Run>().tick(), drawn(app, hero).x, drawn(app, rat).x)
    };
    assert_eq!(after_a_second(&mut app), (0, 0.0, 0.0));
    (0..2).for_each(|_| app.world_mut().resource_mut::<Run>().send(Compass::East));
    assert_eq!(after_a_second(&mut app), (20, 2.0, 1.0));
    assert_eq!(after_a_second(&mut app), (20, 2.0, 1.0));
}

#[test]
fn a_big_cell_actors_transform_is_at_the_middle_of_its_square() {
    let text = r#"(map: ["o.....", "......"], legend: { 'o': (behaviour: "ogre") },
        behaviours: { "ogre": (body: Cell(size: 2)) })"#;
    let files = sidle::format::MemoryFiles::default().with("den.ron", text);
    let mut app = plain_app(SidlePlugin::default());
    app.world_mut().start_level(sidle::Loader::new(files).level("den.ron").unwrap()).unwrap();
    let ogre = app.world_mut().library().actor("ogre").unwrap();
    let spawned = app.world_mut().spawn((ogre, Transform::from_xyz(3.5, -0.5, 0.0))).id();
    frame(&mut app, 0.05);
    let placed = app.world().actor("ogre").unwrap().entity();
    assert_eq!(drawn(&app, placed), Vec3::new(0.5, -0.5, 0.0));
    assert_eq!(drawn(&app, spawned), Vec3::new(3.5, -0.5, 0.0));
    assert_eq!(app.world().get::<Pose>(spawned).unwrap().at, Vec2::new(3.0, 0.0));
}

#[test]
fn a_boxs_transform_is_at_its_middle_and_stays_upright_when_it_turns() {
    let text = r#"(map: ["....", ".t.."], legend: { 't': (behaviour: "troll", facing: West) },
        behaviours: { "troll": (params: { "tall": 2 }, body: Box(height: "tall")) })"#;
    let files = sidle::format::MemoryFiles::default().with("den.ron", text);
    let mut app = plain_app(SidlePlugin::default());
    app.world_mut().start_level(sidle::Loader::new(files).level("den.ron").unwrap()).unwrap();
    let troll = app.world_mut().library().actor("troll").unwrap();
    let spawned = app.world_mut().spawn((troll, Transform::from_xyz(3.0, -0.5, 0.0))).id();
    frame(&mut app, 0.05);
    let placed =
        *app.world().get::<Transform>(app.world().actor("troll").unwrap().entity()).unwrap();
    assert_eq!(placed.translation, Vec3::new(1.0, -0.5, 0.0));
    assert_eq!([placed.right().as_vec3(), placed.up().as_vec3()], [Vec3::NEG_X, Vec3::Y]);
    assert_eq!(app.world().get::<Pose>(spawned).unwrap().at, Vec2::new(3.0, 1.0));
}

/// Where a zombie is drawn in each frame of 3 ms, as it walks East.
fn columns(app: &mut App, zombie: Entity, frames: usize) -> Vec<f32> {
    (0..frames).map(|_| (frame(app, 0.003), drawn(app, zombie).x).1).collect()
}

fn chase(plugin: SidlePlugin) -> (App, Entity) {
    let mut app = plain_app(plugin);
    app.world_mut().spawn((Pose::at(90.0, 0.0), Tags::PLAYER));
    let zombie = spawn(&mut app, "zombie", 0.0, 0.0);
    frame(&mut app, 0.1);
    (app, zombie)
}

#[test]
fn on_the_apps_own_timestep_a_level_keeps_its_speed_and_moves_evenly() {
    let (mut app, zombie) = chase(SidlePlugin::default().keep_timestep());
    let columns = columns(&mut app, zombie, 300);
    let timestep = app.world().resource::<bevy_time::Time<bevy_time::Fixed>>().timestep();
    assert_eq!((timestep, app.world().resource::<Run>().tick()), (Duration::from_secs(1) / 64, 50));
    // It waits for a tick that has fallen due until the next step.
    for (frame, column) in columns.into_iter().enumerate() {
        let steady = 2.5 * (0.08 + 0.003 * (frame + 1) as f32);
        assert!((-1e-3..2.5 / 64.0).contains(&(steady - column)), "{frame}: {column}");
    }
}

#[test]
fn phases_that_a_condition_holds_back_leave_transforms_still() {
    #[derive(Resource)]
    struct Menu;
    let (mut app, zombie) = chase(SidlePlugin::default());
    for phase in Phase::ALL {
        app.configure_sets(FixedUpdate, phase.run_if(not(resource_exists::<Menu>)));
    }
    let mut all = columns(&mut app, zombie, 20);
    all.extend(columns(app.insert_resource(Menu), zombie, 40));
    assert_eq!(all[30..], [app.world().get::<Pose>(zombie).unwrap().at.x; 30]);
    app.world_mut().remove_resource::<Menu>();
    all.extend(columns(&mut app, zombie, 20));
    assert!(all.windows(2).all(|pair| (0.0..0.008).contains(&(pair[1] - pair[0]))), "{all:?}");
    assert!(all[79] > all[59]);
}
