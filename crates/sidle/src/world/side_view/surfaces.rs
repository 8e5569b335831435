//! The places where a box of some build can stay: stretches of ground, and the rungs of ladders.

use super::build::Build;
use super::geometry::{Axis, EXACT, SKIN, Span, floor};
use super::tiles::{Descent, Tiles};

/// One column of a surface. They are numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(pub u32);

impl NodeId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Surface {
    /// The y of a box that is on it.
    pub row: i32,
    pub span: Span,
    /// The part of that which leaves the middle of a box over the ground, or on the ladder.
    pub safe: Span,
    /// The column of the ladder, if it is a rung.
    pub ladder: Option<i32>,
    first: NodeId,
}

/// Its boundaries are off the round numbers, at which boxes stop to jump.
#[inline]
pub(super) fn column_of(x: f64) -> i32 {
    floor(x + 0.4963)
}

impl Surface {
    /// Its node at a place. A rung has only one.
    #[inline]
    pub fn node(&self, x: f64) -> NodeId {
        let along = column_of(self.span.clamp(x)) - column_of(self.span.low);
        NodeId(self.first.0 + if self.ladder.is_some() { 0 } else { along as u32 })
    }

    /// Each of its nodes, with the place to stand.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, f64)> + use<> {
        let span = self.span;
        let columns = self.ladder.map_or(column_of(span.low)..=column_of(span.high), |it| it..=it);
        (self.first.0..).map(NodeId).zip(columns.map(move |column| span.clamp(column.into())))
    }
}

#[derive(Default)]
pub(super) struct Surfaces {
    /// For each row its ground, and then its rungs, each from left to right.
    pub all: Vec<Surface>,
    /// Where each of those lists starts.
    starts: Vec<u32>,
    /// The first row.
    top: i32,
    /// For each node, the index of its surface.
    owners: Vec<u32>,
    /// How far past the end of a stretch of ground a box still stands.
    overhang: f64,
}

impl Surfaces {
    pub fn of(tiles: Tiles, build: &Build) -> Self {
        let mut surfaces = Self { overhang: build.toehold() - SKIN, ..Self::default() };
        let mut rooms = Vec::new();
        surfaces.top = tiles.map.origin().y;
        for row in surfaces.top..surfaces.top + tiles.map.size().y {
            rooms.clear();
            rooms.extend(rooms_in(tiles, build, row));
            surfaces.starts.push(surfaces.all.len() as u32);
            rooms.iter().for_each(|&room| surfaces.add_ground(tiles, build, row, room));
            surfaces.starts.push(surfaces.all.len() as u32);
            if build.ladders {
                rooms.iter().for_each(|&room| surfaces.add_rungs(tiles, build, row, room));
            }
        }
        surfaces.starts.push(surfaces.all.len() as u32);
        surfaces
    }

    fn add(&mut self, row: i32, span: Span, safe: Span, ladder: Option<i32>) {
        let surface = Surface { row, span, safe, ladder, first: NodeId(self.owners.len() as u32) };
        self.owners.extend(surface.nodes().map(|_| self.all.len() as u32));
        self.all.push(surface);
    }

    fn add_ground(&mut self, tiles: Tiles, build: &Build, row: i32, room: Room) {
        let reach = build.half_width() - build.toehold();
        let held = (room.first..=room.last)
            .filter(|&column| tiles.holds_up(column, row + 1, Descent::Resting, 0.0))
            .filter_map(|column| Span::of_columns(column, column).grown(reach).common(room.span));
        let safe = |span: Span| {
            let inner = span.shrunk(build.half_width());
            let low = if span.low > room.span.low { inner.low } else { span.low };
            Span { low, high: if span.high < room.span.high { inner.high } else { span.high } }
        };
        let mut stretch = None::<Span>;
        for span in held {
            match &mut stretch {
                Some(stretch) if span.low <= stretch.high + EXACT => stretch.high = span.high,
                _ => {
                    if let Some(ended) = stretch.replace(span) {
                        self.add(row, ended, safe(ended), None);
                    }
                }
            }
        }
        if let Some(ended) = stretch {
            self.add(row, ended, safe(ended), None);
        }
    }

