//! Each heading and target.

use sidle::{Compass, Input, Vec2};

use crate::scene::{PLAYER, Scene, assert_near};

fn stepper(heading: &str) -> String {
    format!("(move: Step(speed: 10, heading: {heading}))")
}

fn walk(rows: &str, heading: &str, entry: &str, ticks: u32) -> Vec<(i32, i32)> {
    Scene::new(rows, &[('a', &format!("{};{entry}", stepper(heading))), ('P', PLAYER)])
        .walk("a", ticks)
}

/// The velocity of a body at speed 1 after its first tick, among others that stand.
fn bearing(rows: &str, heading: &str) -> Vec2 {
    let body = format!("(body: Upright, move: Velocity(speed: 1, heading: {heading}))");
    Scene::new(rows, &[('a', &body), ('P', PLAYER), ('b', "(); facing: South")])
        .run(1)
        .actor("a")
        .velocity()
}

#[test]
fn toward_takes_the_longer_axis_and_the_vertical_on_a_tie() {
    assert_eq!(
        walk("a... ...P", "Toward(Player)", "", 5),
        [(1, 0), (2, 0), (2, 1), (3, 1), (3, 1)]
    );
}

#[test]
fn toward_tries_the_other_axis_unless_it_is_level() {
    assert_eq!(walk("a#.. ...P", "Toward(Player)", "", 1), [(0, 1)]);
    assert_eq!(walk("a#.P ....", "Toward(Player)", "", 1), [(0, 0)]);
}

#[test]
fn away_is_the_opposite() {
    assert_eq!(walk(".... .a.. ...P", "Away(Player)", "", 2), [(0, 1), (0, 0)]);
}

#[test]
fn closest_breaks_ties_north_west_south_east_and_turns_back_last() {
    assert_eq!(walk("... .a. ...", "Closest(Me)", "", 1), [(1, 0)]);
    assert_eq!(walk("P.a.", "Closest(Player)", "", 3), [(3, 0), (2, 0), (1, 0)]);
    assert_eq!(walk("a. ..", "Closest(Cell(0, 99))", "", 1), [(0, 1)]);
}

#[test]
fn path_goes_round_walls_and_comes_as_near_as_it_can_without_a_way() {
    assert_eq!(walk("a#P ...", "Path(Player)", "", 4), [(0, 1), (1, 1), (2, 1), (2, 0)]);
    assert_eq!(walk("a.#P", "Path(Player)", "", 2), [(1, 0), (1, 0)]);
}

#[test]
fn path_takes_another_shortest_first_step_when_an_actor_is_in_the_way() {
    let mut scene =
        Scene::new("a. bP", &[('a', &stepper("Path(Player)")), ('b', "()"), ('P', PLAYER)]);
    assert_eq!(scene.walk("a", 1), [(1, 0)]);
}

#[test]
fn path_knows_that_the_map_wraps_and_that_drops_are_one_way() {
    let actors = [('a', &*stepper("Path(Player)")), ('P', PLAYER)];
    assert_eq!(Scene::with("a....P", &actors, "tick_rate: 10, wrap: true").walk("a", 1), [(5, 0)]);
    assert_eq!(
        Scene::with("a^P ...", &actors, "tick_rate: 10, tiles: {'^': (height: 1)}").walk("a", 1),
        [(0, 1)]
    );
}

#[test]
fn a_diagonal_input_tries_its_vertical_part_first() {
    let mut scene = Scene::new("a.. ...", &[('a', &stepper("Input"))]);
    assert_eq!(scene.send(&[Input::SouthEast]).walk("a", 2), [(0, 1), (1, 1)]);
    assert_eq!(scene.send(&[Input::Release]).walk("a", 1), [(1, 1)]);
}

