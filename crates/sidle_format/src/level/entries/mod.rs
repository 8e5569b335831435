//! Turns a level's `actors`, imported objects and `legend` into named actors, in actor order.
//!
//! A level may list a great many, so a place is made only for an entry that is at fault.

mod location;
mod namer;
mod origins;
mod placing;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use self::location::Location;
pub(super) use self::origins::Origins;
pub(super) use self::placing::Placed;
use super::Template;
use super::file::{ActorFile, LevelFile};
use crate::link::{Faults, Override, Scope};
use crate::{ActorName, Catalog, Number, Param, Place, Ref, Target, TemplateId};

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
        file: LevelFile,
        objects: Vec<(ActorFile, Place)>,
        mut origins: Origins,
        catalog: &mut Catalog,
        faults: &mut Faults,
    ) -> Self {
        let imported: Vec<_>;
        (imported, origins.objects) = objects.into_iter().unzip();
        origins.listed = file.actors.len();
        let legend = file.legend.0.into_iter().map(|(_, actor)| actor);
        let mut entries = Vec::with_capacity(origins.before_legend() + legend.len());
        let mut templates = IndexSet::with_hasher(FxBuildHasher);
        for (index, actor) in file.actors.into_iter().chain(imported).chain(legend).enumerate() {
            let in_legend = index >= origins.before_legend();
            let location = Location::of(&actor, in_legend, || origins.entry(index), faults);
            let name = catalog.name(actor.name.as_deref().unwrap_or(&actor.behaviour.text));
            let ActorFile { behaviour, facing, params, route, state, player, velocity, .. } = actor;
            let named = actor.name.is_some();
            let template =
                Template { behaviour, facing, params, route, state, player, velocity, named };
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
            if template.velocity.is_some() && catalog[behaviour].body.is_cell() {
                let name = &template.behaviour;
                let message = format!("`velocity` throws a body, and `{name}` is a `Cell`");
                faults.add(|| place().field("velocity").error(message));
            }
            if let Some(player) = &mut template.player {
                Scope::new(catalog, behaviour, faults).player(player, &place().field("player"));
                template.player.take_if(|player| **player == Target::Player);
            }
        }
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
    catalog.link_keys(id, &mut template.params, || place().field("params"), faults);
    if let Some(state) = &mut template.state {
        state.id = Scope::new(catalog, id, faults).state(&state.text, &place().field("state"));
    }
}
