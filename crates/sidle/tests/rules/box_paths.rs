//! Boxes that find their own way: `Path`, `CanReach` and `Flee` from the side.

use sidle::format::Stream;
use sidle::tooling::SimTools;
use sidle::{Footing, IVec2, Sim, Vec2};

use crate::box_properties::{Terrain, levels, pick};
use crate::boxes::{TILES, footing, side};
use crate::scene::*;

const CHASER: &str = r#""platformer/chaser""#;

fn chaser(body: &str, fields: &str) -> String {
    counter(
        "CanReach(Player)",
        &format!("body: Box({body}), move: Velocity(speed: 5, heading: Path(Player)), {fields}"),
    )
}

/// Where the chaser ends up, and whether it could reach the player at first.
fn outcome(rows: &str, body: &str) -> ((i32, i32), bool) {
    let mut scene = side(rows, &[('a', &chaser(body, "")), ('@', PLAYER)]);
    let could = scene.run(1).count("a") == 1.0;
    assert!(!scene.run(600).actor("a").facts().moved(), "it isn't at rest");
    (scene.cell("a"), could)
}

#[test]
fn it_jumps_a_gap_that_it_can_clear_and_waits_at_one_that_it_cannot() {
    // A jump of 15 lasts 0.75 s, which is 3.75 across, and the box is 0.8 wide.
    let gap = |cells| {
        let (air, pit) = (".".repeat(cells + 4), ".".repeat(cells));
        format!("{air} {air} {air} a.{pit}.@ ##{pit}## ##{pit}## ##{pit}## ##{pit}##")
    };
    assert_eq!(outcome(&gap(4), "jump: 15"), ((7, 3), true));
    assert_eq!(outcome(&gap(5), "jump: 15"), ((1, 3), false));
}

#[test]
fn it_climbs_ladders_and_drops_through_platforms() {
    let map = "......... #H#..==== .H#...... .H#...... aH#.#...@ #########";
    assert_eq!(outcome(map, "jump: 9"), ((8, 4), true));
    assert!(!outcome(map, "jump: 9, ladders: false").1);
    assert_eq!(outcome("a.. === ... === ..@ ###", ""), ((2, 4), true));
}

#[test]
fn it_jumps_low_under_a_low_ceiling() {
    // The full jump hits the ceiling at once, and falls short.
    let map = "######## ........ a......@ ##...### ##...### ##...### ##...### ##...###";
    assert_eq!(outcome(map, "jump: 16"), ((7, 2), true));
}

#[test]
fn it_steers_out_and_back_round_an_overhang_and_into_a_niche() {
    assert_eq!(
        outcome("..... @.... ###.. a.... ###.. ###.. ###.. ###.. ###..", "jump: 15"),
        ((0, 1), true)
    );
    assert_eq!(outcome("a... ##.. ##.. .... @... ##.. ##.. ##..", ""), ((0, 4), true));
}

#[test]
fn a_big_box_takes_the_way_that_it_fits() {
    let map = "........... ........... ........... ....###.... .a.......@. ###########";
    assert_eq!(outcome(map, "width: 2, height: 2, jump: 15"), ((9, 4), true));
    assert!(!outcome(map, "width: 2, height: 2, jump: 10").1);
}

#[test]
fn it_walks_up_steps_and_hops_over_what_stands_in_its_way() {
    let mut scene =
        side("....@ ...## a.### #####", &[('a', &chaser("", "climb: 1")), ('@', PLAYER)]);
    assert_near(scene.run(100).at("a"), (4.0, 0.0), 1e-3);
    for post in ["()", "(body: Box)"] {
        let mut scene = side(
            "....... ....... a..t..@ #######",
            &[('a', &chaser("jump: 12", "")), ('t', post), ('@', PLAYER)],
        );
        assert_near(scene.run(200).at("a"), (6.0, 2.0), 1e-3);
    }
}

#[test]
fn it_plans_again_after_a_knock_a_changed_tile_and_a_move_of_its_target() {
    let map = "............ ............ ............ a..........@ ###..###..## ###..###..## ###..###..## ###..###..##";
    for tick in 1..110 {
        let knocked = format!(
            "(extends: \"platformer/chaser\", rules: [(when: Becomes(After({})), do: [Knock(heading: North, by: 1, over: 0.1)])])",
            tick as f32 / 50.0
        );
        assert_near(
            side(map, &[('a', &knocked), ('@', PLAYER)]).run(400).at("a"),
            (11.0, 3.0),
            1e-3,
        );
    }
    let mason = r#"(tags: ["player"], script: [(until: After(1)), (do: [SetTile(tile: '.', at: Cell(2, 0))], until: After(2)), (do: [Teleport(Cell(0, 0))], move: Stand)])"#;
    let mut scene = side("a.#.@ #####", &[('a', CHASER), ('@', mason)]);
    assert_eq!([49, 90, 100].map(|ticks| scene.run(ticks).cell("a").0), [1, 4, 0]);
}

#[test]
fn it_flees_up_a_ladder_rather_than_into_a_dead_end() {
    let coward = "(body: Box, move: Velocity(speed: 5, heading: Flee(Player)))";
    let mut scene = side(
        "................ ###H############ ...H.a....@..... ################",
        &[('a', coward), ('@', PLAYER)],
    );
    assert_eq!(scene.run(300).cell("a"), (15, 0));
    assert!(!scene.actor("a").facts().moved());
}

#[test]
fn one_that_floats_goes_round_walls() {
    assert_eq!(outcome("..... .###. a#.#@ .#.#. .#...", "gravity: 0"), ((4, 2), true));
}

