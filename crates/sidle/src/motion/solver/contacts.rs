//! How colliding discs push each other, four pairs at a time.
//!
//! Invariant: a contact never adds energy. Overlap is taken out of positions alone, and paces
//! change only by impulses that stop an approach.

use glam::{BVec4A, Vec2, Vec4, Vec4Swizzles};

use super::islands::scramble;
use super::lanes::{each_larger, each_smaller, larger, smaller, transposed};
use super::mover::Mover;
use super::vertical::SLOWEST_BOUNCE;

/// The most that two discs may close on each other in a substep, in radii of the smaller.
pub(super) const STRIDE: f32 = 0.5;

/// Between these overlaps, in radii of the smaller, mass ceases to count. Otherwise the heavy would
/// crush the light wherever the light can't move.
const SUNK: [f32; 2] = [0.15, 0.3];

/// Four pairs with no disc in common, except that a pair may be repeated to fill the lanes.
struct Bundle {
    first: [u32; 4],
    second: [u32; 4],
    /// From the first to the second when the step began: x, then y.
    apart: [Vec4; 2],
    /// The sum of their radii.
    span: Vec4,
    /// 1 over the smaller radius.
    scale: Vec4,
    /// The part of a push that the first takes, by mass.
    share: Vec4,
    /// What it would take if all that can be pushed weighed the same.
    even_share: Vec4,
    bounce: Vec4,
    /// A bit for each pair that has pushed in this step.
    pushed: u32,
}

#[derive(Default)]
pub(super) struct Contacts {
    bundles: Vec<Bundle>,
}

impl Contacts {
    /// Bundles the pairs in their order, so the result is that of solving them one by one.
    pub fn gather(&mut self, mut pairs: &[[u32; 2]], movers: &[Mover]) {
        self.bundles.clear();
        while let Some(&head) = pairs.first() {
            let (lanes, taken) = match pairs.first_chunk() {
                Some(&four) if are_disjoint(four) => (four, 4),
                _ => ([head; 4], 1),
            };
            self.bundles.push(Bundle::new(lanes, movers));
            pairs = &pairs[taken..];
        }
    }

    /// Moves each pair out of overlap, and keeps it from closing past touching in the next substep.
    /// Gives the deepest overlap that it found, in radii of the smaller disc.
    pub fn solve(&mut self, movers: &mut [Mover], substep: f32) -> f32 {
        let rate = 1.0 / substep;
        let depths = self.bundles.iter_mut().map(|bundle| bundle.solve(movers, rate));
        depths.fold(Vec4::ZERO, each_larger).max_element()
    }

    /// The pairs that have pushed each other since they were gathered.
    pub fn pushes(&self) -> impl Iterator<Item = [u32; 2]> {
        self.bundles.iter().flat_map(|bundle| {
            let lanes = if bundle.first[0] == bundle.first[1] { 1 } else { 4 };
            let pushed = (0..lanes).filter(|lane| bundle.pushed >> lane & 1 != 0);
            pushed.map(|lane| [bundle.first[lane], bundle.second[lane]])
        })
    }
}

#[inline]
fn are_disjoint(pairs: [[u32; 2]; 4]) -> bool {
    // As floats, which are exact this far, so that four are compared at once.
    let [a, b] = [0, 1].map(|end| Vec4::from(pairs.map(|pair| pair[end] as i32 as f32)));
    let (a1, a2, b1, b2) = (a.yzwx(), a.zwxy(), b.yzwx(), b.zwxy());
    let clashes = [(a, a1), (a, a2), (b, b1), (b, b2), (a, b1), (a, b2), (b, a1)];
    !clashes.into_iter().fold(BVec4A::FALSE, |any, (one, other)| any | one.cmpeq(other)).any()
}

