//! The buttons along the top.

use eframe::egui::{Align, Button, Grid, Layout, RichText, Ui, vec2};
use sidle_harness::{Pace, Timeline};

use crate::keys::{Command, HELP};
use crate::map_view::{Framing, MapView};
use crate::theme;

/// Gives what was clicked.
pub fn show(ui: &mut Ui, timeline: &Timeline, map_view: &MapView) -> Option<Command> {
    let mut clicked = None;
    let mut button = |ui: &mut Ui, button: Button, tip: &str, command| {
        if ui.add(button).on_hover_text(tip).clicked() {
            clicked = Some(command);
        }
    };
    ui.horizontal(|ui| {
        let play = if timeline.clock.pace == Pace::Running { "Pause" } else { "▶ Play" };
        let play = Button::new(play).selected(true).min_size(vec2(76.0, 0.0));
        button(ui, play, "P or Enter", Command::Pause);
        button(ui, Button::new("← Back"), "One tick back: comma", Command::Step(-1));
        button(ui, Button::new("Step →"), "One tick on: full stop", Command::Step(1));
        button(ui, Button::new("Restart"), "From tick 0, with no inputs: R", Command::Restart);
        ui.separator();
        button(ui, Button::new("−"), "Slower: -", Command::Speed(0.5));
        let speed = match timeline.clock.speed {
            slow @ ..1.0 => format!("1/{}×", slow.recip()),
            fast => format!("{fast}×"),
        };
        ui.monospace(format!("{speed:^5}"));
        button(ui, Button::new("+"), "Faster: +", Command::Speed(2.0));
        ui.separator();
        for (name, tip, framing) in [
            ("Fit", "Show the whole map: F", Framing::Whole),
            ("Follow", "Keep the selected actor, or the player, in view: C", Framing::Following),
        ] {
            let choice = Button::new(name).selected(map_view.framing() == framing);
            button(ui, choice, tip, Command::Frame(framing));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.menu_button("Keys", help);
            button(ui, Button::new("Save replay"), "The run so far, as a test: F2", Command::Save);
        });
    });
    clicked
}

fn help(ui: &mut Ui) {
    Grid::new("keys").spacing([16.0, 4.0]).show(ui, |ui| {
        for (keys, meaning) in HELP {
            ui.label(RichText::new(*keys).monospace().color(theme::ACCENT));
            ui.label(*meaning);
            ui.end_row();
        }
    });
}