#[test]
fn a_viewer_is_shown_the_arc_that_it_then_takes() {
    let map = "........ ........ a......@ ##...### ##...### ##...### ##...###";
    let mut scene = Scene::with(map, &[('a', CHASER), ('@', PLAYER)], TILES);
    let entity = scene.actor("a").entity();
    let way = scene.sim.outlook(entity).unwrap().way;
    let taken: Vec<_> = (0..150).map(|_| scene.run(1).at("a")).collect();
    let airborne: Vec<_> = way.iter().filter(|point| point.y < 2.0).collect();
    assert!(
        airborne.len() > 2
            && airborne.iter().all(|point| taken.iter().any(|at| at.distance(**point) < 1e-2)),
        "{way:?}"
    );
    assert_eq!((way.last(), footing(&scene, "a")), (Some(&Vec2::new(7.0, 2.0)), Footing::Ground));
}

pub struct Chase {
    pub text: String,
    tick_rate: u32,
}

/// Chasers of one build, each with a place of its own to get to.
pub fn chase(seed: u32) -> Chase {
    let mut stream = Stream::new(4, "chase", seed);
    let terrain = Terrain::new(&mut stream, 32, 18);
    let size = Vec2::new(
        pick(&mut stream, &[0.8, 0.8, 0.3, 1.0, 1.5, 2.0]),
        pick(&mut stream, &[0.9, 0.9, 0.4, 1.0, 1.6, 2.0]),
    );
    let room = terrain.room_for(size);
    let is_standing = |cell: &&IVec2| terrain.at(**cell + IVec2::Y) != '.';
    let places: Vec<_> = room.iter().filter(is_standing).copied().collect();
    let mut entry = |_| {
        let [from, to] = [(); 2].map(|()| pick(&mut stream, &places));
        format!(
            "(behaviour: \"a\", at: ({}, {}), route: [({}, {})]),\n",
            from.x, from.y, to.x, to.y
        )
    };
    let actors: String = (0..if places.is_empty() { 0 } else { 8 }).map(&mut entry).collect();
    let tick_rate = pick(&mut stream, &[10, 30, 50, 50, 60, 144]);
    let behaviour = format!(
        r#"(params: {{ "n": 0 }}, blocked_by: ["wall"], climb: {}, move: Velocity(speed: {}, heading: Path(Waypoint)),
        body: Box(width: {}, height: {}, jump: {}, gravity: {}, ladders: {}),
        rules: [(when: CanReach(Waypoint), do: [Set("n", "max(n, 1)")]), (when: Arrived, do: [Set("n", 2)]),
            (when: All([Not(CanReach(Waypoint)), Is("n == 1"), Not(Arrived)]), do: [Set("n", -1)], goto: "lost")],
        states: {{ "going": (), "lost": (move: Stand) }})"#,
        pick(&mut stream, &[0, 0, 0, 1]),
        pick(&mut stream, &[3.0, 5.0, 7.3, 12.0]),
        size.x,
        size.y,
        pick(&mut stream, &[0.0, 10.0, 13.5, 16.0, 20.0]),
        pick(&mut stream, &[40, 40, 25]),
        pick(&mut stream, &[true, true, false]),
    );
    let text = terrain.level(&format!(
        "tick_rate: {tick_rate}, behaviours: {{ \"a\": {behaviour} }},\nactors: [\n{actors}]"
    ));
    Chase { text, tick_rate }
}

#[test]
fn whenever_it_can_reach_it_arrives_with_no_missed_jump_and_comes_to_rest() {
    let (mut arrivals, mut flights) = (0, 0);
    for seed in levels(150) {
        let Chase { text, tick_rate } = chase(seed);
        let mut sim = Sim::new(level(&text)).unwrap();
        let entities: Vec<_> = sim.actors().map(|actor| actor.entity()).collect();
        // For each, the points of the way that it was shown as it left the ground.
        let mut plans = vec![(None::<Vec<Vec2>>, false); entities.len()];
        let mut quiet = 0;
        for tick in 1..=90 * tick_rate {
            sim.tick().unwrap();
            for (&entity, (plan, was_climbing)) in entities.iter().zip(&mut plans) {
                let actor = sim.view(entity).unwrap();
                let (at, footing) = (actor.pose().at, actor.body().unwrap().momentum.footing);
                // A jump into a gap that it just fits ends against the ceiling.
                let is_flying =
                    footing == Footing::Air && (actor.velocity().y != 0.0 || at.y.fract() != 0.0);
                assert!(
                    !actor.facts().blocked() && &*actor.state().name != "lost",
                    "seed {seed}, tick {tick}: {} at {at}\n{text}",
                    actor.name()
                );
                // One that climbs off the foot of a ladder plans its fall on the next tick.
                let has_slipped = std::mem::replace(was_climbing, footing == Footing::Ladder);
                match plan.take() {
                    None if has_slipped => {}
                    None if is_flying => *plan = sim.outlook(entity).map(|outlook| outlook.way),
                    Some(way) if !is_flying => {
                        flights += 1;
                        assert!(
                            way.iter().any(|point| point.distance(at) < 5e-3),
                            "seed {seed}, tick {tick}: it landed at {at}, not on {way:?}\n{text}"
                        );
                    }
                    kept => *plan = kept,
                }
            }
            quiet = if sim.actors().any(|actor| actor.facts().moved()) { 0 } else { quiet + 1 };
            if quiet == 3 {
                break;
            }
        }
        for actor in sim.actors() {
            let stage = actor.params().next().unwrap().1.truncated();
            assert!(
                stage != 1 && !actor.facts().moved(),
                "seed {seed}: {} is at {}\n{text}",
                actor.name(),
                actor.pose().at
            );
            arrivals += u32::from(stage == 2);
        }
    }
    println!("{arrivals} arrivals, and {flights} flights");
    assert!(arrivals > 2 * levels(150).end && flights > arrivals);
}
