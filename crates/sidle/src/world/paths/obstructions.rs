//! A bit for each cell that isn't plain floor, so that what is near a line is found in a few words.

use std::hint::select_unpredictable;
use std::sync::OnceLock;

use glam::{IVec2, Vec2, Vec2Swizzles};
use sidle_format::{Map, Mobility, Number, Tile};

use super::FirstSteps;
use super::cost::{STRAIGHT, times};
use crate::support::scalar::rounded;

/// A strip has a word for each cell along it, whose bits are 32 cells across. Strips begin so many
/// cells apart, so one of them holds any 17 rows.
const STRIDE: i32 = 16;
/// So many cells round the map are covered too.
const MARGIN: i32 = 16;
/// So many columns are read at once, into a byte each.
const CHUNK: usize = 8;

pub(super) struct Obstructions {
    mobility: Mobility,
    /// Every tile of another speed is slower than plain floor.
    is_plain_quickest: bool,
    /// Those along x, and those along y. Each is worked out when it is first needed.
    strips: [Vec<OnceLock<Box<[u32]>>>; 2],
}

impl Obstructions {
    pub fn new(map: &Map, mobility: Mobility) -> Self {
        let strips = |across| vec![OnceLock::new(); ((across + 3 * MARGIN) / STRIDE) as usize];
        let is_slower = |tile: &Tile| tile.speed == Number::ONE || times(tile.speed)[0] > STRAIGHT;
        let is_plain_quickest = map.kinds().iter().all(is_slower);
        Self { mobility, is_plain_quickest, strips: [map.size().y, map.size().x].map(strips) }
    }

    /// Visits each that comes within `range` of a line along x, along y and across the line, and a few
    /// others. `range` is under 1.5. `None` if `visit` gives that, or if the line isn't on the map.
    #[inline(always)]
    pub fn near_line(
        &self,
        map: &Map,
        [from, to]: [Vec2; 2],
        range: f32,
        mut visit: impl FnMut(IVec2) -> Option<()>,
    ) -> Option<()> {
        // From here on, x is the axis along which the line goes further.
        let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
        let turned = |at: Vec2| select_unpredictable(is_steep, at.yx(), at);
        let (from, to, size) = (turned(from), turned(to), turned(map.size().as_vec2()));
        let is_inside = |at: Vec2| at.cmpge(Vec2::NEG_ONE).all() & at.cmple(size).all();
        (is_inside(from) & is_inside(to) & (from.x != to.x)).then_some(())?;
        let ends = select_unpredictable(from.x < to.x, [from.x, to.x], [to.x, from.x]);
        let (mut x, last) = rounded(Vec2::from(ends) + Vec2::new(-range, range)).0.into();

        // Rows are counted in fixed point, since a cast from a float is slow.
        let fixed = |value: f64| (value * (1_u64 << 32) as f64) as i64;
        let whole = |value: i64| (value >> 32) as i32;
        let slope = f64::from(to.y - from.y) / f64::from(to.x - from.x);
        // The first term is at least the range along y.
        let reach = f64::from(range) * (1.0 + 0.42 * slope.abs()) + 0.5 * slope.abs() + 0.5;
        let rows = (2_u32 << whole(fixed(2.0 * reach))) - 1;
        let middle = f64::from(from.y) + (f64::from(x) - f64::from(from.x)) * slope;
        let (mut lowest, rise) = (fixed(middle - reach + 1.0), fixed(slope));
        while x <= last {
            let row = |column: usize| whole(lowest + rise * column as i64);
            let (words, top) = self.strip(map, is_steep, row(0).min(row(CHUNK - 1)))?;
            let words = words.get((x + MARGIN) as usize..)?.first_chunk::<CHUNK>()?;
            let byte =
                |column| u64::from(words[column] >> (row(column) - top) & rows) << (8 * column);
            let mut found = (0..CHUNK).map(byte).fold(0, |all, one| all | one);
            found &= u64::MAX >> (8 * (CHUNK as i32 - 1 - (last - x)).max(0));
            while found != 0 {
                let bit = found.trailing_zeros() as i32;
                let cell = IVec2::new(x + bit / 8, row(bit as usize / 8) + bit % 8);
                visit(select_unpredictable(is_steep, cell.yx(), cell))?;
                found &= found - 1;
            }
            (x, lowest) = (x + CHUNK as i32, lowest + rise * CHUNK as i64);
        }
        Some(())
    }

