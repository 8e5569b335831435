//! Scenes, as SVG, PNG and GIF.

use sidle::format::{Loader, MemoryFiles};
use sidle::{IVec2, Sim, Vec2};
use sidle_view::{Animation, Caption, Projection, Scene, Sheet, Trails, Viewport};
use tiny_skia::Pixmap;

fn start(level: &str) -> Sim {
    let loader = Loader::new(MemoryFiles::default().with("level.ron", level));
    Sim::new(loader.level("level.ron").unwrap()).unwrap()
}

fn shot(sim: &Sim) -> (Sheet, Scene, Caption) {
    let (area, caption) = (Viewport::whole(sim.level().map()), Caption::of(sim));
    (Sheet::new(area, None, 512, &caption), Scene::for_picture(sim.world(), area, None), caption)
}

fn png(sim: &Sim) -> Pixmap {
    let (sheet, scene, caption) = shot(sim);
    Pixmap::decode_png(&sheet.png(&scene, &caption).unwrap()).unwrap()
}

fn color(picture: &Pixmap, x: u32, y: u32) -> [u8; 3] {
    let pixel = picture.pixel(x, y).unwrap();
    [pixel.red(), pixel.green(), pixel.blue()]
}

#[test]
fn higher_ground_is_paler_and_throws_a_longer_shadow() {
    let picture = png(&start(
        r#"(map: ["........", ".1..2...", "........"], tiles: { '1': (height: 0.5), '2': (height: 2) })"#,
    ));
    let green = |x| color(&picture, x, 60)[1];
    let (floor, shadow) =
        (green(16), |edge| (edge..edge + 32).filter(|&x| green(x) < green(16)).count());
    assert!(floor < green(48) && green(48) < green(144));
    assert!(0 < shadow(64) && shadow(64) < shadow(160));
}

#[test]
fn a_ball_looks_different_once_it_has_rolled_a_cell() {
    let ball = |x: u32| {
        let picture = png(&start(&format!(
            r#"(map: ["........"], actors: [(behaviour: "boulder", at: ({x}, 0))])"#
        )));
        Vec::from_iter(
            (8..24)
                .flat_map(|y| (8..24).map(move |x| (x, y)))
                .map(|(dx, y)| color(&picture, 32 * x + dx, y)),
        )
    };
    assert_ne!(ball(2), ball(3));
}

#[test]
fn an_animation_played_to_its_end_is_the_still_picture() {
    let mut sim = start(
        r##"(map: ["#p.....#", "#..B..S#"], legend: { 'p': (behaviour: "ping_pong"),
        'B': (behaviour: "boulder"), 'S': (behaviour: "worm") })"##,
    );
    let mut animation = Animation::new(shot(&sim).0).unwrap();
    for _ in 0..30 {
        sim.tick().unwrap();
        let (_, scene, caption) = shot(&sim);
        animation.add(&scene, &caption);
    }
    let (file, still) = (animation.finish().unwrap(), png(&sim));
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut screen, mut hundredths) = (vec![0; still.data().len()], 0);
    for frame in options.read_info(&file[..]).unwrap().into_iter().map(Result::unwrap) {
        hundredths += frame.delay;
        let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (index, pixel) in frame.buffer.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            let at = (top + index / width) * still.width() as usize + left + index % width;
            screen[4 * at..][..4].copy_from_slice(pixel);
        }
    }
    let worst = screen.iter().zip(still.data()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(worst < 16, "{worst}");
    assert_eq!(hundredths, 30 * 4 + 150);
}

