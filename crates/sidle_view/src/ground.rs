//! The tiles, and their colours.

use std::sync::Arc;

use sidle::format::Color;
use sidle::{IVec2, Map, Tile};

use crate::looks::tile_color;

/// A map to draw. It costs the same to make at any size.
#[derive(Clone, Debug)]
pub struct Ground {
    map: Arc<Map>,
    /// For each of the map's kinds of tile.
    colors: Vec<Color>,
}

impl Default for Ground {
    fn default() -> Self {
        Self::of(&Arc::new(Map::open()))
    }
}

impl Ground {
    pub(crate) fn of(map: &Arc<Map>) -> Self {
        Self { map: map.clone(), colors: map.kinds().iter().map(tile_color).collect() }
    }

    /// The tile in a cell. Off the map it is wall.
    pub fn tile(&self, cell: IVec2) -> &Tile {
        self.map.tile(cell).unwrap_or(&Tile::WALL)
    }

    /// The colour of that tile.
    #[inline]
    pub fn color(&self, cell: IVec2) -> Color {
        match self.map.index(cell).and_then(|index| self.map.cells().get(index)) {
            Some(&kind) => self.colors[usize::from(kind)],
            None => tile_color(self.tile(cell)),
        }
    }
}
