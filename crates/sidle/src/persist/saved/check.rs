//! Whether a saved game is one that play could have led to. Players edit their saves.
//!
//! Invariant: what passes here can be imported and played without a panic.

use glam::Vec2;
use sidle_format::limits;

use super::form::*;

/// Far beyond any map or speed, and small enough to square twice over.
const LARGEST: f32 = 1e9;

fn is_usable(vector: Vec2) -> bool {
    vector.abs().cmple(Vec2::splat(LARGEST)).all()
}

fn is_location(SavedLocation { at, facing }: SavedLocation) -> bool {
    is_usable(at) && is_usable(facing)
}

impl SavedGame<'_> {
    pub fn is_sound(&self) -> bool {
        let states = || self.actors.iter().filter_map(|actor| actor.now.as_ref());
        let population: usize =
            states().map(|now| 1 + now.tail.as_ref().map_or(0, |tail| tail.segments.len())).sum();
        let has_origin = |actor: &SavedActor| match actor.origin {
            Origin::Placed { entry, .. } => (entry as usize) < self.entries.len(),
            Origin::Spawned(_) | Origin::Unknown => true,
        };
        (1..=limits::TICK_RATE).contains(&self.tick_rate)
            && self.map.columns.len().max(self.map.rows.len()) <= limits::MAP_SIDE
            && population <= limits::POPULATION
            && self.stick.length() < 1.01
            && self.turns.is_none_or(|turns| turns.ticks_left < turns.length)
            && self
                .signals
                .iter()
                .all(|sent| sent.sender < self.actors.len() && is_location(sent.from))
            && self.actors.iter().all(|actor| is_usable(actor.home) && has_origin(actor))
            && self
                .encounters
                .touchers
                .iter()
                .all(|toucher| is_location(toucher.location) && toucher.speed.is_finite())
            && self.jams.places().all(is_usable)
            && states().all(SavedState::is_sound)
    }
}

impl SavedState<'_> {
    fn is_sound(&self) -> bool {
        let moves = match &self.motion {
            SavedMotion::Cell { .. } => true,
            SavedMotion::Body(momentum) => {
                let SavedMomentum { velocity, rise, spin, remainder, footing: _ } = **momentum;
                // A file can throw a body faster than `LARGEST`.
                [velocity, Vec2::splat(rise), spin].into_iter().all(|speed| is_usable(speed / 1e3))
                    && remainder.abs().max_element() <= 1.0
            }
        };
        let mut points = self
            .tail
            .iter()
            .flat_map(|tail| tail.segments.iter().chain(&tail.path))
            .copied()
            .chain([self.pose.into()]);
        moves
            && self.knock.as_ref().is_none_or(|knock| {
                knock.direction.is_normalized() && knock.distance >= 0 && knock.seconds >= 0
            })
            && is_usable(self.pose.facing)
            && points.all(|point| is_usable(point.at) && point.height.is_finite())
            && self.blackboard.as_deref().is_none_or(|kept| {
                kept.remembered.is_none_or(is_location)
                    && kept.trajectory.iter().flat_map(|it| &it.legs).all(|&(_, to)| is_usable(to))
                    && kept
                        .route
                        .iter()
                        .chain([&kept.course, &Vec2::splat(kept.drift)])
                        .all(|&vector| is_usable(vector))
            })
    }
}
