//! Many bodies pressing on one place.

use super::*;

/// A square of `side` × `side` round the origin, a little out of line, with the middle left empty.
fn square(side: i32, body: impl Fn(i32, f32, f32) -> Disc) -> impl Iterator<Item = Disc> {
    (0..side * side).filter_map(move |index| {
        let cell = IVec2::new(index % side, index / side) - side / 2;
        let at = cell.as_vec2() + vec2((index * 7 % 11) as f32, (index * 5 % 13) as f32) * 0.002;
        (cell != IVec2::ZERO).then(|| body(index, at.x, at.y))
    })
}

fn zombie(_: i32, x: f32, y: f32) -> Disc {
    upright(x, y).walking(0.0, 0.0)
}

/// Chases for so many ticks, and checks the overlap as it goes.
#[track_caller]
fn press(scene: &mut Scene, target: Vec2, speed: f32, ticks: u32) {
    for tick in 0..ticks {
        scene.chase(target, speed);
        if tick % 4 == 0 {
            let overlap = scene.worst_overlap();
            assert!(overlap < 0.5, "an overlap of {overlap} radii on tick {tick} at speed {speed}");
        }
    }
}

/// The mean change, from one tick to the next, in a disc's displacement.
fn jitter(scene: &mut Scene, target: Vec2, speed: f32) -> f32 {
    let [a, b, c] = [(); 3].map(|()| {
        scene.chase(target, speed);
        scene.positions()
    });
    (0..a.len()).map(|i| ((c[i] - b[i]) - (b[i] - a[i])).length()).sum::<f32>() / a.len() as f32
}

#[test]
fn one_zombie_rests_on_its_target() {
    let chaser = zombie(0, 3.0, 1.3);
    for mut scene in [
        Scene::open([chaser]),
        Scene::open([chaser.bouncy(0.9), upright(0.0, 0.0).carried(0.0, 0.0)]),
        Scene::open([chaser]).with_cell_actor(TagSet::PLAYER, 0, 0),
        Scene::open([chaser, upright(0.0, 0.0).carried(0.0, 0.0)]),
    ] {
        press(&mut scene, Vec2::ZERO, 2.5, 400);
        let rest = scene.discs[0].at;
        press(&mut scene, Vec2::ZERO, 2.5, 1);
        assert!(rest.length() < 1.0 && rest.distance(scene.discs[0].at) < 1e-5);
    }
}

#[test]
fn a_crowd_settles_without_jitter() {
    let mut scene = Scene::open(square(15, zombie)).with_cell_actor(TagSet::PLAYER, 0, 0);
    press(&mut scene, Vec2::ZERO, 2.5, 1000);
    assert_near(jitter(&mut scene, Vec2::ZERO, 2.5), 0.0, 1e-4);
}

#[test]
fn fast_crowds_keep_their_shape() {
    for (speed, side, ticks) in [(10.0, 15, 100), (50.0, 13, 40), (400.0, 7, 12)] {
        press(&mut Scene::open(square(side, zombie)), Vec2::ZERO, speed, ticks);
    }
}

#[test]
fn a_crowd_keeps_its_shape_at_any_tick_rate() {
    for (seconds, ticks) in [(1.0, 4), (0.1, 30), (0.001, 600)] {
        let mut scene = Scene::open(square(9, zombie)).with_cell_actor(TagSet::PLAYER, 0, 0);
        scene.seconds = seconds;
        press(&mut scene, Vec2::ZERO, 5.0, ticks);
    }
}

#[test]
fn the_heavy_do_not_crush_the_light() {
    let mixed =
        |index, x, y| zombie(index, x, y).weighing(if index % 3 == 0 { 1000.0 } else { 1.0 });
    press(&mut Scene::open(square(15, mixed)), Vec2::ZERO, 5.0, 200);
}

#[test]
fn a_queue_in_a_dead_end_holds_and_comes_to_rest() {
    for (speed, mass) in [(2.5, 1.0), (20.0, 1.0), (2.5, 1000.0)] {
        let weight = |place| if place < 5 { 1.0 } else { mass };
        let queue = (0..100).map(|place| zombie(0, place as f32, 0.0).weighing(weight(place)));
        let mut scene = Scene::new(floor(100, 1), queue);
        press(&mut scene, vec2(-5.0, 0.0), speed, 1000);
        assert!(scene.discs.iter().all(|disc| scene.depth_in_walls(disc) < 1e-3));
        assert_near(jitter(&mut scene, vec2(-5.0, 0.0), speed), 0.0, 1e-3);
    }
}

