//! Prints one line for each shipped level, which depends on the hash of every tick.
//!
//! Bare wasm32 can't print. So when it is built with another build's output in `SIDLE_HASHES`, it
//! compares instead, and exits with the number of the first line that differs.

use std::process::ExitCode;

use sidle::format::{FileKind, MemoryFiles};
use sidle::tooling::SimTools;
use sidle::{Compass, Diagnostics, Loader, Sim};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
const TICKS: u32 = 500;

/// The stick goes round, and a game that ends starts again, so that every level is played as long.
fn play(loader: &Loader, path: &str) -> Result<u64, Diagnostics> {
    let mut sim = Sim::new(loader.level(path)?)?;
    let (start, mut all) = (sim.save(), sim.hash().0);
    for tick in 0..TICKS {
        if tick % 23 == 22 {
            sim.send(Compass::North.turned((tick % 8) as u8));
        }
        let outcome = sim.force_tick()?;
        all = all.rotate_left(1) ^ sim.hash().0;
        if outcome != sidle::Outcome::Running {
            sim.restore(&start).expect("it is this level's own");
        }
    }
    Ok(all)
}

fn main() -> Result<ExitCode, Diagnostics> {
    let files =
        FILES.iter().fold(MemoryFiles::default(), |files, (path, bytes)| files.with(path, *bytes));
    let loader = Loader::new(files);
    let mut expected = option_env!("SIDLE_HASHES").map(str::lines);
    let is_level = |path: &&str| {
        path.ends_with(".ron")
            && loader.source(path.as_ref()).is_ok_and(|file| file.kind() == FileKind::Level)
    };
    for (index, path) in FILES.iter().map(|(path, _)| *path).filter(is_level).enumerate() {
        let line = format!("{:016x} {path}", play(&loader, path)?);
        println!("{line}");
        if expected.as_mut().is_some_and(|expected| expected.next() != Some(&line)) {
            return Ok(u8::try_from(index + 1).unwrap_or(u8::MAX).into());
        }
    }
    Ok(ExitCode::SUCCESS)
}
