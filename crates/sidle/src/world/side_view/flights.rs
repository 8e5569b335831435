//! Finds every landing that a box can steer to once it is in the air.
//!
//! A box's height at each tick doesn't depend on how it steers, until it hits something. So all the
//! ways to steer are followed at once, as spans of x that widen with time and are cut by the tiles.
//!
//! Invariant: heights come from the motor's own [`Fall`](super::gravity::Fall), and contacts from its own
//! [`Tiles`], tick by tick. That is why the motor lands what this finds.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use glam::{DVec2, Vec2};

use super::build::{Build, Launch};
use super::geometry::{Axis, EXACT, Rect, SKIN, Span, floor, lines_met};
use super::gravity::Fall;
use super::tiles::{Descent, Tiles};
use crate::model::{Leg, Trajectory};

/// No flight is followed for longer.
const LONGEST_SECONDS: u32 = 60;

/// Where a box can be at the start of some tick.
#[derive(Clone, Copy)]
struct Band {
    span: Span,
    y: f64,
    ticks: u32,
    /// The band that it came from.
    parent: Option<u32>,
}

/// Where a flight can end.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub span: Span,
    pub y: f64,
    pub ticks: u32,
    /// The first and the last column of what it lands on, or of the ladder.
    pub columns: (i32, i32),
    /// It ends by catching a ladder.
    pub catches: bool,
    band: u32,
}

impl Landing {
    /// The places that are worth aiming for: one for each tile.
    pub fn aims(&self) -> impl DoubleEndedIterator<Item = f64> + use<> {
        let (span, (first, last)) = (self.span, self.columns);
        let column = move |x: f64| floor(x + 0.5).clamp(first, last);
        (column(span.low)..=column(span.high)).map(move |column| span.clamp(column.into()))
    }
}

/// How a box is when a search begins.
#[derive(Clone, Copy)]
pub(super) struct TakeOff {
    pub span: Span,
    pub y: f64,
    pub speed: f32,
    pub descent: Descent,
    /// How much farther than its steps it may be taken to get. The motor's skin absorbs that.
    pub slack: f64,
    /// How far below this it is followed.
    pub depth: f64,
}

impl TakeOff {
    pub fn new(span: Span, y: f64, launch: Launch) -> Self {
        let (speed, descent) = match launch {
            Launch::Jump(speed) => (-speed, Descent::Resting),
            Launch::Drop => (0.0, Descent::Dropping),
        };
        Self { span, y, speed, descent, slack: 0.0, depth: f64::INFINITY }
    }
}

/// Bands that have one height and one vertical speed. A ceiling starts another.
struct Arc {
    bands: std::ops::Range<usize>,
    speed: f32,
    descent: Descent,
}

#[derive(Default)]
pub(super) struct FlightSearch {
    bands: Vec<Band>,
    arcs: Vec<Arc>,
    /// The spans that are in flight in the tick at hand, in order, each with the band that it came from.
    front: Vec<(Span, u32)>,
    spare: Vec<(Span, u32)>,
}

impl FlightSearch {
    /// Gives `found` each landing, until it has had enough.
    pub fn run<T>(
        &mut self,
        tiles: Tiles,
        build: &Build,
        start: TakeOff,
        mut found: impl FnMut(&Self, Landing) -> ControlFlow<T>,
    ) -> Option<T> {
        self.bands.clear();
        self.arcs.clear();
        self.bands.push(Band { span: start.span, y: start.y, ticks: 0, parent: None });
        self.arcs.push(Arc { bands: 0..1, speed: start.speed, descent: start.descent });
        let mut slack = start.slack;
        while let Some(arc) = self.arcs.pop() {
            if self.bands[arc.bands.start].y > start.y + start.depth {
                continue;
            } else if let ControlFlow::Break(result) =
                self.advance(tiles, build, arc, slack, &mut found)
            {
                return Some(result);
            }
            slack = 0.0;
        }
        None
    }

