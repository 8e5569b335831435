//! Where each target is.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{Heading, Node, Number, SignalId, TagSet, Target, cell_of};

use super::custom::{Answer, CustomTarget};
use super::places::Ring;
use super::{Batch, WorldRef};
use crate::model::{ActorCopy, ActorId, Emission, Location, Pose, RowMask};
use crate::world::neighbours::{NeighbourGroup, SpatialIndex};
use crate::world::queries::Neighbour;

impl Location {
    /// Keeps `Ahead` and `Mirror` of one another finite, however often they are remembered.
    fn moved_to(self, at: Vec2) -> Self {
        Self { at: at.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)), ..self }
    }
}

/// What a target comes to: a place, and the actor there if it is one.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub location: Location,
    /// For a segment, its owner. A host's own entity has [`ActorId::GUEST`]. One that has gone, or
    /// that is still in its first `enter`, has [`Entity::PLACEHOLDER`].
    pub actor: Option<(Entity, ActorId)>,
}

impl Found {
    pub(super) fn place(at: Vec2) -> Self {
        Location { at, facing: Vec2::ZERO }.into()
    }
}

impl From<Location> for Found {
    fn from(location: Location) -> Self {
        Self { location, actor: None }
    }
}

impl From<&ActorCopy> for Found {
    fn from(copy: &ActorCopy) -> Self {
        Self { location: copy.location, actor: Some((Entity::PLACEHOLDER, copy.id)) }
    }
}

impl From<&Neighbour> for Found {
    fn from(&Neighbour { at, facing, entity, id, .. }: &Neighbour) -> Self {
        Self { location: Location { at, facing }, actor: Some((entity, id)) }
    }
}

impl<'q> WorldRef<'q, '_, '_, '_> {
    /// Everything with a tag.
    #[inline]
    pub fn tagged(&self, tag: TagSet) -> Option<&'q SpatialIndex> {
        let Self { library, roster, space, queries, .. } = *self;
        space.neighbours.of(NeighbourGroup::Tagged(tag), |found| {
            queries.with_tag((library, roster), tag, space.sleepers.tags, found)
        })
    }
}

