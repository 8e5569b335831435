//! The `combat` example in a window, with each actor's path and view drawn as gizmos.
//! Save any of its files while it runs.

#[path = "../../crates/sidle_examples/examples/combat/game.rs"]
mod game;

use bevy::color::palettes::tailwind::*;
use bevy::prelude::*;
use sidle_bevy::prelude::*;

use self::game::{Health, Hero, Quicksave, Wave};

const ASSETS: &str = "../crates/sidle_examples/examples/combat/assets";
const KEYS: &str = "arrows, Space strikes, S stuns, F slows, T taunts, D door, F5 saves, F9 loads";
const CELL: f32 = 34.0;

fn main() -> AppExit {
    let window = Window { resolution: (952, 408).into(), ..default() };
    let windows = WindowPlugin { primary_window: Some(window), ..default() };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins.set(windows).set(AssetPlugin { file_path: ASSETS.into(), ..default() }),
    )
    .add_plugins(SidlePlugin::new(Frame::xy(CELL)))
    .insert_resource(ClearColor(SLATE_900.into()))
    .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
        commands.spawn(Camera2d);
        commands.insert_resource(ActiveLevel::new(assets.load("levels/keep.ron")));
    })
    .add_systems(FixedUpdate, game::systems())
    .add_systems(Update, entitle)
    .add_systems(
        Update,
        (steer, cast, save_at_first, build_walls, draw_senses, draw_fighters)
            .run_if(resource_exists::<Run>),
    );
    game::prepare(app.world_mut());
    app.run()
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut hero: Single<&mut Hero>) {
    use KeyCode::*;
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    hero.0 = Vec2::new(axis(ArrowLeft, ArrowRight), axis(ArrowUp, ArrowDown)).normalize_or_zero();
}

fn cast(
    keys: Res<ButtonInput<KeyCode>>,
    hero: Single<&Health, With<Hero>>,
    mut commands: Commands,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::F9 => commands.queue(game::load),
            _ if hero.0 <= 0 => {}
            KeyCode::Space => commands.run_system_cached(game::strike),
            KeyCode::KeyS => commands.run_system_cached(game::stun),
            KeyCode::KeyF => commands.run_system_cached(game::slow),
            KeyCode::KeyT => commands.run_system_cached(game::taunt),
            KeyCode::KeyD => commands.run_system_cached(game::toggle_door),
            KeyCode::F5 => commands.queue(game::save),
            _ => {}
        }
    }
}

/// So that a beaten hero always has something to load.
fn save_at_first(saved: Option<Res<Quicksave>>, mut commands: Commands) {
    if saved.is_none() {
        commands.queue(game::save);
    }
}

#[derive(Component)]
struct Wall;

fn build_walls(
    (library, frame): (Res<Library>, Res<Frame>),
    old: Query<Entity, With<Wall>>,
    mut camera: Single<&mut Transform, With<Camera2d>>,
    mut commands: Commands,
) {
    if !library.is_changed() {
        return;
    }
    old.iter().for_each(|wall| commands.entity(wall).despawn());
    let map = library.map();
    for cell in (0..map.cells().len()).map(|index| map.cell(index)) {
        if map.tile(cell).is_some_and(|tile| tile.tags.meets(TagSet::WALL)) {
            let color = if cell == game::DOOR { AMBER_700 } else { SLATE_600 };
            let place = Transform::from_translation(frame.point(cell.as_vec2(), 0.0));
            commands.spawn((Wall, Sprite::from_color(color, Vec2::splat(CELL)), place));
        }
    }
    camera.translation = frame.point((map.size() - 1).as_vec2() / 2.0, 0.0);
}

fn color_of(actor: ActorView) -> Srgba {
    match &*actor.state().name {
        _ if actor.is_paused() => SLATE_500,
        "stunned" => YELLOW_300,
        _ if actor.has_tag("ally") => SKY_400,
        _ if actor.param("speed") == Some(1.0) => VIOLET_400,
        _ => RED_400,
    }
}

fn draw_senses(actors: Actors, frame: Res<Frame>, mut gizmos: Gizmos) {
    let point = |at: &Vec2| frame.point(*at, 0.0).truncate();
    for actor in actors.iter().filter(|actor| !actor.is_paused()) {
        // The path starts at the centre of the actor's own cell, which may be behind it.
        let path = [actor.pose().at].into_iter().chain(actor.path().into_iter().skip(1));
        gizmos.linestrip_2d(path.map(|at| point(&at)), color_of(actor).with_alpha(0.5));
        for outline in actor.view() {
            gizmos.linestrip_2d(outline.iter().chain(outline.first()).map(point), AMBER_300);
        }
    }
}

fn draw_fighters(
    fighters: Query<(Entity, &Pose, Option<&Transform>, &Health)>,
    (actors, frame): (Actors, Res<Frame>),
    mut gizmos: Gizmos,
) {
    for (entity, &pose, transform, health) in &fighters {
        // The plugin gives each actor a transform that moves smoothly between ticks.
        let place = transform.copied().unwrap_or_else(|| frame.transform(pose));
        let (at, color) = (place.translation.truncate(), actors.get(entity).map(color_of));
        gizmos.circle_2d(at, 0.35 * CELL, color.unwrap_or(GREEN_400));
        match color {
            Some(color) => gizmos.line_2d(at, at + place.right().truncate() * 0.35 * CELL, color),
            None => _ = gizmos.circle_2d(at, game::REACH * CELL, GREEN_400.with_alpha(0.15)),
        }
        let half = Vec2::X * health.0.max(0) as f32;
        let above = at + Vec2::Y * 0.5 * CELL;
        gizmos.line_2d(above - half, above + half, Color::WHITE);
    }
}

fn entitle(
    (hero, wave, fault): (Single<&Health, With<Hero>>, Res<Wave>, Option<Res<LevelFault>>),
    mut window: Single<&mut Window>,
    mut time: ResMut<Time<Virtual>>,
) {
    let title = match hero.0 {
        _ if fault.is_some() => "A file is broken: the terminal says where".into(),
        1.. => format!("Wave {}: {KEYS}", wave.0),
        _ => "Beaten! F9 loads".into(),
    };
    if window.title != title {
        window.title = title;
    }
    if hero.0 > 0 { time.unpause() } else { time.pause() }
}
