//! Rules, states, scripts, params and `extends`.

use sidle::{Compass, Input, Sim};

use crate::scene::{Scene, drawn, level};

#[test]
fn rules_fire_in_order_up_to_the_first_goto_and_then_enter_runs() {
    let behaviour = r#"(
        params: {"n": 0},
        rules: [(when: InState(["one"]), do: [Set("n", 1)])],
        states: {
            "one": (rules: [(when: Always, do: [Add("n", 10)], goto: "two"), (when: Always, do: [Add("n", 100)])]),
            "two": (enter: [Add("n", 1000)], rules: [(when: Always, do: [Set("n", 7)])]),
        },
    )"#;
    let mut scene = Scene::new("a", &[('a', behaviour)]);
    assert_eq!((scene.run(1).count("a"), scene.state("a")), (1011.0, "two"));
    assert_eq!(scene.run(1).count("a"), 7.0);
}

#[test]
fn a_top_level_goto_to_the_current_state_is_skipped_and_a_states_own_enters_it_again() {
    let behaviour = r#"(
        params: {"n": 0},
        rules: [(when: Always, do: [Add("n", 100)], goto: "one")],
        states: {"one": (enter: [Add("n", 1)], rules: [(when: After(0.2), goto: "one")])},
    )"#;
    let mut scene = Scene::new("a", &[('a', behaviour)]);
    assert_eq!(scene.count("a"), 1.0);
    assert_eq!((scene.ticks_counted("a", 6), scene.count("a")), (vec![2, 4, 6], 4.0));
}

#[test]
fn a_state_overrides_tags_and_a_level_picks_where_to_start() {
    let gate = r#"(states: {"open": (tags: []), "shut": (rules: [(when: After(0.3), goto: "open")])}); state: "shut""#;
    let mut scene = Scene::new("ag.", &[('a', "(move: Step(speed: 10))"), ('g', gate)]);
    assert_eq!(scene.walk("a", 5), [(0, 0), (0, 0), (0, 0), (1, 0), (2, 0)]);
}