    /// The first steps to a near goal, for one that goes four ways, if it has a way over plain floor
    /// on which every step leads toward the goal. No way is quicker, so that takes no search.
    #[inline]
    pub fn direct_steps(&self, map: &Map, from: IVec2, goal: IVec2) -> Option<FirstSteps> {
        let (gap, first, last) = (goal - from, from.min(goal), from.max(goal));
        let is_on_map = first.min_element() >= 0 && last.cmplt(map.size()).all();
        (self.is_plain_quickest && is_on_map && last.y - first.y <= STRIDE).then_some(())?;
        let (words, top) = self.strip(map, false, first.y)?;
        // With the goal's row in the lowest bit.
        let column = |x: i32| {
            let word = words[(x + MARGIN) as usize] >> (first.y - top);
            let mirrored = word.reverse_bits() >> (31 - gap.y.abs());
            select_unpredictable(gap.y > 0, mirrored, word)
        };
        // The cells with such a way, a column at a time. A carry runs up each stretch of floor.
        let (mut beside, mut reached) = (0, 1_u32);
        for step in 0..=gap.x.abs() {
            let floor = !column(goal.x - step * gap.x.signum());
            let entered = reached & floor;
            (beside, reached) = (reached, (floor.wrapping_add(entered) ^ floor | entered) & floor);
        }
        let here = 1 << gap.y.abs();
        let goes = [(gap.x != 0) & (beside & here != 0), reached & here >> 1 != 0];
        // A way over higher ground may be as quick.
        let is_all = map.is_flat() || goes == [gap.x != 0, gap.y != 0];
        let across = u8::from(goes[0]) << if gap.x < 0 { 1 } else { 3 };
        let down = u8::from(goes[1]) << if gap.y < 0 { 0 } else { 2 };
        (is_all && reached & here != 0).then_some(FirstSteps(across | down))
    }

    /// The strip that holds a row and the next 16, and its first row.
    #[inline(always)]
    fn strip(&self, map: &Map, is_steep: bool, row: i32) -> Option<(&[u32], i32)> {
        let strip = (row + MARGIN).div_euclid(STRIDE);
        let top = strip * STRIDE - MARGIN;
        let words = self.strips[usize::from(is_steep)].get(strip as usize)?.get_or_init(|| {
            let length = map.size()[usize::from(is_steep)] + MARGIN;
            (-MARGIN..length).map(|x| word(map, self.mobility, is_steep, x, top)).collect()
        });
        Some((words, top))
    }

    /// The actor would cover a changed tile from this cell.
    pub fn cell_changed(&mut self, map: &Map, cell: IVec2) {
        let bit = u32::from(!is_plain(map, self.mobility, cell));
        for (strips, turned) in self.strips.iter_mut().zip([cell, cell.yx()]) {
            let IVec2 { x, y } = turned + MARGIN;
            for strip in [y / STRIDE - 1, y / STRIDE] {
                if let Some(words) = strips[strip as usize].get_mut() {
                    let (word, place) = (&mut words[x as usize], y - strip * STRIDE);
                    *word = *word & !(1 << place) | bit << place;
                }
            }
        }
    }
}

fn word(map: &Map, mobility: Mobility, is_steep: bool, x: i32, top: i32) -> u32 {
    (0..32).fold(0, |word, bit| {
        let cell = IVec2::new(x, top + bit);
        word | u32::from(!is_plain(map, mobility, if is_steep { cell.yx() } else { cell })) << bit
    })
}

#[inline(always)]
fn is_plain(map: &Map, mobility: Mobility, cell: IVec2) -> bool {
    let is_plain = |tile: &Tile| {
        !tile.tags.meets(mobility.blocked_by) & (tile.height == 0.0) & (tile.speed == Number::ONE)
    };
    let is_plain = |cell| map.tile(cell).is_some_and(is_plain);
    is_plain(cell) && (mobility.size == 1 || mobility.square(cell).all(is_plain))
}
