//! What the Bevy plugin adds to a tick by keeping transforms in step.

use std::time::Duration;

use bevy_app::App;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use sidle::SidleWorld;
use sidle_bevy::{Frame, SidlePlugin};

use crate::levels;
use crate::table::{MarkdownTable, time};
use crate::timing;

pub fn run() -> MarkdownTable {
    let mut table =
        MarkdownTable::new(&["actors", "kind", "a tick alone", "a frame with transforms"]);
    for count in [1_000, 10_000, 100_000] {
        let arena = levels::patrol_arena(count);
        for (kind, mut sim) in [
            ("patrols", levels::patrols(&arena, count, 4)),
            ("bodies", levels::chasers(&arena, count)),
        ] {
            let mut app = App::new();
            app.add_plugins((TimePlugin, SidlePlugin::new(Frame::xy(32.0))));
            app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
            app.world_mut()
                .start_level(sim.level().clone())
                .expect("a level that has started once");
            let times = timing::benchmark(&mut [&mut sim, &mut || app.update()], 4, 25);
            assert!(app.world().resource::<sidle::Run>().tick() >= 99, "a frame had no tick in it");
            let each = |seconds: f64| time(seconds / count as f64);
            table.row([count.to_string(), kind.into(), each(times[0]), each(times[1])]);
        }
    }
    table
}
