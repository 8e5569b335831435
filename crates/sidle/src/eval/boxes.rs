//! What conditions and headings mean to a box, where that differs from other bodies.

use glam::{DVec2, IVec2, Vec2};
use sidle_format::{
    Compass, Heading, Mobility, Move, Number, Outline, TagSet, Target, Value, Varies, cell_of,
};

use super::{Batch, Bearing};
use crate::compile::box_shape;
use crate::model::{ActorId, BoxShape, Facts, Footing, Location, Momentum, RowMask};
use crate::world::room::Placement;
use crate::world::side_view::geometry::{Axis, Rect, SKIN};
use crate::world::side_view::tiles::{CONTROLLER_GAP, Descent, Tiles};
use crate::world::side_view::{Build, Quarry, Stance, covers};

impl<'a> Batch<'_, 'a, '_, '_> {
    /// `None` unless it is a box.
    pub fn box_shape(&self, row: usize) -> Option<BoxShape> {
        box_shape(self.world.library.behaviour(self.mode), |value| self.number(row, value))
    }

    #[inline]
    pub fn outline(&self, row: usize) -> Outline {
        self.world.library.behaviour(self.mode).body.outline(|value| self.float(row, value))
    }

    /// Those of some members that are boxes with gravity.
    #[inline]
    pub fn falling(&self, among: RowMask) -> RowMask {
        let sidle_format::Body::Box { gravity, .. } = &self.world.library.behaviour(self.mode).body
        else {
            return RowMask::NONE;
        };
        among.such_that(self.numbers(gravity, among, |gravity| gravity > Number::ZERO))
    }

    /// A spawn that is still in its first `enter` has none.
    #[inline]
    fn momentum(&self, row: usize) -> Momentum {
        let body = self.world.queries.actor(self.rows.entities[row]).and_then(|(.., body)| body);
        let is_there = |_: &_| self.world.pose(self.rows.entities[row]).at == self.pose(row).at;
        body.filter(is_there).map(|body| body.momentum).unwrap_or_default()
    }

    #[inline]
    fn rect(&self, row: usize) -> Rect {
        Rect::around(self.outline(row), self.pose(row).at.as_dvec2())
    }

    #[inline]
    fn tiles(&self) -> Tiles<'a> {
        Tiles::new(self.world.library.map(), self.mode.blocked_by)
    }

    /// What holds it up. The motor knows, unless it has yet to move the box from where that was put.
    pub fn footing(&self, row: usize) -> Footing {
        let Momentum { footing, velocity, .. } = self.momentum(row);
        let is_on_tiles = || {
            velocity.y >= 0.0
                && self.tiles().supports(self.rect(row), Descent::at_speed(velocity.y))
        };
        let is_on_scenery = || self.ask_host(row, |space, me| space.supports(me)) == Some(true);
        if footing == Footing::Air && (is_on_tiles() || is_on_scenery()) {
            Footing::Ground
        } else {
            footing
        }
    }

    /// The way that `Forward` means. One that floats keeps its course, since it faces only East or West.
    pub(super) fn forward(&self, row: usize) -> Vec2 {
        let floats = self.mode.turns && self.falling(RowMask::only(row)).is_empty();
        if floats { self.course(row) } else { self.pose(row).facing }
    }

    /// It stands, and has nothing under the point just past its leading edge.
    pub(super) fn is_at_ledge(&self, row: usize) -> bool {
        let (footing, rect, side) =
            (self.footing(row), self.rect(row), f64::from(self.pose(row).facing.x));
        if !matches!(footing, Footing::Ground | Footing::Actor) {
            return false;
        }
        let toe = DVec2::new(rect.face(Axis::X, side) + 2.0 * SKIN.copysign(side), rect.max.y);
        let foot =
            Rect { min: toe - DVec2::new(1.5 * SKIN, 0.0), max: toe + DVec2::new(1.5 * SKIN, 0.0) };
        if self.tiles().sweep(foot, Axis::Y, CONTROLLER_GAP, Descent::Resting).is_some() {
            return false;
        }
        let (world, blocked_by) = (self.world, self.mode.blocked_by);
        let under = (toe + DVec2::new(0.0, CONTROLLER_GAP)).as_vec2();
        let (cell, tile_tags) = (
            cell_of(under),
            world.library.map().tile(cell_of(under)).map_or(TagSet::NONE, |it| it.tags),
        );
        // The tiles have been asked, and what is left is Cell actors.
        if world.space.occupancy.tags(cell).meets(blocked_by.without(tile_tags)) {
            return false;
        } else if footing != Footing::Actor && !blocked_by.meets(world.library.tables.platforms) {
            return true;
        }
        world.space.colliders.refresh(world.queries, world.library);
        !world.space.colliders.against(cell, TagSet::NONE, blocked_by).any(|other| {
            other.tags.meets(blocked_by)
                && other.outline().separation(other.at, Outline::Disc(0.0), under) <= 0.0
        })
    }

    pub(super) fn is_on_tagged(&self, row: usize, tags: TagSet) -> bool {
        self.tiles().under(self.rect(row)).any(|tile| tile.tags.meets(tags))
    }

    /// In the air it has its move's own speed, so that a jump goes as planned.
    pub(super) fn box_ground_speed(&self, row: usize) -> f32 {
        if self.world.library.map().is_even() {
            return 1.0;
        }
        let is_in_flight =
            self.footing(row) == Footing::Air && !self.falling(RowMask::only(row)).is_empty();
        if is_in_flight { 1.0 } else { self.tiles().speed(self.rect(row)).to_f32() }
    }

    /// Whether it would fit one cell that way.
    pub(super) fn fits_beside(&self, row: usize, way: Compass) -> bool {
        let world = self.world;
        world.space.colliders.refresh(world.queries, world.library);
        let placement = Placement::of(
            self.rows.entities[row],
            self.mode,
            self.physique(row),
            self.outline(row),
        );
        let place = self.pose(row).at + way.offset().as_vec2();
        placement.fits(place, world.library.map(), world.space)
            && self.ask_host(row, |space, me| space.is_free(me, place)) != Some(false)
    }

    /// A lift goes all the way to a mere place, so that it lines up with the floor there.
    pub(super) fn has_box_arrived(&self, row: usize, Location { at, facing }: Location) -> bool {
        let is_direct = matches!(
            &*self.mode.movement,
            Move::Velocity { heading: Heading::Toward(_), turn_rate: None, .. }
        );
        let must_be_exact = is_direct
            && facing == Vec2::ZERO
            && !self.rows.facts[row].has(Facts::BLOCKED)
            && self.falling(RowMask::only(row)).is_empty();
        match must_be_exact {
            true => self.pose(row).at.distance(at) <= SKIN as f32,
            false => covers(self.rect(row), at.as_dvec2()),
        }
    }

    /// What each of some rows makes for, or flees.
    pub fn quarries(&self, target: &Target, among: RowMask) -> [Option<Quarry>; RowMask::ROWS] {
        let (found, mut quarries) = (self.resolutions(target), [None; RowMask::ROWS]);
        let mut latest = None;
        for row in among {
            quarries[row] = found(row).and_then(|found| {
                let falls = found.actor.is_some_and(|(entity, id)| {
                    let known = latest.filter(|&(latest, _)| latest == entity);
                    latest
                        .insert(known.unwrap_or_else(|| {
                            (entity, id == ActorId::GUEST || self.falls(entity))
                        }))
                        .1
                });
                Some(Quarry { at: self.way_to(row, found.location.at)?.as_dvec2(), falls })
            });
        }
        quarries
    }

    /// Whether another actor is a box that is in the air or on the tiles. One that rides may stay out of reach.
    fn falls(&self, entity: bevy_ecs::entity::Entity) -> bool {
        let Some((actor, _, Some(body))) = self.world.queries.actor(entity) else { return false };
        self.world.library.mode(actor.mode).motor.is_side_on()
            && body.physique.gravity > 0.0
            && body.momentum.footing != Footing::Actor
    }

    /// The build of each of some rows that fall. `speed` is that of its move. Without one, it is
    /// that of the move that it would find its way with.
    pub fn builds(&self, speed: Option<&Value>, among: RowMask) -> [Option<Build>; RowMask::ROWS] {
        let library = self.world.library;
        let shaped = self.each(self.is_alike() && !self.mode.samples, |row| {
            let (physique, shape) = (self.physique(row)?, self.box_shape(row)?);
            Some(Build {
                size: shape.size,
                gravity: physique.gravity,
                max_fall: shape.max_fall,
                jump: shape.jump,
                climb: physique.climb,
                speed: 0.0,
                ladders: shape.ladders,
                blocked_by: self.mode.blocked_by & (library.map().tags() | library.tables.fixtures),
                tick_rate: library.level.tick_rate(),
            })
        });
        let value = speed.or_else(|| self.travelling_speed());
        // A speed that keeps changing is planned for coarsely, or each tick would need a graph of its own.
        let digits = if value.is_some_and(|it| it.varies() >= Varies::EachTick) { 3 } else { 6 };
        let speeds = speed.map(|speed| self.numbers(speed, among, Number::to_f32));
        let mut builds = [None; RowMask::ROWS];
        for row in among {
            let usual = || {
                value.map_or(0.0, |it| it.get(self.params(row), &self.world.run.shared).to_f32())
            };
            let speed =
                Build::rounded(speeds.as_ref().map_or_else(usual, |it| it(row)).max(0.0), digits);
            builds[row] = shaped(row).map(|build| Build { speed, ..build });
        }
        builds
    }

    /// The speed of its present move if that finds a way, or else of the first that does, or else of any.
    fn travelling_speed(&self) -> Option<&'a Value> {
        let moves = || {
            std::iter::once(&*self.mode.movement)
                .chain(self.world.library.behaviour(self.mode).moves())
        };
        let speed = |movement: &'a Move| {
            if let Move::Velocity { speed, .. } = movement { Some(speed) } else { None }
        };
        let travels = |movement: &&Move| movement.heading().is_some_and(Heading::finds_a_way);
        moves().filter(travels).chain(moves()).find_map(speed)
    }

    #[inline]
    pub fn stance(&self, row: usize, momentum: &Momentum, pace: f32) -> Stance {
        let pose = self.pose(row);
        let turns_back = self.rows.facts[row].has(Facts::BLOCKED);
        Stance {
            at: momentum.exactly(pose.at),
            speed: momentum.velocity.y,
            footing: momentum.footing,
            pace,
            onward: if (pose.facing.x < 0.0) == turns_back { 1.0 } else { -1.0 },
        }
    }

    /// Those of some boxes whom `Path` takes all the way to a target.
    #[inline(never)]
    pub(super) fn boxes_that_reach(&self, target: &Target, among: RowMask) -> RowMask {
        let (map, falling) = (self.world.library.map(), self.falling(among));
        let quarries = self.quarries(target, among);
        let mut pathfinder = self.pathfinder();
        let floating = among.without(falling).such_that(|row| {
            let (mobility, corner) = self.square(row);
            let from = cell_of(self.pose(row).at + corner);
            quarries[row]
                .is_some_and(|it| pathfinder.can_reach(mobility, from, cell_of(it.at.as_vec2())))
        });
        let own_speed = match &*self.mode.movement {
            Move::Velocity { speed, heading, .. } if heading.finds_a_way() => Some(speed),
            _ => None,
        };
        let builds = self.builds(own_speed, falling);
        let mut planners = self.world.space.side_view.planners(map);
        floating
            | falling.such_that(|row| {
                let Some((quarry, build)) = quarries[row].zip(builds[row]) else { return false };
                let trajectory = self.blackboard(row).and_then(|it| it.trajectory.as_deref());
                let me = self.stance(row, &self.momentum(row), build.speed);
                planners.navigator(&build).can_reach(me, quarry, trajectory)
            })
    }

    /// The way that `Path` would take a box that falls, with the arcs of its jumps.
    pub fn box_way(&self, target: &Target) -> Vec<Vec2> {
        let quarry = self.quarries(target, RowMask::FIRST)[0];
        let Some((quarry, build)) = quarry.zip(self.builds(None, RowMask::FIRST)[0]) else {
            return Vec::new();
        };
        let trajectory = self.blackboard(0).and_then(|it| it.trajectory.as_deref());
        let mut planners = self.world.space.side_view.planners(self.world.library.map());
        let me = self.stance(0, &self.momentum(0), build.speed);
        planners.navigator(&build).preview(me, quarry, trajectory.cloned().unwrap_or_default())
    }

    /// The square of whole cells as which a box that floats is led, and the way from its position to the first of those.
    fn square(&self, row: usize) -> (Mobility, Vec2) {
        let side = (2.0 * self.outline(row).half_sides().max_element() - SKIN as f32).ceil();
        let size = (side as u8).clamp(1, sidle_format::limits::CELL_SIZE);
        let blocked_by = self.mode.blocked_by & (self.world.library.map().tags() | TagSet::WALL);
        let mobility =
            Mobility { size, climb: f32::INFINITY, diagonal: true, wraps: false, blocked_by };
        (mobility, Vec2::new(0.5, 1.0) * (1.0 - f32::from(size)))
    }

    /// `Path`, where only a direction is wanted. A box that floats goes from cell to cell.
    #[inline(never)]
    pub(super) fn box_bearings(&self, target: &Target, among: RowMask, out: &mut [Bearing]) {
        let (goal, falling) = (self.goals(target, among), self.falling(among));
        let mut pathfinder = self.pathfinder();
        for row in among {
            let (at, (mobility, corner)) = (self.pose(row).at, self.square(row));
            let aim = goal(row).and_then(|(goal, cell): (Vec2, IVec2)| {
                let from = cell_of(at + corner);
                if falling.has(row) || mobility.nearest_covered(from, cell) == cell {
                    return Some(goal);
                }
                let way = pathfinder.first_steps(mobility, from, cell).next()?;
                Some((from + way.offset()).as_vec2() - corner)
            });
            out[row] = aim.map_or(Bearing::NONE, |aim| Bearing::between(at, aim));
        }
    }
}
