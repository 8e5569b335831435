//! Bullets that come and go by the thousand, against hand-written systems that do the same.

use std::f32::consts::TAU;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle::format::{MemoryFiles, Stream, limits};
use sidle::{Loader, Sim};

use crate::levels::Arena;
use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, InEcs, Workload};

const SIDE: i32 = 200;
const TICK: f32 = 0.02;
/// In ticks. Each gun fires on every tick.
const LIFE: u32 = 50;
const VOLLEY: usize = 10;
const SPEED: f32 = 8.0;
const BULLET_RADIUS: f32 = 0.15;
const PLAYER_RADIUS: f32 = 0.4;
/// In range of the first gun.
const PLAYER: Vec2 = Vec2::new(19.0, 14.0);

/// A bullet that curves gains so much speed in a second, from half of `SPEED`, and turns so many degrees in a tick.
const GAIN: f32 = 8.0;
const TURN: f32 = 1.0;

/// In rows of ten, too far from the walls for a bullet to get there.
fn guns(count: i32) -> impl Iterator<Item = IVec2> {
    (0..count).map(|gun| IVec2::new(gun % 10, gun / 10) * 19 + 14)
}

fn sidle(arena: &Arena, gun_count: i32, curves: bool) -> Sim {
    let gun = |IVec2 { x, y }| format!(r#"(behaviour: "gun", at: ({x}, {y})),"#);
    let guns: String = guns(gun_count).map(gun).collect();
    let life = f64::from(LIFE) / 50.0;
    let Vec2 { x, y } = PLAYER;
    let movement = match curves {
        true => {
            format!(r#"speed: "{SPEED} / 2 + {GAIN} * time", heading: Rotate(Forward, {TURN})"#)
        }
        false => format!("speed: {SPEED}"),
    };
    arena.start(&format!(
        r#"behaviours: {{
            "player": (
                tags: ["player"], body: Upright(radius: {PLAYER_RADIUS}), params: {{ "hits": 0 }},
                rules: [(when: Touches("shot"), do: [Add("hits", 1)])],
            ),
            "gun": (rules: [(when: Always, do: [Spawn(behaviour: "shot", count: {VOLLEY}, facing: Random)])]),
            "shot": (
                tags: ["shot"], blocked_by: ["wall"], body: Upright(radius: {BULLET_RADIUS}, gravity: 0),
                move: Velocity({movement}),
                rules: [(when: Any([Touches("player"), Blocked, After({life})]), do: [Despawn])],
            ),
        }},
        actors: [(behaviour: "player", at: ({x}, {y})), {guns}]"#
    ))
}

#[derive(Component)]
struct Position(Vec2);

#[derive(Component)]
struct Bullet {
    direction: Vec2,
    age: u32,
}

#[derive(Component)]
struct Gun(Stream);

#[derive(Component, Default)]
struct Player {
    hits: u32,
}

#[derive(Resource)]
struct Walls(Vec<bool>);

/// Like Sidle, it finds a touch at any time in the tick. Unlike it, it asks only for the wall under a bullet's centre.
#[expect(clippy::disallowed_methods, reason = "a game of its own needs no portable bits")]
fn fly<const CURVES: bool>(
    mut commands: Commands,
    mut bullets: Query<(Entity, &mut Position, &mut Bullet)>,
    player: Single<(&Position, &mut Player), Without<Bullet>>,
    walls: Res<Walls>,
) {
    let (&Position(target), mut player) = player.into_inner();
    let span = BULLET_RADIUS + PLAYER_RADIUS;
    let range = span + SPEED.max(SPEED / 2.0 + GAIN * LIFE as f32 * TICK) * TICK;
    let turn = Vec2::from_angle(TURN.to_radians());
    let mut is_hit = false;
    for (entities, mut positions, mut bullets) in
        bullets.contiguous_iter_mut().into_iter().flatten()
    {
        for ((&entity, position), bullet) in entities.iter().zip(&mut *positions).zip(&mut *bullets)
        {
            bullet.age += 1;
            let mut speed = SPEED;
            if CURVES {
                speed = SPEED / 2.0 + GAIN * TICK * bullet.age as f32;
                bullet.direction = turn.rotate(bullet.direction);
            }
            let (way, gap) = (bullet.direction * (speed * TICK), target - position.0);
            position.0 += way;
            let touches = gap.length_squared() <= range * range && {
                let share = (gap.dot(way) / way.length_squared()).clamp(0.0, 1.0);
                gap.distance_squared(way * share) <= span * span
            };
            let cell = (position.0 + 0.5).as_ivec2();
            is_hit |= touches;
            if touches || bullet.age >= LIFE || walls.0[(cell.y * SIDE + cell.x) as usize] {
                commands.entity(entity).despawn();
            }
        }
    }
    player.hits += u32::from(is_hit);
}

