//! The words under a picture: which colour is who, and how the run stands.

use sidle::format::{Color, printable};
use sidle::{Level, Outcome, Sim, Vec2};
use unicode_width::UnicodeWidthStr;

use crate::{Appearance, Canvas};

const FONT: f32 = 12.0;
/// The width of a character.
const COLUMN: f32 = FONT * 0.602;
const ROW: f32 = 18.0;
const MARGIN: f32 = 6.0;
const INK: Color = Color([190, 190, 205]);
const MOST_NAMES: usize = 16;
const LONGEST_NAME: usize = 24;
/// Room for `won, 1000.0 s`.
const CLOCK: f32 = 14.0 * COLUMN;

/// A key to a level's behaviours, and a clock. The default is no caption at all.
#[derive(Clone, Debug, Default)]
pub struct Caption {
    names: Vec<(String, Color)>,
    clock: String,
}

impl Caption {
    pub(super) const NARROWEST: f32 = 240.0;

    /// For a run as it stands.
    pub fn of(sim: &Sim) -> Self {
        let seconds = f64::from(sim.run().tick()) / f64::from(sim.level().tick_rate());
        let time = sim
            .run()
            .turn()
            .map_or_else(|| format!("{seconds:.1} s"), |turn| format!("turn {turn}"));
        let clock = match sim.run().outcome() {
            Outcome::Running => time,
            Outcome::Won => format!("won, {time}"),
            Outcome::Lost => format!("lost, {time}"),
        };
        Self { names: names(sim.level()), clock }
    }

    pub(super) fn height(&self, width: f32) -> f32 {
        let last_row = self.layout(width).last().map_or(0.0, |start| start.y);
        if self.clock.is_empty() { 0.0 } else { last_row + ROW + MARGIN }
    }

    pub(super) fn draw(&self, top: f32, width: f32, canvas: &mut dyn Canvas) {
        let middle = Vec2::Y * (top + (ROW + MARGIN) / 2.0);
        let mut starts = self.layout(width).map(|start| start + middle);
        for ((name, color), start) in self.names.iter().zip(&mut starts) {
            canvas.disc(start + Vec2::X * 4.0, 4.0, (*color).into());
            let centre = start + Vec2::X * (2.0 * COLUMN + length(name) / 2.0);
            canvas.text(centre, FONT, name, INK.into());
        }
        let row = starts.next().unwrap_or(middle);
        let centre = row.with_x(width - MARGIN - length(&self.clock) / 2.0);
        canvas.text(centre, FONT, &self.clock, INK.into());
    }

    /// Where each name starts, and then the clock.
    fn layout(&self, width: f32) -> impl Iterator<Item = Vec2> {
        let lengths = self.names.iter().map(|(name, _)| length(name) + 4.0 * COLUMN).chain([CLOCK]);
        lengths.scan(Vec2::new(MARGIN, 0.0), move |next, length| {
            if next.x + length > width && next.x > MARGIN {
                *next = Vec2::new(MARGIN, next.y + ROW);
            }
            Some(std::mem::replace(next, *next + Vec2::X * length))
        })
    }
}

fn names(level: &Level) -> Vec<(String, Color)> {
    let catalog = level.catalog();
    let shown = catalog.behaviours().filter(|(_, behaviour)| !behaviour.is_hidden());
    let named = shown.filter_map(|(_, behaviour)| {
        let name = printable(behaviour.name.rsplit('/').next()?);
        let color = Appearance::of_behaviour(&behaviour.name, catalog)?.color;
        Some((name.chars().take(LONGEST_NAME).collect(), color))
    });
    named.take(MOST_NAMES).collect()
}

fn length(text: &str) -> f32 {
    text.width() as f32 * COLUMN
}
