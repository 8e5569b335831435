//! What the tiles do to a box: walls, one-way platforms and ladders.
//!
//! Invariant: the platform motor, `Grounded` and the planner all ask here, so they agree.

use glam::{DVec2, IVec2};
use sidle_format::{Map, Number, TagSet, Tile};

use super::fixtures::Fixtures;
use super::geometry::{Axis, EXACT, Rect, SKIN, Span, floor, lines_met};

/// A host's character controller may keep a box so far from what it rests against.
pub(crate) const CONTROLLER_GAP: f64 = 0.05;

bitflags::bitflags! {
    /// What a cell is to a box.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) struct Solidity: u8 {
        const SOLID = 1;
        const ONE_WAY = 2;
        const LADDER = 4;
    }
}

/// What a box that is going down does at a one-way platform or at the top of a ladder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Descent {
    /// It lands, even if it has sunk in by a graze.
    Resting,
    /// It lands unless it has passed the top already.
    Falling,
    /// It passes platforms.
    Dropping,
    /// It passes both.
    Climbing,
}

impl Descent {
    #[inline]
    pub fn at_speed(speed: f32) -> Self {
        if speed > 0.0 { Self::Falling } else { Self::Resting }
    }

    /// Whether a platform that is `gap` below its feet stops it.
    #[inline]
    pub fn lands(self, gap: f64) -> bool {
        match self {
            Self::Resting => true,
            Self::Falling => gap >= -EXACT / 2.0,
            Self::Dropping | Self::Climbing => false,
        }
    }
}

/// The map, to a box that these tags block.
#[derive(Clone, Copy)]
pub(crate) struct Tiles<'a> {
    pub map: &'a Map,
    pub blocked_by: TagSet,
    /// Only a planner takes these for tiles. The motor meets them as the actors that they are.
    pub fixtures: Option<&'a Fixtures>,
}

impl<'a> Tiles<'a> {
    #[inline]
    pub fn new(map: &'a Map, blocked_by: TagSet) -> Self {
        Self { map, blocked_by, fixtures: None }
    }

    #[inline(always)]
    pub fn solidity(&self, x: i32, y: i32) -> Solidity {
        let cell = IVec2::new(x, y);
        let Some(tile) = self.map.tile(cell) else { return Solidity::SOLID };
        let mut block = if tile.ladder { Solidity::LADDER } else { Solidity::empty() };
        if tile.tags.meets(self.blocked_by) {
            block = if tile.one_way { block | Solidity::ONE_WAY } else { Solidity::SOLID };
        }
        self.fixtures.map_or(block, |fixtures| block | fixtures.solidity(cell, self.blocked_by))
    }

    #[inline(always)]
    pub fn is_solid(&self, x: i32, y: i32) -> bool {
        self.solidity(x, y).contains(Solidity::SOLID)
    }

    #[inline(always)]
    pub fn is_ladder(&self, x: i32, y: i32) -> bool {
        self.solidity(x, y).contains(Solidity::LADDER)
    }

    /// Whether a cell stops a box whose feet are `gap` above it.
    #[inline(always)]
    pub fn holds_up(&self, x: i32, y: i32, descent: Descent, gap: f64) -> bool {
        let block = self.solidity(x, y);
        if block.is_empty() || block.contains(Solidity::SOLID) {
            return !block.is_empty();
        }
        let is_ladder_top = block.contains(Solidity::LADDER) && !self.is_ladder(x, y - 1);
        match descent {
            Descent::Dropping => is_ladder_top && !block.contains(Solidity::ONE_WAY),
            _ => descent.lands(gap) && (is_ladder_top || block.contains(Solidity::ONE_WAY)),
        }
    }

    /// Whether the cell in one `line` across an axis, at `place` along that line, stops a box that is `gap` from it.
    #[inline(always)]
    pub fn stops(
        &self,
        axis: Axis,
        amount: f64,
        (line, gap): (i32, f64),
        place: i32,
        descent: Descent,
    ) -> bool {
        match axis {
            Axis::X => self.is_solid(line, place),
            Axis::Y if amount < 0.0 => self.is_solid(place, line),
            Axis::Y => self.holds_up(place, line, descent, gap),
        }
    }

