//! The map with the actors' paths, cut to a size that can be read.

use anstyle::Style;
use sidle::{IVec2, Sim};
use sidle_view::{Camera, CellWidth, Scene, TextCell, TextPicture, Trails, Viewport};

use crate::console::{self, FAINT, styled};

/// For output that isn't a terminal.
const COLUMNS: i32 = 160;
const ROWS: i32 = 64;

pub struct Picture {
    viewport: Viewport,
    width: CellWidth,
    trails: Trails,
}

impl Picture {
    /// A map that is too large is shown around an actor, if it is there, or else the player.
    pub fn around(sim: &Sim, actor: Option<&str>) -> Self {
        let terminal = terminal_size::terminal_size_of(std::io::stdout());
        let (columns, map) =
            (terminal.map_or(COLUMNS, |(width, _)| width.0.into()), sim.level().map());
        let fits_only_narrow = (columns / 2 + 1..=columns).contains(&map.size().x);
        let width = if fits_only_narrow { CellWidth::Narrow } else { CellWidth::Square };
        let size = IVec2::new(columns / width as i32, ROWS);
        let viewport = match actor.and_then(|name| sim.actor(name)) {
            Some(actor) => Viewport::around(actor.pose().at, size, map),
            None => Camera::default().follow(sim, size),
        };
        Self { viewport, width, trails: Trails::new(sim.world(), viewport) }
    }

    pub fn record(&mut self, sim: &Sim) {
        self.trails.record(sim.world());
    }

    pub fn draw(&self, sim: &Sim) -> String {
        let scene = Scene::of(sim.world(), self.viewport).with_paths(&self.trails);
        let mut text = String::new();
        for row in TextPicture::of(&scene, self.width).rows() {
            for alike in row.chunk_by(|a, b| (a.ink, a.paper) == (b.ink, b.paper)) {
                let glyphs: String = alike.iter().map(TextCell::to_string).collect();
                text += &styled(style(&alike[0]), glyphs).to_string();
            }
            text.push('\n');
        }
        let (first, last, size) =
            (self.viewport.first, self.viewport.last(), sim.level().map().size());
        if self.viewport.size != size {
            let part = format!("({}, {}) to ({}, {})", first.x, first.y, last.x, last.y);
            let note = format!("This is {part} of a {} × {} map.", size.x, size.y);
            text += &format!("{}\n", styled(FAINT, note));
        }
        text
    }
}

fn style(cell: &TextCell) -> Style {
    console::indexed(cell.ink).on(console::indexed(cell.paper))
}