#[test]
fn wander_turns_back_only_in_a_dead_end_and_random_at_any_time() {
    let xs =
        |heading| walk("a....", heading, "", 8).into_iter().map(|cell| cell.0).collect::<Vec<_>>();
    assert_eq!(xs("Wander"), [1, 2, 3, 4, 3, 2, 1, 0]);
    assert_ne!(xs("Random"), xs("Wander"));
}

#[test]
fn an_actors_random_stream_depends_on_the_seed_and_its_name_alone() {
    let roam = |rows: &str, seed: u32| {
        let roamer = stepper("Random");
        Scene::with(
            rows,
            &[('a', &roamer), ('b', &roamer)],
            &format!("tick_rate: 10, seed: {seed}"),
        )
        .walk("a", 30)
    };
    assert_eq!(roam("..#... ..#.a. ..#...", 1), roam("b.#... ..#.a. ..#...", 1));
    assert_ne!(roam("..#... ..#.a. ..#...", 1), roam("..#... ..#.a. ..#...", 2));
}

#[test]
fn a_heading_whose_target_is_missing_has_no_direction() {
    for target in [
        "Player",
        r#"Nearest("enemy")"#,
        r#"Named("nobody")"#,
        "Waypoint",
        "Remembered",
        r#"Sender("x")"#,
        "Ahead(of: Player, by: 1)",
    ] {
        for heading in ["Toward", "Away", "Closest", "Path", "Flee"] {
            let mut scene =
                Scene::new("... .a. ...", &[('a', &stepper(&format!("{heading}({target})")))]);
            assert!(!scene.run(2).actor("a").facts().blocked());
            assert_eq!(scene.cell("a"), (1, 1), "{heading}({target})");
        }
    }
}

#[test]
fn ahead_and_mirror_are_worked_out_from_other_targets() {
    assert_eq!(walk("aP......", "Toward(Ahead(of: Player, by: 3))", "", 9)[8], (4, 0));
    assert_eq!(walk("a..P....", "Toward(Mirror(of: Home, through: Player))", "", 9)[8], (6, 0));
}

#[test]
fn a_level_may_give_an_actor_another_player() {
    assert_eq!(walk("P.a..", "Toward(Player)", "player: Cell(4, 0)", 2), [(3, 0), (4, 0)]);
    assert_eq!(
        walk("P.a..", "Toward(Player)", "player: Ahead(of: Player, by: 1)", 2),
        [(1, 0), (1, 0)]
    );
}

#[test]
fn of_two_that_are_as_near_the_first_in_actor_order_is_nearest() {
    let many = format!(
        "{} P.a.P {}",
        ["....."; 9].join(" "),
        ["PPPPP"; 6].join(" ").replacen("PPPPP", ".....", 3)
    );
    assert_eq!(walk(&many, "Toward(Player)", "", 1), [(1, 9)]);
}

#[test]
fn a_route_is_walked_round_and_round() {
    let walker = "(move: Step(speed: 10, heading: Path(Waypoint)), rules: [(when: Arrived, do: [NextWaypoint])]); route: [(2, 0), (1, 0)]";
    assert_eq!(
        Scene::new("a...", &[('a', walker)]).walk("a", 5),
        [(1, 0), (2, 0), (1, 0), (2, 0), (1, 0)]
    );
}

