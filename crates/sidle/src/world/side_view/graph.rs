//! The navigation graph of one build: its surfaces, and the walks, climbs and flights between them.
//!
//! Invariant: it depends on the tiles alone, whichever flights were kept from before a change.

use std::ops::ControlFlow;

use glam::IVec2;
use rustc_hash::FxHashMap;
use sidle_format::Number;

use super::build::{Build, Launch};
use super::flights::{FlightSearch, TakeOff};
use super::geometry::{Axis, Rect, SKIN, Span, floor};
use super::surfaces::{NodeId, Surface, Surfaces, column_of};
use super::tiles::{Descent, Tiles, step_up};

/// The cost of walking one cell of plain ground. All costs are times, measured by this.
pub(super) const CELL: u32 = 64;
/// Added for leaving the ground, so that a box doesn't jump where it could as well walk.
const TAKE_OFF: u32 = 3 * CELL / 2;
/// Added for a jump so low that it looks like sliding.
const SKIM: u32 = 3 * CELL;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    /// Along its row, to `x`.
    Walk,
    /// Up a step, to `x`.
    Step,
    /// One row up or down, at `x`.
    Climb,
    /// From `x`, to end at this other x.
    Fly(Launch, f64),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub from: NodeId,
    pub to: NodeId,
    pub cost: u32,
    pub x: f64,
    pub way: Way,
}

/// A flight by its places, which outlast the numbers of nodes.
#[derive(Clone, Copy)]
struct Hop {
    from: f64,
    to: f64,
    y: f64,
    cost: u32,
    launch: Launch,
}

/// The flights from one surface, and all that finding them looked at.
struct Hops {
    all: Vec<Hop>,
    extents: Vec<Rect>,
}

type SurfaceKey = (i32, [u64; 2], Option<i32>);

#[derive(Default)]
pub(super) struct Graph {
    pub surfaces: Surfaces,
    pub links: Vec<Link>,
    pub outgoing: Adjacency,
    pub incoming: Adjacency,
    hops: FxHashMap<SurfaceKey, Hops>,
}

/// The links at each node.
#[derive(Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

/// What a search needs of a link.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub far_end: NodeId,
    pub cost: u32,
    pub link: u32,
}

