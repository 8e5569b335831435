//! A state's `limit`.

use sidle::Sim;

use crate::scene::{Scene, drawn, level};

/// It attacks for two ticks when it may. Its count is 100 for each attack, and 1 for each refusal.
fn attacker(limit: &str) -> String {
    format!(
        r#"(params: {{"n": 0, "most": 3}}, states: {{
            "wait": (rules: [(when: Always, do: [Add("n", 100)], goto: "attack"), (when: Always, do: [Add("n", 1)])]),
            "attack": (limit: {limit}, rules: [(when: After(0.2), goto: "wait")]),
        }})"#
    )
}

fn attackers(scene: &Scene) -> String {
    let attacking = scene.sim.actors().filter(|actor| &*actor.state().name == "attack");
    attacking.map(|actor| actor.name().to_string()).collect()
}

#[test]
fn the_first_in_actor_order_get_in_and_the_others_read_on() {
    let two = attacker("2");
    let mut scene = Scene::new("abc", &[('a', &two), ('b', &two), ('c', &two)]);
    assert_eq!(attackers(scene.run(1)), "ab");
    assert_eq!(["a", "b", "c"].map(|name| scene.count(name)), [100.0, 100.0, 1.0]);
}

#[test]
fn a_place_that_is_left_goes_at_once_to_a_later_actor_so_all_get_a_turn() {
    let one = attacker("1");
    let mut scene = Scene::new("abc", &[('a', &one), ('b', &one), ('c', &one)]);
    let seen = Vec::from_iter((0..8).map(|_| attackers(scene.run(1))));
    assert_eq!(seen, ["a", "a", "b", "b", "c", "c", "", "a"]);
}

#[test]
fn a_limit_may_be_zero_or_a_param() {
    assert_eq!(attackers(Scene::new("a", &[('a', &attacker("0"))]).run(1)), "");
    let mut scene = Scene::new("aaaaa", &[('a', &attacker(r#""most""#))]);
    assert_eq!(attackers(scene.run(1)), "aa#2a#3");
}

#[test]
fn those_that_start_there_count_and_free_their_place_by_going() {
    let boss = r#"(states: {"attack": (rules: [(when: After(0.3), do: [Despawn])])})"#;
    let mut scene = Scene::new("bba", &[('b', boss), ('a', &attacker("1"))]);
    assert_eq!(attackers(scene.run(2)), "bb#2");
    assert_eq!(attackers(scene.run(1)), "a");
}

#[test]
fn a_lower_limit_puts_nobody_out_and_one_that_is_there_may_enter_again() {
    let behaviour = |limit| {
        format!(
            r#"(params: {{"n": 0}}, states: {{
                "wait": (rules: [(when: Always, goto: "attack")]),
                "attack": (limit: {limit}, enter: [Add("n", 1)], rules: [(when: Always, goto: "attack")]),
            }})"#
        )
    };
    let mut scene = Scene::new("aaa", &[('a', &behaviour(2))]);
    scene
        .run(1)
        .sim
        .reload(level(&drawn("aaa", &[('a', &behaviour(1))], "tick_rate: 10")))
        .unwrap();
    assert_eq!((attackers(scene.run(2)), scene.count("a#2")), ("aa#2".into(), 3.0));
}

#[test]
fn previous_is_refused_too_and_a_refusal_lets_a_script_go_on() {
    let dodger = r#"(params: {"n": 0}, states: {
        "attack": (limit: 1, rules: [(when: Always, goto: "dodge")]),
        "dodge": (script: [(do: [Add("n", 1)])], rules: [(when: Always, goto: Previous)]),
    })"#;
    let mut scene = Scene::new("da", &[('d', dodger), ('a', &attacker("1"))]);
    assert_eq!((attackers(scene.run(3)), scene.count("d")), (String::new(), 3.0));
    assert_eq!(attackers(scene.run(1)), "d");
}

#[test]
fn rules_that_are_judged_late_keep_to_the_limit_and_to_places_already_given() {
    let food = r#"(tags: ["food"], rules: [(when: Always, do: [Despawn])])"#;
    let with = |rules| {
        format!(r#"(states: {{"wait": (rules: [{rules}]), "attack": (limit: 2), "flee": ()}})"#)
    };
    let late = with(r#"(when: Cleared("food"), goto: "attack")"#);
    let early = with(r#"(when: Cleared("player"), goto: "flee"), (when: Always, goto: "attack")"#);
    let mut scene = Scene::new("llfee", &[('l', &late), ('f', food), ('e', &early)]);
    assert_eq!(attackers(scene.run(1)), "ee#2");
    let mut scene = Scene::new("lllfe", &[('l', &late), ('f', food), ('e', &early)]);
    assert_eq!(attackers(scene.run(1)), "le");
}

#[test]
fn a_crowd_that_threads_share_is_admitted_in_actor_order() {
    let rows = vec![".".repeat(300); 300];
    let text = format!(
        r#"(map: {rows:?}, tick_rate: 10, behaviours: {{"a": {}}}, actors: [(behaviour: "a", count: 70000)])"#,
        attacker("2")
    );
    let mut scene = Scene { sim: Sim::new(level(&text)).unwrap() };
    assert_eq!(attackers(scene.run(3)), "a#3a#4");
}
