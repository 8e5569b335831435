//! Benchmarks Sidle against the code that its users would otherwise write.
//!
//! `cargo run --release -p sidle_bench --features rapier -- [benchmark…]` prints a table for each benchmark.

mod benchmarks;
mod levels;
mod table;
mod timing;

use std::process::ExitCode;

use benchmarks::BENCHMARKS;

fn main() -> ExitCode {
    let names: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) =
        names.iter().find(|&name| BENCHMARKS.iter().all(|benchmark| benchmark.name != name))
    {
        eprintln!("There is no benchmark `{unknown}`. Name any of these, or none to run them all:");
        for benchmark in BENCHMARKS {
            eprintln!("  {:16}{}", benchmark.name, benchmark.about);
        }
        return ExitCode::from(2);
    }
    if cfg!(debug_assertions) {
        eprintln!("This build is not optimised, so its times mean nothing. Add `--release`.");
    }
    for benchmark in BENCHMARKS
        .iter()
        .filter(|benchmark| names.is_empty() || names.iter().any(|n| n == benchmark.name))
    {
        println!("## {}: {}\n", benchmark.name, benchmark.about);
        println!("{}", benchmark.run());
    }
    ExitCode::SUCCESS
}
