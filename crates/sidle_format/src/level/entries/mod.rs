//! Turns a level's `actors`, imported objects and `legend` into named actors, in actor order.
//!
//! A level may list a great many, so a place is made only for an entry that is at fault.

mod location;
mod namer;
mod origins;
mod placing;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::location::Location;
pub(super) use self::origins::Origins;
pub(super) use self::placing::{Placed, check_routes};
use super::Template;
use super::file::ActorFile;
use crate::link::{Faults, Override, Scope};
use crate::{ActorName, Catalog, Level, Number, Param, Place, Ref, Route, Target, TemplateId};

struct Entry {
    template: TemplateId,
    name: ActorName,
    location: Location,
}

pub(super) struct ActorEntries {
    templates: Vec<Template>,
    entries: Vec<Entry>,
    origins: Origins,
}

impl ActorEntries {
    pub fn link(
        listed: Vec<ActorFile>,
        objects: Vec<(ActorFile, Place)>,
        legend: Vec<ActorFile>,
        mut origins: Origins,
        catalog: &mut Catalog,
        faults: &mut Faults,
    ) -> Self {
        let imported: Vec<_>;
        (imported, origins.objects) = objects.into_iter().unzip();
        origins.listed = listed.len();
        let mut entries = Vec::with_capacity(origins.before_legend() + legend.len());
        let mut templates = IndexSet::with_hasher(FxBuildHasher);
        for (index, actor) in listed.into_iter().chain(imported).chain(legend).enumerate() {
            let in_legend = index >= origins.before_legend();
            let location = Location::of(&actor, in_legend, || origins.entry(index), faults);
            let name = catalog.name(actor.name.as_deref().unwrap_or(&actor.behaviour.text));
            let ActorFile {
                behaviour, facing, params, ends, parent, state, player, velocity, ..
            } = actor;
            let route = match actor.route {
                Route::Points(points) => points,
                Route::Named(mut name) => {
                    catalog.link_route(&mut name, || origins.entry(index).field("route"), faults);
                    catalog.route(name.id).to_vec()
                }
            };
            let named = actor.name.is_some();
            let template = Template {
                behaviour,
                facing: facing.unwrap_or_default(),
                params,
                route,
                ends: ends.unwrap_or_default(),
                parent,
                state,
                player,
                velocity,
                named,
            };
            let (id, is_new) = templates.insert_full(template);
            origins.templates.extend(is_new.then_some(index));
            entries.push(Entry { template: TemplateId::new(id), name, location });
        }
        let mut templates = Vec::from_iter(templates);
        for (id, template) in templates.iter_mut().enumerate() {
            link_names(template, || origins.template(id), catalog, faults);
        }
        Self { templates, entries, origins }
    }

    /// Checks a table of entries like the legend's, and places nobody.
    #[cfg(feature = "import")]
    pub fn check_legend(
        legend: Vec<ActorFile>,
        table: &Place,
        catalog: &mut Catalog,
        faults: &mut Faults,
    ) -> Result<(), crate::Diagnostics> {
        let origins = Origins { legend: table.clone(), ..Origins::new(table, table.clone(), None) };
        let mut entries = Self::link(Vec::new(), Vec::new(), legend, origins, catalog, faults);
        catalog.link_pending(faults);
        faults.check()?;
        entries.settle(catalog, faults);
        faults.check()
    }

    /// Checks and links what depends on a behaviour's body and params, once those are settled.
    pub fn settle(&mut self, catalog: &mut Catalog, faults: &mut Faults) {
        for (id, template) in self.templates.iter_mut().enumerate() {
            let (behaviour, place) = (template.behaviour.id, || self.origins.template(id));
            let given = |(key, value): &(Ref<Param>, Number)| Override {
                param: key.id,
                value: Some(*value),
            };
            let overrides = template.params.iter().map(given);
            catalog.check_start(behaviour, overrides, || place().field("params"), faults);
            if template.velocity.is_some() {
                catalog.check_thrown(behaviour, || place().field("velocity"), faults);
            }
            if let Some(player) = &mut template.player {
                Scope::new(catalog, behaviour, faults).player(player, &place().field("player"));
                template.player.take_if(|player| **player == Target::Player);
            }
        }
    }
}

/// Refuses a `parent` that names none of the level's actors.
pub(super) fn check_parents(level: &Level, faults: &mut Faults) {
    if level.templates().iter().all(|template| template.parent.is_none()) {
        return;
    }
    let names: FxHashSet<_> = level.starts().iter().map(|start| start.name).collect();
    for (id, template) in level.templates().iter().enumerate() {
        let Some(parent) = template.parent.as_ref().filter(|it| !names.contains(&it.id)) else {
            continue;
        };
        faults.add(|| {
            let place = level.place_of_template(TemplateId::new(id)).field("parent");
            let firsts = level.starts().iter().filter(|start| start.name.ordinal == 1);
            let error = place.error(format!("unknown actor `{parent}`"));
            let error = error.hint(format!("give an actor `name: {:?}`", parent.text));
            error.suggest(&parent.text, firsts.map(|start| level.catalog().stem(start.name.stem)))
        });
    }
}

fn link_names(
    template: &mut Template,
    place: impl Fn() -> Place,
    catalog: &mut Catalog,
    faults: &mut Faults,
) {
    let name = &template.behaviour.text;
    let known = catalog.behaviour_named(name);
    let Some(id) = known.or_else(|| catalog.declare(name, &place().field("behaviour"), faults))
    else {
        return;
    };
    template.behaviour.id = id;
    if let Some(parent) = &mut template.parent {
        parent.id = catalog.name(&parent.text);
    }
    catalog.link_keys(id, &mut template.params, || place().field("params"), faults);
    if let Some(state) = &mut template.state {
        state.id = Scope::new(catalog, id, faults).state(&state.text, &place().field("state"));
    }
}
