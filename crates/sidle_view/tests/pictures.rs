//! Scenes, as text.

use sidle::format::{Loader, MemoryFiles};
use sidle::{IVec2, Sim};
use sidle_view::{Camera, CellWidth, Scene, TextPicture, Trails, Viewport};

fn start(level: &str) -> Sim {
    let loader = Loader::new(MemoryFiles::default().with("level.ron", level));
    Sim::new(loader.level("level.ron").unwrap()).unwrap()
}

fn after(level: &str, ticks: u32) -> Scene {
    let mut sim = start(level);
    let viewport = Viewport::whole(sim.level().map());
    let mut trails = Trails::new(sim.world(), viewport);
    for _ in 0..ticks {
        sim.tick().unwrap();
        trails.record(sim.world());
    }
    Scene::of(sim.world(), viewport).with_paths(&trails)
}

fn text(scene: &Scene, width: CellWidth) -> Vec<String> {
    TextPicture::of(scene, width).to_string().lines().map(Into::into).collect()
}

#[test]
fn a_path_on_the_grid_is_a_line_round_its_corners() {
    let level = r#"(map: ["p..", ".#.", "..."], legend: { 'p': (behaviour: "patrol_clockwise", params: { "speed": 50 }) })"#;
    let scene = after(level, 7);
    assert_eq!(text(&scene, CellWidth::Square), ["╶───┐ ", "  ##│ ", "  C←┘ "]);
    assert_eq!(text(&scene, CellWidth::Narrow), ["╶─┐", " #│", " C┘"]);
}

#[test]
fn a_step_across_the_edge_draws_no_line_across_the_map() {
    let level = r#"(map: ["....p."], wrap: true, legend: { 'p': (behaviour: "straight", params: { "speed": 50 }) })"#;
    assert_eq!(text(&after(level, 3), CellWidth::Square), ["╶─S→    ╶─╴ "]);
}

#[test]
fn an_actor_that_goes_takes_its_path_with_it() {
    let level = r#"(map: ["p...."], legend: { 'p': (behaviour: "p") },
        behaviours: { "p": (move: Step(speed: 50), rules: [(when: Steps(3), do: [Despawn])]) })"#;
    assert!(text(&after(level, 2), CellWidth::Narrow)[0].starts_with("╶─"));
    assert_eq!(text(&after(level, 3), CellWidth::Narrow), ["     "]);
}

#[test]
fn a_hidden_actor_shows_only_in_a_state_that_says_so() {
    let level = r#"(map: ["t.."], legend: { 't': (behaviour: "t") }, behaviours: { "t": (
        look: (glyph: 't', hidden: true),
        states: {
            "lurk": (rules: [(when: After(1), goto: "spring")]),
            "spring": (look: (hidden: false)),
        },
    ) })"#;
    assert_eq!(text(&after(level, 49), CellWidth::Narrow), ["   "]);
    assert_eq!(text(&after(level, 50), CellWidth::Narrow), ["t  "]);
}

#[test]
fn a_crowd_has_no_speck_for_a_hidden_actor() {
    let sim = start(&format!(
        r#"(map: {:?}, actors: [(behaviour: "food", count: 3000), (behaviour: "classics/maze_clock", count: 1)])"#,
        vec![".".repeat(60); 60]
    ));
    let scene = Scene::for_picture(sim.world(), Viewport::whole(sim.level().map()), None);
    assert_eq!(scene.specks.len(), 3000);
}

#[test]
fn an_endless_path_takes_bounded_memory() {
    let level =
        r#"(map: ["p."], legend: { 'p': (behaviour: "ping_pong", params: { "speed": 50 }) })"#;
    let corners: usize = after(level, 10_000).paths.iter().map(|path| path.points.len()).sum();
    assert!((3000..=4096).contains(&corners), "{corners}");
}

#[test]
fn wide_and_widthless_glyphs_keep_the_row_in_line() {
    let level = r#"(
        map: ["abc#"],
        legend: { 'a': (behaviour: "a"), 'b': (behaviour: "b"), 'c': (behaviour: "c") },
        behaviours: { "a": (look: (glyph: '蛇')), "b": (look: (glyph: '\u{200b}')), "c": (look: (glyph: '\u{301}')) },
    )"#;
    assert_eq!(text(&after(level, 0), CellWidth::Square), ["蛇? ? ##"]);
    assert_eq!(text(&after(level, 0), CellWidth::Narrow), ["???#"]);
}

#[test]
fn the_camera_keeps_the_player_in_view_and_a_scene_holds_only_what_shows() {
    let mut sim = start(&format!(
        r#"(map: ["oS{}"], legend: {{ 'o': (behaviour: "food"), 'S': (behaviour: "snake") }})"#,
        ".".repeat(60)
    ));
    let (mut camera, size) = (Camera::default(), IVec2::new(12, 8));
    assert_eq!(Scene::of(sim.world(), camera.follow(&sim, size)).figures.len(), 2);
    for _ in 0..450 {
        sim.tick().unwrap();
        assert!(camera.follow(&sim, size).shows(sim.actor("snake").unwrap().pose().at, 0.0));
    }
    let scene = Scene::of(sim.world(), camera.follow(&sim, size));
    assert_eq!(
        (scene.viewport.last(), scene.viewport.cells().count(), scene.figures.len()),
        (IVec2::new(61, 0), 12, 1)
    );
}

#[test]
fn a_big_actor_fills_its_square_and_is_picked_anywhere_in_it() {
    let level = r#"(map: [".o.", "...", "..."], legend: { 'o': (behaviour: "ogre") },
        behaviours: { "ogre": (body: Cell(size: 2)) })"#;
    let scene = after(level, 0);
    assert_eq!(text(&scene, CellWidth::Narrow), [" OO", " OO", "   "]);
    assert!(scene.actor_near(sidle::Vec2::new(2.0, 1.0), 0.0).is_some());
    assert!(scene.actor_near(sidle::Vec2::new(0.0, 0.0), 0.0).is_none());
}