impl<'a> Batch<'_, 'a, '_, '_> {
    /// What a target comes to for each row.
    #[inline(always)]
    pub(super) fn resolutions(&self, target: &Target) -> impl Fn(usize) -> Option<Found> {
        self.each(self.is_common(target), move |row| self.resolve(row, target))
    }

    /// Where a target is for each row.
    #[inline(always)]
    pub fn spots(&self, target: &Target) -> impl Fn(usize) -> Option<Location> {
        self.each(self.is_common(target), move |row| self.locate(row, target))
    }

    /// Where it is for each of some rows. All are found now, as [`Self::goals`] are.
    #[inline]
    pub(super) fn places(&self, target: &Target, among: RowMask) -> [Option<Vec2>; RowMask::ROWS] {
        let (spot, mut places) = (self.spots(target), [None; RowMask::ROWS]);
        among.for_each(|row| places[row] = spot(row).map(|spot| spot.at));
        places
    }

    /// Where to make for over the tiles, so as to reach it through the host's scenery too, and that point's cell.
    /// All are found now, since a `Spot` may ask for a path, and the caller is about to lock the paths.
    #[inline(always)]
    pub(super) fn goals(
        &self,
        target: &Target,
        among: RowMask,
    ) -> impl Fn(usize) -> Option<(Vec2, IVec2)> {
        let goal = |row| self.way_to(row, self.locate(row, target)?.at);
        let same = self.world.scenery.is_none() && self.is_common(target);
        let mut column = None;
        if !same {
            let goals = column.insert([None; RowMask::ROWS]);
            among.for_each(|row| goals[row] = goal(row));
        }
        self.each(same, move |row| {
            let goal = column.as_ref().map_or_else(|| goal(row), |goals| goals[row]);
            goal.map(|goal| (goal, cell_of(goal)))
        })
    }

    /// The next point on the way to a place through the host's scenery, or the place itself.
    #[inline]
    pub(super) fn way_to(&self, row: usize, at: Vec2) -> Option<Vec2> {
        let next =
            self.ask_host(row, |space, me| space.way(me, at).filter(|next| next.is_finite()));
        next.unwrap_or(Some(at))
    }

    /// Whether a target is sure to be the same for all.
    pub(super) fn is_common(&self, target: &Target) -> bool {
        let is_alone = |tag: TagSet| {
            // The only one with a tag is no target to itself, and nor is its own tail.
            let may_be_us = (self.mode.stamp.tags | TagSet::TAIL).meets(tag);
            !may_be_us
                && !self.is_crowd(tag)
                && self.tagged(tag).is_none_or(|tagged| tagged.len() <= 1)
        };
        match target {
            Target::Player => {
                // The rows are of one table, so all have a `Focus` or none has.
                !self.world.library.tables.other_players
                    && self.members.first().is_none_or(|row| self.focus(row).is_none())
                    && is_alone(TagSet::PLAYER)
            }
            Target::Nearest(tag) => is_alone(tag.id),
            Target::Sender(signal) => {
                let signals = &self.world.run.signals;
                signals.heard(signal.id, None).len() <= 1 && !signals.is_told(signal.id)
            }
            Target::Parent | Target::Toucher(_) => false,
            Target::Named(_) => true,
            Target::Cell(x, y) => self.agree_on(x) && self.agree_on(y),
            Target::Ahead { of, by } => self.agree_on(by) && self.is_common(of),
            Target::Mirror { of, through } => self.is_common(of) && self.is_common(through),
            Target::Me | Target::Home | Target::Waypoint | Target::Remembered => false,
            Target::Offset { .. } | Target::Spot { .. } | Target::Custom { .. } => false,
        }
    }

    #[inline]
    fn focus(&self, row: usize) -> Option<Entity> {
        let focus = Some(&self.world.queries.focus).filter(|focus| !focus.is_empty())?;
        focus.get(self.rows.entities[row]).ok().map(|focus| focus.0)
    }

    #[inline]
    fn focused(&self, row: usize) -> Option<Found> {
        self.entity(self.focus(row)?)
    }

    /// Whatever a host has named, if it has a pose.
    fn entity(&self, entity: Entity) -> Option<Found> {
        let queries = self.world.queries;
        let id = queries.actor(entity).map_or(ActorId::GUEST, |(actor, ..)| actor.id);
        queries.neighbour(entity, id).as_ref().map(Found::from)
    }

    /// Reads the target that the level gives an actor for `Player`, if it gives one.
    #[inline]
    fn given_player<T>(&self, row: usize, read: impl FnOnce(&Target) -> T) -> Option<T> {
        let library = self.world.library;
        if !library.tables.other_players || self.in_player.get() || self.focused(row).is_some() {
            return None;
        }
        let given = library.start(self.rows.actors[row].id)?.1.player.as_deref()?;
        self.in_player.set(true);
        let result = read(given);
        self.in_player.set(false);
        Some(result)
    }

    #[inline]
    pub fn locate(&self, row: usize, target: &Target) -> Option<Location> {
        self.resolve(row, target).map(|found| found.location)
    }

    pub fn resolve(&self, row: usize, target: &Target) -> Option<Found> {
        let (world, id) = (self.world, self.rows.actors[row].id);
        let float = |value| self.try_number(row, value).map(Number::to_f32);
        match target {
            Target::Player => (self.given_player(row, |given| self.resolve(row, given)))
                .unwrap_or_else(|| self.focused(row).or_else(|| self.nearest(row, TagSet::PLAYER))),
            Target::Custom { name, .. } => match self.answer(row, name.id) {
                Answer::Target(CustomTarget::Entity(entity)) => self.entity(entity),
                Answer::Target(CustomTarget::Place(at)) => {
                    Some(Found::place(at.clamp(Vec2::splat(-1e9), Vec2::splat(1e9))))
                }
                _ => None,
            },
            Target::Me => {
                let &Pose { at, facing, .. } = self.pose(row);
                Some(Found {
                    location: Location { at, facing },
                    actor: Some((self.rows.entities[row], id)),
                })
            }
            Target::Sender(signal) => self.nearest_sender(row, signal.id).as_ref().map(Found::from),
            Target::Nearest(tag) => self.nearest(row, tag.id),
            Target::Named(name) => {
                let id = world.roster.named(name.id, world.library)?;
                world.queries.neighbour(world.roster.entity(id)?, id).as_ref().map(Found::from)
            }
            Target::Parent => {
                let parent = world.roster.parent(id, self.blackboard(row), world.library)?;
                match world.roster.entity(parent) {
                    Some(entity) => {
                        world.queries.neighbour(entity, parent).as_ref().map(Found::from)
                    }
                    None => world.roster.unseated.get(&parent).map(Found::from),
                }
            }
            Target::Toucher(tag) => self.toucher(row, tag.id).map(Found::from),
            Target::Cell(x, y) => Some(Found::place(Vec2::new(float(x)?, float(y)?))),
            Target::Home => (world.library.start(id).map(|(start, _)| start.at))
                .or_else(|| Some(self.blackboard(row)?.birth?.home))
                .map(Found::place),
            Target::Waypoint => world.library.waypoint(id, self.blackboard(row)).map(Found::place),
            Target::Remembered => self.blackboard(row)?.remembered.map(Found::from),
            Target::Ahead { of, by } => {
                let of = self.locate(row, of)?;
                Some(of.moved_to(of.at + of.facing * float(by)?).into())
            }
            Target::Offset { of, x, y, heading, by } => {
                let of = self.locate(row, of)?;
                let shift =
                    Vec2::new(float(x)?, float(y)?) + self.direction(row, heading)? * float(by)?;
                Some(of.moved_to(of.at + shift).into())
            }
            Target::Spot { near, range, beyond, condition, least } => {
                self.spot(row, Ring { near, range, beyond }, condition, least.as_ref())
            }
            Target::Mirror { of, through } => {
                let of = self.locate(row, of)?;
                let through = self.locate(row, through)?;
                Some(
                    Location { facing: -of.facing, ..of.moved_to(2.0 * through.at - of.at) }.into(),
                )
            }
        }
    }

    #[inline]
    fn nearest(&self, row: usize, tag: TagSet) -> Option<Found> {
        let me = self.rows.entities[row];
        let is_other = |neighbour: &Neighbour| neighbour.entity != me;
        if self.is_crowd(tag)
            && let Some(found) = self.nearest_nearby(row, tag, is_other)
        {
            return Some(found.into());
        }
        let found = self.nearest_among(row, self.tagged(tag)?, is_other)?;
        Some(if tag == TagSet::TAIL { found.into() } else { self.as_it_is(found) })
    }

    /// Whether so many have a tag that an actor had better [look round itself](Self::tagged_near) than index them all.
    #[inline(always)]
    pub(super) fn is_crowd(&self, tag: TagSet) -> bool {
        const CROWD: u32 = 128;
        self.world.space.neighbours.has_local(NeighbourGroup::Tagged(tag))
            && self.world.roster.count(tag) >= CROWD
            && tag != TagSet::TAIL
            && !self.world.is_attaching
    }

    /// At least those with a tag that are within range of a row, unless many have asked already.
    #[inline(never)]
    pub(super) fn tagged_near(&self, row: usize, tag: TagSet, range: f32) -> Option<&SpatialIndex> {
        let (world, at) = (self.world, self.pose(row).at);
        // A little further, so that rounding leaves nobody out.
        let range = range.abs() * 1.01 + 0.1;
        world.space.neighbours.local(|found| world.queries.with_tag_near(tag, (at, range), found))
    }

    /// The nearest, if it is about as near as it would be in an evenly spread crowd.
    fn nearest_nearby(
        &self,
        row: usize,
        tag: TagSet,
        wanted: impl Fn(&Neighbour) -> bool,
    ) -> Option<&Neighbour> {
        let (cells, at) = (self.world.library.map().cells().len(), self.pose(row).at);
        let range = 4.0 + 4.0 * (cells as f32 / self.world.roster.count(tag) as f32).sqrt();
        let index = (!self.wraps()).then(|| self.tagged_near(row, tag, range))??;
        index.nearest(at, wanted).filter(|found| found.at.distance_squared(at) <= range * range)
    }

    /// Attached bodies move one by one, and the indexes aren't built again for each.
    #[inline]
    fn as_it_is(&self, indexed: &Neighbour) -> Found {
        let now = || self.world.queries.neighbour(indexed.entity, indexed.id);
        self.world.is_attaching.then(now).flatten().as_ref().unwrap_or(indexed).into()
    }

    #[inline(always)]
    fn nearest_among<'i>(
        &self,
        row: usize,
        index: &'i SpatialIndex,
        wanted: impl Fn(&Neighbour) -> bool,
    ) -> Option<&'i Neighbour> {
        let at = self.pose(row).at;
        if index.len() <= 1 || !self.wraps() {
            return index.nearest(at, wanted);
        }
        // It also looks from beyond the far edges, where the near ones lead.
        let size = self.world.library.map().size().as_vec2();
        let within = at - self.world.library.map().origin().as_vec2();
        let across = Vec2::select((2.0 * within).cmplt(size), size, -size);
        let nearest_from = |axes: Vec2| {
            let from = at + across * axes;
            let found = index.nearest(from, &wanted)?;
            Some(((found.at.distance_squared(from).to_bits(), found.id), found))
        };
        let all = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].into_iter().filter_map(nearest_from);
        all.min_by_key(|&(rank, _)| rank).map(|(_, found)| found)
    }

    #[inline]
    pub(super) fn tagged(&self, tag: TagSet) -> Option<&SpatialIndex> {
        self.world.tagged(tag)
    }

    fn toucher(&self, row: usize, tag: TagSet) -> Option<&ActorCopy> {
        let mut touchers = self.world.run.encounters.touchers_of(self.rows.actors[row].id);
        touchers.find(|toucher| toucher.tag == tag).map(|toucher| &toucher.was)
    }

    /// What stands in for the actor that a target was `found` to be, if that isn't read as it is now.
    #[inline]
    pub(super) fn copy_of(&self, row: usize, target: &Target, found: Found) -> Option<&ActorCopy> {
        match target {
            Target::Toucher(tag) => self.toucher(row, tag.id),
            Target::Parent => self.world.roster.unseated.get(&found.actor?.1),
            _ => None,
        }
    }

    fn nearest_sender(&self, row: usize, signal: SignalId) -> Option<Neighbour> {
        let WorldRef { space, run, .. } = self.world;
        let here = self.pose(row).at;
        let emitters = space.neighbours.of(NeighbourGroup::Senders(signal), |found| {
            found.extend(run.signals.heard(signal, None).iter().map(|sent| self.sender(sent)));
        });
        let emitter = self.nearest_among(row, emitters?, |_| true).copied();
        let told = run.signals.heard(signal, Some(self.rows.actors[row].id));
        let senders = emitter.into_iter().chain(told.iter().map(|sent| self.sender(sent)));
        let distance = |at| self.short_way(row, at).distance_squared(here);
        senders.min_by_key(|sender| (distance(sender.at).to_bits(), sender.id))
    }

    fn sender(&self, &Emission { by, from, .. }: &Emission) -> Neighbour {
        let entity = self.world.roster.entity(by);
        let present = entity.and_then(|entity| self.world.queries.neighbour(entity, by));
        present.unwrap_or(Neighbour::new(from.at, from.facing, Entity::PLACEHOLDER, by))
    }

    /// Visits each actor that a word names as a target, at any depth. It reads no condition, and so makes no draw.
    pub fn each_named_actor(
        &self,
        row: usize,
        node: Node,
        visit: &mut impl FnMut(Entity, ActorId),
    ) {
        use Target::*;
        match node {
            Node::Target(
                Me | Cell(..) | Ahead { .. } | Mirror { .. } | Offset { .. } | Spot { .. },
            ) => {}
            Node::Target(target) => {
                let given = |given: &Target| self.each_named_actor(row, Node::Target(given), visit);
                if !(matches!(target, Player) && self.given_player(row, given).is_some())
                    && let Some((entity, id)) =
                        self.resolve(row, target).and_then(|found| found.actor)
                {
                    visit(entity, id);
                }
            }
            _ => {}
        }
        node.for_each_child(|_, child| self.each_named_actor(row, child, visit));
    }

    /// Visits the target that their move is about, with the rows that it is that for.
    pub fn targets_of_move(
        &mut self,
        among: RowMask,
        visit: &mut impl FnMut(&Self, &'a Target, RowMask),
    ) {
        let movement = &*self.mode.movement;
        if let Some(target) = movement.attachment() {
            visit(self, target, among);
        } else if let Some(heading) = movement.heading() {
            self.first_targets(heading, among, visit);
        }
    }

    /// Visits the first target that a heading names, looking into the branch of an `If` that
    /// applies, with the rows that it is first for. Gives the rows for which it names none.
    pub fn first_targets<'h>(
        &mut self,
        heading: &'h Heading,
        among: RowMask,
        visit: &mut impl FnMut(&Self, &'h Target, RowMask),
    ) -> RowMask {
        use Heading::*;
        match heading {
            _ if among.is_empty() => among,
            Toward(target) | Away(target) | Closest(target) | Path(target) | Flee(target)
            | Orbit(target) => {
                visit(self, target, among);
                RowMask::NONE
            }
            FirstFree(headings) => headings
                .iter()
                .fold(among, |left, heading| self.first_targets(heading, left, visit)),
            Rotate(inner, _) => self.first_targets(inner, among, visit),
            Blend(parts) => {
                parts.iter().fold(among, |left, part| self.first_targets(&part.1, left, visit))
            }
            If(condition, then, otherwise) => {
                let these = self.holds(condition, among);
                self.first_targets(then, these, visit)
                    | self.first_targets(otherwise, among.without(these), visit)
            }
            _ => among,
        }
    }
}
