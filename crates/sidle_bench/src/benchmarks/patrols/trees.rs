//! The patrols as bonsai-bt trees: step, or else turn.

use bevy_ecs::prelude::*;
use bonsai_bt::{Action, BT, Event, Select, Status, UpdateArgs};

use super::enemy::{Cell, Enemy, Facing, Grid, Peer, Turn};
use crate::timing::InEcs;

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
    let mut peer = InEcs::new(tick_trees);
    let tree = |turn| {
        let choice = Select(vec![Action(TreeAction::Step), Action(TreeAction::Turn(turn))]);
        BonsaiTree(BT::new(choice, ()))
    };
    peer.world.insert_resource(grid);
    peer.world.spawn_batch(
        enemies
            .into_iter()
            .map(|Enemy { cell, facing, turn }| (Cell(cell), Facing(facing), tree(turn))),
    );
    Box::new(peer)
}
