//! Clears the jams that giving way and steering don't, since those look only a step ahead.
//!
//! Once an actor on `Path` has been held up for long, those round it get a joint plan on the grid, be they
//! Cell actors or bodies. They enter each cell in the plan's order, so it holds at any speeds (Hönig and others, 2019).
//!
//! Invariant: a plan only says where an actor heads. One that is thwarted is held up again, and so planned for afresh.

mod floor;
mod orders;
mod planner;
mod travellers;
mod waits;

use glam::IVec2;
use rustc_hash::FxHashSet;
use sidle_format::Compass;

use self::floor::Floor;
pub(super) use self::orders::{Order, Orders};
use self::planner::Move;
pub(super) use self::travellers::{Traveller, Travellers};
pub(super) use self::waits::{PATIENT_STEPS, count_delays, patient_ticks};
use crate::eval::WorldView;
use crate::model::{ActorId, Delay, Itinerary, JointPlan, Visit, Wait};

/// What it takes to lay out a floor, in the cells that a search looks at meanwhile.
const FLOOR_WORK: usize = 1 << 12;

const SIDES: [Compass; 4] = [Compass::North, Compass::West, Compass::South, Compass::East];

/// Plans for those round each of the `jammed`, until it has done a tick's work. The rest come again.
pub(super) fn clear(world: &mut WorldView, travellers: &Travellers, jammed: &[ActorId]) {
    world.space.colliders.refresh_all(world.queries, world.library);
    let mut plans = std::mem::take(&mut world.run.jams.plans);
    let mut planned = FxHashSet::from_iter(plans.iter().flatten().map(|it| it.actor));
    let mut seen_to = FxHashSet::default();
    let (mut firsts, mut work) = (FxHashSet::default(), 0);
    for &id in jammed {
        if work >= planner::BUDGET {
            break;
        }
        let Some(first) = travellers.with_id(id, world).filter(|_| !seen_to.contains(&id)) else {
            continue;
        };
        // One whose plan is thwarted starts afresh. Any other lets a plan that is under way run its course.
        let busy = if planned.contains(&id) { &seen_to } else { &planned };
        let mut floor = Floor::round(first, travellers, busy, world);
        let plan = floor.as_mut().and_then(|floor| {
            plan(floor, &planned, world, &mut work).or_else(|| {
                // Big ones are hard to move in a crowd, and there may be a way round them.
                floor.fix(|_, it| it.mobility.size > 1)?.then_some(())?;
                plan(floor, &planned, world, &mut work)
            })
        });
        work += FLOOR_WORK;
        let members = floor.iter().flat_map(|it| &it.travellers).filter(|_| plan.is_some());
        let members = Vec::from_iter(members.map(|it| it.id).chain([id]));
        plans.retain(|old| old.iter().all(|it| !members.contains(&it.actor)));
        planned.extend(plan.iter().flatten().map(|it| it.actor));
        plans.extend(plan);
        seen_to.extend(members);
        firsts.insert(id);
    }
    world.run.jams.plans = plans;
    // The others keep some of their delays, so that the next plan is for one of them.
    world.run.jams.waits.retain_mut(|it| {
        if seen_to.contains(&it.actor) {
            *it = Wait { delay: it.delay.min(Delay::lost(2)), ..Wait::new(it.actor) };
        }
        !firsts.contains(&it.actor)
    });
}

fn plan(
    floor: &Floor,
    thwarted: &FxHashSet<ActorId>,
    world: &WorldView,
    work: &mut usize,
) -> Option<JointPlan> {
    let (starts, mut moves) = floor.spread_out()?;
    moves.extend(planner::solve(floor, &floor.pieces(starts, thwarted, world), work)?);
    let mut plan = JointPlan::from_iter(floor.travellers.iter().map(|it| Itinerary {
        actor: it.id,
        goal: it.goal,
        visits: [Visit { cell: it.cell(), turn: 0 }].into(),
    }));
    for (Move { piece, route }, turn) in moves.into_iter().zip(1..=u16::MAX) {
        let visit = |place| Visit { cell: floor.cells[usize::from(place)], turn };
        plan[piece].visits.extend(route.into_iter().map(visit));
    }
    Some(plan)
}

/// A goal that has moved so far at once is another one, which the plan wasn't for.
fn is_new_goal(old: IVec2, new: IVec2) -> bool {
    old.chebyshev_distance(new) > 3
}
