//! The way back from an actor to the entry that made it.

use std::ops::Range;

use glam::Vec2;

use crate::{Editor, Place};

/// Enough to find any actor's entry again, without a place stored for each.
///
/// Entries are numbered through `actors`, then an imported map's objects, then `legend`.
pub(in crate::level) struct Origins {
    pub(super) top: Place,
    pub(super) map: Place,
    pub(super) legend: Place,
    /// Where the map was drawn.
    pub(super) editor: Option<Editor>,
    /// How many entries `actors` has.
    pub(super) listed: usize,
    pub(super) objects: Vec<Place>,
    /// The first entry that has each template.
    pub(super) templates: Vec<usize>,
    /// How many actors come before the legend's.
    pub(super) undrawn: usize,
    /// Each entry with a `count`, and the actors that it made.
    pub(super) scattered: Vec<(usize, Range<usize>)>,
}

impl Origins {
    pub fn new(top: &Place, map: Place, editor: Option<Editor>) -> Self {
        let (objects, templates, scattered) = Default::default();
        let (top, legend) = (top.clone(), top.field("legend"));
        Self { top, map, legend, editor, listed: 0, objects, templates, undrawn: 0, scattered }
    }

    pub fn before_legend(&self) -> usize {
        self.listed + self.objects.len()
    }

    pub fn entry(&self, entry: usize) -> Place {
        match (entry.checked_sub(self.listed), entry.checked_sub(self.before_legend())) {
            (_, Some(index)) => self.legend.item(index),
            (Some(index), None) => self.objects[index].clone(),
            (None, None) => self.top.field("actors").item(entry),
        }
    }

    pub fn template(&self, template: usize) -> Place {
        self.templates.get(template).map_or_else(|| self.top.clone(), |&entry| self.entry(entry))
    }

    /// The actors that an imported map's objects are.
    pub fn imported_starts(&self) -> Range<usize> {
        self.undrawn - self.objects.len()..self.undrawn
    }

    /// Where a place is edited, if it is an imported object or a cell of an imported map.
    pub fn editor_of(&self, place: &Place) -> Option<Editor> {
        self.editor.filter(|_| !place.is_inside(&self.top))
    }

    pub fn is_scattered(&self, start: usize) -> bool {
        let later = self.scattered.partition_point(|(_, made)| made.end <= start);
        self.scattered.get(later).is_some_and(|(_, made)| made.contains(&start))
    }

    pub fn start(&self, start: usize, at: Vec2) -> Place {
        if start >= self.undrawn {
            return self.map.item(at.y as usize).character(at.x as usize);
        }
        let entry = match self.scattered.iter().rfind(|(_, made)| made.start <= start) {
            Some((entry, made)) if made.contains(&start) => *entry,
            Some((entry, made)) => entry + 1 + start - made.end,
            None => start,
        };
        self.entry(entry).field("at")
    }
}
