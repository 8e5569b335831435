//! What `sidle render` adds to a run: ten seconds of patrols, as each kind of picture.

use sidle_view::{Animation, Caption, Scene, Sheet, Trails, Viewport};

use crate::levels;
use crate::table::{MarkdownTable, time};
use crate::timing::{Workload, timed};

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&["patrols", "map", "SVG", "PNG", "a frame of GIF"]);
    for count in [100, 10_000, 100_000, 1_000_000] {
        let arena = levels::patrol_arena(count);
        let mut sim = levels::patrols(&arena, count, 4);
        let (area, caption) = (Viewport::whole(sim.level().map()), Caption::of(&sim));
        let [still, moving] = [2048, 1024].map(|longest| Sheet::new(area, None, longest, &caption));
        let mut trails = Trails::new(sim.world(), area);
        let mut animation = Animation::new(moving).expect("a sheet has a size");
        let scene = |sim: &sidle::Sim, trails: &Trails| {
            Scene::for_picture(sim.world(), area, None).with_paths(trails)
        };
        let (frames, mut framing) = (10, 0.0);
        for tick in 0..500 {
            sim.run_ticks(1);
            trails.record(sim.world());
            if tick % (500 / frames) == 0 {
                framing += timed(|| animation.add(&scene(&sim, &trails), &caption));
            }
        }
        let (mut svg, mut png) = (String::new(), Vec::new());
        let svg_time = timed(|| svg = still.svg(&scene(&sim, &trails), &caption));
        let png_time = timed(|| png = still.png(&scene(&sim, &trails), &caption).expect("it fits"));
        let cost = |seconds, bytes: usize| format!("{}, {} kB", time(seconds), bytes / 1000);
        table.row([
            count.to_string(),
            format!("{0} × {0}", arena.side),
            cost(svg_time, svg.len()),
            cost(png_time, png.len()),
            time(framing / f64::from(frames)),
        ]);
    }
    table
}