impl Bundle {
    #[inline]
    fn new(pairs: [[u32; 2]; 4], movers: &[Mover]) -> Self {
        let [first, second] = [0, 1].map(|end| pairs.map(|pair| pair[end]));
        let (ones, others) =
            (first.map(|i| &movers[i as usize]), second.map(|i| &movers[i as usize]));
        let [x, y, radius, give] = transposed(ones.map(Mover::shape));
        let [other_x, other_y, other_radius, other_give] = transposed(others.map(Mover::shape));
        let mut apart = [other_x - x, other_y - y];
        let coincident = apart[0].cmpeq(Vec4::ZERO) & apart[1].cmpeq(Vec4::ZERO);
        if coincident.any() {
            for lane in (0..4).filter(|&lane| coincident.test(lane)) {
                [apart[0][lane], apart[1][lane]] = way_to_part(pairs[lane], movers).to_array();
            }
        }
        let share = give / (give + other_give);
        let both_give = give.cmpgt(Vec4::ZERO) & other_give.cmpgt(Vec4::ZERO);
        let mut bounce = Vec4::ZERO;
        if ones.iter().chain(&others).any(|mover| mover.bounce > 0.0) {
            bounce = [0, 1, 2, 3].map(|lane| ones[lane].bounce_with(others[lane])).into();
        }
        Self {
            first,
            second,
            apart,
            span: radius + other_radius,
            scale: 1.0 / each_smaller(radius, other_radius),
            share,
            even_share: Vec4::select(both_give, Vec4::splat(0.5), share),
            bounce,
            pushed: 0,
        }
    }

    #[inline]
    fn solve(&mut self, movers: &mut [Mover], rate: f32) -> Vec4 {
        let ones = self.first.map(|disc| movers[disc as usize].motion());
        let others = self.second.map(|disc| movers[disc as usize].motion());
        let [x, y, pace_x, pace_y] = transposed([0, 1, 2, 3].map(|lane| others[lane] - ones[lane]));
        let (x, y) = (self.apart[0] + x, self.apart[1] + y);
        // The division doesn't wait for the square root, which shortens the longest chain.
        let square = x * x + y * y;
        let (distance, over_square) = (square.sqrt(), 1.0 / (square + 1e-24));
        let inverse = distance * over_square;
        let depth = each_larger(self.span - distance, Vec4::ZERO);
        let gap = each_larger(distance - self.span, Vec4::ZERO);

        let closing = -(pace_x * x + pace_y * y) * inverse;
        let excess = closing - gap * rate;
        // From farther off, a fast disc that is going to miss would look as if it were going to hit.
        let strikes = excess.cmpgt(Vec4::ZERO) & (gap * self.scale).cmple(Vec4::splat(STRIDE));
        let bounces = self.bounce.cmpgt(Vec4::ZERO) & closing.cmpgt(Vec4::splat(SLOWEST_BOUNCE));
        let impulse = Vec4::select(bounces, closing * (1.0 + self.bounce), excess);
        let impulse = Vec4::select(strikes, impulse, Vec4::ZERO);
        self.pushed |= strikes.bitmask();

        let sunk = each_larger(depth * self.scale - SUNK[0], Vec4::ZERO);
        let evenness = each_smaller(sunk * (1.0 / (SUNK[1] - SUNK[0])), Vec4::ONE);
        let share = self.share + (self.even_share - self.share) * evenness;

        let (push, kick) = (depth * inverse, impulse * inverse);
        let pushes = transposed([x * push, y * push, x * kick, y * kick]);
        let (load, rest) = (depth * self.scale, 1.0 - share);
        let (own_load, other_load) = (load * share, load * rest);
        for lane in 0..4 {
            let one = &mut movers[self.first[lane] as usize];
            one.set_motion(ones[lane] - pushes[lane] * share[lane]);
            one.load = larger(one.load, own_load[lane]);
            let other = &mut movers[self.second[lane] as usize];
            other.set_motion(others[lane] + pushes[lane] * rest[lane]);
            other.load = larger(other.load, other_load[lane]);
        }
        load
    }
}

/// A hair's breadth between two discs at one point: the way that they are going, or else any way.
#[cold]
fn way_to_part(pair: [u32; 2], movers: &[Mover]) -> Vec2 {
    let [one, other] = pair.map(|disc| &movers[disc as usize]);
    let angle = (scramble(pair) >> 8) as f32 * (std::f32::consts::TAU / (1 << 24) as f32);
    let any = Vec2::new(libm::cosf(angle), libm::sinf(angle));
    (other.pace - one.pace).normalize_or(any) * (smaller(one.radius, other.radius) * 1e-3)
}
