//! How a run ended, in a table that stays short however many actors there are.

use std::fmt::Write;

use indexmap::IndexMap;
use sidle::format::{Catalog, printable};
use sidle::{ActorView, Outcome, Sim};
use sidle_harness::words;
use sidle_view::{Appearance, CellWidth, TextCell};
use unicode_width::UnicodeWidthStr;

use crate::console::{self, BAD, FAINT, GOOD, STRONG, styled};

/// A behaviour with more actors than this gets one row for them all.
const LISTED: usize = 4;
const ROWS: usize = 40;

/// The actors of one behaviour.
#[derive(Default)]
struct Group<'a> {
    placed: usize,
    /// Those that are there, and not hidden.
    present: usize,
    hidden: usize,
    first: Vec<ActorView<'a>>,
    states: IndexMap<&'a str, usize>,
}

/// A row of the table: a name, a place, and the rest.
struct Row(Option<Appearance>, [String; 3]);

/// The turn if there are any, the tick, the outcome and the hash.
pub fn last_line(sim: &Sim) -> String {
    let (tick, outcome) = (sim.run().tick(), sim.run().outcome());
    let style = match outcome {
        Outcome::Running => STRONG,
        Outcome::Won => GOOD,
        Outcome::Lost => BAD,
    };
    let turn = sim.run().turn().map(|turn| format!("turn {turn}, ")).unwrap_or_default();
    format!("{turn}tick {tick}, {}, hash {}", styled(style, words::outcome(outcome)), sim.hash())
}

/// A row for each actor, which is also the key to the picture, then the shared params and what lost the run.
pub fn actors(sim: &Sim) -> String {
    let catalog = sim.level().catalog();
    let mut rows: Vec<_> =
        groups(sim).iter().flat_map(|(name, group)| group.rows(name, catalog)).collect();
    let more = rows.drain(rows.len().min(ROWS)..).len();
    let widest = |column: usize| rows.iter().map(|row| row.1[column].width()).max().unwrap_or(0);
    let pad = |text: &str, column| " ".repeat(widest(column) - text.width());
    let mut table = String::new();
    for Row(look, [name, place, rest]) in &rows {
        let key = look.map_or("  ".into(), |Appearance { glyph, color }| {
            let cell = TextCell::new([glyph, ' '], color, color, CellWidth::Square);
            styled(console::indexed(color).on_default().bold(), cell).to_string()
        });
        let line = format!("{key} {name}{}  {place}{}  {rest}", pad(name, 0), pad(place, 1));
        writeln!(table, "{}", line.trim_end()).ok();
    }
    if more > 0 {
        let note = format!("… and {}", words::count(more, "more row"));
        writeln!(table, "   {}", styled(FAINT, note)).ok();
    }
    let shared: Vec<_> = sim.shared().map(|(name, value)| format!("{name} {value}")).collect();
    if !shared.is_empty() {
        writeln!(table, "   shared: {}", printable(&shared.join(", "))).ok();
    }
    if let Some(cause) = sidle_harness::cause_of_loss(sim) {
        writeln!(table, "   lost: {}", printable(&cause)).ok();
    }
    table
}

fn groups(sim: &Sim) -> IndexMap<&str, Group<'_>> {
    let (level, mut groups) = (sim.level(), IndexMap::<&str, Group>::new());
    for alike in level.starts().chunk_by(|a, b| a.template == b.template) {
        let behaviour = level.behaviour_of(&alike[0]);
        groups.entry(&level.catalog()[behaviour].name).or_default().placed += alike.len();
    }
    for actor in sim.actors() {
        groups.entry(&actor.behaviour().name).or_default().add(actor);
    }
    let catalog = level.catalog();
    groups
        .retain(|name, _| catalog.behaviour_named(name).is_none_or(|id| !catalog[id].is_hidden()));
    groups
}

impl<'a> Group<'a> {
    fn add(&mut self, actor: ActorView<'a>) {
        self.placed += usize::from(actor.template().is_none());
        if actor.is_hidden() {
            self.hidden += 1;
            return;
        }
        self.present += 1;
        if self.first.len() < LISTED {
            self.first.push(actor);
        }
        *self.states.entry(&actor.state().name).or_default() += 1;
    }

    fn rows(&self, behaviour: &str, catalog: &Catalog) -> Vec<Row> {
        let gone = self.placed.saturating_sub(self.present + self.hidden);
        if gone == 0 && self.present <= LISTED {
            return self.first.iter().map(|&actor| row(actor, catalog)).collect();
        }
        let mut notes = Vec::from_iter((gone > 0).then(|| format!("{gone} gone")));
        if self.first.iter().any(|actor| actor.behaviour().states.len() > 1) {
            notes
                .extend(self.states.iter().map(|(state, count)| format!("{count} in \"{state}\"")));
        }
        let look = self.first.first().map(|&actor| Appearance::of(actor, catalog));
        let count = format!("× {}", self.present);
        vec![Row(look, [printable(behaviour), count, printable(&notes.join(", "))])]
    }
}

fn row(actor: ActorView, catalog: &Catalog) -> Row {
    let (pose, behaviour, name) = (actor.pose(), actor.behaviour(), actor.name().to_string());
    let (speed, tail) = (words::rounded(actor.velocity().length(), 2), actor.tail().count());
    let notes = [
        (catalog.stem(actor.key().stem) != &*behaviour.name).then(|| behaviour.name.to_string()),
        (behaviour.states.len() > 1).then(|| format!("in \"{}\"", actor.state().name)),
        behaviour.has_a_front().then(|| format!("facing {}", words::facing(pose.facing))),
        (speed != "0").then(|| format!("speed {speed}")),
        (pose.height != 0.0).then(|| format!("height {}", words::rounded(pose.height, 2))),
        (tail > 0).then(|| format!("tail {tail}")),
        actor.facts().blocked().then(|| "blocked".into()),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let place = format!("at {}", words::point(pose.at));
    Row(Some(Appearance::of(actor, catalog)), [printable(&name), place, printable(&notes)])
}
