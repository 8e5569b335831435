//! A few bodies against one another.

use super::*;

#[test]
fn a_walker_pushes_a_bystander_by_mass() {
    for (mass, speed) in [(1.0, 2.0), (3.0, 2.0), (0.25, 2.0), (100.0, 30.0)] {
        let walker = upright(0.0, 0.0).weighing(mass).walking(speed, 0.0);
        let mut scene = Scene::open([walker, upright(0.8, 0.0)]);
        assert_near(scene.run(50).discs[0].at.x, speed * mass / (mass + 1.0), 0.02 * speed);
        assert!(scene.worst_overlap() < 0.01);
    }
}

#[test]
fn a_walker_pushes_a_row_by_its_whole_mass() {
    let row = (1..=3).map(|place| upright(place as f32 * 0.8, 0.0));
    let mut scene = Scene::open([upright(0.0, 0.0).walking(2.0, 0.0)].into_iter().chain(row));
    assert_near(scene.run(100).discs[0].at.x, 1.0, 0.02);
}

#[test]
fn two_collide_if_either_is_blocked_by_the_other() {
    let ghost = |disc| Disc { blocked_by: TagSet::WALL, ..disc };
    let (walker, bystander) = (upright(0.0, 0.0).walking(2.0, 0.0), upright(0.8, 0.0));
    assert_at(&Scene::open([ghost(walker), bystander]).run(50).discs[0], 1.0, 0.0);
    assert_at(&Scene::open([walker, ghost(bystander)]).run(50).discs[0], 1.0, 0.0);
    assert_at(&Scene::open([ghost(walker), ghost(bystander)]).run(50).discs[0], 2.0, 0.0);
}

#[test]
fn a_body_passes_through_its_own_segments_and_stops_at_those_of_others() {
    for (owner, end) in [(0, 4.0), (7, 1.2)] {
        let walker = upright(0.0, 0.0).walking(4.0, 0.0).weighing(1e6);
        let mut scene = Scene::open([walker, upright(2.0, 0.0).carried(0.0, 0.0)]);
        scene.discs[1].owner = owner;
        assert_at(&scene.run(50).discs[0], end, 0.0);
        assert_eq!(scene.discs[1].at, vec2(2.0, 0.0));
    }
}

#[test]
fn a_carried_disc_shoves_a_body_aside() {
    let mut scene = Scene::open([upright(0.0, 0.0).carried(0.1, 0.0), upright(1.0, 0.0)]);
    assert_at(&scene.run(50).discs[0], 5.0, 0.0);
    assert_at(&scene.discs[1], 5.8, 0.0);
}

#[test]
fn a_collision_keeps_momentum_and_bounces_as_told() {
    for speed in [4.0, 40.0, 2000.0] {
        for (bounce, mass) in [(0.0, 1.0), (1.0, 1.0), (0.5, 3.0), (0.5, 50.0)] {
            let puck = |x| ball(x, 0.0).bouncy(bounce).with(|disc| disc.physique.friction = 0.0);
            let mut scene = Scene::open([puck(0.0).rolling(speed, 0.0).weighing(mass), puck(2.03)]);
            scene.run(25);
            let [first, second] = [0, 1].map(|index| scene.discs[index].momentum.velocity.x);
            assert_near((first * mass + second) / mass, speed, speed * 0.01);
            assert_near(second - first, speed * bounce, speed * 0.01);
        }
    }
}

#[test]
fn fast_bodies_never_pass_through_each_other() {
    for radius in [0.001, 0.4] {
        for speed in [30.0, 300.0, 1e4, 9e9] {
            for oncoming in [0.0, -speed] {
                let pair = [
                    upright(1.0, 0.0).walking(speed, 0.0),
                    upright(8.0, 0.0).walking(oncoming, 0.0),
                ];
                let mut scene = Scene::new(floor(20, 1), pair.map(|disc| disc.sized(radius)));
                for _ in 0..60 {
                    let [left, right] = [0, 1].map(|index| scene.discs[index].at.x);
                    assert!(right - left > 1.5 * radius, "{left}, {right} at {speed}, {oncoming}");
                    scene.run(1);
                }
            }
        }
    }
}

#[test]
fn a_fast_body_keeps_its_speed_past_others() {
    let bystanders = (0..40).map(|index| upright(index as f32, 1.0));
    let mut scene =
        Scene::open([upright(0.0, 0.0).walking(1000.0, 0.0)].into_iter().chain(bystanders));
    assert_at(&scene.run(2).discs[0], 40.0, 0.0);
    assert_at(&scene.discs[20], 19.0, 1.0);
}

#[test]
fn coincident_bodies_part_gently() {
    for (count, room) in [(2, 1.0), (7, 3.0), (50, 8.0)] {
        for disc in [upright(3.0, 3.0), ball(3.0, 3.0)] {
            let mut scene = Scene::open(vec![disc; count]);
            scene.run(100);
            assert!(scene.worst_overlap() < 0.05, "{count}: {}", scene.worst_overlap());
            for other in &scene.discs {
                assert!(other.at.distance(disc.at) < room, "one of {count} flew to {}", other.at);
            }
        }
    }
}

#[test]
fn a_giant_sweeps_specks_before_it() {
    let specks = (0..100).map(|index| upright(65.0, index as f32 * 0.01 - 0.5).sized(0.001));
    let giant = upright(0.0, 0.0).sized(64.0).weighing(1e6).walking(2.0, 0.0);
    let mut scene = Scene::open([giant].into_iter().chain(specks));
    let giant = scene.run(50).discs[0];
    assert_near(giant.at.x, 2.0, 0.1);
    assert!(scene.discs[1..].iter().all(|speck| speck.at.distance(giant.at) > 64.0));
}
