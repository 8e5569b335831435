//! A Bevy app with no window. It plays `levels/tour.ron` as an asset for five seconds: save that
//! file, or a behaviour, meanwhile.

#[cfg(test)]
mod tests;

use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use bevy_time::common_conditions::on_timer;
use bevy_transform::prelude::*;
use sidle::SidleWorld;
use sidle_bevy::{ActiveLevel, Frame, LevelFault, SidlePlugin};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn app(assets: &str, level: &'static str, watch: bool) -> App {
    let mut app = App::new();
    let assets = AssetPlugin {
        file_path: assets.into(),
        watch_for_changes_override: Some(watch),
        ..<_>::default()
    };
    app.add_plugins((
        TaskPoolPlugin::default(),
        TimePlugin,
        assets,
        SidlePlugin::new(Frame::xy(32.0)),
    ));
    let level = app.world().resource::<AssetServer>().load(level);
    app.insert_resource(ActiveLevel::new(level));
    app
}

fn show(world: &World) {
    world.get_resource::<LevelFault>().into_iter().for_each(|fault| println!("{}", fault.0));
    for actor in world.actors().take(4) {
        if let Some(transform) = world.get::<Transform>(actor.entity()) {
            println!("{} is drawn at {:.0}", actor.name(), transform.translation);
        }
    }
}

fn main() -> AppExit {
    let quit = |mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
    let every = |seconds| on_timer(Duration::from_secs(seconds));
    app(REPOSITORY, "levels/tour.ron", true)
        .add_plugins(ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60))
        .add_systems(Update, (show.run_if(every(1)), quit.run_if(every(5))))
        .run()
}