#[test]
fn boulders_pile_up_without_sinking_into_each_other() {
    for force in [6.0, 100.0] {
        let boulder = |_, x, y| ball(2.0 * x, 2.0 * y).forced(force, 0.0);
        press(&mut Scene::open(square(20, boulder)), Vec2::ZERO, 0.0, 250);
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "slow without optimisation")]
fn ten_thousand_zombies_keep_their_shape() {
    for speed in [2.5, 12.0] {
        let mut scene = Scene::open(square(100, zombie)).with_cell_actor(TagSet::PLAYER, 0, 0);
        press(&mut scene, Vec2::ZERO, speed, 600);
    }
}

#[test]
fn a_heap_makes_few_pairs() {
    let ghost = Disc { blocked_by: TagSet::WALL, ..upright(0.0, 0.0) };
    for (disc, most) in [(ghost, 0), (upright(0.0, 0.0), 3000 * 64)] {
        let mut scene = Scene::open(vec![disc; 3000]);
        assert!(scene.run(2).solver.pair_filter.colliding.len() <= most);
        assert!(scene.discs.iter().all(|disc| disc.at.length() < 1.0));
    }
}

#[test]
fn a_vast_heap_makes_fewer_pairs_still() {
    let mut scene = Scene::open(vec![upright(0.0, 0.0); 70_000]);
    assert!(scene.run(1).solver.pair_filter.colliding.len() <= 70_000 * 2);
}

#[test]
fn the_pairs_of_a_heap_stop_growing_with_it() {
    let giant = upright(0.0, 0.0).sized(3.0);
    let mut scene = Scene::open(std::iter::repeat_n(upright(0.0, 0.0), 1 << 19).chain([giant]));
    // With four times `limits::HEAP`, a quarter of that many each meet one of their own size, and the giant.
    let pairs = scene.run(1).solver.pair_filter.colliding.len();
    assert!((62_000..69_000).contains(&pairs), "{pairs}");
    assert!(scene.discs.iter().filter(|disc| disc.at != Vec2::ZERO).count() > 25_000);
    let waiting = &scene.discs[sidle_format::limits::HEAP / 4..1 << 19];
    assert!(waiting.iter().all(|disc| disc.at == Vec2::ZERO));
}

#[test]
fn heaps_share_those_that_push() {
    let heap = |x: u8| std::iter::repeat_n(upright(f32::from(x) * 5.0, 0.0), 1 << 16);
    let mut scene = Scene::open((0..4).flat_map(heap));
    let starts = scene.positions();
    let ends = scene.run(1).positions();
    for (starts, ends) in starts.chunks(1 << 16).zip(ends.chunks(1 << 16)) {
        let moved = starts.iter().zip(ends).filter(|(start, end)| start != end).count();
        assert!((12_000..=1 << 14).contains(&moved), "{moved}");
    }
}

#[test]
fn watching_does_not_change_how_a_fast_crowd_moves() {
    let [blind, alert] = [TagSet::NONE, TagSet::ALL].map(|partners| {
        let crowd = square(3, |index, x, y| zombie(index, x + 2.0, y + 2.0).watching(partners));
        let mut scene = Scene::new(floor(6, 6), crowd);
        (0..20).for_each(|_| scene.chase(vec2(9.0, 4.0), 60.0));
        scene.positions()
    });
    assert_eq!(blind, alert);
}

#[test]
fn a_heavy_ball_ploughs_through_the_light() {
    let boulder = ball(-7.0, 0.1).weighing(100.0).rolling(10.0, 0.0);
    let bystanders = square(9, |_, x, y| upright(x * 0.9, y * 0.9));
    let mut scene = Scene::open([boulder].into_iter().chain(bystanders));
    assert!(scene.run(150).discs[0].at.x > 5.0, "{}", scene.discs[0].at);
}

#[test]
fn a_crowd_follows_its_target_away() {
    let mut scene = Scene::open(square(11, zombie));
    press(&mut scene, Vec2::ZERO, 2.5, 200);
    press(&mut scene, vec2(40.0, 0.0), 2.5, 200);
    assert_near(scene.positions().iter().sum::<Vec2>().x / 120.0, 10.0, 1.0);
}
