//! Turn-based levels.

use sidle::Input::{self, East, South, SouthEast, Wait};
use sidle::tooling::SimTools;
use sidle::{Sim, Snapshot};

use crate::scene::{Scene, assert_near, drawn, level};

const HERO: &str = r#"(params: {"n": 0}, move: Step(speed: 5, heading: Input, diagonal: true),
    rules: [(when: Pressed("action"), do: [Add("n", 1)])])"#;
const HALL: &str = "h......... s......... n......... q.........";
const CAST: [(char, &str); 4] = [
    ('h', HERO),
    ('s', "(move: Step(speed: 2.5))"),
    ('n', "(move: Step(speed: 5))"),
    ('q', "(move: Step(speed: 10))"),
];

fn hall() -> Scene {
    Scene::with(HALL, &CAST, "turn: 0.2")
}

impl Scene {
    fn turns(&mut self, inputs: &[Input]) -> &mut Self {
        for input in inputs {
            self.sim.take_turn(input.clone()).unwrap();
        }
        self
    }

    fn columns(&self) -> [i32; 4] {
        ["h", "s", "n", "q"].map(|name| self.cell(name).0)
    }
}

#[test]
fn speeds_keep_their_meaning_and_the_stick_is_let_go() {
    let mut scene = hall();
    let seen = [East, Wait, East, East].map(|input| scene.turns(&[input]).columns());
    assert_eq!(seen, [[1, 0, 1, 2], [1, 1, 2, 4], [2, 1, 3, 6], [3, 2, 4, 8]]);
    assert_eq!((scene.sim.run().tick(), scene.sim.run().turn()), (40, Some(4)));
}

#[test]
fn the_player_moves_on_a_turns_first_tick_and_others_on_its_last() {
    let mut scene = hall();
    assert!(scene.sim.run().is_waiting());
    assert!(!scene.send(&[East]).sim.run().is_waiting());
    assert_eq!(scene.run(1).columns(), [1, 0, 0, 0]);
    assert_eq!(scene.run(8).columns(), [1, 0, 0, 1]);
    assert!(!scene.sim.run().is_waiting());
    assert_eq!(scene.run(1).columns(), [1, 0, 1, 2]);
    assert!(scene.sim.run().is_waiting());
}

#[test]
fn a_game_that_ticks_on_every_frame_waits_for_an_input() {
    let mut scene = hall();
    assert_eq!(scene.run(30).columns(), [0, 0, 0, 0]);
    assert_eq!(scene.send(&[East]).run(30).columns(), [1, 0, 1, 2]);
    assert_eq!(scene.sim.run().tick(), 10);
    scene.sim.force_tick().unwrap();
    assert_eq!(scene.run(30).columns(), [1, 1, 2, 4]);
}

#[test]
fn inputs_that_come_quickly_each_get_a_turn() {
    let mut scene = hall();
    scene.send(&[East, Input::Press("action".into())]).run(3).send(&[East]);
    assert_eq!(scene.ticks_when(27, |scene| scene.sim.run().is_waiting()), [30]);
    assert_eq!((scene.cell("h"), scene.count("h")), ((2, 0), 1.0));
}

#[test]
fn a_diagonal_step_is_one_turn_too() {
    let mut scene = Scene::with("h.... ..... ..... ..... .....", &[('h', HERO)], "turn: 0.2");
    assert_eq!(scene.turns(&[SouthEast, SouthEast, SouthEast, South]).cell("h"), (3, 4));
}

#[test]
fn a_body_is_driven_for_its_turn_alone() {
    let body = "(body: Upright, move: Velocity(speed: 5, heading: Input))";
    let mut scene = Scene::with("b...", &[('b', body)], "turn: 0.2");
    assert_near(scene.turns(&[East, Wait, Wait]).at("b"), (1.0, 0.0), 0.001);
}

#[test]
fn a_game_saved_in_mid_turn_goes_on_with_its_stick_and_its_queue() {
    let quick = [('h', "(move: Step(speed: 10, heading: Input))")];
    let [mut played, mut loaded] = [(); 2].map(|()| Scene::with("h......", &quick, "turn: 0.2"));
    let saved = serde_json::to_string(&played.send(&[East, East]).run(3).sim.save()).unwrap();
    loaded.sim.restore(&serde_json::from_str::<Snapshot>(&saved).unwrap()).unwrap();
    assert_eq!(loaded.ticks_when(17, |scene| scene.sim.run().is_waiting()), [20]);
    assert_eq!((loaded.cell("h"), loaded.sim.hash()), ((4, 0), played.run(17).sim.hash()));

    let endless = saved.replace(r#""length":10"#, r#""length":0"#);
    assert!(!serde_json::from_str(&endless).is_ok_and(|save| loaded.sim.restore(&save).is_ok()));
}

#[test]
fn a_reload_in_mid_turn_leaves_the_same_share_of_it() {
    let edited = |fields| {
        let mut scene = hall();
        scene.send(&[East, Wait]).run(4).sim.reload(level(&drawn(HALL, &CAST, fields))).unwrap();
        scene
    };
    let waits = |scene: &Scene| scene.sim.run().is_waiting();
    assert_eq!(edited("turn: 0.2").ticks_when(16, waits), [20]);
    assert_eq!(edited("turn: 0.4").ticks_when(32, waits), [36]);
    assert_eq!(edited("turn: 0.2, tick_rate: 100").ticks_when(32, waits), [36]);
    let mut real_time = edited("");
    assert_eq!((real_time.ticks_when(30, waits), real_time.cell("h")), (vec![], (1, 0)));
}

#[test]
fn a_level_in_real_time_never_waits() {
    let mut sim = Sim::new(level(&drawn(HALL, &CAST, ""))).unwrap();
    sim.take_turn(East).unwrap();
    assert_eq!((sim.run().tick(), sim.run().turn(), sim.run().is_waiting()), (1, None, false));
}