#[test]
fn flocking_headings_look_at_neighbours_in_range() {
    let rows = ".......... .a.b.....b ..........";
    assert_near(bearing(rows, r#"Cohere(tag: "enemy", range: 3)"#), (1., 0.), 1e-4);
    assert_near(bearing(rows, r#"Separate(tag: "enemy", range: 3)"#), (-1., 0.), 1e-4);
    assert_near(bearing(rows, r#"Align(tag: "enemy", range: 3)"#), (0., 1.), 1e-4);
    assert_near(bearing(rows, r#"Align(tag: "enemy", range: 1)"#), (0., 0.), 0.0);
}

#[test]
fn a_blend_is_one_direction_at_full_speed() {
    assert_near(bearing("... .a. ...", "Blend([(3, East), (4, South)])"), (0.6, 0.8), 1e-4);
}

#[test]
fn an_orbit_is_clockwise_and_keeps_its_distance() {
    let moon = "(body: Upright, move: Velocity(speed: 4, heading: Orbit(Player)))";
    let mut scene = Scene::new(
        "....... ....... ....... ...P.a. ....... ....... .......",
        &[('a', moon), ('P', PLAYER)],
    );
    assert_eq!(scene.run(1).facing("a"), Compass::South);
    assert!((scene.run(300).at("a").distance(scene.at("P")) - 2.0).abs() < 0.01);
}

#[test]
fn a_body_on_a_path_goes_straight_across_open_floor_and_round_corners_unhindered() {
    let seeker = "(body: Upright, move: Velocity(speed: 4, heading: Path(Player)))";
    let mut open =
        Scene::with("a........ ......... ......... ........P", &[('a', seeker), ('P', PLAYER)], "");
    assert_near(open.run(50).at("a"), (Vec2::new(8., 3.).normalize() * 4.).into(), 0.01);
    let mut maze = Scene::with("a.#.... #.#.##. #...#P.", &[('a', seeker), ('P', PLAYER)], "");
    assert_eq!(maze.ticks_when(170, |scene| scene.actor("a").facts().blocked()), [0; 0]);
    assert_near(maze.at("a"), (5., 2.), 0.01);
}

#[test]
fn a_heading_can_ask_whether_it_has_arrived() {
    let walker = "(move: Step(speed: 10, heading: If(Arrived, South, Toward(Cell(2, 0)))))";
    let mut scene = Scene::new("w... ....", &[('w', walker)]);
    assert_eq!(scene.walk("w", 4), [(1, 0), (2, 0), (2, 1), (2, 0)]);
}

#[test]
fn a_wide_body_passes_by_a_door_that_it_does_not_fit() {
    let rows = "...............
                ...............
                ..b.........p..
                ...............
                ...............
                ...............
                ...............
                ...............
                ...............";
    // A wall down the middle, with a narrow door straight ahead and a wider one at the bottom.
    let walled = |door: usize| {
        let row = |(y, row): (usize, &str)| match y == 2 || y >= 9 - door {
            true => format!("{row} "),
            false => format!("{}#{} ", &row[..7], &row[8..]),
        };
        String::from_iter(rows.split_whitespace().enumerate().map(row))
    };
    for (radius, door) in [(0.6, 2), (0.95, 2), (1.0, 2), (1.2, 3), (1.5, 3), (1.9, 4)] {
        let body = format!(
            r#"(body: Upright(radius: {radius}), blocked_by: ["wall"], move: Velocity(speed: 4, heading: Path(Player)))"#
        );
        let mut scene = Scene::with(&walled(door), &[('b', &body), ('p', PLAYER)], "");
        assert_near(scene.run(300).at("b"), (12.0, 2.0), 0.01);
        // With no door wide enough, it still comes as near as it can.
        let mut scene = Scene::with(&walled(0), &[('b', &body), ('p', PLAYER)], "");
        let side = f32::ceil(2.0 * radius);
        assert_near(scene.run(300).at("b"), (6.5 - side / 2.0, 2.0), side / 2.0 - 0.49);
    }
}

#[test]
fn a_diagonal_step_takes_longer_even_at_one_step_a_tick() {
    let rows = "a...... ....... ....... ....... ....... ....... .......";
    let a =
        "(move: Step(speed: 10, diagonal: true), states: { \"go\": (enter: [Face(SouthEast)]) })";
    // Steps fall due at 1, 2.41, 3.83 and 5.24 ticks.
    let cells = [(1, 1), (1, 1), (2, 2), (3, 3), (3, 3), (4, 4)];
    assert_eq!(Scene::new(rows, &[('a', a)]).walk("a", 6), cells);
}
