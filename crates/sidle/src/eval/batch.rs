//! Actors that read the same words together, so that each word is looked up once for all of them.

use std::cell::Cell;
use std::ops::Range;
use std::slice;

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{Compass, Mobility, Number, Outline, Value, Varies, cell_of};

use super::{WorldRef, WorldView};
use crate::compile::{Mode, physique};
use crate::model::{Blackboard, Facts, Physique, Pose, RowMask};
use crate::world::Actor;
use crate::world::paths::Pathfinder;

/// What neighbouring rows of a table know of themselves.
pub(crate) struct Rows<'r> {
    pub entities: &'r [Entity],
    pub actors: &'r [Actor],
    pub poses: &'r [Pose],
    pub facts: &'r [Facts],
    /// Empty for actors that keep nothing.
    pub blackboards: &'r mut [Blackboard],
}

crate::support::threads::columns!(Rows { entities, actors, poses, facts, blackboards });

impl Rows<'_> {
    #[inline]
    pub fn part(&mut self, rows: Range<usize>) -> Rows<'_> {
        Rows {
            entities: &self.entities[rows.clone()],
            actors: &self.actors[rows.clone()],
            poses: &self.poses[rows.clone()],
            facts: &self.facts[rows.clone()],
            blackboards: self.blackboards.get_mut(rows).unwrap_or_default(),
        }
    }
}

/// One actor, away from its table.
pub(crate) struct SingleActor<'m> {
    pub entity: Entity,
    pub actor: Actor,
    pub pose: Pose,
    pub facts: Facts,
    /// Its script's last stage has ended in this tick.
    pub finished: bool,
    pub blackboard: Option<&'m mut Blackboard>,
}

/// Up to 64 actors in the same stage of the same state of the same behaviour.
pub(crate) struct Batch<'q, 'a, 'w, 's> {
    pub world: WorldRef<'q, 'a, 'w, 's>,
    pub rows: Rows<'q>,
    pub members: RowMask,
    /// The first member's. The others' differ from it in nothing but their params.
    pub mode: &'a Mode,
    /// They have the same params too.
    alike: bool,
    /// Time and steps count from the start of the stage, as they do in `until`.
    pub in_until: bool,
    /// Those whose script's last stage has just ended.
    pub finished: RowMask,
    /// While `Arrived` looks for its target, an `Arrived` in the heading is false.
    pub(super) in_arrived: bool,
    /// Inside the target that the level gives for `Player`, that word has its usual meaning.
    pub(super) in_player: Cell<bool>,
    /// It stands in for an actor on one of a `Spot`'s cells.
    pub(super) in_spot: bool,
    /// Those who have read a formula whose target is missing. The condition, the move or the action
    /// that it is in takes them from here, and comes to nothing for them.
    pub(super) lacking: Cell<RowMask>,
}

impl<'a, 'w, 's> WorldView<'a, 'w, 's> {
    /// Sorts some of up to 64 rows into batches.
    #[inline(always)]
    pub fn batches(
        &self,
        rows: Rows,
        mut among: RowMask,
        mut work: impl FnMut(&mut Batch<'_, 'a, 'w, 's>),
    ) {
        let (Some(first), actors) = (among.first(), rows.actors) else { return };
        let modes = &self.library.tables.modes[..];
        let mut batch = self.shared().batch(rows, first);
        while let Some(first) = among.first() {
            let id = actors[first].mode;
            let mode = &modes[id.index()];
            let (mut members, mut alike) = (among, true);
            if among.len() < 8 || !Actor::are_in_one_mode(actors) {
                members = among.such_that(|row| {
                    let is_alike = modes[actors[row].mode.index()].model == mode.model;
                    alike &= !is_alike | (actors[row].mode == id);
                    is_alike
                });
            }
            (batch.members, batch.mode, batch.alike) = (members, mode, alike & !mode.private);
            work(&mut batch);
            among = among.without(members);
        }
    }

    /// A batch of one, whose row is 0.
    #[inline]
    pub fn single<'q>(&'q self, me: &'q mut SingleActor) -> Batch<'q, 'a, 'w, 's> {
        self.shared().single(me)
    }
}

