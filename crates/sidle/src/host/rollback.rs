//! Checks that a game plays the same way again after it is rewound.

use std::collections::VecDeque;
use std::fmt;

use bevy_ecs::prelude::*;

use super::sim::Sim;
use super::view::ActorView;
use super::world::SidleWorld;
use crate::persist::digest::StateHash;
use crate::persist::snapshot::{RestoreError, Snapshot};
use crate::persist::state;

/// A game that [`check_rollback`] can run and rewind. The checker saves and restores the actors.
pub trait Rollback {
    /// The rest of the game's state: its player, its physics, its random numbers.
    type Own;

    /// The world that the actors are in.
    fn world(&mut self) -> &mut World;

    /// Runs one tick. Take the player's input from [`Run::tick`](crate::Run::tick), so that it is
    /// the same each time that tick is run.
    fn advance(&mut self);

    /// Copies the game's own state.
    fn save_own(&mut self) -> Self::Own;

    /// Puts it back, after the actors have been.
    fn restore_own(&mut self, own: &Self::Own);
}

impl Rollback for Sim {
    type Own = ();

    fn world(&mut self) -> &mut World {
        self.world_mut()
    }

    fn advance(&mut self) {
        // A turn-based level that waited would pass with nothing checked.
        self.tick_unless(false, |_| {}).ok();
    }

    fn save_own(&mut self) {}

    fn restore_own(&mut self, (): &()) {}
}

/// What [`check_rollback`] found.
#[derive(Clone, Debug, PartialEq)]
pub enum Desync {
    /// A tick ended differently when it was run again. The game is left in that second state.
    Differs {
        /// The first such tick.
        tick: u32,
        /// The first actor that differs, unless only something shared does.
        actor: Option<String>,
        /// The hash the first time.
        first: StateHash,
        /// The hash the second time.
        again: StateHash,
    },
    /// The game couldn't be rewound at all.
    Refused(RestoreError),
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Differs { tick, actor, first, again } => {
                write!(f, "tick {tick} gave {first}, and after a rewind {again}")?;
                actor.iter().try_for_each(|actor| write!(f, ": `{actor}` differs"))
            }
            Self::Refused(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Desync {}

/// Runs a game for so many `ticks`. After each it rewinds by `depth` ticks, at least 1, runs them
/// again and compares the hashes, as a rollback netcode would.
///
/// # Errors
/// At the first tick that differs: the game reads something that it doesn't restore.
pub fn check_rollback<G: Rollback>(game: &mut G, ticks: u32, depth: u32) -> Result<(), Desync> {
    let look = |game: &mut G| {
        let world = game.world();
        world.save().zip(world.state_hash()).ok_or(Desync::Refused(RestoreError::NoLevel))
    };
    let mut frames = VecDeque::from([(look(game)?, game.save_own())]);
    for _ in 0..ticks {
        game.advance();
        frames.push_back((look(game)?, game.save_own()));
        frames.drain(..(frames.len() - 1).saturating_sub(depth.max(1) as usize));
        let ((start, _), own) = &frames[0];
        game.world().restore(start).map_err(Desync::Refused)?;
        game.restore_own(own);
        for &((ref expected, first), _) in frames.iter().skip(1) {
            game.advance();
            let (_, again) = look(game)?;
            if again != first {
                let actor = first_to_differ(game.world(), expected);
                return Err(Desync::Differs { tick: expected.tick(), actor, first, again });
            }
        }
    }
    Ok(())
}

fn first_to_differ(world: &World, expected: &Snapshot) -> Option<String> {
    let (now, mut expected) = (state::save(world), expected.records().iter());
    let mut actors = now.actors.iter().zip(ActorView::all(world));
    let (_, actor) = actors.find(|(record, _)| {
        expected.next().is_none_or(|expected| format!("{expected:?}") != format!("{record:?}"))
    })?;
    Some(actor.name().to_string())
}
