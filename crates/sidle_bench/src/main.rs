//! Races Sidle against the code that its users would otherwise write.
//!
//! `cargo run --release -p sidle_bench --features rapier -- [race…]` prints a table for each race.

mod levels;
mod races;
mod table;
mod timing;

use std::process::ExitCode;

use races::RACES;

fn main() -> ExitCode {
    let names: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = names.iter().find(|&name| RACES.iter().all(|race| race.name != name)) {
        eprintln!("There is no race `{unknown}`. Name any of these, or none to run them all:");
        RACES.iter().for_each(|race| eprintln!("  {:16}{}", race.name, race.about));
        return ExitCode::from(2);
    }
    if cfg!(debug_assertions) {
        eprintln!("This build is not optimised, so its times mean nothing. Add `--release`.");
    }
    for race in RACES.iter().filter(|race| names.is_empty() || names.iter().any(|n| n == race.name))
    {
        println!("## {}: {}\n", race.name, race.about);
        println!("{}", race.run());
    }
    ExitCode::SUCCESS
}
