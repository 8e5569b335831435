//! The patrols as bonsai-bt trees: step, or else turn.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bonsai_bt::{Action, BT, Event, Select, Status, UpdateArgs};

use super::enemy::{Cell, Enemy, Facing, Grid, InEcs, Peer, Turn};

#[derive(Clone)]
enum TreeAction {
    Step,
    Turn(Turn),
}

#[derive(Component)]
struct BonsaiTree(BT<TreeAction, ()>);

fn tick_trees(
    mut grid: ResMut<Grid>,
    mut patrols: Query<(&mut BonsaiTree, &mut Cell, &mut Facing)>,
) {
    let (grid, update) = (&mut *grid, Event::from(UpdateArgs { dt: 0.02 }));
    patrols.iter_mut().for_each(|(mut tree, mut cell, mut facing)| {
        tree.0.tick(&update, &mut |args, _| {
            let done = match args.action {
                TreeAction::Step => grid.step(cell.0, facing.0).map(|next| cell.0 = next).is_some(),
                TreeAction::Turn(turn) => {
                    facing.0 = turn.of(facing.0);
                    true
                }
            };
            (if done { Status::Success } else { Status::Failure }, args.dt)
        });
        tree.0.reset_bt();
    });
}

pub fn start(grid: Grid, enemies: Vec<Enemy>) -> Box<dyn Peer> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    let tree = |turn| {
        BonsaiTree(BT::new(
            Select(vec![Action(TreeAction::Step), Action(TreeAction::Turn(turn))]),
            (),
        ))
    };
    world.insert_resource(grid);
    world.spawn_batch(
        enemies
            .into_iter()
            .map(|Enemy { cell, facing, turn }| (Cell(cell), Facing(facing), tree(turn))),
    );
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(tick_trees);
    Box::new(InEcs { world, schedule })
}
