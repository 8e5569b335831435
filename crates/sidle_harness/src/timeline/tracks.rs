//! Where actors are at each tick of a stretch of a run.

use std::collections::BTreeMap;

use sidle::format::ActorName;
use sidle::{ActorView, Vec2};

/// A body's track has no points closer than this, in cells.
const MIN_SPACING: f32 = 0.15;

#[derive(Default)]
pub(super) struct Tracks(pub BTreeMap<ActorName, Track>);

pub(super) struct Track {
    pub behaviour: Box<str>,
    pub on_grid: bool,
    points: Vec<TrackPoint>,
    /// The last tick on which it was noted.
    seen: u32,
}

struct TrackPoint {
    tick: u32,
    at: Vec2,
    /// It didn't walk here, but was put here or came over the map's edge.
    jumped: bool,
}

impl Tracks {
    pub fn note(&mut self, actor: ActorView, tick: u32) {
        let at = actor.pose().at;
        let track = self.0.entry(actor.key()).or_insert_with(|| Track {
            behaviour: actor.behaviour().name.clone(),
            on_grid: actor.body().is_none(),
            points: Vec::new(),
            seen: tick,
        });
        track.seen = tick;
        let stride = track.points.last().map_or(f32::INFINITY, |last| last.at.distance(at));
        if stride > MIN_SPACING {
            track.points.push(TrackPoint { tick, at, jumped: actor.is_discontinuity(stride) });
        }
    }

    pub fn forget_before(&mut self, first: u32) {
        self.0.retain(|_, track| {
            track.points.drain(..track.reached_by(first).saturating_sub(1));
            track.seen >= first
        });
    }

    pub fn forget_after(&mut self, last: u32) {
        self.0.retain(|_, track| {
            track.points.truncate(track.reached_by(last));
            track.seen = track.seen.min(last);
            !track.points.is_empty()
        });
    }
}

impl Track {
    /// The unbroken stretches of its way from one tick to another.
    pub fn between(&self, first: u32, last: u32) -> Vec<Vec<Vec2>> {
        let points =
            self.points.get(self.reached_by(first).saturating_sub(1)..self.reached_by(last));
        let stretches = points.unwrap_or_default().chunk_by(|_, next| !next.jumped);
        let lines = stretches.filter(|stretch| stretch.len() > 1);
        lines.map(|stretch| stretch.iter().map(|point| point.at).collect()).collect()
    }

    pub fn at(&self, tick: u32) -> Option<Vec2> {
        Some(self.points[..self.reached_by(tick)].last().filter(|_| tick <= self.seen)?.at)
    }

    fn reached_by(&self, tick: u32) -> usize {
        self.points.partition_point(|point| point.tick <= tick)
    }
}
