//! What is written over the map: errors, how the run stands, and news.

use std::time::Duration;

use eframe::egui::{
    Align, Color32, Label, Layout, Rect, Response, RichText, ScrollArea, Ui, UiBuilder,
};
use sidle::Diagnostics;
use sidle::format::{Diagnostic, printable};
use sidle_harness::{Mark, MarkKind, Pace, Timeline};

use crate::theme::{self, ACCENT, BAD, FAINT, GOOD};

/// How long news stays, in seconds.
const LINGER: f64 = 4.0;
/// How many of an imported map's warnings show.
const WARNINGS: usize = 3;

#[derive(Default)]
pub struct Notices {
    /// With the time at which it goes.
    news: Option<(String, Color32, f64)>,
}

impl Notices {
    pub fn say(&mut self, ui: &Ui, news: Result<String, Diagnostic>) {
        let until = ui.input(|input| input.time) + LINGER;
        self.news = Some(match news {
            Ok(text) => (printable(&text), GOOD, until),
            Err(error) => (error.to_string(), BAD, until + LINGER),
        });
    }

    pub fn show(&mut self, ui: &mut Ui, area: Rect, timeline: &Timeline) {
        let mut over =
            |layout| ui.new_child(UiBuilder::new().max_rect(area.shrink(10.0)).layout(layout));
        let (mut top, mut foot) =
            (over(Layout::top_down(Align::Min)), over(Layout::bottom_up(Align::Min)));
        if let Some(faults) = timeline.errors() {
            top.set_max_height(area.height() / 2.0);
            let advice = match timeline.is_outdated() {
                true => "The latest save has errors, so the map shows the last good version.",
                false => "The run has stopped at a limit.",
            };
            errors(&mut top, &faults, advice);
        } else {
            for warning in timeline.sim().level().warnings().take(WARNINGS) {
                pill(&mut top, &printable(&warning.message), ACCENT)
                    .on_hover_text(warning.to_string());
            }
        }
        let level = timeline.sim().level();
        if let Some(summary) = level.stand_ins().and_then(|all| all.summary(level.catalog())) {
            pill(&mut foot, &format!("Note: {}.", printable(&summary)), FAINT);
        }
        if let Some((text, color)) = standing(timeline) {
            pill(&mut foot, &text, color);
        }
        let now = ui.input(|input| input.time);
        self.news.take_if(|(.., until)| *until <= now);
        if let Some((text, color, until)) = &self.news {
            pill(&mut foot, text, *color);
            ui.ctx().request_repaint_after(Duration::from_secs_f64(until - now));
        }
    }
}

pub fn errors(ui: &mut Ui, errors: &Diagnostics, advice: &str) {
    theme::card(BAD).fill(Color32::from_rgba_unmultiplied(44, 20, 26, 245)).show(ui, |ui| {
        ui.label(RichText::new(advice).color(BAD));
        ScrollArea::both().show(ui, |ui| {
            ui.add(Label::new(RichText::new(errors.to_string()).monospace()).extend());
        });
    });
}

fn pill(ui: &mut Ui, text: &str, color: Color32) -> Response {
    let label = Label::new(RichText::new(text).color(color)).selectable(false);
    theme::card(color.gamma_multiply(0.6)).show(ui, |ui| ui.add(label)).inner
}

/// How the run ends, beside how it did before the latest save; or else what it is waiting for.
fn standing(timeline: &Timeline) -> Option<(String, Color32)> {
    let time = |tick| theme::seconds(tick, timeline.sim());
    let told = |mark: &Mark| format!("{} at {}", mark.text, time(mark.tick));
    let (ending, former) = (timeline.ending(), timeline.former_ending());
    let color = match ending.map(|mark| mark.kind) {
        Some(MarkKind::End(outcome)) => theme::outcome(outcome),
        _ => ACCENT,
    };
    if timeline.goal().abs_diff(timeline.now()) > timeline.sim().level().tick_rate() {
        Some((format!("Running to {}…", time(timeline.goal())), FAINT))
    } else if timeline.has_former() {
        let still = |tick| format!("still running at {}", time(tick));
        let before =
            former.as_ref().map(|mark| format!("Before the save (dashed): {}.", told(mark)));
        let before = before.unwrap_or_else(|| "Dashed: before the save.".into());
        let now = ending.map_or_else(|| still(timeline.explored()), told);
        Some((format!("{before}  Now: {now}."), color))
    } else if let Some(mark) = ending.filter(|_| timeline.is_over()) {
        Some((format!("Run {}. Wind back to try another way, or press R.", told(mark)), color))
    } else if timeline.clock.pace == Pace::Running && timeline.is_waiting() {
        Some(("Your turn: steer with the arrows, or press X to wait.".into(), ACCENT))
    } else if timeline.clock.pace == Pace::Ready {
        Some(("Steer with the arrows to start, or press P to watch.".into(), ACCENT))
    } else {
        let foreseen = ending.filter(|_| timeline.clock.pace == Pace::Paused)?;
        Some((format!("Ahead: {}.", told(foreseen)), color))
    }
}
