//! Steps that push.

use sidle::Compass;

use crate::scene::{Scene, counter};

const PUSHER: &str = r#"(move: Step(speed: 10, pushes: ["crate"]))"#;
const CRATE: &str = r#"(tags: ["crate"], blocked_by: ["wall", "crate", "enemy"])"#;

fn after(ticks: u32, rows: &str, pusher: &str, load: &str, more: &str) -> [(i32, i32); 2] {
    let actors = [('a', pusher), ('b', load), ('c', CRATE)];
    let mut scene = Scene::with(rows, &actors, &format!("tick_rate: 10, {more}"));
    scene.run(ticks);
    ["a", "b"].map(|name| scene.cell(name))
}

#[test]
fn one_crate_moves_in_the_same_step_until_something_blocks_it() {
    assert_eq!(after(1, "ab..#", PUSHER, CRATE, ""), [(1, 0), (2, 0)]);
    assert_eq!(after(5, "ab..#", PUSHER, CRATE, ""), [(2, 0), (3, 0)]);
    assert_eq!(after(5, "ab.c.", PUSHER, CRATE, ""), [(1, 0), (2, 0)]);
    assert_eq!(after(1, ".ba", &format!("{PUSHER}; facing: West"), CRATE, ""), [(1, 0), (0, 0)]);
    assert_eq!(after(2, ".ab", PUSHER, CRATE, "wrap: true"), [(0, 0), (1, 0)]);
}

#[test]
fn the_crate_goes_by_its_own_blocked_by_and_climb() {
    let rise = "tiles: {'^': (height: 1)}";
    assert_eq!(after(1, "ab^", PUSHER, CRATE, rise), [(0, 0), (1, 0)]);
    assert_eq!(after(2, "ab^^", PUSHER, r#"(tags: ["crate"], climb: 1)"#, rise), [(1, 0), (2, 0)]);
    assert_eq!(
        after(2, "ab#.", PUSHER, r#"(tags: ["crate"], blocked_by: [])"#, ""),
        [(1, 0), (2, 0)]
    );
}

#[test]
fn a_diagonal_push_cuts_no_corner() {
    let pusher =
        r#"(move: Step(speed: 10, heading: SouthEast, diagonal: true, pushes: ["crate"]))"#;
    assert_eq!(after(1, "a.. .b. ...", pusher, CRATE, ""), [(1, 1), (2, 2)]);
    for rows in ["a#. .b. ...", "a.. .b# ...", "ac. .b. ..."] {
        assert_eq!(after(1, rows, pusher, CRATE, ""), [(0, 0), (1, 1)], "{rows}");
    }
    let toward = pusher.replace("SouthEast", "Toward(Cell(9, 2))");
    assert_eq!(after(1, "ab. ...", &toward, CRATE, ""), [(1, 0), (2, 0)]);
}

#[test]
fn big_actors_push_and_are_pushed_one_at_a_time() {
    let big = |actor: &str| actor.replacen('(', "(body: Cell(size: 2), ", 1);
    assert_eq!(after(9, "a.... ..b..", &big(PUSHER), CRATE, ""), [(2, 0), (4, 1)]);
    assert_eq!(after(9, "a.c.. ..b..", &big(PUSHER), CRATE, ""), [(0, 0), (2, 1)]);
    assert_eq!(after(9, ".b..# a....", PUSHER, &big(CRATE), ""), [(1, 1), (2, 0)]);
}

#[test]
fn a_tail_follows_the_crate_and_may_block_the_pusher() {
    let tailed = r#"(tags: ["crate"], tail: 1)"#;
    assert_eq!(after(1, "ab.", PUSHER, tailed, ""), [(0, 0), (1, 0)]);
    let ghost = PUSHER.replacen('(', "(blocked_by: [], ", 1);
    let mut scene = Scene::new("ab..", &[('a', &ghost), ('b', tailed)]);
    assert_eq!((scene.run(2).cell("b"), scene.tail("b")), ((3, 0), vec![(2.0, 0.0)]));
}

#[test]
fn both_move_and_touch_and_the_crate_keeps_its_facing() {
    let pusher =
        counter(r#"All([Moved, Touches("crate")])"#, r#"move: Step(speed: 5, pushes: ["crate"])"#);
    let load = counter(r#"All([Moved, Not(Blocked), Touches("enemy")])"#, r#"tags: ["crate"]"#)
        + "; facing: North";
    for name in ["a", "b"] {
        let mut scene = Scene::new("ab..", &[('a', &pusher), ('b', &load)]);
        assert_eq!(scene.ticks_counted(name, 8), [2, 4]);
        assert_eq!(scene.facing("b"), Compass::North);
    }
}

#[test]
fn nobody_moves_twice_in_a_tick() {
    let walker = r#"(tags: ["crate"], move: Step(speed: 10, heading: South))"#;
    // The push takes the place of its own step.
    assert_eq!(after(1, "ab. ...", PUSHER, walker, ""), [(1, 0), (2, 0)]);
    // It has just stepped into the way.
    assert_eq!(after(1, ".b. a..", PUSHER, walker, ""), [(0, 1), (1, 1)]);
}

#[test]
fn free_does_not_count_on_a_push() {
    let pusher = counter("Free(Forward)", r#"move: Step(speed: 1, pushes: ["crate"])"#);
    assert_eq!(Scene::new("ab..", &[('a', &pusher), ('b', CRATE)]).run(3).count("a"), 0.0);
}
