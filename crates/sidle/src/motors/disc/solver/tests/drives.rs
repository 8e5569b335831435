//! One body on open floor.

use std::path::Path;

use serde::Deserialize;

use super::*;

#[test]
fn the_longest_step_is_one_step() {
    let steps = [1.0, 1.01, 50.0].map(|steps| Timestep::of(steps * LONGEST_STEP).count);
    assert_eq!(steps, [1, 2, 50]);
}

#[test]
fn a_walker_keeps_its_exact_speed_at_any_tick_rate() {
    for rate in [1, 7, 50, 60, 1000] {
        let mut scene = Scene::open([upright(0.0, 0.0).walking(1.5, -2.0)]);
        scene.seconds = 1.0 / rate as f32;
        assert_at(&scene.run(2 * rate).discs[0], 3.0, -4.0);
    }
}

#[test]
fn a_slow_walker_far_from_the_origin_keeps_its_speed() {
    let mut scene = Scene::open([upright(4090.0, 4090.0).walking(0.01, -0.05)]);
    scene.seconds = 0.001;
    assert_at(&scene.run(10_000).discs[0], 4090.1, 4089.5);
}

#[test]
fn standing_stops_an_upright_but_not_a_ball() {
    let mut scene = Scene::open([upright(0.0, 0.0), ball(0.0, 5.0)].map(|d| d.rolling(3.0, 0.0)));
    scene.run(50);
    assert_at(&scene.discs[0], 0.0, 0.0);
    assert_at(&scene.discs[1], 3.0, 5.0);
}

#[test]
fn a_force_moves_an_upright_only_once_it_beats_friction() {
    let mut scene =
        Scene::open([upright(0.0, 0.0).forced(5.0, 0.0), upright(0.0, 5.0).forced(8.0, 0.0)]);
    scene.run(50);
    assert_at(&scene.discs[0], 0.0, 0.0);
    assert_at(&scene.discs[1], (8.0 - 0.6 * 9.81) / 2.0, 5.0);
}

#[test]
fn max_speed_caps_the_drive_but_not_a_throw() {
    let drive = DiscDrive::Force { force: vec2(6.0, 0.0), max_speed: 2.0 };
    let balls = [ball(0.0, 0.0), ball(0.0, 5.0).rolling(9.0, 0.0)];
    let mut scene = Scene::open(balls.map(|disc| Disc { drive, ..disc }));
    scene.run(200);
    assert_near(scene.discs[0].momentum.velocity.x, 2.0, 1e-3);
    assert_near(scene.discs[1].momentum.velocity.x, 9.0, 1e-3);
}

#[test]
fn drag_slows_a_ball_exponentially() {
    let mut scene = Scene::open([ball(0.0, 0.0).rolling(4.0, 0.0).with(|d| d.physique.drag = 0.5)]);
    assert_near(scene.run(100).discs[0].momentum.velocity.x, 4.0 / std::f32::consts::E, 1e-3);
}

#[test]
fn unhindered_foretells_a_ball_that_turns_round_and_one_that_jumps() {
    let turning = ball(100.0, 0.0).rolling(3.0, 0.0).forced(-6.0, 0.1);
    for disc in [turning, turning.with(|disc| disc.momentum.rise = 3.0)] {
        for seconds in [0.001, TICK, 0.25] {
            let mut scene = Scene::open([disc]);
            scene.seconds = seconds;
            for _ in 0..(1.5 / seconds) as u32 {
                let before = scene.discs[0];
                let foretold = unhindered(&before, before.height == 0.0, seconds);
                assert_eq!(scene.run(1).discs[0].at - before.at, foretold);
            }
            assert!(scene.discs[0].momentum.velocity.x < 0.0);
        }
    }
}

#[derive(Deserialize)]
struct RollingCase {
    mass: f32,
    radius: f32,
    friction: f32,
    force: f32,
    start: Vec2,
    velocity: Vec2,
    target: Vec2,
    tolerance: f32,
    samples: Vec<[f32; 5]>,
}

#[test]
fn a_driven_ball_follows_the_reference_trajectories() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reference/rolling");
    let Ok(files) = folder.read_dir() else {
        return println!("skipped: {} is absent", folder.display());
    };
    for path in files.map(|file| file.unwrap().path()) {
        let case: RollingCase = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let disc = ball(case.start.x, case.start.y).sized(case.radius).weighing(case.mass);
        let mut scene = Scene::open([disc.forced(case.force, 0.0).with(|disc| {
            (disc.physique.friction, disc.momentum.velocity) = (case.friction, case.velocity);
        })]);
        for [time, x, y, ..] in case.samples {
            let error = scene.discs[0].at.distance(vec2(x, y));
            assert!(error <= case.tolerance, "{}: {error} off at {time} s", path.display());
            (0..5).for_each(|_| scene.chase(case.target, 0.0));
        }
    }
}
