//! Steps that push another Cell actor ahead of them.
//!
//! Invariant: a Cell actor moves at most once in a tick, so its cells before and after tell its whole way.

use glam::IVec2;
use sidle_format::{Compass, TagSet};

use super::step::Stepping;
use super::{GridMotor, Table};
use crate::compile::Library;
use crate::model::{Contact, Directions, Facts, Note, Part, toward};
use crate::world::walker::Walker;

/// Where those that may be pushed are. The grid holds no identities, so the tick's first push lists them.
#[derive(Default)]
pub(super) struct Pushables {
    /// Each cell that one covers, with its table and its row, in order of cell.
    places: Vec<([i32; 2], usize, usize)>,
    is_fresh: bool,
}

impl Pushables {
    pub fn expire(&mut self) {
        self.is_fresh = false;
    }

    fn refresh(&mut self, tables: &[Table], library: &Library) {
        if std::mem::replace(&mut self.is_fresh, true) {
            return;
        }
        self.places.clear();
        for (index, table) in tables.iter().enumerate() {
            let modes = table.actors.iter().map(|actor| library.mode(actor.mode));
            for (row, mode) in modes.enumerate().filter(|(_, mode)| mode.pushable) {
                let cells = mode.mobility().square(table.strides[row].cell());
                self.places.extend(cells.map(|cell| (cell.to_array(), index, row)));
            }
        }
        self.places.sort_unstable();
    }

    fn over(&self, cell: IVec2) -> impl Iterator<Item = (usize, usize)> {
        let first = self.places.partition_point(|place| place.0 < cell.to_array());
        let here = self.places[first..].iter().take_while(move |place| place.0 == cell.to_array());
        here.map(|&(_, table, row)| (table, row))
    }
}

impl GridMotor<'_, '_, '_> {
    /// Clears the first direction that a push can, unless an earlier one is free. Gives those that are left to try.
    #[cold]
    pub(super) fn push(
        &mut self,
        tables: &mut [Table],
        index: usize,
        row: usize,
        tries: Directions,
    ) -> Directions {
        let (library, table) = (self.library, &tables[index]);
        let pusher = table.stepping(row, library);
        let walker = pusher.walker(&table.strides[row], &table.poses[row], library, self.context);
        for (earlier, direction) in tries.enumerate() {
            let probe = walker.look(direction, library.map(), self.space);
            if probe.free {
                break;
            }
            if probe.tags.meets(pusher.mode.pushes)
                && let Some((index, row)) =
                    self.find_load(tables, pusher, walker.entered(probe.cell))
                && self.would_give_way(&tables[index], row, walker, direction)
            {
                pusher.note_stops(walker, tries.take(earlier), library, self.space, self.context);
                self.shove(&mut tables[index], row, pusher, direction);
                return toward(Some(direction), true);
            }
        }
        tries
    }

    /// Any will do, since with two the other would block the step.
    fn find_load(
        &mut self,
        tables: &[Table],
        pusher: Stepping,
        cells: impl Iterator<Item = IVec2>,
    ) -> Option<(usize, usize)> {
        self.pushables.refresh(tables, self.library);
        cells.flat_map(|cell| self.pushables.over(cell)).find(|&(index, row)| {
            let table = &tables[index];
            let (actor, facts, stride) = (table.actors[row], table.facts[row], table.strides[row]);
            let has_moved = match facts.has(Facts::STEPPING) {
                true => actor.id < pusher.actor.id && stride.at != stride.from,
                false => facts.has(Facts::DISPLACED),
            };
            actor.id != pusher.actor.id
                && !has_moved
                && !self.space.exceptions.has(pusher.entity, table.entities[row])
                && self.library.mode(actor.mode).stamp.tags.meets(pusher.mode.pushes)
        })
    }

    /// Whether the load could take the step, and the pusher then could too.
    fn would_give_way(
        &mut self,
        table: &Table,
        row: usize,
        pusher: Walker,
        direction: Compass,
    ) -> bool {
        let (library, map) = (self.library, self.library.map());
        let load = table.stepping(row, library);
        let walker = load.walker(&table.strides[row], &table.poses[row], library, self.context);
        let beyond = walker.look(direction, map, self.space);
        // Its first segment would take the cell that it leaves.
        let leaves_a_tail =
            walker.vacating.is_some() && pusher.mobility.blocked_by.meets(TagSet::TAIL);
        if !beyond.free || leaves_a_tail {
            return false;
        }
        self.space.occupancy.lift_square(walker.cell, load.mode);
        self.space.occupancy.put_square(beyond.cell, load.mode);
        let is_free = pusher.look(direction, map, self.space).free;
        self.space.occupancy.lift_square(beyond.cell, load.mode);
        self.space.occupancy.put_square(walker.cell, load.mode);
        is_free
    }

    fn shove(&mut self, table: &mut Table, row: usize, pusher: Stepping, direction: Compass) {
        table.facts[row] = table.facts[row].without(Facts::STEPPING) | Facts::DISPLACED;
        let (load, way) = (table.stepping(row, self.library), toward(Some(direction), true));
        load.step(way, table.row_mut(row), self.library, self.space, self.context);
        self.context.contacts.pushed.insert(load.entity, pusher.actor.id);
        self.context
            .contacts
            .found
            .push(Contact::Pair(Part::head(pusher.entity), Part::head(load.entity)));
        if pusher.followed {
            self.context.journal.note(Note::Pushed(load.mode.stamp.tags & pusher.mode.pushes));
        } else if load.followed {
            self.context.journal.note(Note::WasPushed(direction));
        }
    }
}