impl Adjacency {
    /// `ends` gives a link's near end and its far one.
    fn of(links: &[Link], nodes: usize, ends: impl Fn(&Link) -> [NodeId; 2]) -> Self {
        let mut starts = vec![0; nodes + 2];
        links.iter().for_each(|link| starts[ends(link)[0].index() + 2] += 1);
        (2..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut edges = vec![Edge { far_end: NodeId(0), cost: 0, link: 0 }; links.len()];
        for (link, index) in links.iter().zip(0..) {
            let [near_end, far_end] = ends(link);
            let next = &mut starts[near_end.index() + 1];
            edges[*next as usize] = Edge { far_end, cost: link.cost, link: index };
            *next += 1;
        }
        Self { starts, edges }
    }

    #[inline]
    pub fn at(&self, node: NodeId) -> &[Edge] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

impl Graph {
    /// Brings it up to date. Flights that pass none of the `changed` cells are kept.
    pub fn update(
        &mut self,
        tiles: Tiles,
        build: &Build,
        changed: &[IVec2],
        search: &mut FlightSearch,
    ) {
        let mut known = std::mem::take(&mut self.hops);
        let is_changed = |extent: &Rect| {
            changed
                .iter()
                .any(|cell| extent.meets(Rect { min: cell.as_dvec2(), max: cell.as_dvec2() }))
        };
        self.surfaces = Surfaces::of(tiles, build);
        self.links.clear();
        for index in 0..self.surfaces.all.len() {
            let surface = self.surfaces.all[index];
            self.link_walks(tiles, build, &surface);
            if surface.ladder.is_some() {
                self.link_climbs(tiles, build, &surface);
            } else if build.climb >= 1.0 - SKIN as f32 {
                self.link_steps(tiles, build, &surface);
            }
            let key = (
                surface.row,
                [surface.span.low, surface.span.high].map(f64::to_bits),
                surface.ladder,
            );
            let kept = known.remove(&key).filter(|hops| !hops.extents.iter().any(is_changed));
            let hops = kept.unwrap_or_else(|| find_hops(tiles, build, &surface, search));
            self.link_flights(&surface, &hops.all);
            self.hops.insert(key, hops);
        }
        let nodes = self.surfaces.node_count();
        self.outgoing = Adjacency::of(&self.links, nodes, |link| [link.from, link.to]);
        self.incoming = Adjacency::of(&self.links, nodes, |link| [link.to, link.from]);
    }

    fn link_walks(&mut self, tiles: Tiles, build: &Build, surface: &Surface) {
        let walk = |from, to, x: f64| {
            let speed = tiles.speed(build.rect(x, surface.row.into()));
            let cost =
                if speed == Number::ONE { CELL } else { (f64::from(CELL) / speed.to_f64()) as u32 };
            Link { from, to, cost: cost.clamp(CELL / 16, CELL * 256), x, way: Way::Walk }
        };
        for ((left, left_x), (right, right_x)) in surface.nodes().zip(surface.nodes().skip(1)) {
            self.links.extend([walk(left, right, right_x), walk(right, left, left_x)]);
        }
        let Some((rung, x)) = surface.nodes().next().filter(|_| surface.ladder.is_some()) else {
            return;
        };
        for rungs in [false, true] {
            for other in self.surfaces.within(surface.row, rungs, surface.span.grown(SKIN)) {
                let x = other.span.clamp(other.ladder.map_or(x, f64::from));
                let to = self.surfaces.node(surface.row, x).filter(|&to| to != rung);
                self.links.extend(to.map(|to| walk(rung, to, x)));
            }
        }
    }

    /// Both ways between a rung and the row above it, and down from it to ground.
    fn link_climbs(&mut self, tiles: Tiles, build: &Build, rung: &Surface) {
        let (Self { surfaces, links, .. }, Some(column)) = (self, rung.ladder) else { return };
        let ends = |row| {
            let rungs = surfaces.within(row, true, rung.span).filter(|it| it.ladder == rung.ladder);
            surfaces.within(row, false, rung.span).chain(rungs)
        };
        let row = rung.row;
        for (from, to) in [(row, row - 1), (row - 1, row), (row, row + 1)] {
            // A rung below makes its own link.
            let wanted = |end: &&Surface| to <= row || end.ladder.is_none();
            for (start, end) in
                ends(from).flat_map(|it| ends(to).filter(wanted).map(move |end| (it, end)))
            {
                let shared = start.span.common(end.span).and_then(|span| span.common(rung.span));
                let Some(x) = shared.map(|shared| shared.clamp(column.into())) else { continue };
                let amount = f64::from(to - from) * (1.0 - SKIN);
                if tiles
                    .sweep(build.rect(x, from.into()), Axis::Y, amount, Descent::Climbing)
                    .is_none()
                    && let Some((from, to)) = surfaces.node(from, x).zip(surfaces.node(to, x))
                {
                    links.push(Link { from, to, cost: CELL, x, way: Way::Climb });
                }
            }
        }
    }

    /// Tries walking on at each end of a surface, as the motor would.
    fn link_steps(&mut self, tiles: Tiles, build: &Build, surface: &Surface) {
        let stride = 2.0 * build.toehold();
        for (x, amount) in [(surface.span.low, -stride), (surface.span.high, stride)] {
            let mut rect = build.rect(x, surface.row.into());
            if tiles.sweep(rect, Axis::X, amount.signum() * SKIN, Descent::Resting).is_none() {
                continue;
            }
            step_up(amount, build.climb.into(), |axis, amount, descent| {
                let amount = tiles.sweep(rect, axis, amount, descent).unwrap_or(amount);
                rect = rect.moved(axis.vector(amount));
                amount
            });
            let (end, row) = (rect.middle().x, floor(rect.max.y));
            if let Some(step) = self.surfaces.ground(row, end).filter(|_| row < surface.row) {
                let (from, to) = (surface.node(x), step.node(end));
                self.links.push(Link {
                    from,
                    to,
                    cost: CELL,
                    x: x + amount.signum(),
                    way: Way::Step,
                });
            }
        }
    }

    fn link_flights(&mut self, surface: &Surface, hops: &[Hop]) {
        for &Hop { from: x, to: aim, y, cost, launch } in hops {
            let Some(from) = self.surfaces.node(surface.row, x) else { continue };
            for (row, to) in self.surfaces.either_side(aim, y).filter(|&(_, to)| to != from) {
                let cost = cost + ((f64::from(row) - y).abs() * f64::from(CELL)) as u32;
                self.links.push(Link { from, to, cost, x, way: Way::Fly(launch, aim) });
            }
        }
    }
}

/// What a flight of so many ticks costs.
pub(super) fn flight_cost(build: &Build, launch: Launch, ticks: u32) -> u32 {
    let skims = matches!(launch, Launch::Jump(speed) if speed > 0.0 && build.rise(speed) < 0.5);
    let time = f64::from(ticks) * build.step() * f64::from(CELL);
    time as u32 + TAKE_OFF + if skims { SKIM } else { 0 }
}

/// The quickest flight from anywhere on a surface to each place that one leads to.
fn find_hops(tiles: Tiles, build: &Build, surface: &Surface, search: &mut FlightSearch) -> Hops {
    let mut hops = Hops { all: Vec::new(), extents: Vec::new() };
    let mut best = FxHashMap::<_, usize>::default();
    let y = f64::from(surface.row);
    // A lower jump from a ladder is much like a full one from a lower rung.
    let is_worth_trying = |launch: &Launch| match (surface.ladder, *launch) {
        (Some(_), Launch::Jump(speed)) => speed == build.jump || build.rise(speed) < 1.0,
        (Some(_), Launch::Drop) => false,
        (None, _) => true,
    };
    for launch in build.launches().filter(is_worth_trying) {
        // Far down, a low jump gets nowhere that a full one or a plain fall doesn't.
        let is_low = matches!(launch, Launch::Jump(speed) if speed > 0.0 && speed < build.jump);
        let depth = if is_low { 3.0 } else { f64::INFINITY };
        for span in launch_spans(tiles, build, surface, launch) {
            search.run(
                tiles,
                build,
                TakeOff { depth, ..TakeOff::new(span, y, launch) },
                |search, landing| {
                    let is_level = (landing.y - y).abs() <= SKIN;
                    let is_back = match surface.ladder {
                        Some(column) => {
                            landing.catches
                                && landing.columns.0 == column
                                && (landing.y - y).abs() < 1.0
                        }
                        None => is_level && landing.span.common(surface.span).is_some(),
                    };
                    let cost = flight_cost(build, launch, landing.ticks);
                    // Between the two ends it would as soon walk, unless that is straight above or below.
                    let ends = [landing.aims().next(), landing.aims().next_back()];
                    let is_useful =
                        |&aim: &f64| ends.contains(&Some(aim)) || surface.span.contains(aim);
                    for aim in landing.aims().filter(|aim| !is_back && is_useful(aim)) {
                        let index = *best
                            .entry((floor(landing.y + SKIN), column_of(aim), landing.catches))
                            .or_insert(hops.all.len());
                        if hops.all.get(index).is_none_or(|known| cost < known.cost) {
                            let from = search
                                .take_offs(build, landing, aim)
                                .clamp(surface.safe.clamp(aim));
                            let hop = Hop { from, to: aim, y: landing.y, cost, launch };
                            match hops.all.get_mut(index) {
                                Some(known) => *known = hop,
                                None => hops.all.push(hop),
                            }
                        }
                    }
                    ControlFlow::<()>::Continue(())
                },
            );
            hops.extents.push(search.extent(build));
        }
    }
    hops
}

/// The parts of a surface from which a launch is possible.
fn launch_spans(tiles: Tiles, build: &Build, surface: &Surface, launch: Launch) -> Vec<Span> {
    let Span { mut low, high } = surface.span;
    if launch != Launch::Drop {
        return vec![surface.span];
    }
    // Heading down within reach of a ladder takes hold of that instead.
    let rows = build.rect(0.0, surface.row.into()).swept(glam::DVec2::Y).lines(Axis::Y);
    let grip = |column| Tiles::grip(column, build.size.x.into()).grown(4.0 * SKIN);
    let columns = floor(low - grip(0).high)..=floor(high + grip(0).high);
    let mut spans = Vec::new();
    for column in columns.filter(|&x| build.ladders && rows.clone().any(|y| tiles.is_ladder(x, y)))
    {
        spans.extend(Span { low, high: grip(column).low }.common(surface.span));
        low = grip(column).high;
    }
    spans.extend(Span { low, high }.common(surface.span));
    spans
}
