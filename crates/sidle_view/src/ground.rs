//! The tiles, and their colours.

use std::sync::Arc;

use sidle::format::Color;
use sidle::{IVec2, Library, Map, Tile};

use crate::looks::{side_color, tile_color};

/// A map to draw. It costs the same to make at any size.
#[derive(Clone, Debug)]
pub struct Ground {
    map: Arc<Map>,
    /// For each of the map's kinds of tile.
    colors: Vec<Color>,
    is_side_on: bool,
}

impl Default for Ground {
    fn default() -> Self {
        Self { map: Arc::new(Map::open()), colors: Vec::new(), is_side_on: false }
    }
}

impl Ground {
    pub(crate) fn of(library: &Library) -> Self {
        let (map, mut behaviours) = (library.shared_map(), library.catalog().behaviours());
        let is_side_on = behaviours.any(|(_, it)| it.body.motor().is_side_on());
        let color = if is_side_on { side_color } else { tile_color };
        Self { map: map.clone(), colors: map.kinds().iter().map(color).collect(), is_side_on }
    }

    /// Whether the level has boxes, and so is seen from the side.
    pub fn is_side_on(&self) -> bool {
        self.is_side_on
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
