//! The patrols as bevy_behave trees, each the shortest that does the job: one trigger, for ever.

// The derive macros look for the crate under this name.
use bevy_18::ecs as bevy_ecs;
use bevy_18::prelude::{App, Commands, Component, On, Query, ResMut, Resource, Time, Update};
use bevy_behave::prelude::*;
use glam::IVec2;

use super::enemy::{Enemy, Grid, Peer};
use crate::timing::Workload;

#[derive(Component)]
struct Patrol(Enemy);

#[derive(Resource)]
struct PatrolGrid {
    grid: Grid,
    /// Steps that the trees have yet to take before they have done a tick's work.
    owed: isize,
}

#[derive(Clone)]
struct StepOrTurn;

fn step_or_turn(
    trigger: On<BehaveTrigger<StepOrTurn>>,
    mut ground: ResMut<PatrolGrid>,
    mut patrols: Query<&mut Patrol>,
    mut commands: Commands,
) {
    let context = trigger.ctx();
    let Patrol(enemy) = &mut *patrols.get_mut(context.target_entity()).expect("a patrol");
    match ground.grid.step(enemy.cell, enemy.facing) {
        Some(next) => enemy.cell = next,
        None => enemy.facing = enemy.turn.of(enemy.facing),
    }
    ground.owed -= 1;
    commands.trigger(context.success());
}

struct Trees(App, isize);

pub fn start(grid: Grid, enemies: Vec<Enemy>) -> Box<dyn Peer> {
    let (mut app, count) = (App::new(), enemies.len() as isize);
    app.add_plugins(BehavePlugin::new(Update)).add_observer(step_or_turn);
    app.init_resource::<Time>().insert_resource(PatrolGrid { grid, owed: 0 });
    for enemy in enemies {
        let tree = BehaveTree::new(behave! { Behave::Forever => { Behave::trigger(StepOrTurn) } });
        app.world_mut().spawn(Patrol(enemy)).with_child(tree);
    }
    Box::new(Trees(app, count))
}

impl Workload for Trees {
    fn tick(&mut self) {
        self.0.world_mut().resource_mut::<PatrolGrid>().owed += self.1;
        while self.0.world().resource::<PatrolGrid>().owed > 0 {
            self.0.update();
        }
    }
}

impl Peer for Trees {
    fn poses(&mut self) -> Option<Vec<[IVec2; 2]>> {
        None
    }
}
