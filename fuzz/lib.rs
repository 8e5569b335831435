//! What every fuzz target does with its files.

use sidle::format::{Diagnostics, Level};
use sidle::{Input, Sim};

const TICKS: u32 = 6;
/// Larger levels are sound, and only slow the search.
const MOST_ACTORS: usize = 200;

/// Plays a level for a few ticks, or prints its errors, as the program would.
pub fn play(level: Result<Level, Diagnostics>) {
    if let Err(errors) = level.and_then(run) {
        assert!(!errors.to_string().is_empty());
    }
}

fn run(level: Level) -> Result<(), Diagnostics> {
    if level.starts().len() > MOST_ACTORS {
        return Ok(());
    }
    let mut sim = Sim::new(level)?;
    sim.send(Input::SouthEast);
    for _ in 0..TICKS {
        if sim.actors().map(|actor| 1 + actor.tail().count()).sum::<usize>() > MOST_ACTORS {
            break;
        }
        sim.tick()?;
        for actor in sim.actors() {
            let sound = actor.pose().at.extend(actor.pose().height).is_finite()
                && actor.velocity().is_finite();
            assert!(sound, "{} is at {:?}", actor.name(), actor.pose());
        }
    }
    Ok(())
}
