//! Bodies against tiles, the edge and Cell actors.

use super::*;

#[test]
fn a_thin_wall_and_the_edge_hold_at_any_speed() {
    for radius in [0.001, 0.4, 0.5, 1.2] {
        for power in [3.0, 100.0, 1e5, 9e9] {
            let body = ball(2.0, 1.0).sized(radius).weighing(0.5);
            for (disc, end) in [
                (body.walking(power, 0.0), 4.5 - radius),
                (body.forced(power, 0.0), 4.5 - radius),
                (body.walking(-power, 0.0), radius - 0.5),
            ] {
                let mut scene = Scene::drawn(".....#.. .....#.. .....#..", [disc]);
                assert_at(&scene.run(100).discs[0], end, 1.0);
            }
        }
    }
}

#[test]
fn open_floor_has_an_edge_too() {
    let mut scene = Scene::open([upright(0.0, 0.0).walking(9e9, 0.0)]);
    assert_near(scene.run(8).discs[0].at.x, Map::OPEN_REACH as f32 + 0.1, 0.01);
}

#[test]
fn a_speck_cannot_slip_between_walls_that_share_a_corner() {
    let mut scene = Scene::drawn(".# #.", [upright(0.0, 0.0).sized(0.001).walking(50.0, 50.0)]);
    assert_at(&scene.run(10).discs[0], 0.499, 0.499);
}

#[test]
fn a_small_body_that_cuts_a_corner_ends_clear_of_it() {
    let mut scene = Scene::drawn("#. ..", [upright(0.55, 0.42).sized(0.05).walking(-7.2, 4.5)]);
    let disc = scene.run(1).discs[0];
    assert_near(scene.depth_in_walls(&disc), 0.0, 1e-6);
}

#[test]
fn sliding_along_a_wall_loses_nothing_at_the_seams() {
    for radius in [0.05, 0.4, 0.5, 1.3] {
        let picture = "############ ............ ............ ............";
        let walker = upright(1.0, 0.5 + radius).sized(radius).walking(2.0, -9.0);
        assert_at(&Scene::drawn(picture, [walker]).run(200).discs[0], 9.0, 0.5 + radius);
    }
}

#[test]
fn a_ball_rolls_down_a_corridor_of_its_own_width() {
    let mut scene =
        Scene::drawn("############ ............ ############", [ball(0.0, 1.0).forced(7.0, 2.0)]);
    assert_at(&scene.run(100).discs[0], 10.0, 1.0);
}

#[test]
fn a_wide_body_stays_out_of_a_narrow_gap() {
    let picture = "...#... ...#... ....... ...#... ...#...";
    let mut scene = Scene::drawn(picture, [upright(1.0, 2.1).sized(0.55).walking(20.0, 0.0)]);
    let disc = scene.run(100).discs[0];
    assert!(disc.at.x < 2.5 && scene.depth_in_walls(&disc) < 1e-3, "{}", disc.at);
}

#[test]
fn a_body_spawned_in_a_wall_comes_out_on_the_near_side() {
    for (x, end) in [(1.4, 1.1), (1.8, 1.1), (2.2, 2.9), (-3.0, -0.1)] {
        let mut scene = Scene::drawn("..#..", [ball(x, 0.0).sized(0.4)]);
        assert_at(&scene.run(50).discs[0], end, 0.0);
    }
}

#[test]
fn a_ball_keeps_its_share_of_speed_off_a_wall() {
    let mut scene = Scene::new(floor(10, 1), [ball(8.0, 0.0).rolling(5.0, 0.0).bouncy(0.5)]);
    assert_near(scene.run(50).discs[0].momentum.velocity.x, -2.5, 1e-3);
}

#[test]
fn a_bouncy_ball_pressed_against_a_wall_comes_to_rest() {
    let mut scene = Scene::new(floor(10, 1), [ball(5.0, 0.0).forced(6.0, 0.0).bouncy(0.7)]);
    scene.run(600);
    (0..20).for_each(|_| assert_at(&scene.run(1).discs[0], 9.0, 0.0));
}

#[test]
fn a_cell_actor_is_its_whole_cell_to_those_that_it_blocks() {
    let walker = upright(0.0, 0.0).walking(5.0, 0.0);
    for (tags, end) in [(TagSet::PLAYER, 2.1), (FOOD, 5.0)] {
        let mut scene = Scene::new(floor(9, 1), [walker]).with_cell_actor(tags, 3, 0);
        assert_at(&scene.run(50).discs[0], end, 0.0);
    }
}

#[test]
fn a_body_that_a_cell_actor_steps_onto_stays_put_and_may_leave() {
    let mut scene =
        Scene::new(floor(9, 1), [upright(2.8, 0.0)]).with_cell_actor(TagSet::PLAYER, 3, 0);
    assert_at(&scene.run(10).discs[0], 2.8, 0.0);
    scene.discs[0].drive = DiscDrive::Velocity(vec2(-2.0, 0.0));
    assert_at(&scene.run(50).discs[0], 0.8, 0.0);
}

#[test]
fn a_cell_actor_holds_where_positions_are_coarse() {
    for radius in [0.3, 0.35, 0.4, 0.45] {
        let walker = upright(30_000.0, 0.0).sized(radius).walking(5.0, 0.0);
        let mut scene = Scene::open([walker]).with_cell_actor(TagSet::PLAYER, 30_002, 0);
        assert_near(scene.run(50).discs[0].at.x, 30_001.5 - radius, 0.004);
    }
}
