//! The panel at the side: the selected actor, or else the level and who is in it.

use eframe::egui::{
    Align, Button, Grid, Label, Layout, Panel, RichText, ScrollArea, Slider, Ui, WidgetText,
};
use sidle::format::printable;
use sidle::tooling::SimTools;
use sidle::{ActorView, Sim, TagSet};
use sidle_harness::{Fate, RuleVerdict, Timeline, words};
use sidle_view::Appearance;

use crate::theme::{self, faint, section};

/// So many actors are listed by name, and so many of one's rules.
const LISTED: usize = 200;
const RULES: usize = 6;

pub fn show(ui: &mut Ui, timeline: &mut Timeline) {
    let foot =
        Panel::bottom("paths").frame(theme::panel().inner_margin(0)).show_separator_line(false);
    foot.show(ui, |ui| path_lengths(ui, timeline));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        match timeline.interest.selected.clone() {
            Some(name) => selected(ui, &name, timeline),
            None => level(ui, timeline),
        }
    });
}

fn path_lengths(ui: &mut Ui, timeline: &mut Timeline) {
    section(ui, "Paths");
    let interest = &mut timeline.interest;
    ui.spacing_mut().slider_width = (ui.available_width() - 100.0).max(60.0);
    for (name, seconds, most) in
        [("behind", &mut interest.behind, 60.0), ("ahead", &mut interest.ahead, 10.0)]
    {
        let text = format!("{seconds} s {name}");
        ui.add(Slider::new(seconds, 0.0..=most).step_by(1.0).show_value(false).text(faint(text)));
    }
}

fn level(ui: &mut Ui, timeline: &mut Timeline) {
    let (sim, mut picked) = (timeline.sim(), None);
    let (level, size) = (sim.level(), sim.level().map().size());
    let file = level.place().source().path().file_name().unwrap_or_default();
    ui.add(Label::new(RichText::new(printable(&file.to_string_lossy())).heading()).truncate());
    let history = format!("{:.1} MB", timeline.history_bytes() as f64 / 1e6);
    let facts = [
        ("map", format!("{} × {}", size.x, size.y)),
        ("tick rate", level.tick_rate().to_string()),
        ("seed", level.seed().to_string()),
        ("history", history),
    ];
    table(ui, "level", facts);
    shared(ui, sim);
    section(ui, "Actors");
    let mut actors = sim.actors();
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().button_padding.x = 4.0;
    ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
        for actor in actors.by_ref().take(LISTED) {
            let name = actor.name().to_string();
            let state = if actor.behaviour().states.len() > 1 { &actor.state().name } else { "" };
            let row = Button::selectable(false, (swatch(actor, sim), printable(&name)));
            if ui.add(row.right_text(faint(printable(state))).truncate()).clicked() {
                picked = Some(name);
            }
        }
    });
    if actors.next().is_some() {
        ui.label(faint("For the rest, click on the map."));
    }
    drop(actors);
    timeline.interest.selected = picked;
}

fn selected(ui: &mut Ui, name: &str, timeline: &mut Timeline) {
    let entity = timeline.sim().actor(name).map(|actor| actor.entity());
    let outlook = entity.and_then(|entity| timeline.sim_mut().outlook(entity)).unwrap_or_default();
    let (sim, mut goto, mut closed) = (timeline.sim(), None, false);
    let actor = entity.and_then(|entity| sim.view(entity));
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            closed = ui.button("All actors").on_hover_text("Esc").clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                actor.map(|actor| ui.label(swatch(actor, sim)));
                ui.add(Label::new(RichText::new(printable(name)).heading()).truncate());
            });
        });
    });
    if let Some(actor) = actor {
        let target = outlook.target.map(|at| ("target", words::point(at)));
        table(ui, "actor", facts(actor, sim).chain(target));
        numbers(ui, "Params", actor.params());
        shared(ui, sim);
    } else {
        ui.label(faint("It isn't in the level at this tick."));
    }
    let mut when = |ui: &mut Ui, tick| {
        let time = RichText::new(theme::seconds(tick, sim)).monospace();
        if ui.link(time).on_hover_text(format!("Go to tick {tick}")).clicked() {
            goto = Some(tick);
        }
    };
    section(ui, "Last blocked");
    match timeline.blockage() {
        Some(blockage) => {
            _ = ui.horizontal_wrapped(|ui| (when(ui, blockage.tick), ui.label(&blockage.text)))
        }
        None => _ = ui.label(faint("Not lately.")),
    }
    section(ui, "Last rules fired");
    let firings = timeline.firings();
    if firings.is_empty() {
        ui.label(faint("None lately."));
    }
    for firing in firings.iter().take(RULES) {
        card(ui, |ui| {
            ui.horizontal(|ui| (when(ui, firing.tick), place(ui, &firing.place)));
            ui.add(Label::new(RichText::new(&firing.text).monospace()).wrap());
        });
    }
    verdicts(ui, timeline.verdicts());
    timeline.interest.selected.take_if(|_| closed);
    goto.into_iter().for_each(|tick| timeline.seek(tick));
}