    fn add_rungs(&mut self, tiles: Tiles, build: &Build, row: i32, room: Room) {
        let rows = build.rect(0.0, row.into()).lines(Axis::Y);
        for column in room.first..=room.last {
            if rows.clone().any(|row| tiles.is_ladder(column, row))
                && let Some(span) = Tiles::grip(column, build.size.x.into()).common(room.span)
            {
                self.add(row, span, Span::point(span.clamp(column.into())), Some(column));
            }
        }
    }

    pub fn node_count(&self) -> usize {
        self.owners.len()
    }

    #[inline]
    pub fn of_node(&self, node: NodeId) -> &Surface {
        &self.all[self.owners[node.index()] as usize]
    }

    #[inline]
    fn list(&self, row: i32, rungs: bool) -> &[Surface] {
        let index = usize::try_from(row.saturating_sub(self.top))
            .ok()
            .map(|row| 2 * row + usize::from(rungs));
        match index.and_then(|index| self.starts.get(index..index + 2)) {
            Some(&[start, end]) => &self.all[start as usize..end as usize],
            _ => &[],
        }
    }

    /// The ground, or else the rungs, of a row that have a place in a span.
    #[inline]
    pub fn within(&self, row: i32, rungs: bool, span: Span) -> impl Iterator<Item = &Surface> {
        let list = self.list(row, rungs);
        let first = list.partition_point(|surface| surface.span.high < span.low);
        list[first..].iter().take_while(move |surface| surface.span.low <= span.high)
    }

    /// The ground that a box stands on at a place.
    #[inline]
    pub fn ground(&self, row: i32, x: f64) -> Option<&Surface> {
        self.within(row, false, Span::point(x).grown(self.overhang)).next()
    }

    /// The same, or else the rung that it would hang from.
    #[inline]
    pub fn at(&self, row: i32, x: f64) -> Option<&Surface> {
        self.ground(row, x).or_else(|| {
            let off = |rung: &Surface| (f64::from(rung.ladder.unwrap_or_default()) - x).abs();
            let rungs = self.within(row, true, Span::point(x).grown(SKIN));
            rungs.min_by(|a, b| off(a).total_cmp(&off(b)))
        })
    }

    #[inline]
    pub fn node(&self, row: i32, x: f64) -> Option<NodeId> {
        self.at(row, x).map(|surface| surface.node(x))
    }

    /// The nodes that a box gets to by climbing up and by climbing down, from between two rows.
    pub fn either_side(&self, x: f64, y: f64) -> impl Iterator<Item = (i32, NodeId)> {
        let above = floor(y + SKIN);
        let rows = above..=above + i32::from(y - f64::from(above) > SKIN);
        rows.filter_map(move |row| Some((row, self.node(row, x)?)))
    }
}

/// Columns between two walls, and the places where a box fits among them.
#[derive(Clone, Copy)]
struct Room {
    first: i32,
    last: i32,
    span: Span,
}

fn rooms_in<'a>(tiles: Tiles<'a>, build: &Build, row: i32) -> impl Iterator<Item = Room> + use<'a> {
    let (rows, half) = (build.rect(0.0, row.into()).lines(Axis::Y), build.half_width());
    let is_wall = move |column: i32| rows.clone().any(|row| tiles.is_solid(column, row));
    let (end, mut next) = (tiles.map.origin().x + tiles.map.size().x, tiles.map.origin().x);
    let runs = std::iter::from_fn(move || {
        let first = (next..end).find(|&column| !is_wall(column))?;
        next = (first..end).find(|&column| is_wall(column)).unwrap_or(end);
        Some((first, next - 1))
    });
    runs.filter_map(move |(first, last)| {
        let span = Span::of_columns(first, last).grown(-half);
        Some(Room { first, last, span: span.common(span)? })
    })
}