#[test]
fn the_shipped_sentry_takes_its_stages_round_and_round() {
    let mut scene = Scene::new(". . a", &[('a', r#""sentry""#)]);
    assert_eq!((scene.run(10).cell("a"), scene.facing("a")), ((0, 0), Compass::East));
    assert_eq!(scene.run(14).cell("a"), (0, 0));
    assert_eq!(scene.run(6).cell("a"), (0, 2));
    assert_eq!(scene.run(10).cell("a"), (0, 0));
}

#[test]
fn finished_leads_away_before_the_script_starts_again() {
    let behaviour = r#"(params: {"n": 0}, states: {
        "act": (script: [(do: [Add("n", 1)], until: After(0.2)), (until: After(0.1))], rules: [(when: Finished, goto: "rest")]),
        "rest": (),
    })"#;
    let mut scene = Scene::new("a", &[('a', behaviour)]);
    assert_eq!(scene.run(2).state("a"), "act");
    assert_eq!((scene.run(1).count("a"), scene.state("a")), (1.0, "rest"));
}

#[test]
fn params_add_up_exactly_and_each_actor_has_its_own() {
    let adder = r#"(params: {"n": 0, "by": 0.1}, rules: [(when: Not(AtLeast("n", 0.8)), do: [Add("n", "by")])])"#;
    let mut scene = Scene::new("ab", &[('a', adder), ('b', r#""a"; params: {"by": 0.5}"#)]);
    assert_eq!((scene.run(20).count("a"), scene.count("b")), (0.8, 1.0));
}

#[test]
fn a_shared_param_is_one_value_that_the_level_may_set() {
    let scorer = r#"(shared: {"score": 0}, rules: [(when: Always, do: [Add("score", 1)])])"#;
    let mut scene = Scene::with("aa", &[('a', scorer)], r#"shared: {"score": 100}"#);
    assert_eq!(
        scene.run(3).sim.shared().map(|(_, value)| value.to_f64()).collect::<Vec<_>>(),
        [106.0]
    );
}

#[test]
fn a_child_puts_its_rules_first_and_merges_states_field_by_field() {
    let parent = r#"(
        params: {"n": 0, "v": 1},
        rules: [(when: Always, do: [Add("n", 1)])],
        states: {"go": (move: Step(speed: "v"), rules: [(when: Steps(2), goto: "stop")]), "stop": ()},
    )"#;
    let child = r#"(
        extends: "p", params: {"v": 10},
        rules: [(when: Always, do: [Set("n", 50)])],
        states: {"extra": (), "go": (enter: [Turn(Right)])},
    )"#;
    let mut scene = Scene::new("c . . .", &[('p', parent), ('c', child)]);
    assert_eq!(
        (scene.run(5).cell("c"), scene.count("c"), scene.state("c")),
        ((0, 2), 51.0, "stop")
    );
}

#[test]
fn a_child_starts_in_a_stateless_parents_main_only_if_it_speaks_of_it() {
    let state_of = |states: &str| {
        let child = format!(r#"(extends: "ping_pong", states: {states})"#);
        Scene::new("a", &[('a', &child)]).state("a").to_owned()
    };
    assert_eq!(state_of(r#"{"walk": ()}"#), "walk");
    assert_eq!(state_of(r#"{"dazed": (rules: [(when: After(1), goto: "main")])}"#), "main");
}

#[test]
fn of_a_goto_on_cleared_and_a_later_one_only_the_first_that_holds_fires() {
    let behaviour = r#"(params: {"n": 0}, states: {
        "wait": (rules: [(when: Cleared("food"), goto: "clear"), (when: Always, goto: "other")]),
        "clear": (enter: [Add("n", 1)]),
        "other": (enter: [Add("n", 10)]),
    })"#;
    for (when, expected) in [("Always", (1.0, "clear")), ("After(9)", (10.0, "other"))] {
        let food = format!(r#"(tags: ["food"], rules: [(when: {when}, do: [Despawn])])"#);
        let mut scene = Scene::new("af", &[('a', behaviour), ('f', &food)]);
        assert_eq!((scene.run(1).count("a"), scene.state("a")), expected);
    }
}

#[test]
fn a_rule_on_cleared_is_judged_in_the_state_that_it_belongs_to() {
    let behaviour = r#"(states: {
        "wait": (rules: [(when: All([After(0.1), InState(["wait"]), Cleared("food")]), do: [Win]), (when: Always, goto: "other")]),
        "other": (),
    })"#;
    let food = r#"(tags: ["food"], rules: [(when: Always, do: [Despawn])])"#;
    assert_eq!(
        Scene::new("af", &[('a', behaviour), ('f', food)]).run(1).outcome(),
        sidle::Outcome::Won
    );
}

#[test]
fn a_childs_shared_value_replaces_its_parents_whichever_is_loaded_first() {
    let (parent, child) =
        (('p', r#"(shared: {"s": 1})"#), ('c', r#"(extends: "p", shared: {"s": 10})"#));
    for actors in [[parent, child], [child, parent]] {
        assert_eq!(
            Scene::new("pc", &actors)
                .sim
                .shared()
                .map(|(_, value)| value.to_f64())
                .collect::<Vec<_>>(),
            [10.0]
        );
    }
}

fn family(behaviours: &str) -> Scene {
    let text = format!(
        r#"(map: ["a..."], tick_rate: 10, legend: {{'a': (behaviour: "a")}}, behaviours: {{{behaviours}}})"#
    );
    Scene { sim: Sim::new(level(&text)).unwrap() }
}

#[test]
fn an_earlier_parent_overrides_a_later_one() {
    let mut scene = family(
        r#""slow": (params: {"n": 1, "speed": 5}, move: Step(speed: "speed"), rules: [(when: Always, do: [Add("n", 1)])]),
        "quick": (params: {"speed": 10, "n": 0}, rules: [(when: Always, do: [Set("n", 20)])]),
        "a": (extends: ["quick", "slow"])"#,
    );
    assert_eq!((scene.run(2).cell("a"), scene.count("a")), ((2, 0), 21.0));
}

#[test]
fn a_shared_ancestor_counts_once_and_after_all_that_extend_it() {
    let mut scene = family(
        r#""base": (params: {"n": 0}, rules: [(when: Always, do: [Add("n", 1)])]),
        "left": (extends: "base"),
        "right": (extends: "base", params: {"n": 100}),
        "a": (extends: ["left", "right", "left"])"#,
    );
    assert_eq!(scene.run(1).count("a"), 101.0);
}

#[test]
fn a_ladder_of_diamonds_is_not_walked_once_for_each_way_down() {
    let rungs = (1..60).map(|n| format!(r#""p{n}": (extends: ["p{0}", "p{0}", "p0"]),"#, n - 1));
    let mut scene = family(&format!(
        r#"{} "p0": (params: {{"n": 0}}, rules: [(when: Always, do: [Add("n", 1)])]), "a": (extends: "p59")"#,
        String::from_iter(rungs)
    ));
    assert_eq!(scene.run(1).count("a"), 1.0);
}

#[test]
fn the_nearest_start_names_the_first_state() {
    let first = |fields: &str| {
        let behaviours = format!(
            r#""mortal": (states: {{"hurt": ()}}), "walker": (move: Step(speed: 10)),
            "sleeper": (start: "asleep", states: {{"awake": (), "asleep": ()}}), "a": ({fields})"#
        );
        family(&behaviours).state("a").to_owned()
    };
    assert_eq!(first(r#"extends: ["walker", "mortal"]"#), "hurt");
    assert_eq!(first(r#"extends: ["walker", "mortal"], start: "main""#), "main");
    assert_eq!(first(r#"extends: ["sleeper", "mortal"]"#), "asleep");
    assert_eq!(first(r#"extends: ["sleeper", "mortal"], start: "awake""#), "awake");
}

const FLINCHER: &str = r#"(
    rules: [(when: Pressed("hit"), goto: "hurt")],
    states: {
        "idle": (rules: [(when: Always, goto: "chase")]),
        "chase": (),
        "hurt": (rules: [(when: Pressed("hit"), goto: "hurt"), (when: After(0.3), goto: Previous)]),
    },
)"#;

#[test]
fn previous_leads_back_to_what_it_was_doing_however_often_it_is_hit() {
    let mut scene = Scene::new("a", &[('a', FLINCHER)]);
    let hit = [Input::Press("hit".into())];
    for _ in 0..2 {
        scene.run(2).send(&hit).run(2).send(&hit);
        assert_eq!(scene.run(3).state("a"), "hurt");
        assert_eq!(scene.run(1).state("a"), "chase");
    }
}

#[test]
fn with_no_earlier_state_previous_is_the_start() {
    let mut scene = Scene::new("a", &[('a', &format!(r#"{FLINCHER}; state: "hurt""#))]);
    assert_eq!(scene.run(3).state("a"), "idle");
    // At the top level it is then a `goto` to the current state, and is skipped.
    let rules = r#"(params: {"n": 0}, rules: [(when: Always, goto: Previous), (when: Always, do: [Add("n", 1)])])"#;
    assert_eq!(Scene::new("a", &[('a', rules)]).run(2).count("a"), 2.0);
}

#[test]
fn a_reload_keeps_the_previous_state_by_name() {
    let after_edit = |from: &str, to: &str| {
        let mut scene = Scene::new("a", &[('a', FLINCHER)]);
        scene.run(1).send(&[Input::Press("hit".into())]).run(1);
        let edited = drawn("a", &[('a', &FLINCHER.replace(from, to))], "tick_rate: 10");
        scene.sim.reload(level(&edited)).unwrap();
        scene.run(3).state("a").to_owned()
    };
    assert_eq!(after_edit(r#""chase": ()"#, r#""new": (), "chase": ()"#), "chase");
    assert_eq!(after_edit("chase", "hunt"), "idle");
}
