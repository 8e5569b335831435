//! The `sidle-studio` program.

use std::process::ExitCode;

use clap::Parser;
use eframe::egui::{Ui, ViewportBuilder};
use sidle_studio::{Options, Studio};

struct StudioApp(Studio);

impl eframe::App for StudioApp {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}

fn run(options: Options) -> Result<(), String> {
    let title = format!("{} - Sidle Studio", options.file.display());
    let studio = Studio::open(options).map_err(|errors| errors.to_string())?;
    let viewport = ViewportBuilder::default()
        .with_title(sidle::format::printable(&title))
        .with_inner_size([1280.0, 760.0])
        .with_min_inner_size([860.0, 480.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("sidle-studio", options, Box::new(|_| Ok(Box::new(StudioApp(studio)))))
        .map_err(|error| {
            format!(
                "error: can't open a window: {error}\n  hint: `sidle play` needs only a terminal"
            )
        })
}
