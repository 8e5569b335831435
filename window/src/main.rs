//! Take every coin with the arrow keys, and let nothing catch you. R starts again.
//! Save any file under `assets/` while it runs.

use bevy::prelude::*;
use sidle::{Actor, Body, Ended, Form, Input, Library, Outcome, Run, TagSet, Tags};
use sidle_bevy::{ActiveLevel, Frame, LevelLoaded, Mount, SidlePlugin};

const CELL: f32 = 40.0;
const TITLE: &str = "Take the coins";

#[derive(Component)]
struct Wall;

fn main() -> AppExit {
    let window = Window { title: TITLE.into(), resolution: (960, 480).into(), ..default() };
    App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins(SidlePlugin::new(Frame::xy(CELL)))
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(Camera2d);
            commands.insert_resource(ActiveLevel::new(assets.load("levels/vault.ron")));
        })
        .add_systems(
            Update,
            (build_walls.run_if(on_message::<LevelLoaded>), dress, steer, end, restart),
        )
        .run()
}

fn build_walls(
    mut commands: Commands,
    (library, frame): (Res<Library>, Res<Frame>),
    old: Query<Entity, With<Wall>>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
) {
    old.iter().for_each(|wall| commands.entity(wall).despawn());
    let map = library.map();
    for cell in (0..map.cells().len()).map(|index| map.cell(index)) {
        if map.tile(cell).is_some_and(|tile| tile.tags.meets(TagSet::WALL)) {
            let sprite = Sprite::from_color(Color::srgb(0.35, 0.38, 0.45), Vec2::splat(CELL));
            commands.spawn((
                Wall,
                sprite,
                Transform::from_translation(frame.point(cell.as_vec2(), 0.0)),
            ));
        }
    }
    camera.translation = frame.point((map.size() - 1).as_vec2() / 2.0, 0.0);
}

fn dress(
    mut commands: Commands,
    new: Query<(Entity, &Tags, Option<&Body>), Added<Actor>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
) {
    for (entity, tags, body) in &new {
        let (color, is_coin) = match tags.0 {
            TagSet::PLAYER => (Color::srgb(0.3, 0.8, 0.4), false),
            TagSet::ENEMY => (Color::srgb(0.85, 0.3, 0.3), false),
            _ => (Color::srgb(0.95, 0.8, 0.2), true),
        };
        let shape = match body {
            Some(body) => meshes.add(Circle::new(body.physique.radius * CELL)),
            None if is_coin => meshes.add(Circle::new(0.2 * CELL)),
            None => meshes.add(Rectangle::from_length(0.8 * CELL)),
        };
        let layer = Mount { offset: Vec3::Z * if is_coin { 1.0 } else { 2.0 }, turns: true };
        let mut actor = commands.entity(entity);
        actor.insert((Mesh2d(shape), MeshMaterial2d(materials.add(color)), layer));
        if !is_coin && body.is_none_or(|body| body.physique.form != Form::Ball) {
            let nose = Sprite::from_color(Color::WHITE, Vec2::splat(0.15 * CELL));
            actor.with_child((nose, Transform::from_xyz(0.22 * CELL, 0.0, 0.5)));
        }
    }
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut run: If<ResMut<Run>>) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let (x, y) =
        (axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowUp, KeyCode::ArrowDown));
    if keys.get_just_pressed().chain(keys.get_just_released()).next().is_some() {
        run.send(Input::stick(Vec2::new(x, y)));
    }
}

fn end(
    mut endings: MessageReader<Ended>,
    mut time: ResMut<Time<Virtual>>,
    mut window: Single<&mut Window>,
) {
    for Ended { outcome } in endings.read() {
        let word = if *outcome == Outcome::Won { "Won" } else { "Caught" };
        window.title = format!("{word}! R starts again");
        time.pause();
    }
}

fn restart(
    keys: Res<ButtonInput<KeyCode>>,
    mut level: ResMut<ActiveLevel>,
    mut time: ResMut<Time<Virtual>>,
    mut window: Single<&mut Window>,
) {
    if keys.just_pressed(KeyCode::KeyR) {
        level.set_changed();
        window.title = TITLE.into();
        time.unpause();
    }
}
