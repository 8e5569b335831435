//! Sorts a map's objects into actors, ground, routes, and those that are left out.

use glam::DVec2;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::classes::{Class, Classes, Role};
use super::editor_map::{EditorMap, Object};
use super::routes::{DrawnRoute, Lines};
use super::selection::{Part, Selection};
use super::warnings::Warnings;
use crate::link::Faults;
use crate::{Access, Catalog, Diagnostic, limits};

/// An object that is an actor.
pub(super) struct ActorObject<'a> {
    pub object: &'a Object,
    pub class: Class<'a>,
    pub route: DrawnRoute<'a>,
}

impl ActorObject<'_> {
    /// Its place and its route, all of which must be on the map.
    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        [self.object.at].into_iter().chain(self.route.points.iter().copied())
    }
}

pub(super) struct Cast<'a> {
    pub actors: Vec<ActorObject<'a>>,
    pub unknown_classes: Warnings,
}

impl<'a> Cast<'a> {
    /// Links the actors' behaviours, whose bodies decide where they stand, and takes the actors
    /// out of the object layers that are to be painted.
    pub fn of(
        map: &'a EditorMap,
        classes: &mut Classes<'a>,
        selections: &mut [Selection],
        catalog: &mut Catalog,
        faults: &mut Faults,
        warnings: &mut Warnings,
    ) -> Result<Self, Diagnostic> {
        let mut roles = Vec::with_capacity(map.objects.len());
        let picked = flags(map, selections, |selection, _| selection.part == Part::Named);
        for (object, is_picked) in map.objects.iter().zip(picked) {
            let is_ground = is_picked && !classes.is_listed(&object.class);
            roles.push(match object.class.is_empty() || is_ground {
                true => Role::Ignored,
                false => classes.role(object, catalog, faults)?,
            });
        }
        for selection in selections.iter_mut().filter(|selection| selection.part != Part::Named) {
            selection.objects.retain(|&index| !matches!(roles[index], Role::Actor(_)));
        }
        catalog.link_pending(faults);

        let lines = Lines::of(&map.objects);
        let mut has_use = flags(map, selections, |_, object| !object.shapes.is_empty());
        for (_, line) in map.objects.iter().flat_map(|object| lines.referred_to(object)) {
            has_use[line] = true;
        }
        let (mut actors, mut waypoints) = (Vec::new(), 0);
        let mut unknown = IndexMap::<&str, (&Object, usize), FxBuildHasher>::default();
        for ((object, role), has_use) in map.objects.iter().zip(roles).zip(has_use) {
            match role {
                Role::Actor(class) => {
                    let route = lines.route_of(object).unwrap_or_else(|trouble| {
                        if catalog[class.behaviour].uses.effects.reads(Access::ROUTE) {
                            let (cause, remedy) = trouble.describe(map.editor);
                            warnings.add(|| object.place.warning(cause).hint(remedy));
                        }
                        DrawnRoute::default()
                    });
                    // Each has a copy of a line that many may share.
                    waypoints += route.points.len();
                    if waypoints > limits::WAYPOINTS {
                        let most = limits::WAYPOINTS;
                        return Err(object
                            .place
                            .error(format!("the limit is {most} waypoints in all")));
                    }
                    actors.push(ActorObject { object, class, route });
                }
                Role::Unknown if !has_use => {
                    unknown.entry(&object.class).or_insert((object, 0)).1 += 1
                }
                Role::Unknown | Role::Ignored => {}
            }
        }
        if let Some(over) = actors.get(limits::POPULATION) {
            return Err(over.object.place.error(limits::too_many()));
        }
        let mut unknown_classes = Warnings::default();
        for (first, count) in unknown.into_values() {
            unknown_classes.add(|| classes.unknown(first, count, map.editor));
        }
        Ok(Self { actors, unknown_classes })
    }
}

/// For each object, whether some selection has it and `counts`.
fn flags(
    map: &EditorMap,
    selections: &[Selection],
    counts: impl Fn(&Selection, &Object) -> bool,
) -> Vec<bool> {
    let mut flags = vec![false; map.objects.len()];
    for selection in selections {
        for &index in &selection.objects {
            flags[index] |= counts(selection, &map.objects[index]);
        }
    }
    flags
}
