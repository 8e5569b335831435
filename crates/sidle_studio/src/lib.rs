//! A desktop window for watching, rewinding and tuning Sidle enemies.
//!
//! Invariant: this crate is widgets. What happens is a [`Timeline`]'s to decide, and how it looks
//! is [`sidle_view::paint()`]'s.

mod canvas;
mod inspector;
mod keys;
mod map_view;
mod notices;
mod reloads;
mod scrubber;
mod theme;
mod toolbar;

use std::path::PathBuf;
use std::time::Duration;

use eframe::egui::{CentralPanel, Panel, Ui};
use sidle::Diagnostics;
use sidle::format::Replay;
use sidle_harness::{Explainer, Timeline};

use self::keys::{Command, Keys};
use self::map_view::MapView;
use self::notices::Notices;
use self::reloads::Reloads;

/// How much of a frame the engines get.
const SLICE: Duration = Duration::from_millis(8);
/// After a save they get this long, so that most runs come back without a frame in between.
const RERUN: Duration = Duration::from_millis(100);

/// Plays a Sidle level in a window, with rewind, and runs it again each time that a file is saved.
#[derive(clap::Parser, Clone, Debug)]
#[command(name = "sidle-studio", version)]
pub struct Options {
    /// A level, or a replay with its inputs
    #[arg(value_name = "LEVEL_OR_REPLAY")]
    pub file: PathBuf,
    /// Open paused at this tick
    #[arg(long, value_name = "N")]
    pub tick: Option<u32>,
    /// Open with this actor selected
    #[arg(long, value_name = "ACTOR")]
    pub select: Option<String>,
    /// Use this seed in place of the file's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Have a custom word come to this: true, false, a number, (x, y), or [(tick, value), …]
    #[arg(long, value_name = "NAME=VALUE")]
    pub custom: Vec<sidle::format::StandIns>,
    /// The most memory to keep for rewinding
    #[arg(long, value_name = "MB", default_value_t = 256)]
    pub memory: u16,
}

/// The whole window.
pub struct Studio {
    options: Options,
    reloads: Reloads,
    /// Errors, until the files have once been sound.
    timeline: Result<Timeline, Diagnostics>,
    map_view: MapView,
    keys: Keys,
    notices: Notices,
    is_dressed: bool,
    is_settled: bool,
}

impl Studio {
    /// Loads a file and watches it. One that is there but has errors opens too, to show them.
    pub fn open(options: Options) -> Result<Self, Diagnostics> {
        let (reloads, first) = Reloads::watch(&options)?;
        let timeline = start(first, &options);
        match (&timeline, &options.select) {
            (Err(errors), _) if !options.file.is_file() => return Err(errors.clone()),
            (Ok(timeline), Some(name)) => drop(Explainer::new(timeline.sim(), name)?),
            _ => {}
        }
        let (map_view, keys, notices) = Default::default();
        Ok(Self {
            options,
            reloads,
            timeline,
            map_view,
            keys,
            notices,
            is_dressed: false,
            is_settled: false,
        })
    }

    /// What is being shown, unless the files have never been sound.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.timeline.as_ref().ok()
    }

    /// The part of the level that is in view, once it has been shown.
    pub fn projection(&self) -> Option<sidle_view::Projection> {
        self.map_view.projection()
    }

    /// Whether the latest frame had all its paths, reasons and marks.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Runs and draws one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.is_dressed, true) {
            // Fonts take effect from the next frame.
            theme::apply(ui.ctx());
            self.reloads.wake(ui.ctx());
            return ui.ctx().request_repaint();
        }
        let patience = if self.take_saves(ui) { RERUN } else { SLICE };
        let timeline = match &mut self.timeline {
            Ok(timeline) => timeline,
            Err(errors) => {
                let advice = "The level will start as soon as this is mended and saved.";
                CentralPanel::default().show(ui, |ui| notices::errors(ui, errors, advice));
                return;
            }
        };
        let has_turns = timeline.sim().run().turn().is_some();
        self.keys.holds_button = timeline.sim().level().catalog().reads_held_buttons();
        for command in self.keys.read(ui, self.map_view.player(timeline.sim()), has_turns) {
            obey(command, timeline, &mut self.map_view, &mut self.notices, ui);
        }
        let elapsed = Duration::try_from_secs_f32(ui.input(|input| input.stable_dt));
        self.is_settled = timeline.advance(elapsed.unwrap_or_default(), patience);
        let asked = (timeline.interest.clone(), timeline.goal());
        let top = Panel::top("toolbar").frame(theme::panel());
        let command = top.show(ui, |ui| toolbar::show(ui, timeline, &self.map_view)).inner;
        let bottom = Panel::bottom("scrubber").frame(theme::panel());
        bottom.show(ui, |ui| scrubber::show(ui, timeline));
        let side = Panel::right("inspector").frame(theme::panel()).default_size(300.0);
        side.size_range(260.0..=520.0).show(ui, |ui| inspector::show(ui, timeline));
        CentralPanel::no_frame().show(ui, |ui| {
            let area = self.map_view.show(ui, timeline);
            self.notices.show(ui, area, timeline);
        });
        self.is_settled &=
            command.is_none() && asked == (timeline.interest.clone(), timeline.goal());
        if let Some(command) = command {
            obey(command, timeline, &mut self.map_view, &mut self.notices, ui);
        }
        if !self.is_settled || timeline.share().is_some() {
            ui.ctx().request_repaint();
        }
    }

    /// Says whether there were any.
    fn take_saves(&mut self, ui: &Ui) -> bool {
        let mut any = false;
        while let Some(saved) = self.reloads.next() {
            any = true;
            match &mut self.timeline {
                Ok(timeline) => timeline.reload(saved),
                Err(_) => self.timeline = start(saved, &self.options),
            }
            if self.timeline().is_some_and(|timeline| !timeline.is_outdated()) {
                self.notices.say(ui, Ok("Reloaded".into()));
            }
        }
        any
    }
}

fn start(replay: Result<Replay, Diagnostics>, options: &Options) -> Result<Timeline, Diagnostics> {
    let mut timeline =
        Timeline::new(replay?, usize::from(options.memory).saturating_mul(1_000_000))?;
    timeline.interest.selected.clone_from(&options.select);
    if let Some(tick) = options.tick {
        timeline.seek(tick);
    }
    Ok(timeline)
}

fn obey(
    command: Command,
    timeline: &mut Timeline,
    map_view: &mut MapView,
    notices: &mut Notices,
    ui: &Ui,
) {
    let second = timeline.sim().level().tick_rate() as i32;
    match command {
        Command::Send(input) => timeline.send(input),
        Command::LetGo(input) => timeline.let_go(input),
        Command::Pause => timeline.clock.toggle(),
        Command::Step(ticks) => timeline.step(ticks),
        Command::Skip(seconds) => timeline.step(seconds * second),
        Command::ToStart => timeline.seek(0),
        Command::ToEnd => timeline.seek(timeline.length()),
        Command::Restart => timeline.restart(),
        Command::Speed(factor) => timeline.clock.scale(factor),
        Command::Frame(framing) => map_view.frame(framing),
        Command::Dismiss if timeline.interest.selected.is_some() => {
            timeline.interest.selected = None
        }
        Command::Dismiss => timeline.forget_former(),
        Command::Save => {
            let saved = timeline.save_replay().map(|path| format!("Saved {}", path.display()));
            notices.say(ui, saved);
        }
    }
}