    /// Follows an arc through the next tick on which it could meet other tiles.
    fn advance<T>(
        &mut self,
        tiles: Tiles,
        build: &Build,
        arc: Arc,
        slack: f64,
        found: &mut impl FnMut(&Self, Landing) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Band { y: start, ticks: before, .. } = self.bands[arc.bands.start];
        let limit = (LONGEST_SECONDS * build.tick_rate).saturating_sub(before);
        let Some((spent, y, speed, fall)) = coast(build, start, arc.speed, limit) else {
            return ControlFlow::Continue(());
        };
        let ticks = before + spent;
        let descent = if spent == 1 { arc.descent } else { Descent::at_speed(speed) };
        self.widen(tiles, build, &arc, f64::from(spent) * build.step() + slack);

        for (amount, from) in [(-fall.up, y), (fall.down, y - fall.up)] {
            for met in lines_met(build.rect(0.0, from).face(Axis::Y, amount), amount) {
                let first = self.bands.len();
                let stops = |column| tiles.stops(Axis::Y, amount, met, column, descent);
                let y = from + met.1;
                self.cut(build, stops, |search, span, parent, columns| {
                    let band = search.add(Band { span, y, ticks, parent: Some(parent) });
                    match amount > 0.0 {
                        true => {
                            found(search, Landing { span, y, ticks, columns, catches: false, band })
                        }
                        false => ControlFlow::Continue(()),
                    }
                })?;
                if amount < 0.0 && self.bands.len() > first {
                    let bands = first..self.bands.len();
                    self.arcs.push(Arc { bands, speed: 0.0, descent: Descent::Resting });
                }
                if self.front.is_empty() {
                    return ControlFlow::Continue(());
                }
            }
        }

        let (y, first) = (y - fall.up + fall.down, self.bands.len());
        let flying =
            self.front.iter().map(|&(span, parent)| Band { span, y, ticks, parent: Some(parent) });
        self.bands.extend(flying);
        let bands = first..self.bands.len();
        if build.ladders && fall.speed >= 0.0 {
            bands.clone().try_for_each(|band| self.catch_ladders(tiles, build, band, found))?;
        }
        self.arcs.push(Arc { bands, speed: fall.speed, descent: Descent::at_speed(fall.speed) });
        ControlFlow::Continue(())
    }

    fn add(&mut self, band: Band) -> u32 {
        self.bands.push(band);
        self.bands.len() as u32 - 1
    }

    /// Makes the front: all that an arc's bands can steer to between the walls, with no place twice.
    fn widen(&mut self, tiles: Tiles, build: &Build, arc: &Arc, reach: f64) {
        self.front.clear();
        for index in arc.bands.clone() {
            let Band { span, y, .. } = self.bands[index];
            let end = |x: f64, amount: f64| {
                x + tiles
                    .sweep(build.rect(x, y), Axis::X, amount, Descent::Resting)
                    .unwrap_or(amount)
            };
            let (mut low, high) = (end(span.low, -reach), end(span.high, reach));
            if let Some(&(Span { high: covered, .. }, _)) = self.front.last() {
                if high <= covered {
                    continue;
                }
                low = low.max(covered);
            }
            self.front.push((Span { low, high: high.max(low) }, index as u32));
        }
    }

    /// Leaves in the front what passes clear of the columns that `stop` it, and gives `hit` what meets them squarely.
    fn cut<T>(
        &mut self,
        build: &Build,
        stops: impl Fn(i32) -> bool,
        mut hit: impl FnMut(&mut Self, Span, u32, (i32, i32)) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let (half, toehold) = (build.half_width(), build.toehold());
        std::mem::swap(&mut self.front, &mut self.spare);
        self.front.clear();
        for index in 0..self.spare.len() {
            let (span, parent) = self.spare[index];
            let (mut low, mut column) = (span.low, floor(span.low - half + 0.5));
            let last = floor(span.high + half + 0.5);
            while let Some(first) = (column..=last).find(|&column| stops(column)) {
                column = (first + 1..=last).find(|&column| !stops(column)).unwrap_or(last + 1);
                let shadow = Span::of_columns(first, column - 1).grown(half);
                let before = Span { low, high: shadow.low }.common(span);
                self.front.extend(before.map(|part| (part, parent)));
                if let Some(part) = shadow.grown(-toehold).common(span) {
                    hit(self, part, parent, (first, column - 1))?;
                }
                low = shadow.high;
            }
            let rest = Span { low, high: span.high }.common(span);
            self.front.extend(rest.map(|part| (part, parent)));
        }
        ControlFlow::Continue(())
    }

