//! `Path` over slow ground, past doors and with no way there, and `Flee`.

use sidle::Vec2;

use crate::scene::{PLAYER, Scene, assert_near, counter};

const MUD: &str = r#"tick_rate: 10, tiles: {'~': (tags: ["mud"], speed: 0.25), '=': (speed: 4), '^': (height: 1)}"#;
const WALL: &str = r#"(tags: ["wall"])"#;

fn stepper(heading: &str) -> String {
    format!("(move: Step(speed: 10, heading: {heading}))")
}

fn runner(heading: &str) -> String {
    format!("(body: Upright(radius: 0.3), move: Velocity(speed: 3, heading: {heading}))")
}

fn scene(rows: &str, behaviour: &str) -> Scene {
    Scene::with(rows, &[('a', behaviour), ('P', PLAYER)], MUD)
}

#[test]
fn path_goes_round_mud_only_where_that_is_quicker() {
    let chaser = stepper("Path(Player)");
    // A cell of mud costs three steps more. The ways round cost two and four.
    assert_eq!(scene("a~P ...", &chaser).walk("a", 3), [(0, 1), (1, 1), (2, 1)]);
    assert_eq!(scene("a~P .#. ...", &chaser).walk("a", 1), [(1, 0)]);
}

#[test]
fn path_goes_out_of_its_way_for_a_road() {
    let chaser = "(move: Step(speed: 2.5, heading: Path(Player)))";
    let walk = scene("a.......P =========", chaser).walk("a", 6);
    assert_eq!(walk[3..], [(0, 1), (1, 1), (2, 1)]);
}

#[test]
fn a_body_cuts_no_corner_across_mud() {
    let mut scene = scene("......... .~~~~~~~. a~~~~~~~P", &runner("Path(Player)"));
    let walk = scene.walk("a", 50);
    assert!(walk.iter().all(|&(x, y)| y == 0 || x == 0 || x == 8), "{walk:?}");
    assert!(scene.at("a").distance(scene.at("P")) < 1.0);
}

#[test]
fn with_no_way_it_comes_to_the_nearest_cell_and_rests() {
    let rows = "a.#....#.. .....#.#.. .......#.P";
    assert_eq!(scene(rows, &stepper("Path(Player)")).run(8).walk("a", 3), [(6, 2); 3]);
    assert_near(scene(rows, &runner("Path(Player)")).run(40).at("a"), (6.0, 2.0), 0.01);
    assert_eq!(scene(rows, &counter("CanReach(Player)", "")).run(3).count("a"), 0.0);
    assert_eq!(scene(rows, &stepper("Path(Cell(-50, 900))")).run(9).cell("a"), (0, 2));
    // Of the cells beside a wall, it takes the one that it can get to first.
    assert_eq!(scene("P.... ..#.a .....", &stepper("Path(Cell(2, 1))")).run(9).cell("a"), (3, 1));
}

#[test]
fn with_no_way_it_takes_no_drop_that_it_cannot_climb_back() {
    let behaviour = stepper("Path(Cell(6, 0))");
    let level = format!(
        r#"(map: ["^^^..#."], {MUD}, behaviours: {{"a": {behaviour}}}, actors: [(name: "a", behaviour: "a", at: (0, 0))])"#
    );
    let mut scene = Scene { sim: sidle::Sim::new(crate::scene::level(&level)).unwrap() };
    assert_eq!(scene.run(9).cell("a"), (2, 0));
}

#[test]
fn can_reach_counts_the_size_of_the_actor() {
    let can_reach = |rows, body: &str| {
        scene(rows, &counter("CanReach(Player)", &format!("body: {body}"))).run(1).count("a") == 1.0
    };
    let (narrow, wide) =
        ("....#... .a....P. ....#... ....#...", "....#... .a....P. ........ ....#...");
    assert!(can_reach(narrow, "Upright(radius: 0.5)"));
    for body in ["Upright(radius: 0.6)", "Cell(size: 2)"] {
        assert!(!can_reach(narrow, body) && can_reach(wide, body), "{body}");
    }
}

#[test]
fn a_door_shuts_a_way_until_it_goes() {
    let door = r#"(tags: ["wall"], rules: [(when: After(0.5), do: [Despawn])])"#;
    let with =
        |rows, behaviour: &str| Scene::new(rows, &[('a', behaviour), ('D', door), ('P', PLAYER)]);
    let asker = counter("CanReach(Player)", "");
    assert_eq!(with("a.D.P", &asker).ticks_counted("a", 7), [6, 7]);
    let walk = with("a.D.P", &stepper("Path(Player)")).walk("a", 7);
    assert_eq!(walk[4..], [(1, 0), (2, 0), (3, 0)]);
    assert_eq!(with("a.D.P .###. .....", &stepper("Path(Player)")).walk("a", 1), [(0, 1)]);
    // It is nothing to one that walls don't block.
    let ghost = counter("CanReach(Player)", "blocked_by: []");
    assert_eq!(with("a.D.P", &ghost).run(1).count("a"), 1.0);
}

#[test]
fn a_wall_actor_is_not_in_the_way_to_itself() {
    let rules = r#"params: {"n": 0}, rules: [(when: All([Touches("wall"), CanReach(Named("D"))]), do: [Add("n", 1)])]"#;
    for movement in ["move: Step(speed: 10,", "body: Upright, move: Velocity(speed: 5,"] {
        let seeker = format!(r#"({movement} heading: Path(Named("D"))), {rules})"#);
        let mut scene = Scene::new("a...D..", &[('a', &seeker), ('D', WALL)]);
        assert!(scene.run(12).count("a") > 0.0, "{movement}");
    }
    let golem =
        r#"(tags: ["wall"], body: Cell(size: 2), move: Step(speed: 10, heading: Path(Player)))"#;
    assert_eq!(scene("a.....P .......", golem).run(3).cell("a"), (3, 0));
}

#[test]
fn a_coward_leaves_a_room_by_the_door() {
    let rows = ".....#.............. .P.a.#.............. .....#.............. .................... ######..............";
    for coward in [stepper("Flee(Player)"), runner("Flee(Player)")] {
        assert!(scene(rows, &coward).run(80).at("a").x > 17.0, "{coward}");
    }
    assert!(scene(rows, &stepper("Away(Player)")).run(80).at("a").x < 5.0);
}

#[test]
fn a_coward_prefers_an_open_way_to_a_dead_end() {
    let rows = "P.a....##### ##.######### ##..........";
    for coward in [stepper("Flee(Player)"), runner("Flee(Player)")] {
        assert_eq!(scene(rows, &coward).run(60).cell("a"), (11, 2), "{coward}");
    }
}

#[test]
fn a_cornered_coward_stays_and_one_in_the_open_runs_straight() {
    let corridor = format!("{}P.a.", ".".repeat(30));
    assert_eq!(scene(&corridor, &stepper("Flee(Player)")).walk("a", 3), [(33, 0); 3]);
    let mut rows = vec![".".repeat(90); 90];
    rows[45].replace_range(45..46, "P");
    rows[46].replace_range(48..49, "a");
    let end = Vec2::new(48.0, 46.0) + Vec2::new(3.0, 1.0).normalize() * 36.0;
    assert_near(scene(&rows.join(" "), &runner("Flee(Player)")).run(120).at("a"), end.into(), 0.5);
    assert_eq!(scene(&rows.join(" "), &stepper("Flee(Player)")).walk("a", 1), [(49, 46)]);
}

#[test]
fn a_coward_backs_away_from_a_threat_that_has_no_way_to_it() {
    assert_eq!(scene("P#a...", &stepper("Flee(Player)")).run(9).cell("a"), (5, 0));
}