#[expect(clippy::disallowed_methods, reason = "a game of its own needs no portable bits")]
fn fire(mut commands: Commands, mut guns: Query<(&Position, &mut Gun)>) {
    let mut volleys = Vec::with_capacity(guns.iter().len() * VOLLEY);
    for (position, mut gun) in &mut guns {
        for _ in 0..VOLLEY {
            let angle = gun.0.below(1 << 24) as f32 * (TAU / (1 << 24) as f32);
            let bullet = Bullet { direction: Vec2::from_angle(angle), age: 0 };
            volleys.push((Position(position.0), bullet));
        }
    }
    commands.spawn_batch(volleys);
}

fn by_hand(arena: &Arena, gun_count: i32, curves: bool) -> InEcs {
    // As an app does on each frame, or it would keep a note of every despawn.
    let end_frame = |world: &mut World| world.clear_trackers();
    let fly = if curves { fly::<true>.into_configs() } else { fly::<false>.into_configs() };
    let mut peer = InEcs::new(((fly, fire).chain_ignore_deferred(), end_frame).chain());
    peer.world.insert_resource(Walls(arena.walls.clone()));
    peer.world.spawn((Position(PLAYER), Player::default()));
    for (at, ordinal) in guns(gun_count).zip(1..) {
        peer.world.spawn((Position(at.as_vec2()), Gun(Stream::new(0, "gun", ordinal))));
    }
    peer
}

/// Both, once as many bullets go as come. Panics unless they are doing the same work.
fn warmed_up(gun_count: i32, curves: bool) -> (Sim, InEcs) {
    let arena = Arena::with_side(SIDE, 0);
    let mut sim = sidle(&arena, gun_count, curves);
    let mut by_hand = by_hand(&arena, gun_count, curves);
    sim.run_ticks(4 * LIFE);
    by_hand.run_ticks(4 * LIFE);
    let most = gun_count as usize * VOLLEY * LIFE as usize;
    let shots = sim.actors().filter(|actor| &*actor.behaviour().name == "shot").count();
    for bullets in [shots, by_hand.world.query::<&Bullet>().iter(&by_hand.world).len()] {
        assert!((most - 30..=most).contains(&bullets), "{bullets} of {most} bullets");
    }
    let hits = sim.actor("player").and_then(|player| player.params().next()).expect("a param").1;
    let hits_by_hand =
        by_hand.world.query::<&Player>().single(&by_hand.world).expect("a player").hits;
    for hits in [hits.to_f64(), hits_by_hand.into()] {
        assert!((30.0..80.0).contains(&hits), "{hits} ticks with a hit");
    }
    (sim, by_hand)
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["bullets", "Sidle", "by hand", "ratio"]);
    for (bullets, gun_count, curves) in [
        ("5,000, straight", 10, false),
        ("50,000, straight", 100, false),
        ("50,000, curving", 100, true),
    ] {
        let (mut sim, mut by_hand) = warmed_up(gun_count, curves);
        let times = timing::benchmark(&mut [&mut sim, &mut by_hand], 20, LIFE);
        table.row([bullets.into(), time(times[0]), time(times[1]), ratio(times[1], times[0])]);
    }
    table
}

/// Spawns that spawn, until the limit stops them.
pub fn runaway() -> MarkdownTable {
    let twins = r#"[Spawn(behaviour: "it"), Spawn(behaviour: "it")]"#;
    let on_each_tick = format!("rules: [(when: Always, do: {twins})]");
    let on_entering = format!(r#"states: {{ "only": (enter: {twins}) }}"#);
    // What the actors themselves cost: the second `Spawn` is one too many.
    let brood = |count: usize| format!(r#"Spawn(behaviour: "idler", count: {count})"#);
    let (all, one) = (brood(limits::POPULATION - 1), brood(1));
    let at_once = format!("rules: [(when: Always, do: [{all}, {one}])]");
    let mut table =
        MarkdownTable::new(&["spawning", "Cell actors", "their heap", "bodies", "their heap"]);
    for (name, rules) in [
        ("all in one action", at_once),
        ("two each, in `enter`", on_entering),
        ("two each, on every tick", on_each_tick),
    ] {
        let costs = ["Cell", "Upright"].map(|body| {
            let text = format!(
                r#"(map: ["...", ".i.", "..."], legend: {{ 'i': (behaviour: "it") }},
                behaviours: {{ "it": (body: {body}, {rules}), "idler": (body: {body}) }})"#
            );
            let loader = Loader::new(MemoryFiles::default().with("level.ron", text));
            let level = loader.level("level.ron").expect("a sound level");
            let mut seconds = 0.0;
            let heap = allocation_counter::measure(|| {
                seconds = timing::timed(|| {
                    let Ok(mut sim) = Sim::new(level) else { return };
                    while sim.tick().is_ok() {}
                });
            });
            [time(seconds), format!("{:.1} GB", heap.bytes_max as f64 / 1e9)]
        });
        table.row([name.to_owned()].into_iter().chain(costs.into_iter().flatten()));
    }
    table
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_keep_as_many_bullets_in_flight_and_hit_the_player_about_as_often() {
        super::warmed_up(1, false);
        super::warmed_up(1, true);
    }
}