/// Why each rule did or didn't fire. Those of other states are folded away.
fn verdicts(ui: &mut Ui, verdicts: &[RuleVerdict]) {
    let show = |ui: &mut Ui, verdict: &RuleVerdict| {
        card(ui, |ui| {
            place(ui, &verdict.place);
            ui.add(Label::new(RichText::new(&verdict.text).monospace()).wrap());
            let color = if verdict.fate == Fate::Fired { theme::GOOD } else { theme::ACCENT };
            ui.add(Label::new(RichText::new(&verdict.reason).color(color)).wrap());
            if !verdict.readings.is_empty() {
                ui.add(Label::new(faint(&verdict.readings)).wrap());
            }
        })
    };
    if !verdicts.is_empty() {
        section(ui, "Rules on this tick");
    }
    let (dormant, in_force): (Vec<_>, Vec<_>) =
        verdicts.iter().take(LISTED).partition(|verdict| verdict.fate == Fate::Dormant);
    in_force.into_iter().for_each(|verdict| show(ui, verdict));
    if !dormant.is_empty() {
        ui.collapsing("Of other states", |ui| dormant.into_iter().for_each(|it| show(ui, it)));
    }
}

fn card(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    theme::panel().fill(theme::WELL).corner_radius(5).inner_margin(6).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui);
    });
}

fn place(ui: &mut Ui, place: &str) {
    let file = place.rsplit(std::path::is_separator).next().unwrap_or_default();
    ui.add(Label::new(faint(file).monospace()).truncate()).on_hover_text(place);
}

fn facts(actor: ActorView, sim: &Sim) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let (pose, state, rounded) = (actor.pose(), actor.state(), |value| words::rounded(value, 2));
    let tags = |tags: TagSet| sim.level().catalog().tag_names(tags).collect::<Vec<_>>().join(", ");
    let stepping = actor.step_seconds().map(f32::recip);
    let speed = actor.body().map(|_| actor.velocity().length()).or(stepping).unwrap_or(0.0);
    let facts = [
        ("behaviour", Some(actor.behaviour().name.to_string())),
        ("state", Some(state.name.to_string())),
        ("tags", Some(tags(state.tags))),
        ("at", Some(format!("{}, facing {}", words::point(pose.at), words::facing(pose.facing)))),
        ("height", (pose.height != 0.0).then(|| rounded(pose.height))),
        ("speed", Some(rounded(speed))),
        ("tail", actor.behaviour().has_tail().then(|| actor.tail().count().to_string())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

fn shared(ui: &mut Ui, sim: &Sim) {
    numbers(ui, "Shared", sim.shared());
}

fn numbers<'a>(
    ui: &mut Ui,
    title: &str,
    values: impl Iterator<Item = (&'a str, sidle::format::Number)>,
) {
    let mut rows = values.map(|(name, value)| (name, value.to_string())).peekable();
    if rows.peek().is_some() {
        section(ui, title);
        table(ui, title, rows);
    }
}

fn table<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    Grid::new(id).num_columns(2).min_col_width(72.0).spacing([8.0, 2.0]).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(faint(printable(name)));
            ui.add(Label::new(printable(&value)).truncate());
            ui.end_row();
        }
    });
}

fn swatch(actor: ActorView, sim: &Sim) -> WidgetText {
    let color = Appearance::of(actor, sim.level().catalog()).color;
    RichText::new("●").color(theme::color(color)).into()
}
