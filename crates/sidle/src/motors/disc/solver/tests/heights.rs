//! Rises, ledges, jumps and flight.

use super::*;

fn at_height(disc: Disc, height: f32) -> Disc {
    Disc { height, ..disc }
}

#[test]
fn a_body_walks_up_rises_within_its_climb_at_any_speed() {
    for speed in [3.0, 1e4] {
        let climber = upright(0.0, 0.0).walking(speed, 0.0).with(|d| d.physique.climb = 0.25);
        let disc = Scene::drawn(".1235.", [climber]).run(100).discs[0];
        assert_at(&disc, 3.1, 0.0);
        assert_eq!(disc.height, 0.75);
    }
}

#[test]
fn a_body_falls_once_it_is_clear_of_the_ledge() {
    let mut scene = Scene::drawn("44....", [at_height(upright(1.0, 0.0), 1.0).walking(1.0, 0.0)]);
    assert_eq!(scene.run(44).discs[0].height, 1.0);
    assert_near(scene.run(15).discs[0].height, 1.0 - 9.81 * 0.3 * 0.3 / 2.0, 1e-3);
    assert_eq!(scene.run(41).discs[0].height, 0.0);
    assert_at(&scene.discs[0], 3.0, 0.0);
}

#[test]
fn a_jump_clears_a_rise_or_a_cell_actor_but_never_a_wall() {
    let jumper = upright(0.0, 0.0).walking(4.0, 0.0).with(|disc| disc.momentum.rise = 7.0);
    for (mut scene, end) in [
        (Scene::drawn("..4......", [jumper]), 8.0),
        (Scene::drawn(".........", [jumper]).with_cell_actor(TagSet::PLAYER, 2, 0), 8.0),
        (Scene::drawn(".........", [jumper, upright(2.0, 0.0)]), 8.0),
        (Scene::drawn("..#......", [jumper]), 1.1),
    ] {
        assert_at(&scene.run(100).discs[0], end, 0.0);
        assert_eq!(scene.discs[0].height, 0.0);
    }
}

#[test]
fn a_body_that_lands_on_another_slides_off() {
    let mut scene = Scene::open([upright(0.0, 0.0), at_height(upright(0.1, 0.0), 2.0)]);
    assert_eq!(scene.run(50).discs[1].height, 0.0);
    assert!(scene.worst_overlap() < 0.01);
}

#[test]
fn a_flier_keeps_its_height_and_feels_no_friction() {
    let flier =
        at_height(upright(0.0, 0.0), 2.0).forced(1.0, 0.0).with(|d| d.physique.gravity = 0.0);
    let disc = Scene::open([flier]).run(100).discs[0];
    assert_at(&disc, 2.0, 0.0);
    assert_eq!(disc.height, 2.0);
}

#[test]
fn there_is_no_friction_in_the_air() {
    let thrown = at_height(ball(0.0, 0.0), 9.0).with(|disc| disc.momentum.velocity.x = 3.0);
    assert_at(&Scene::open([thrown]).run(50).discs[0], 3.0, 0.0);
}

#[test]
fn a_dropped_ball_bounces_lower_and_settles() {
    let mut scene = Scene::open([at_height(ball(0.0, 0.0), 2.0).bouncy(0.8)]);
    scene.run(35);
    let peak = (0..50).map(|_| scene.run(1).discs[0].height).fold(0.0, f32::max);
    assert_near(peak, 2.0 * 0.8 * 0.8, 0.01);
    let disc = scene.run(400).discs[0];
    assert_eq!((disc.height, disc.momentum.rise), (0.0, 0.0));
}

#[test]
fn a_body_comes_down_on_top_of_a_cell_actor_that_blocks_it() {
    for (seconds, drop) in [(0.02, 2.0), (0.001, 2.0), (1.0, 2.0), (0.02, 900.0)] {
        let body = at_height(upright(1.2, 0.0), drop).watching(TagSet::PLAYER);
        let mut scene = Scene::drawn(".1.", [body]).with_cell_actor(TagSet::PLAYER, 1, 0);
        scene.seconds = seconds;
        let disc = scene.run((15.0 / seconds) as u32).discs[0];
        assert_eq!((disc.at, disc.height, disc.momentum.rise), (body.at, 1.25, 0.0));
        let among = crate::model::Among::Blockers(SOLIDS);
        assert_eq!(scene.meetings, [DiscContact::Occupants(0, IVec2::X, among)]);
    }
}

#[test]
fn a_body_falls_past_a_cell_actor_that_it_grazes_or_that_does_not_block_it() {
    for (x, tags) in [(0.0, TagSet::PLAYER), (1.0, FOOD)] {
        let mut scene =
            Scene::drawn("...", [at_height(ball(x, 0.0), 2.0)]).with_cell_actor(tags, 1, 0);
        assert_eq!(scene.run(50).discs[0].height, 0.0);
    }
}
