//! The `sidle` program: arguments in, text out. The work is done in the harness and the engine.

mod check;
mod console;
mod exit;
mod fuzz;
mod lsp;
mod new;
mod output;
mod play;
mod progress;
mod render;
mod run;
mod solve;
mod stand_ins;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs, plays and tests enemy movement that is written in RON files.
#[derive(Parser)]
#[command(
    name = "sidle",
    version,
    after_help = "\
Examples:
  sidle new game                     Start a project
  sidle run levels/tour.ron          See where everything goes in ten seconds
  sidle play levels/tour.ron         Play it, and edit its files as you do
  sidle test                         Run every replay under this folder

Exit status: 0 done (a lost game too), 1 a failed test or no win found, 2 bad input or usage."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Play(play::Play),
    Test(test::Test),
    Check(check::Check),
    Solve(solve::Solve),
    Fuzz(fuzz::Fuzz),
    Render(render::Render),
    New(new::New),
    Lsp(lsp::Lsp),
}

fn main() -> ExitCode {
    exit::survive_size_limit();
    exit::conclude(match Arguments::parse().command {
        Command::Run(command) => command.execute(),
        Command::Play(command) => command.execute(),
        Command::Render(command) => command.execute(),
        Command::New(command) => command.execute(),
        Command::Test(command) => command.execute(),
        Command::Solve(command) => command.execute(),
        Command::Fuzz(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Lsp(command) => command.execute(),
    })
}
