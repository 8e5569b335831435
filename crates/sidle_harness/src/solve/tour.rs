//! One plan to try beside the search: going round a Hamiltonian cycle of the map, as wins at Snake.
//!
//! What `Respawn`s goes for good only when no cell is empty. A player that grows can bring that about,
//! but it takes thousands of steps, and a search finds out too late which of them were wrong.

use sidle::format::{Access, Action, Node, cell_of};
use sidle::{ActorView, Compass, IVec2, Level, Outcome};

use super::distances::PathAgent;
use super::{Win, hamiltonian};
use crate::Session;

/// A player that takes no step for so many seconds is taken to be stuck.
const TIMEOUT: u32 = 10;

pub(super) fn win(level: &Level, is_late: &dyn Fn() -> bool) -> Option<Win> {
    let mut nodes = level.catalog().behaviours().flat_map(|(_, behaviour)| behaviour.nodes());
    nodes.find(|(node, _)| matches!(node, Node::Action(Action::Respawn)))?;
    let session = Session::new(level.clone()).ok()?;
    let agent = PathAgent::of(player(&session)?, session.sim());
    let mut cells = hamiltonian::cycle(cell_of(agent.at), |from, to| {
        agent.mobility.can_enter_from(level.map(), from, to)
    })?;
    follow(session, &cells, is_late).or_else(|| {
        // Its first step may have been one that the player can't take.
        cells[1..].reverse();
        follow(Session::new(level.clone()).ok()?, &cells, is_late)
    })
}

fn player(session: &Session) -> Option<ActorView<'_>> {
    let grows = |actor: &ActorView| {
        actor.behaviour().uses.effects.writes(Access::TAIL) && actor.body().is_none()
    };
    session.sim().actors().find(|actor| actor.behaviour().is_played() && grows(actor))
}

/// Goes on for as long as each lap leaves the player longer.
fn follow(mut session: Session, cells: &[IVec2], is_late: &dyn Fn() -> bool) -> Option<Win> {
    let (entity, mut held) = (player(&session)?.entity(), None);
    let timeout = TIMEOUT * session.sim().level().tick_rate();
    for _ in 0..2 * cells.len() {
        let length = session.sim().view(entity)?.tail().count();
        for (&cell, &next) in cells.iter().zip(cells.iter().cycle().skip(1)) {
            let way = Compass::of_offset(next - cell)?;
            if held.replace(way) != Some(way) {
                session.send(way);
            }
            let due = session.now().checked_add(timeout)?;
            while cell_of(session.sim().view(entity)?.pose().at) != next {
                match session.tick().ok()? {
                    Outcome::Won => {
                        return Some(Win { inputs: session.inputs().into(), end: session.now() });
                    }
                    Outcome::Running if session.now() < due && !is_late() => {}
                    _ => return None,
                }
            }
        }
        (session.sim().view(entity)?.tail().count() > length).then_some(())?;
    }
    None
}
