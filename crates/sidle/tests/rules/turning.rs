//! Bodies with a `turn_rate`.

use sidle::Vec2;

use crate::scene::{PLAYER, Scene};

fn homer(heading: &str) -> String {
    format!(
        "(body: Upright(radius: 0.1), move: Velocity(speed: 4, heading: {heading}, turn_rate: 120))"
    )
}

/// `a` is at (8, 8) and faces East, so that its turning circles have a radius of 1.91.
fn field(actor: &str, player: &str, (x, y): (i32, i32), rate: u32) -> Scene {
    let more = format!(
        r#"tick_rate: {rate}, actors: [(name: "a", behaviour: "h", at: (8, 8)), (behaviour: "p", at: ({x}, {y}))]"#
    );
    Scene::with(&"................. ".repeat(17), &[('h', actor), ('p', player)], &more)
}

#[test]
fn it_reaches_a_still_target_and_turns_no_faster_than_its_rate() {
    let blend = r#"Blend([(1, Toward(Player)), (1, Separate(tag: "enemy", range: 1))])"#;
    for heading in ["Toward(Player)", "Path(Player)", blend] {
        for (rate, target) in
            [(10, (8, 10)), (60, (8, 7)), (50, (7, 9)), (200, (9, 9)), (50, (7, 8))]
        {
            let mut scene = field(&homer(heading), PLAYER, target, rate);
            let target = Vec2::new(target.0 as f32, target.1 as f32);
            // Within one full turn, and a tick's way.
            let arrives = (0..3 * rate).any(|_| {
                let before = scene.actor("a").pose().facing;
                let pose = scene.run(1).actor("a").pose();
                assert!(before.distance(pose.facing) <= 120_f32.to_radians() / rate as f32 + 1e-5);
                pose.at.distance(target) <= 4.0 / rate as f32
            });
            assert!(arrives, "{heading} at {rate} to {target}");
        }
    }
}

#[test]
fn it_keeps_its_speed_where_the_turn_is_wide_enough_or_the_target_moves() {
    let runner = r#"(tags: ["player"], body: Upright, move: Velocity(speed: 1, heading: West))"#;
    for (player, at) in [(PLAYER, (8, 14)), (runner, (8, 10))] {
        let mut scene = field(&homer("Toward(Player)"), player, at, 50);
        scene.run(1);
        let slowed = scene.ticks_when(60, |scene| scene.actor("a").velocity().length() < 3.999);
        assert_eq!(slowed, [0; 0]);
    }
}
