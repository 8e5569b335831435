//! Which steps between tiles an actor can take.

use glam::IVec2;
use sidle_format::{Compass, Map, TagSet};

/// All that makes one actor's ways differ from another's. Those with equal ones share fields.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Mobility {
    blocked_by: TagSet,
    climb_bits: u32,
    diagonal: bool,
    wraps: bool,
    /// How many more columns and rows than its own it needs, to the right and below.
    spread: u8,
}

impl Mobility {
    /// 577 / 408 is √2 to six figures, and sums of integers don't depend on their order.
    pub const STRAIGHT: u32 = 408;
    pub const DIAGONAL: u32 = 577;

    pub fn new(map: &Map, blocked_by: TagSet, climb: f32, diagonal: bool, on_grid: bool) -> Self {
        Self {
            blocked_by: blocked_by & map.tags(),
            climb_bits: if map.is_flat() { 0 } else { climb.to_bits() },
            diagonal,
            wraps: on_grid && map.wraps(),
            spread: 0,
        }
    }

    /// The same for a square of so many cells a side, which is said to be in the first of them.
    pub(super) fn widened(self, side: u8) -> Self {
        Self { spread: side - 1, wraps: false, ..self }
    }

    /// The cells that it covers when it is in this one.
    pub(super) fn square(self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        let side = i32::from(self.spread) + 1;
        (0..side * side).map(move |index| cell + IVec2::new(index % side, index / side))
    }

    #[inline]
    pub fn cost(way: Compass) -> u32 {
        if way.is_diagonal() { Self::DIAGONAL } else { Self::STRAIGHT }
    }

    #[inline]
    pub fn ways(self) -> impl Iterator<Item = Compass> {
        Compass::TIE_ORDER[..if self.diagonal { 8 } else { 4 }].iter().copied()
    }

    /// The length of the shortest way across open floor.
    pub(super) fn open_distance(self, gap: IVec2) -> u32 {
        let gap = gap.min(IVec2::splat(1 << 20)).as_uvec2();
        let corner = if self.diagonal { Self::DIAGONAL } else { 2 * Self::STRAIGHT };
        gap.min_element() * corner + gap.x.abs_diff(gap.y) * Self::STRAIGHT
    }

    #[inline]
    pub(super) fn neighbour(self, map: &Map, cell: IVec2, way: Compass) -> IVec2 {
        if self.wraps { map.wrapped(cell + way.offset()) } else { cell + way.offset() }
    }

    /// Whether it can be in a cell at all.
    #[inline]
    pub(super) fn admits(self, map: &Map, cell: IVec2) -> bool {
        self.lets_in(map, cell, f32::INFINITY)
    }

    /// Whether it can get into `cell` from the ground at `from`.
    #[inline(always)]
    pub(super) fn admits_from(self, map: &Map, from: IVec2, cell: IVec2) -> bool {
        let ground = if self.spread == 0 { map.height(from) } else { self.highest(map, from) };
        self.lets_in(map, cell, ground + f32::from_bits(self.climb_bits))
    }

    /// [`Self::admits`], where that is all there is to [`Self::admits_from`].
    #[inline(always)]
    pub(super) fn on_the_flat(self, map: &Map) -> Option<impl Fn(IVec2) -> bool> {
        let (kinds, cells) = (map.kinds(), map.cells());
        let is_open =
            move |index: usize| !kinds[usize::from(cells[index])].tags.meets(self.blocked_by);
        (map.is_flat() && self.spread == 0)
            .then_some(move |cell| map.index(cell).is_some_and(is_open))
    }

    #[inline(always)]
    fn lets_in(self, map: &Map, cell: IVec2, reach: f32) -> bool {
        let is_open = |cell| map.tile(cell).is_some_and(|tile| !tile.stops(self.blocked_by, reach));
        is_open(cell) && (self.spread == 0 || self.all_of_square(cell, &is_open))
    }

    #[inline(never)]
    fn all_of_square(self, cell: IVec2, test: &dyn Fn(IVec2) -> bool) -> bool {
        self.square(cell).all(test)
    }

    #[inline(never)]
    fn highest(self, map: &Map, cell: IVec2) -> f32 {
        self.square(cell)
            .take(if map.is_flat() { 1 } else { usize::MAX })
            .map(|cell| map.height(cell))
            .fold(f32::MIN, f32::max)
    }

    /// Where a step leads, if the tiles allow it. It cuts no corner.
    #[inline(always)]
    pub(super) fn step(self, map: &Map, from: IVec2, way: Compass) -> Option<IVec2> {
        let open = |way| self.admits_from(map, from, self.neighbour(map, from, way));
        let allowed =
            open(way) && (!way.is_diagonal() || (open(way.turned(1)) && open(way.turned(7))));
        allowed.then(|| self.neighbour(map, from, way))
    }

    /// For each direction, a bit that says whether the neighbour that way can step into `cell`.
    pub(super) fn entrances(self, map: &Map, cell: IVec2) -> u8 {
        let enters = |&way: &Compass| {
            let neighbour = self.neighbour(map, cell, way);
            self.admits(map, neighbour) && self.step(map, neighbour, way.opposite()).is_some()
        };
        self.ways().filter(enters).fold(0, |entrances, way| entrances | 1 << way as u8)
    }

    pub(super) fn is_diagonal(self) -> bool {
        self.diagonal
    }

    pub(super) fn wraps(self) -> bool {
        self.wraps
    }
}
