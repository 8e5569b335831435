//! Far more in one place than there is room for.

use sidle::{TagSet, Vec2};

use crate::scene::{Scene, counter};

/// Puts so many where it stands, on tick 0, and goes.
fn source_of(count: usize, behaviour: char) -> String {
    let spawns = format!("Spawn(behaviour: \"{behaviour}\"),").repeat(count);
    format!(r#"(tags: [], states: {{"a": (enter: [{spawns} Despawn])}})"#)
}

#[test]
fn everyone_in_two_stacks_that_bump_feels_it() {
    let pusher =
        counter(r#"Touches("player")"#, r#"blocked_by: ["player"], move: Step(speed: 10)"#);
    let pushed = counter(r#"Touches("enemy")"#, r#"tags: ["player"]"#);
    let (left, right) = (source_of(100, 'a'), source_of(100, 'b'));
    let mut scene =
        Scene::new("lr ab", &[('l', &left), ('r', &right), ('a', &pusher), ('b', &pushed)]);
    let sim = &scene.run(1).sim;
    let felt = |tags| sim.actors().filter(|actor| actor.touched() == tags).count();
    assert_eq!([TagSet::PLAYER, TagSet::ENEMY].map(felt), [101, 101]);
}

#[test]
fn everyone_in_a_stack_under_a_heap_of_bodies_feels_it() {
    let ghost = counter(r#"Touches("player")"#, "body: Upright, blocked_by: []");
    let stacked = counter(r#"Touches("enemy")"#, r#"tags: ["player"]"#);
    let source = source_of(100, 'a').replace("Despawn", &"Spawn(behaviour: \"b\"),".repeat(100));
    let mut scene = Scene::new("s.a.b", &[('s', &source), ('a', &ghost), ('b', &stacked)]);
    let sim = &scene.run(1).sim;
    let felt = |tags| sim.actors().filter(|actor| actor.touched() == tags).count();
    assert_eq!([TagSet::PLAYER, TagSet::ENEMY].map(felt), [100, 100]);
}

#[test]
fn a_boid_heeds_only_its_nearest_neighbours() {
    let boid = r#"(tags: [], body: Upright, blocked_by: [], move: Velocity(speed: 1, heading: Cohere(tag: "enemy", range: 9)))"#;
    let (near, far) = (source_of(200, 'a'), source_of(900, 'a'));
    let actors = [('n', &*near), ('f', &far), ('b', boid), ('a', "()")];
    assert!(Scene::new("n.b...fa", &actors).run(1).at("b").x < 2.0);
}

#[test]
fn a_teleport_finds_the_one_free_cell_at_the_far_end() {
    let jumper = "(rules: [(when: Always, do: [Teleport(Cell(0, 0))])])";
    for (rows, free) in [("aaaa.j", (4.0, 0.0)), ("a a a a . j", (0.0, 4.0))] {
        let mut scene = Scene::new(rows, &[('a', "()"), ('j', jumper)]);
        assert_eq!(scene.run(1).at("j"), Vec2::from(free));
    }
}
