//! What each actor can see.

use glam::Vec2;
use sidle_format::{Target, Value, cell_of};

use super::Batch;
use super::conditions::reach;
use super::targets::Found;
use crate::model::RowMask;
use crate::world::line_of_sight::Sight;

impl Batch<'_, '_, '_, '_> {
    /// Those who have the target within range and in sight. `and` must hold of where it seems to be.
    #[inline(always)]
    pub(super) fn in_sight(
        &self,
        range: &Value,
        of: &Target,
        among: RowMask,
        and: impl Fn(usize, Vec2) -> bool,
    ) -> RowMask {
        let squared = self.numbers(range, among, |range| reach(range) * reach(range));
        let found = self.resolutions(of);
        among.such_that(|row| {
            found(row).is_some_and(|found| {
                let at = self.short_way(row, found.location.at);
                self.gap(row, at).length_squared() <= squared(row)
                    && and(row, at)
                    && self.can_see(row, at, found)
            })
        })
    }

    #[inline(never)]
    pub(super) fn is_in_arc(&self, row: usize, at: Vec2, arc: &Value) -> bool {
        let (arc, gap) = (self.number(row, arc).to_f64(), self.gap(row, at));
        arc >= 360.0
            || gap.dot(self.pose(row).facing.as_dvec2())
                >= gap.length() * (libm::cos(arc.to_radians() / 2.0) - 1e-6)
    }

    #[inline]
    pub(super) fn has_room_to(&self, row: usize, at: Vec2, width: &Value) -> bool {
        let radius = self.float(row, width) / 2.0;
        radius == 0.0 || self.sight().is_clear_for_disc(self.pose(row).at, at, radius)
    }

    #[inline(never)]
    fn can_see(&self, row: usize, at: Vec2, target: Found) -> bool {
        let queries = &self.world.queries;
        // A segment has its owner's entity, and is measured as a place is.
        let head = || {
            let (entity, _) = target.actor?;
            let pose = queries.poses.get(entity).ok().filter(|it| it.at == target.location.at)?;
            Some(pose.height + queries.tallness(entity))
        };
        self.sees_place(row, at, head)
            && self.ask_host(row, |space, me| space.is_clear(me, target.location.at)) != Some(false)
    }

    /// With no `head`, it looks for someone 1 tall who stands there.
    #[inline]
    pub fn sees_place(&self, row: usize, at: Vec2, head: impl FnOnce() -> Option<f32>) -> bool {
        let (map, pose) = (self.world.library.map(), self.pose(row));
        let heads = (!map.is_flat()).then(|| {
            let own = pose.height + self.physique(row).map_or(1.0, |body| body.tallness());
            [own, head().unwrap_or_else(|| map.height(map.wrapped(cell_of(at))) + 1.0)]
        });
        self.sight().is_clear(pose.at, at, heads)
    }

    #[inline]
    fn sight(&self) -> Sight<'_> {
        let (map, wall_actors) = (self.world.library.map(), self.world.space.paths.wall_actors());
        Sight { map, wall_actors, wraps: self.wraps() }
    }
}
