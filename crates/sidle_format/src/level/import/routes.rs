//! An object's route: its own line, a line that it refers to, or its array of points.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::editor_map::Object;
use super::names::are_alike;
use crate::{Editor, Property};

/// The property that is the route, where several could be.
pub(super) const ROUTE: &str = "route";

#[derive(Clone, Copy, Default)]
pub(super) struct DrawnRoute<'a> {
    /// Empty if it has none.
    pub points: &'a [DVec2],
    /// Whether the object's own place follows them.
    pub comes_back: bool,
}

/// Why an object that seems meant to have a route has none.
pub(super) enum RouteTrouble<'a> {
    NotALine(u32),
    Several(&'a str, &'a str),
}

impl RouteTrouble<'_> {
    /// The cause and the remedy.
    pub fn describe(&self, editor: Editor) -> (String, String) {
        match self {
            Self::NotALine(id) => (
                format!("its `{ROUTE}` refers to object {id}, and the map has no such line"),
                format!("in {editor}, make it refer to a polyline or a polygon"),
            ),
            Self::Several(one, other) => (
                format!("both `{one}` and `{other}` could be its route, so it has none"),
                format!("in {editor}, rename one of them `{ROUTE}`"),
            ),
        }
    }
}

/// The map's polylines and polygons.
pub(super) struct Lines<'a> {
    objects: &'a [Object],
    by_id: FxHashMap<u32, usize>,
    by_name: FxHashMap<&'a str, usize>,
}

impl<'a> Lines<'a> {
    pub fn of(objects: &'a [Object]) -> Self {
        let lines = || objects.iter().enumerate().rev().filter(|(_, it)| !it.line.is_empty());
        let named = lines().filter(|(_, line)| !line.name.is_empty());
        Self {
            objects,
            by_id: lines().filter_map(|(index, line)| Some((line.id?, index))).collect(),
            by_name: named.map(|(index, line)| (&*line.name, index)).collect(),
        }
    }

    /// The lines that an object's properties refer to, as indexes of objects.
    pub fn referred_to(&self, object: &'a Object) -> impl Iterator<Item = (&'a str, usize)> {
        object.all_properties().filter_map(|(name, value)| {
            let line = match value {
                Property::Object(id) => self.by_id.get(id),
                // Before Tiled had references, objects were asked for by name.
                Property::Text(line) if are_alike(name, ROUTE) => self.by_name.get(&**line),
                _ => None,
            };
            Some((&**name, *line?))
        })
    }

    pub fn route_of(&self, object: &'a Object) -> Result<DrawnRoute<'a>, RouteTrouble<'a>> {
        if !object.line.is_empty() {
            return Ok(DrawnRoute { points: &object.line, comes_back: false });
        }
        let lines = self.referred_to(object).map(|(name, line)| {
            (name, DrawnRoute { points: &self.objects[line].line, comes_back: false })
        });
        let arrays = object
            .point_arrays
            .iter()
            .map(|(name, points)| (&**name, DrawnRoute { points, comes_back: !points.is_empty() }));
        let candidates = Vec::from_iter(lines.chain(arrays));
        if let Some((_, route)) = candidates.iter().find(|(name, _)| are_alike(name, ROUTE)) {
            return Ok(*route);
        }
        let named = object.all_properties().find(|(name, _)| are_alike(name, ROUTE));
        match (named, &*candidates) {
            (Some(&(_, Property::Object(id @ 1..))), _) => Err(RouteTrouble::NotALine(id)),
            (_, [(_, only)]) => Ok(*only),
            (_, [(one, _), (other, _), ..])
                if candidates.iter().any(|(_, route)| !route.points.is_empty()) =>
            {
                Err(RouteTrouble::Several(one, other))
            }
            _ => Ok(DrawnRoute::default()),
        }
    }
}
