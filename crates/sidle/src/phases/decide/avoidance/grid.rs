//! A spatial hash of the agents, with columns for vector instructions to read.

use std::ops::Range;

use glam::{IVec2, Vec2};
use sidle_format::TagSet;

use super::Agent;
use crate::support::counting_sort::KeyRanges;
use crate::support::scalar::{FARTHEST, larger, rounded};

/// How many agents are read at once.
pub(super) const LANES: usize = 16;
/// Only a heap has more in one row of cells. The rest of it goes unseen.
const LONGEST_SPAN: usize = 32 * LANES;
/// A cell's width and height, in mean radii. A row is one span however many cells it has, so they are narrow.
const CELL: Vec2 = Vec2::new(3.0, 9.0);

#[derive(Default)]
pub(super) struct Grid {
    /// By cell, and then in the order given.
    pub agents: Vec<Agent>,
    pub largest_radius: f32,
    columns: Columns,
    cells: KeyRanges,
    keys: Vec<u32>,
    /// Cells repeat after so many each way, which is a power of two.
    side: i32,
    scale: Vec2,
}

/// Each runs on for [`LANES`] past the last agent.
#[derive(Default)]
struct Columns {
    floats: [Vec<f32>; 15],
    /// In halves, so that every column has as many lanes to a vector.
    tags: [Vec<u32>; 2],
}

/// The [fields](Agent) of agents that follow one another in the grid.
pub(super) struct Lanes<'a> {
    pub at: [&'a [f32; LANES]; 2],
    pub preferred: [&'a [f32; LANES]; 2],
    pub course: [&'a [f32; LANES]; 2],
    pub goal: [&'a [f32; LANES]; 2],
    pub radius: &'a [f32; LANES],
    pub feet: &'a [f32; LANES],
    pub top: &'a [f32; LANES],
    pub speed: &'a [f32; LANES],
    /// The length of `preferred`.
    pub pace: &'a [f32; LANES],
    pub distance: &'a [f32; LANES],
    /// From 0 when it last went at its full speed, to 1 when it stood.
    pub stillness: &'a [f32; LANES],
    pub tags: [&'a [u32; LANES]; 2],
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

        let Columns { floats, tags } = &mut self.columns;
        floats.iter_mut().for_each(|column| column.resize(agents.len() + LANES, 0.0));
        tags.iter_mut().for_each(|column| column.resize(agents.len() + LANES, 0));
        for (place, agent) in self.agents.iter().enumerate() {
            let Agent { at, preferred, course, goal, radius, feet, top, speed, .. } = *agent;
            let pace = preferred.length();
            let stillness = larger(1.0 - agent.velocity.length() / speed, 0.0);
            #[rustfmt::skip]
            let fields = [
                at.x, at.y, preferred.x, preferred.y, course.x, course.y, goal.x, goal.y,
                radius, feet, top, speed, pace, agent.distance, stillness,
            ];
            for (column, field) in floats.iter_mut().zip(fields) {
                column[place] = field;
            }
            [tags[0][place], tags[1][place]] = halves(agent.tags);
        }
    }

    #[inline(always)]
    pub fn lanes(&self, first: usize) -> Option<Lanes<'_>> {
        let column = |index: usize| self.columns.floats[index].get(first..)?.first_chunk();
        let tags = |half: usize| self.columns.tags[half].get(first..)?.first_chunk();
        Some(Lanes {
            at: [column(0)?, column(1)?],
            preferred: [column(2)?, column(3)?],
            course: [column(4)?, column(5)?],
            goal: [column(6)?, column(7)?],
            radius: column(8)?,
            feet: column(9)?,
            top: column(10)?,
            speed: column(11)?,
            pace: column(12)?,
            distance: column(13)?,
            stillness: column(14)?,
            tags: [tags(0)?, tags(1)?],
        })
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