    /// How far a box gets along an axis, if a tile stops it within `amount`.
    #[inline(always)]
    pub fn sweep(&self, rect: Rect, axis: Axis, amount: f64, descent: Descent) -> Option<f64> {
        for met in lines_met(rect.face(axis, amount), amount) {
            for place in rect.lines(axis.other()) {
                if self.stops(axis, amount, met, place, descent) {
                    return Some(met.1);
                }
            }
        }
        None
    }

    /// Whether it stands on a tile.
    #[inline]
    pub fn supports(&self, rect: Rect, descent: Descent) -> bool {
        self.sweep(rect, Axis::Y, SKIN, descent).is_some()
    }

    /// Whether it overlaps no wall.
    #[inline(always)]
    pub fn fits(&self, rect: Rect) -> bool {
        for y in rect.lines(Axis::Y) {
            for x in rect.lines(Axis::X) {
                if self.is_solid(x, y) {
                    return false;
                }
            }
        }
        true
    }

    /// The shortest straight way out for a box that is in a wall, if there is one that is short.
    #[cold]
    pub fn way_out(&self, rect: Rect) -> Option<DVec2> {
        const FARTHEST: i32 = 8;
        let sides = [(Axis::Y, -1.0), (Axis::X, -1.0), (Axis::X, 1.0), (Axis::Y, 1.0)];
        let ways = sides.into_iter().filter_map(|(axis, sign): (Axis, f64)| {
            let trailing = lines_met(rect.face(axis, -sign), sign * f64::from(FARTHEST));
            trailing.map(|(_, gap)| axis.vector(gap)).find(|&way| self.fits(rect.moved(way)))
        });
        ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }

    /// The tiles that a box is on: those up its middle from its feet, and then the one that it stands on.
    pub fn under(&self, rect: Rect) -> impl Iterator<Item = &'a Tile> + use<'a> {
        let (tiles, column) = (*self, floor(rect.middle().x + 0.5));
        let below = lines_met(rect.max.y, SKIN).filter_map(move |(row, gap)| {
            let holds = |&column: &i32| tiles.holds_up(column, row, Descent::Resting, gap);
            let column = [column].into_iter().chain(rect.lines(Axis::X)).find(holds)?;
            Some(IVec2::new(column, row))
        });
        let cells = rect.lines(Axis::Y).rev().map(move |row| IVec2::new(column, row)).chain(below);
        cells.filter_map(move |cell| tiles.map.tile(cell))
    }

    /// The `speed` of the first of those that has one.
    #[inline]
    pub fn speed(&self, rect: Rect) -> Number {
        if self.map.is_even() {
            return Number::ONE;
        }
        let mut speeds = self.under(rect).map(|tile| tile.speed);
        speeds.find(|&speed| speed != Number::ONE).unwrap_or(Number::ONE)
    }

    /// The places from which a box this wide can hold a ladder in some column.
    pub fn grip(column: i32, width: f64) -> Span {
        Span::point(column.into()).grown((width / 2.0).max(0.5))
    }

    /// The highest cell of a ladder that it can hold. One under its feet counts if it `reaches_down`.
    #[inline]
    pub fn ladder(&self, rect: Rect, reaches_down: bool) -> Option<IVec2> {
        let (x, width) = (rect.middle().x, rect.max.x - rect.min.x);
        let reach = Self::grip(0, width).high + SKIN;
        let below = DVec2::new(0.0, if reaches_down { 2.0 * SKIN } else { 0.0 });
        let columns = -floor(reach - x)..=floor(x + reach);
        (rect.swept(below).lines(Axis::Y))
            .find_map(|y| Some(IVec2::new(columns.clone().find(|&x| self.is_ladder(x, y))?, y)))
    }
}

/// Walks up a step: up by `climb`, on by `amount`, and down again. `shift` moves the box as far as it
/// can go, and says how far that was. This says how far it got on.
pub(crate) fn step_up(
    amount: f64,
    climb: f64,
    mut shift: impl FnMut(Axis, f64, Descent) -> f64,
) -> f64 {
    let raised = -shift(Axis::Y, -climb, Descent::Resting);
    let went = shift(Axis::X, amount, Descent::Resting);
    // With no step there, it mustn't end up on a platform that it rose through.
    let descent = if went.abs() > EXACT { Descent::Resting } else { Descent::Climbing };
    shift(Axis::Y, raised, descent);
    went
}
