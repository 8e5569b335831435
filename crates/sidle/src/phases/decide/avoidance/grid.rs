//! A spatial hash of the agents, with columns for vector instructions to read.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::TagSet;

use super::Agent;
use crate::support::counting_sort::KeyRanges;
use crate::support::scalar::{FARTHEST, larger, rounded};
use crate::support::simd::WIDEST;

/// Only a heap has more in one row of cells. The rest of it goes unseen.
const LONGEST_SPAN: usize = 512;
/// A cell's width and height, in mean radii. A row is one span however many cells it has, so they are narrow.
const CELL: Vec2 = Vec2::new(3.0, 9.0);

#[derive(Default)]
pub(super) struct Grid {
    /// By cell, and then in the order given.
    pub agents: Vec<Agent>,
    pub largest_radius: f32,
    /// The bits of each [`Column`] in turn. Each runs on for a vector past the last agent.
    columns: Vec<u32>,
    cells: KeyRanges,
    keys: Vec<u32>,
    /// Cells repeat after so many each way, which is a power of two.
    side: i32,
    scale: Vec2,
}

/// The [fields](Agent) that are read of several agents at once.
#[derive(Clone, Copy)]
pub(super) enum Column {
    X,
    Y,
    PreferredX,
    PreferredY,
    CourseX,
    CourseY,
    GoalX,
    GoalY,
    Radius,
    Feet,
    Top,
    Speed,
    /// The length of `preferred`.
    Pace,
    Distance,
    /// From 0 when it last went at its full speed, to 1 when it stood.
    Stillness,
    /// In halves, so that every column has as many lanes to a vector.
    LowTags,
    HighTags,
}

const COLUMNS: usize = Column::HighTags as usize + 1;

/// A vector's worth of agents that follow one another in the grid.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a, S> {
    pub simd: S,
    columns: &'a [u32],
    length: usize,
}

impl<S: Simd> Lanes<'_, S> {
    #[inline(always)]
    pub fn bits(self, column: Column) -> S::u32s {
        let first = column as usize * self.length;
        S::u32s::from_slice(self.simd, &self.columns[first..first + S::u32s::LEN])
    }

    #[inline(always)]
    pub fn get(self, column: Column) -> S::f32s {
        self.bits(column).bitcast()
    }
}

#[inline(always)]
pub(super) fn halves(tags: TagSet) -> [u32; 2] {
    [tags.0 as u32, (tags.0 >> 32) as u32]
}

impl Grid {
    pub fn fill(&mut self, agents: &[Agent]) {
        let radii = agents.iter().map(|agent| agent.radius);
        self.largest_radius = radii.clone().fold(0.0, larger);
        self.scale = agents.len() as f32 / (CELL * radii.sum::<f32>());
        self.side = (2 * agents.len()).isqrt().next_power_of_two() as i32;

        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(agents.iter().map(|agent| self.key(self.cell(agent.at)) as u32));
        self.agents.truncate(agents.len());
        self.agents.extend_from_slice(&agents[self.agents.len()..]);
        let keyed = keys.iter().copied().zip(agents);
        let count = (self.side * self.side) as usize;
        self.cells.sort(count, keyed, |place, agent| self.agents[place] = *agent);
        self.keys = keys;

        let length = agents.len() + WIDEST;
        self.columns.resize(COLUMNS * length, 0);
        for (place, agent) in self.agents.iter().enumerate() {
            let Agent { at, preferred, course, goal, radius, feet, top, speed, .. } = *agent;
            let pace = preferred.length();
            let stillness = larger(1.0 - agent.velocity.length() / speed, 0.0);
            #[rustfmt::skip]
            let floats = [
                at.x, at.y, preferred.x, preferred.y, course.x, course.y, goal.x, goal.y,
                radius, feet, top, speed, pace, agent.distance, stillness,
            ];
            let fields = floats.map(f32::to_bits).into_iter().chain(halves(agent.tags));
            fields.enumerate().for_each(|(column, it)| self.columns[column * length + place] = it);
        }
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, first: usize) -> Lanes<'_, S> {
        Lanes { simd, columns: &self.columns[first..], length: self.agents.len() + WIDEST }
    }

    /// Sets `spans` to places that hold, once each, every agent whose centre is within `range`, and others.
    #[inline(always)]
    pub fn near(&self, at: Vec2, range: f32, spans: &mut Vec<Range<usize>>) {
        let first = self.cell(at - range);
        let size = (self.cell(at + range) - first + 1).min(IVec2::splat(self.side));
        let before_the_seam = size.x.min(self.side - (first.x & (self.side - 1)));
        spans.clear();
        let mut add = |x, y, width: i32| {
            let key = self.key(IVec2::new(x, y));
            let span = self.cells.of(key..key + width as usize);
            if !span.is_empty() {
                spans.push(span.start..span.end.min(span.start + LONGEST_SPAN));
            }
        };
        for y in first.y..first.y + size.y {
            add(first.x, y, before_the_seam);
            if size.x > before_the_seam {
                add(0, y, size.x - before_the_seam);
            }
        }
    }

    #[inline(always)]
    fn cell(&self, at: Vec2) -> IVec2 {
        rounded((at * self.scale).clamp(-FARTHEST, FARTHEST)).0
    }

    #[inline(always)]
    fn key(&self, cell: IVec2) -> usize {
        let IVec2 { x, y } = cell & (self.side - 1);
        (y * self.side + x) as usize
    }
}