#[test]
fn between_ticks_a_path_ends_under_its_actor() {
    let mut sim = start(r#"(map: ["p...."], legend: { 'p': (behaviour: "ping_pong") })"#);
    let area = Viewport::whole(sim.level().map());
    let mut trails = Trails::new(sim.world(), area);
    for _ in 0..31 {
        sim.tick().unwrap();
        trails.record(sim.world());
    }
    let scene = Scene::for_picture(sim.world(), area, Some(0.25)).with_paths(&trails);
    assert!(scene.paths[0].points[1].distance(Vec2::new(1.5, 0.0)) < 0.001);
}

#[test]
fn names_and_glyphs_stay_text_in_svg() {
    let sim = start(
        r#"(map: ["ab"], legend: { 'a': (behaviour: "<b>&"), 'b': (behaviour: "odd") },
        behaviours: { "<b>&": (), "odd": (look: (glyph: '\u{ffff}')) })"#,
    );
    let (sheet, scene, caption) = shot(&sim);
    let svg = sheet.svg(&scene, &caption);
    assert!(svg.contains(">&lt;b&gt;&amp;</text>") && svg.contains(">&lt;</text>"), "{svg}");
    assert!(!svg.contains("<b>") && !svg.contains('\u{ffff}'));
}

#[test]
fn a_thin_wall_shows_on_a_map_that_has_more_cells_than_the_picture_has_pixels() {
    for wall in 700..704 {
        let map = vec![format!("{}#{}", ".".repeat(wall), ".".repeat(2047 - wall)); 8];
        let picture = png(&start(&format!("(map: {map:?})")));
        let marked =
            (0..picture.width()).filter(|&x| color(&picture, x, 0) != color(&picture, 0, 0));
        assert_eq!(Vec::from_iter(marked), [175]);
    }
}

#[test]
fn a_crowd_is_specks_that_can_be_picked_and_its_player_stands_out() {
    let map = vec![".".repeat(100); 100];
    let sim = start(&format!(
        r#"(map: {map:?}, actors: [(behaviour: "worm", at: (1, 1)), (behaviour: "ping_pong", count: 3000)])"#
    ));
    let (scene, last) = (shot(&sim).1, sim.actors().last().unwrap());
    assert_eq!((scene.specks.len(), scene.figures.len()), (3001, 1));
    assert_eq!(scene.actor_near(last.pose().at + 0.2, 0.0), Some(last.entity()));
    let near = Viewport { first: IVec2::ZERO, size: IVec2::splat(20) };
    assert!(Scene::for_picture(sim.world(), near, None).specks.is_empty());
}

#[test]
fn a_wide_body_shows_while_its_edge_is_in_view() {
    let sim = start(&format!(
        r#"(map: {:?}, behaviours: {{ "giant": (body: Ball(radius: 3)) }},
        actors: [(behaviour: "giant", at: (8, 4)), (behaviour: "food", at: (8, 0))])"#,
        vec![".".repeat(12); 9]
    ));
    let figures = |columns| {
        let area = Viewport { first: IVec2::ZERO, size: IVec2::new(columns, 9) };
        Scene::for_picture(sim.world(), area, None).figures.len()
    };
    assert_eq!([5, 6, 9].map(figures), [0, 1, 2]);
}

#[test]
fn a_selection_has_the_target_the_way_and_a_view_that_walls_cut_short() {
    let mut sim = start(
        r#"(map: ["g.#W", "...."], legend: { 'g': (behaviour: "g"), 'W': (behaviour: "worm") },
        behaviours: { "g": (move: Step(speed: 1, heading: Path(Player)),
            rules: [(when: All([Chance(0.5), Sees(range: 9, arc: 10)]), do: [Win])]) })"#,
    );
    let (mut scene, hash, guard) = (shot(&sim).1, sim.hash(), sim.actor("g").unwrap().entity());
    scene.select(&mut sim, guard, None);
    let outlook = scene.selection.unwrap().outlook;
    assert_eq!((outlook.target, outlook.way.len()), (Some(Vec2::new(3.0, 0.0)), 6));
    let furthest = outlook.zones[0].iter().map(|point| point.x).fold(0.0, f32::max);
    assert!((furthest - 1.5).abs() < 0.001, "{furthest}");
    assert_eq!(sim.hash(), hash);
}

#[test]
fn zooming_keeps_what_is_under_the_pointer() {
    let (projection, pointer) =
        (Projection { centre: Vec2::ONE, zoom: 10.0, size: Vec2::splat(200.0) }, Vec2::X);
    assert!(
        projection.zoomed(3.0, pointer).position(pointer).distance(projection.position(pointer))
            < 1e-4
    );
}