    fn catch_ladders<T>(
        &self,
        tiles: Tiles,
        build: &Build,
        band: usize,
        found: &mut impl FnMut(&Self, Landing) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Band { span, y, ticks, .. } = self.bands[band];
        let grip = |column| Tiles::grip(column, build.size.x.into());
        // Less than all its rows, so that the hold survives the rounding of its height.
        let rows = build.rect(0.0, y).grown(-SKIN).lines(Axis::Y);
        for column in -floor(grip(0).high - span.low)..=floor(span.high + grip(0).high) {
            if rows.clone().any(|row| tiles.is_ladder(column, row))
                && let Some(span) = grip(column).common(span)
            {
                let (columns, band) = ((column, column), band as u32);
                found(self, Landing { span, y, ticks, columns, catches: true, band })?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Each band from a landing back to the start, narrowed to the places from which it gets to `aim`.
    fn corridor(&self, build: &Build, landing: Landing, aim: f64) -> impl Iterator<Item = Band> {
        let step = build.step();
        let last = Band { span: Span::point(aim), ..self.bands[landing.band as usize] };
        std::iter::successors(Some(last), move |later| {
            let earlier = self.bands[later.parent? as usize];
            let reach = f64::from(later.ticks - earlier.ticks) * step;
            Some(Band { span: later.span.grown(reach).within(earlier.span), ..earlier })
        })
    }

    /// The places to start from that can land at `aim`.
    pub fn take_offs(&self, build: &Build, landing: Landing, aim: f64) -> Span {
        self.corridor(build, landing, aim).last().map_or(Span::point(aim), |first| first.span)
    }

    /// How to steer to `aim`: toward it as early as the tiles allow.
    pub fn plan(&self, build: &Build, landing: Landing, aim: f64) -> Trajectory {
        let mut bands =
            smallvec::SmallVec::<[Band; 24]>::from_iter(self.corridor(build, landing, aim));
        let mut legs = VecDeque::with_capacity(bands.len());
        let (mut x, mut ticks) =
            bands.pop().map_or((aim, 0), |first| (first.span.low, first.ticks));
        for band in bands.into_iter().rev() {
            let reach = f64::from(band.ticks - ticks) * build.step();
            x = band.span.clamp(Span::point(x).grown(reach).clamp(aim));
            legs.push_back(Leg {
                ticks: band.ticks - ticks,
                to: Vec2::new(x as f32, band.y as f32),
            });
            ticks = band.ticks;
        }
        Trajectory { legs, catches: landing.catches }
    }

    /// Holds every cell that the latest search looked at.
    pub fn extent(&self, build: &Build) -> Rect {
        let none = Rect { min: DVec2::MAX, max: DVec2::MIN };
        let hull = self.bands.iter().fold(none, |hull, &Band { span, y, .. }| Rect {
            min: hull.min.min(build.rect(span.low, y).min),
            max: hull.max.max(build.rect(span.high, y).max),
        });
        hull.grown(2.0)
    }
}

/// Goes on to the first tick in which a box could meet a row, leave one, or pass the top of its arc.
/// Gives the number of ticks with that one, the height and the speed before it, and its fall.
fn coast(build: &Build, mut y: f64, mut speed: f32, limit: u32) -> Option<(u32, f64, f32, Fall)> {
    let (rows, height) = (build.rect(0.0, y).lines(Axis::Y), f64::from(build.size.y));
    let (first, last) = (f64::from(rows.start), f64::from(rows.end - 1));
    let highest = (first - 1.0 + height).max(last - 1.0 + SKIN) + 2.0 * EXACT;
    let lowest = last.min(first + height - SKIN) - 2.0 * EXACT;
    let seconds = build.seconds();
    for ticks in 1..=limit {
        let fall = build.fall(speed, seconds);
        let (top, end) = (y - fall.up, y - fall.up + fall.down);
        if top <= highest || end >= lowest || (speed < 0.0 && fall.speed >= 0.0) {
            return Some((ticks, y, speed, fall));
        }
        (y, speed) = (end, fall.speed);
    }
    None
}
