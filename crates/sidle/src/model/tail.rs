//! The segments that follow an actor.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Pose;

/// One segment of a tail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// Column and row.
    pub at: Vec2,
    /// Of its underside.
    pub height: f32,
}

impl Segment {
    /// Only for a Cell actor's segment, which is always centred.
    pub(crate) fn cell(self) -> IVec2 {
        self.at.as_ivec2()
    }

    fn toward(self, other: Self, share: f32) -> Self {
        Self {
            at: self.at + (other.at - self.at) * share,
            height: self.height + (other.height - self.height) * share,
        }
    }
}

impl From<Pose> for Segment {
    fn from(pose: Pose) -> Self {
        Self { at: pose.at, height: pose.height }
    }
}

/// On each actor that has a tail or can grow one.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tail {
    pub(crate) segments: VecDeque<Segment>,
    /// For a body, the way that it came, from the head back to the last segment.
    pub(crate) path: VecDeque<Segment>,
    /// On the grid, where the last segment was before the latest step. Only that tick's Observe reads it.
    #[serde(skip)]
    pub(crate) vacated: IVec2,
}

impl Tail {
    pub(crate) fn new(segments: VecDeque<Segment>, path: VecDeque<Segment>) -> Self {
        Self { segments, path, vacated: IVec2::ZERO }
    }

    /// From the one behind the head to the last.
    pub fn segments(&self) -> impl ExactSizeIterator<Item = Segment> {
        self.segments.iter().copied()
    }

    /// Where its segments are. A stack of them fills no more room than one, so it counts once.
    pub(crate) fn places(&self) -> impl Iterator<Item = Segment> {
        let mut last = None;
        self.segments().filter(move |&segment| last.replace(segment) != Some(segment))
    }

    /// Puts every segment under the head.
    pub(crate) fn restack(&mut self, head: Segment) {
        self.segments.iter_mut().for_each(|segment| *segment = head);
        self.path.clear();
    }

    /// Stacks new segments on the last one, or takes some off.
    pub(crate) fn resize(&mut self, length: usize, head: Segment) {
        self.segments.resize(length, self.segments.back().copied().unwrap_or(head));
    }

    /// On the grid: each segment takes the cell of the one before. Gives the cell that the last leaves.
    pub(crate) fn step(&mut self, left_by_head: Segment) -> Option<Segment> {
        let last = self.segments.pop_back()?;
        self.segments.push_front(left_by_head);
        self.vacated = last.cell();
        Some(last)
    }

    /// Off the grid: lays the segments along the head's path, `spacing` apart.
    pub(crate) fn trail(&mut self, from: Segment, head: Segment, spacing: f32) {
        match self.path.front_mut() {
            Some(front) if front.at == from.at => *front = from,
            // It has just started, or a host has moved it.
            _ => {
                self.restack(from);
                self.path.push_front(from);
            }
        }
        if self.path.get(1).is_some_and(|&corner| adds_nothing(corner, from, head, spacing)) {
            self.path.pop_front();
        }
        self.path.push_front(head);

        let (mut leg, mut here) = (0, head);
        for segment in &mut self.segments {
            let mut owed = spacing;
            while let Some(&next) = self.path.get(leg + 1) {
                let length = here.at.distance(next.at);
                if length > owed {
                    here = here.toward(next, owed / length);
                    break;
                }
                (leg, here, owed) = (leg + 1, next, owed - length);
            }
            *segment = here;
        }
        // Nothing lies beyond the last segment, so a new one waits there until the path reaches it.
        self.path.truncate(leg + 1);
        if self.path.back() != Some(&here) {
            self.path.push_back(here);
        }
    }
}

/// Whether the path is as good without `middle`, which keeps it short at any speed.
fn adds_nothing(first: Segment, middle: Segment, last: Segment, spacing: f32) -> bool {
    let (before, after) = (middle.at - first.at, last.at - middle.at);
    let straight = before.perp_dot(after) == 0.0 && before.dot(after) >= 0.0;
    (straight && first.height == middle.height && middle.height == last.height)
        || before.length() < spacing / 128.0
}
