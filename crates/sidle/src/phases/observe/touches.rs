//! Who touched what, as far as any rule asks.
//!
//! The grid holds tags and no identities. So this first finds the few cells where something of
//! interest happened, and only on a tick that has any does it look for who was there.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::IVec2;
use rustc_hash::FxHashSet;
use sidle_format::{TagSet, limits};

use super::stacks::{Kind, Stacks, Visitor};
use super::touchers::Touchers;
use crate::compile::Library;
use crate::model::{
    Blackboard, Contact, Contacts, Encounters, Facts, Part, Run, Segment, Stride, Tags, Tail, Touch,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::occupancy::Occupants;

#[derive(Default)]
pub(crate) struct Scratch {
    cells: FxHashSet<IVec2>,
    visitors: Vec<Visitor>,

    stacks: Stacks,
    counted: Vec<Touch>,
}

#[derive(SystemParam)]
pub(crate) struct TouchFinder<'w, 's> {
    library: Res<'w, Library>,
    caches: ResMut<'w, Caches>,
    contacts: ResMut<'w, Contacts>,
    steppers: Query<
        'w,
        's,
        (Entity, &'static Actor, &'static Stride, &'static Tags, Option<&'static Tail>),
    >,
    actors: Query<'w, 's, (&'static Actor, &'static mut Facts)>,
    tags: Query<'w, 's, &'static Tags>,
    blackboards: Query<'w, 's, &'static mut Blackboard>,
    run: ResMut<'w, Run>,
    touchers: Touchers<'w, 's>,
    scratch: Local<'s, Scratch>,
}

pub(super) fn find_touches(mut finder: TouchFinder) {
    let (mut contacts, mut scratch) =
        (std::mem::take(&mut *finder.contacts), std::mem::take(&mut *finder.scratch));
    finder.find_visitors(&contacts, &mut scratch);
    scratch.stacks.find(
        &scratch.visitors,
        finder.library.tables.counted,
        &finder.caches.space.exceptions,
    );
    for bump in &contacts.bumps {
        scratch.stacks.expect(bump.cell, || finder.kind(Part::head(bump.entity)), bump.id);
    }
    for group in scratch.visitors.chunk_by(|a, b| a.cell == b.cell) {
        if group.len() > 1 {
            finder.meet_in_cell(group, &scratch.stacks);
        }
    }
    for bump in contacts.bumps.drain(..) {
        let kind @ (tags, blocked_by) = finder.kind(Part::head(bump.entity));
        // Those before it in actor order, and whatever they pushed, had already moved.
        let was_there = |other: &&Visitor| {
            let mover = contacts.pushed.get(&other.entity).unwrap_or(&other.id);
            bump.cell == if *mover < bump.id { other.to } else { other.from }
        };
        let met = scratch.stacks.bumped(&scratch.visitors, bump.cell, kind, bump.id);
        let more = scratch.stacks.counted_or_counting(bump.cell, tags, finder.counts(bump.entity));
        for other in
            met.iter().chain(more).filter(was_there).filter(|other| other.tags.meets(blocked_by))
        {
            // The grid motor has told it of any segment.
            if !other.is_segment {
                finder.meet(Part::head(bump.entity), other.part(), other.tags);
            }
            if !(other.is_segment && other.id > bump.id && finder.has_left(other.entity, bump.cell))
            {
                finder.meet(other.part(), Part::head(bump.entity), tags);
            }
        }
    }
    for contact in contacts.found.drain(..) {
        match contact {
            Contact::Pair(a, b) => finder.pair(a, b),
            Contact::Scenery(actor, tags) => finder.note(actor, None, tags),
            Contact::Occupants(body, cell, among) => {
                let (tags, _) = finder.kind(body);
                let is_first = scratch.stacks.reach(cell, tags, among);
                let counts =
                    if body.is_segment { TagSet::NONE } else { finder.counts(body.entity) };
                let met = scratch
                    .stacks
                    .reached(&scratch.visitors, cell, is_first)
                    .iter()
                    .chain(scratch.stacks.counted_or_counting(cell, tags, counts));
                for other in met.filter(|other| other.to == cell && among.includes(other.tags)) {
                    finder.pair(body, other.part());
                }
            }
        }
    }
    if finder.library.tables.counted != TagSet::NONE {
        finder.count(&mut scratch.counted);
    }
    let Encounters { touchers, tail_touches, .. } = &mut finder.run.encounters;
    tail_touches.sort_unstable_by_key(|&(owner, tags)| (owner, tags.0));
    tail_touches.dedup();
    let blackboard_of = |entity| finder.blackboards.get(entity).ok();
    let has_moved = |entity| finder.actors.get(entity).is_ok_and(|(_, facts)| facts.moved());
    finder.touchers.settle(
        &finder.library,
        &finder.caches.profiles,
        has_moved,
        blackboard_of,
        touchers,
    );
    contacts.cells.clear();
    (*finder.contacts, *finder.scratch) = (contacts, scratch);
}

impl TouchFinder<'_, '_> {
    fn find_visitors(&self, contacts: &Contacts, Scratch { cells, visitors, .. }: &mut Scratch) {
        let relations = &self.library.tables.relations;
        let matters = |occupants: &Occupants| {
            let others = |me: TagSet| {
                occupants.iter().filter(move |(stamp, count)| stamp.tags != me || *count > 1)
            };
            occupants.iter().any(|(me, _)| {
                others(me.tags).any(|(other, _)| relations.feels(me.tags).meets(other.tags))
            })
        };
        let reached = contacts.found.iter().filter_map(|contact| {
            if let Contact::Occupants(_, cell, _) = contact { Some(*cell) } else { None }
        });
        visitors.clear();
        cells.clear();
        cells.extend(
            self.caches
                .space
                .occupancy
                .shared_cells()
                .filter(|(_, occupants)| matters(occupants))
                .map(|(cell, _)| cell),
        );
        cells.extend(
            contacts
                .cells
                .iter()
                .copied()
                .chain(contacts.bumps.iter().map(|bump| bump.cell))
                .chain(reached),
        );
        if cells.is_empty() {
            return;
        }
        let (least, most) = cells.iter().fold((IVec2::MAX, IVec2::MIN), |(least, most), &cell| {
            (least.min(cell), most.max(cell))
        });
        // The map wound round 64 × 64 bits, which turn most away where the cells are far apart.
        let mut bits = [0_u64; 64];
        cells.iter().for_each(|cell| bits[cell.y as usize % 64] |= 1 << (cell.x as usize % 64));
        let counts = |cell: IVec2| {
            bits[cell.y as usize % 64] >> (cell.x as usize % 64) & 1 == 1 && cells.contains(&cell)
        };
        let reach = if self.library.tables.has_big { limits::CELL_SIZE as i32 } else { 0 };
        let Ok(columns) = self.steppers.contiguous_iter() else { return };
        let sleepers = &self.caches.space.sleepers;
        let skips_paused = !sleepers.is_empty()
            && cells.iter().all(|&cell| sleepers.in_cell(cell).next().is_none());
        for (entities, actors, strides, tags, tails) in columns {
            // Only those in play have facts.
            if skips_paused && entities.first().is_some_and(|&first| !self.actors.contains(first)) {
                continue;
            }
            // For one of the cells that an actor covers, which is so far from its own.
            let mut visit = |row: usize, offset: IVec2| {
                let stride = &strides[row];
                let to = stride.cell() + offset;
                if !(counts(to) || counts(stride.previous_cell() + offset)) {
                    return;
                }
                let (entity, id, tags) = (entities[row], actors[row].id, tags[row].0);
                let from = if self.actors.get(entity).is_ok_and(|(_, facts)| facts.moved()) {
                    stride.previous_cell() + offset
                } else {
                    to
                };
                let been = [to, from]
                    .into_iter()
                    .take(if from == to { 1 } else { 2 })
                    .filter(|&cell| counts(cell));
                visitors.extend(been.map(|cell| Visitor {
                    cell,
                    id,
                    entity,
                    is_segment: false,
                    tags,
                    counts: self.counts(entity),
                    from,
                    to,
                }));
            };
            Stride::each_within(strides, [least - reach, most], |row| {
                visit(row, IVec2::ZERO);
                if reach > 0 {
                    let offsets =
                        self.library.mode(actors[row].mode).mobility().square(IVec2::ZERO);
                    offsets.skip(1).for_each(|offset| visit(row, offset));
                }
            });
            for (row, tail) in tails.into_iter().flatten().enumerate() {
                let (entity, id) = (entities[row], actors[row].id);
                let moved = self.actors.get(entity).is_ok_and(|(_, facts)| facts.moved());
                let segment = |cell, from, to| Visitor {
                    cell,
                    id,
                    entity,
                    is_segment: true,
                    tags: TagSet::TAIL,
                    counts: TagSet::NONE,
                    from,
                    to,
                };
                let under = tail.places().map(Segment::cell).filter(|&cell| counts(cell));
                visitors.extend(under.map(|cell| segment(cell, cell, cell)));
                // Whoever swaps with any other segment then shares a cell with the next.
                if let Some(to) = tail
                    .segments
                    .back()
                    .map(|last| last.cell())
                    .filter(|&to| moved && to != tail.vacated)
                {
                    let been = [tail.vacated, to].into_iter().filter(|&cell| counts(cell));
                    visitors.extend(been.map(|cell| segment(cell, tail.vacated, to)));
                }
            }
        }
        visitors.sort_unstable_by_key(|visitor| {
            let cell = u32::from(visitor.cell.x as u16) << 16 | u32::from(visitor.cell.y as u16);
            u64::from(cell) << 32 | u64::from(visitor.id.0) << 1 | u64::from(visitor.is_segment)
        });
    }

    /// Those who share the cell, or who swapped it for a neighbour.
    fn meet_in_cell(&mut self, group: &[Visitor], stacks: &Stacks) {
        let samples = stacks.sample(group);
        let tails_feel = self.library.tables.relations.tail_feels != TagSet::NONE;
        for me in group.iter().filter(|me| !me.is_segment || tails_feel) {
            for other in samples
                .iter()
                .chain(stacks.counted(me.cell, me.counts))
                .filter(|other| other.entity != me.entity)
            {
                if (me.to == me.cell && other.to == me.cell)
                    || (me.to == other.from && me.from == other.to)
                {
                    self.meet(me.part(), other.part(), other.tags);
                }
            }
        }
    }

    /// Whether an actor's head stepped out of a cell in this tick.
    fn has_left(&self, entity: Entity, cell: IVec2) -> bool {
        self.steppers.get(entity).is_ok_and(|(_, _, stride, ..)| stride.previous_cell() == cell)
            && self.actors.get(entity).is_ok_and(|(_, facts)| facts.moved())
    }

    /// The tags whose touches it counts.
    #[inline]
    fn counts(&self, entity: Entity) -> TagSet {
        if self.library.tables.counted == TagSet::NONE {
            return TagSet::NONE;
        }
        let mode = self.actors.get(entity).ok().map(|(actor, _)| self.library.mode(actor.mode));
        mode.map_or(TagSet::NONE, |mode| self.library.behaviour(mode).counted_touches())
    }

    /// Tells each actor that counts its touches how many it had. Tiles and segments together are one.
    fn count(&mut self, touches: &mut Vec<Touch>) {
        touches.clear();
        touches.extend(
            self.caches.touches.all.iter().filter(|it| self.counts(it.actor) != TagSet::NONE),
        );
        touches.sort_unstable_by_key(|touch| (touch.actor, touch.other));
        for own in touches.chunk_by(|a, b| a.actor == b.actor) {
            let count = |tag: TagSet| {
                let others = own.chunk_by(|a, b| a.other == b.other);
                (tag, others.filter(|same| same.iter().any(|it| it.tags.meets(tag))).count() as u32)
            };
            let counted = self.counts(own[0].actor);
            if let Ok(mut blackboard) = self.blackboards.get_mut(own[0].actor) {
                let counts = &mut blackboard.samples.get_or_insert_default().touches;
                counts.clear();
                counts.extend(counted.indexes().map(TagSet::bit).map(count));
            }
        }
    }

    fn kind(&self, part: Part) -> Kind {
        if part.is_segment {
            return (TagSet::TAIL, TagSet::ALL);
        }
        let blocked_by = |(actor, _): (&Actor, _)| self.library.mode(actor.mode).blocked_by;
        (self.tags_of(part), self.actors.get(part.entity).map_or(TagSet::NONE, blocked_by))
    }

    fn tags_of(&self, part: Part) -> TagSet {
        match part.is_segment {
            true => TagSet::TAIL,
            false => self.tags.get(part.entity).map_or(TagSet::NONE, |tags| tags.0),
        }
    }

    fn pair(&mut self, a: Part, b: Part) {
        self.meet(a, b, self.tags_of(b));
        self.meet(b, a, self.tags_of(a));
    }

    /// One side of a meeting. `tags` are the other's.
    fn meet(&mut self, me: Part, other: Part, tags: TagSet) {
        if me.entity == other.entity || self.caches.space.exceptions.has(me.entity, other.entity) {
            return;
        }
        if !me.is_segment {
            return self.note(me.entity, (!other.is_segment).then_some(other.entity), tags);
        }
        let Ok((actor, _)) = self.actors.get(me.entity) else { return };
        let felt =
            tags & self.library.behaviour(self.library.mode(actor.mode)).noticed_tail_touches();
        if felt != TagSet::NONE {
            self.run.encounters.tail_touches.push((actor.id, felt));
        }
    }

    fn note(&mut self, entity: Entity, other: Option<Entity>, tags: TagSet) {
        let Ok((actor, mut facts)) = self.actors.get_mut(entity) else { return };
        let mode = self.library.mode(actor.mode);
        if !tags.meets(mode.feels) && !facts.has(Facts::FOLLOWED) {
            return;
        }
        *facts |= Facts::TOUCHED;
        self.caches.touches.set_felt(entity, tags);
        self.caches.touches.all.push(Touch { actor: entity, other, tags });
        if let Some(other) = other {
            let asked = tags & self.library.behaviour(mode).noticed_touchers();
            self.touchers.offer(actor.id, other, asked);
        }
    }
}
