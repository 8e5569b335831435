//! A level's `routes`, which entries and spawns ask for by name.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Catalog;
use crate::language::Declared;
use crate::link::Faults;
use crate::{Place, Point, Ref, RouteId, Table};

pub(super) type Routes = Arc<IndexMap<String, Vec<Point>, FxBuildHasher>>;

impl Catalog {
    /// The level's `routes`, in the order of [`RouteId`].
    pub fn routes(&self) -> impl Iterator<Item = (&str, &[Point])> {
        let routes = self.routes.iter().flat_map(|routes| routes.iter());
        routes.map(|(name, points)| (name.as_str(), points.as_slice()))
    }

    /// The points of one of them.
    pub fn route(&self, id: RouteId) -> &[Point] {
        let route = self.routes.as_ref().and_then(|routes| routes.get_index(id.index()));
        route.map_or(&[], |(_, points)| points)
    }

    pub(crate) fn set_routes(&mut self, routes: Table<Declared<RouteId>, Vec<Point>>) {
        self.routes = Some(Arc::new(
            routes.0.into_iter().map(|(name, points)| (name.to_string(), points)).collect(),
        ));
    }

    pub(crate) fn link_route(
        &self,
        name: &mut Ref<RouteId>,
        place: impl Fn() -> Place,
        faults: &mut Faults,
    ) {
        let Some(routes) = &self.routes else { return };
        let index = routes.get_index_of(&*name.text).unwrap_or_else(|| {
            faults.add(|| {
                let remedy = format!("give the level `routes: {{ {:?}: [(x, y), …] }}`", name.text);
                let error = place().error(format!("unknown route `{name}`")).hint(remedy);
                error.suggest(&name.text, routes.keys().map(String::as_str))
            });
            routes.len()
        });
        name.id = RouteId::new(index);
    }
}