impl<'q, 'a, 'w, 's> WorldRef<'q, 'a, 'w, 's> {
    /// The same.
    #[inline]
    pub fn single(self, me: &'q mut SingleActor) -> Batch<'q, 'a, 'w, 's> {
        let rows = Rows {
            entities: slice::from_ref(&me.entity),
            actors: slice::from_ref(&me.actor),
            poses: slice::from_ref(&me.pose),
            facts: slice::from_ref(&me.facts),
            blackboards: me.blackboard.as_deref_mut().map(slice::from_mut).unwrap_or_default(),
        };
        Batch { finished: RowMask::FIRST.when(me.finished), ..self.batch(rows, 0) }
    }

    #[inline]
    fn batch(self, rows: Rows<'q>, row: usize) -> Batch<'q, 'a, 'w, 's> {
        Batch {
            world: self,
            mode: self.library.mode(rows.actors[row].mode),
            rows,
            members: RowMask::only(row),
            alike: false,
            in_until: false,
            finished: RowMask::NONE,
            in_arrived: false,
            in_player: Cell::new(false),
            in_spot: false,
            lacking: Cell::new(RowMask::NONE),
        }
    }
}

impl<'a> Batch<'_, 'a, '_, '_> {
    /// Something that is worked out once if it is the same for all, and otherwise for each row.
    #[inline(always)]
    pub fn each<T: Copy>(&self, same: bool, of: impl Fn(usize) -> T) -> impl Fn(usize) -> T {
        let common = self.members.first().filter(|_| same).map(&of);
        move |row| common.unwrap_or_else(|| of(row))
    }

    /// The same, for something that depends on params alone.
    #[inline(always)]
    pub fn by_params<T: Copy>(&self, of: impl Fn(usize) -> T) -> impl Fn(usize) -> T {
        self.each(self.alike, of)
    }

    /// Whether they have the same params.
    #[inline]
    pub(super) fn is_alike(&self) -> bool {
        self.alike
    }

    /// What a number comes to for each of some rows.
    #[inline(always)]
    pub fn numbers<T: Copy>(
        &self,
        value: &Value,
        among: RowMask,
        convert: impl Fn(Number) -> T,
    ) -> impl Fn(usize) -> T {
        let first = self.members.first().filter(|_| self.agree_on(value));
        let common = first.map(|row| convert(self.number(row, value)));
        let mut column = None;
        if let Some(formula) = value.formula().filter(|_| common.is_none()) {
            let results = column.insert([Number::ZERO; RowMask::ROWS]);
            self.note_lacking(self.evaluate(formula, among, results));
        }
        move |row| match (common, &column) {
            (Some(common), _) => common,
            (None, Some(column)) => convert(column[row]),
            (None, None) => convert(self.varying(row, value)),
        }
    }

    /// Kept out of line, so that a loop over a number that is the same for all stays small.
    #[inline(never)]
    fn varying(&self, row: usize, value: &Value) -> Number {
        self.number(row, value)
    }

    #[inline]
    pub(super) fn note_lacking(&self, rows: RowMask) {
        self.lacking.set(self.lacking.get() | rows);
    }

    /// Those who have read a formula with a missing target since this was last asked.
    #[inline]
    pub fn take_lacking(&self) -> RowMask {
        self.lacking.replace(RowMask::NONE)
    }

    #[inline]
    pub fn agree_on(&self, value: &Value) -> bool {
        value.varies() <= if self.alike { Varies::WithSharedParams } else { Varies::Never }
    }

    /// `None` if it is a formula whose target is missing.
    #[inline]
    pub fn try_number(&self, row: usize, value: &Value) -> Option<Number> {
        let WorldRef { library, run, .. } = self.world;
        match value {
            Value::Number(number) => Some(*number),
            Value::Param(param, range) => {
                Some(range.hold(param.id.among(self.params(row), &run.shared)))
            }
            Value::Formula(formula) if formula.sample.is_none() => self.evaluate_one(formula, row),
            Value::Formula(_) => {
                Some(library.number(value, self.mode_of(row), self.blackboard(row), &run.shared))
            }
        }
    }

    /// With a missing target, the row is noted as lacking, and gets some number that is in range.
    #[inline]
    pub fn number(&self, row: usize, value: &Value) -> Number {
        self.try_number(row, value).unwrap_or_else(|| {
            self.note_lacking(RowMask::only(row));
            value.get(&[], &[])
        })
    }

    #[inline]
    pub(super) fn params(&self, row: usize) -> &[Number] {
        let mode = self.mode_of(row);
        let own = self.blackboard(row).filter(|_| mode.private);
        self.world.library.params(mode, own.map_or(&[], |blackboard| &blackboard.params))
    }

    #[inline]
    pub(super) fn has_touched(&self, row: usize) -> bool {
        self.rows.facts[row].has(Facts::TOUCHED)
    }

    #[inline]
    pub fn float(&self, row: usize, value: &Value) -> f32 {
        self.number(row, value).to_f32()
    }

    #[inline]
    pub fn mode_of(&self, row: usize) -> &'a Mode {
        self.world.library.mode(self.rows.actors[row].mode)
    }

    #[inline]
    pub fn pose(&self, row: usize) -> &Pose {
        &self.rows.poses[row]
    }

    /// An actor has one if any of its words keeps anything.
    #[inline]
    pub fn blackboard(&self, row: usize) -> Option<&Blackboard> {
        self.rows.blackboards.get(row)
    }

    #[inline]
    pub fn blackboard_mut(&mut self, row: usize) -> Option<&mut Blackboard> {
        self.rows.blackboards.get_mut(row)
    }

    #[inline]
    pub fn cell(&self, row: usize) -> IVec2 {
        cell_of(self.pose(row).at)
    }

    /// Whether they cross the edges of this map.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.world.library.map().wraps() && self.mode.motor.wraps()
    }

    /// Where a place seems to be: beyond the map's edge, if that is the short way to it.
    #[inline(always)]
    pub fn short_way(&self, row: usize, place: Vec2) -> Vec2 {
        if self.wraps() { self.way_round(row, place) } else { place }
    }

    #[inline(never)]
    fn way_round(&self, row: usize, place: Vec2) -> Vec2 {
        let map = self.world.library.map();
        if map.index(cell_of(place)).is_none() {
            return place;
        }
        let gap = cell_of(place) - self.cell(row);
        place + (map.short_gap(gap) - gap).as_vec2()
    }

    #[inline]
    pub fn pathfinder(&self) -> Pathfinder<'_> {
        self.world.space.paths.pathfinder_for(self.world.library.map(), self.mode.stamp.tags)
    }

    /// From the nearest of its own cells to another.
    #[inline]
    pub fn gap_to_cell(&self, row: usize, cell: IVec2) -> IVec2 {
        cell - self.mode.mobility().nearest_covered(self.cell(row), cell)
    }

    #[inline]
    pub fn facing(&self, row: usize) -> Compass {
        Compass::nearest(self.pose(row).facing).unwrap_or_default()
    }

    /// Half its width, or `None` for a Cell actor.
    pub fn radius(&self, row: usize) -> Option<f32> {
        match self.outline(row) {
            Outline::Square(_) => None,
            Outline::Disc(radius) => Some(radius),
            Outline::Box(size) => Some(size.x / 2.0),
        }
    }

    /// `None` for a Cell actor.
    #[inline]
    pub fn physique(&self, row: usize) -> Option<Physique> {
        if self.mode.motor.occupies_cells() {
            return None;
        }
        let behaviour = self.world.library.behaviour(self.mode);
        self.mode_of(row).physique.or_else(|| physique(behaviour, |value| self.number(row, value)))
    }

    pub fn climb(&self, row: usize) -> f32 {
        self.float(row, &self.world.library.behaviour(self.mode).climb)
    }

    /// The speed of the tile under it.
    #[inline]
    pub fn ground_speed(&self, row: usize) -> f32 {
        if self.mode.motor.is_side_on() {
            return self.box_ground_speed(row);
        }
        let tile = self.world.library.map().tile(self.cell(row));
        tile.map_or(Number::ONE, |tile| tile.speed).to_f32()
    }

    /// Which steps between tiles each row can take.
    #[inline(always)]
    pub fn mobilities(&self, diagonal: bool) -> impl Fn(usize) -> Mobility {
        let map = self.world.library.map();
        self.each(self.alike || map.is_flat(), move |row| {
            self.mode.mobility_on(map, diagonal, || self.climb(row))
        })
    }
}
