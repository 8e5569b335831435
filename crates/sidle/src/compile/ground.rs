//! Sorts a map's kinds of tile by height and speed, so that only those who cross from one sort to
//! another have to look at the map.

use sidle_format::{Map, Number, Tile};

use crate::model::GroundSpeed;

/// Tiles that a step can't tell apart. It is the upper bits of a cell's byte in the occupancy grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surface(u8);

impl Surface {
    /// Any sort after the first few. A step toward one of these always takes a close look.
    pub const OTHER: Self = Self(0b1110_0000);

    #[inline(always)]
    pub fn of_byte(byte: u8) -> Self {
        Self(byte & Self::OTHER.0)
    }

    #[inline(always)]
    pub fn bits(self) -> u8 {
        self.0
    }

    /// For each kind of tile.
    pub fn of_kinds(map: &Map) -> Vec<Self> {
        const FIRST: u8 = Surface::OTHER.0.trailing_zeros() as u8;
        let sort = |tile: &Tile| (tile.height.to_bits(), tile.speed);
        let (_, places) = distinct(map, sort, usize::from(Self::OTHER.0 >> FIRST));
        places.map(|place| place.map_or(Self::OTHER, |place| Self(place << FIRST))).collect()
    }
}

/// The speeds of ground for which each mode's rate of steps is worked out at load.
pub(crate) struct GroundSpeeds {
    pub speeds: Vec<Number>,
    /// For each kind of tile.
    pub of_kinds: Vec<GroundSpeed>,
}

impl GroundSpeeds {
    /// Each costs a long division for every mode, and a level may have a great many of those.
    const MOST: usize = 8;

    pub fn of(map: &Map) -> Self {
        let (speeds, places) = distinct(map, |tile| tile.speed, Self::MOST);
        let of_kinds =
            places.map(|place| place.map_or(GroundSpeed::UNKNOWN, GroundSpeed)).collect();
        Self { speeds, of_kinds }
    }
}

/// The first few keys of the map's kinds of tile, after plain floor's, and the place of each kind's among them.
fn distinct<K: PartialEq>(
    map: &Map,
    key: impl Fn(&Tile) -> K,
    most: usize,
) -> (Vec<K>, impl Iterator<Item = Option<u8>>) {
    let mut keys = vec![key(&Tile::FLOOR)];
    let places = Vec::from_iter(map.kinds().iter().map(&key).map(|key| {
        let place = keys.iter().position(|known| *known == key).unwrap_or(keys.len());
        keys.extend((place == keys.len() && place < most).then_some(key));
        (place < most).then_some(place as u8)
    }));
    (keys, places.into_iter())
}
