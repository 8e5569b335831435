//! Turns a level's `actors` and `legend` into named actors, in actor order.

use std::sync::Arc;

use glam::{IVec2, Vec2};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::file::{ActorFile, Point};
use super::footprint::Footprint;
use super::rows::Mark;
use super::scatter::{Scatter, scatter};
use super::{Start, Template};
use crate::link::{Faults, Scope};
use crate::{
    ActorName, Catalog, Diagnostics, Map, Number, Place, Stream, Table, Target, TemplateId,
    cell_of, limits,
};

enum Spot {
    At(Point),
    Scattered {
        count: usize,
        area: Option<Box<(Point, Point)>>,
    },
    /// Wherever its character stands in the map.
    Drawn,
}

struct Entry {
    template: TemplateId,
    name: ActorName,
    spot: Spot,
}

pub(super) struct Cast {
    top: Place,
    templates: Vec<(Template, Place)>,
    /// Those of `actors`, then those of `legend`.
    entries: Vec<Entry>,
    listed: usize,
}

impl Cast {
    pub fn link(
        actors: Vec<ActorFile>,
        legend: Table<char, ActorFile>,
        top: &Place,
        catalog: &mut Catalog,
        faults: &mut Faults,
    ) -> Self {
        let mut cast = Self {
            top: top.clone(),
            templates: Vec::new(),
            entries: Vec::new(),
            listed: actors.len(),
        };
        let mut seen = IndexSet::with_hasher(FxBuildHasher);
        for (index, actor) in
            actors.into_iter().chain(legend.0.into_iter().map(|(_, actor)| actor)).enumerate()
        {
            let spot = cast.spot(&actor, index, faults);
            let name = catalog.name(actor.name.as_deref().unwrap_or(&actor.behaviour.text));
            let ActorFile { behaviour, facing, params, route, state, player, velocity, .. } = actor;
            let template = Template {
                behaviour,
                facing,
                params,
                route,
                state,
                player,
                velocity,
                named: actor.name.is_some(),
            };
            let (id, is_new) = seen.insert_full(template);
            if is_new {
                let place = cast.place_of(index);
                cast.templates
                    .push((link_template(seen[id].clone(), &place, catalog, faults), place));
            }
            cast.entries.push(Entry { template: TemplateId::new(id), name, spot });
        }
        cast
    }

    fn place_of(&self, entry: usize) -> Place {
        match entry.checked_sub(self.listed) {
            Some(index) => self.top.field("legend").item(index),
            None => self.top.field("actors").item(entry),
        }
    }

    fn spot(&self, actor: &ActorFile, entry: usize, faults: &mut Faults) -> Spot {
        let mut refuse =
            |field, message: &str| faults.add(|| self.place_of(entry).field(field).error(message));
        if actor.name.as_deref() == Some("") {
            refuse("name", "a name can't be empty");
        }
        if entry >= self.listed {
            let given = [
                ("at", actor.at.is_some()),
                ("count", actor.count.is_some()),
                ("area", actor.area.is_some()),
            ];
            for (field, _) in given.into_iter().filter(|(_, given)| *given) {
                refuse(
                    field,
                    &format!(
                        "`{field}` belongs in `actors`: the map says where a legend's actors are"
                    ),
                );
            }
            return Spot::Drawn;
        }
        if actor.tile.is_some() {
            refuse(
                "tile",
                "`tile` belongs in `legend`: a listed actor stands on whatever the map has",
            );
        }
        match (actor.at, actor.count) {
            (Some(_), Some(_)) => {
                refuse("count", "`count` takes the place of `at`: keep one of the two")
            }
            (Some(_), None) if actor.area.is_some() => {
                refuse("area", "`area` goes with `count`, not with `at`")
            }
            (Some(at), None) => return Spot::At(at),
            (None, Some(count)) if count.is_whole() && count >= Number::ZERO => {
                let count = usize::try_from(count.truncated()).unwrap_or(usize::MAX);
                return Spot::Scattered { count, area: actor.area.clone() };
            }
            (None, Some(count)) => refuse(
                "count",
                &format!("{count} is out of range: it must be a whole number, 0 or more"),
            ),
            (None, None) => refuse(
                "at",
                "missing field `at`: an actor needs `at: (x, y)`, or a `count` to scatter",
            ),
        }
        Spot::Drawn
    }

    /// Links what may name a behaviour's params, once those are settled.
    pub fn link_players(&mut self, catalog: &mut Catalog, faults: &mut Faults) {
        for (template, place) in &mut self.templates {
            if template.velocity.is_some() && catalog[template.behaviour.id].body.is_cell() {
                faults.add(|| {
                    place.field("velocity").error(format!(
                        "`velocity` throws a body, and `{}` is a `Cell`",
                        template.behaviour
                    ))
                });
            }
            if let Some(player) = &mut template.player {
                Scope::new(catalog, template.behaviour.id, faults)
                    .target(player, &place.field("player"));
                template.player.take_if(|player| **player == Target::Player);
            }
        }
    }

    pub fn place(
        self,
        map: &Map,
        marks: &[Mark],
        seed: u64,
        catalog: &Catalog,
        faults: &mut Faults,
    ) -> Result<Placed, Diagnostics> {
        let footprints: Vec<_> =
            self.templates.iter().map(|(template, _)| Footprint::of(template, catalog)).collect();
        self.check_population(marks, &footprints, faults);
        self.check_points(map, &footprints, faults);
        let mut namer = self.reserve_names(catalog, faults);
        faults.check()?;

        let (mut starts, mut scatters, mut origins) = (Vec::new(), Vec::new(), Origins::default());
        let mut add = |starts: &mut Vec<Start>, index: usize, at: Vec2| {
            let Entry { template, name, .. } = self.entries[index];
            starts.push(Start { at, template, name: namer.next(index, name) });
        };
        for (index, entry) in self.entries[..self.listed].iter().enumerate() {
            match &entry.spot {
                Spot::At(at) => add(&mut starts, index, at.to_vec2()),
                Spot::Scattered { count, area } => {
                    let range = starts.len()..starts.len() + count;
                    range.clone().for_each(|_| add(&mut starts, index, Vec2::NAN));
                    let ordinal = starts.get(range.start).map_or(0, |first| first.name.ordinal);
                    let stream = Stream::new(!seed, catalog.stem(entry.name.stem), ordinal);
                    let corners = area.as_deref().map_or(map.corners(), |&(a, b)| corners(a, b));
                    origins.scattered.push((index, range.clone()));
                    scatters.push(Scatter {
                        range,
                        corners,
                        stream,
                        place: self.place_of(index).field("count"),
                    });
                }
                Spot::Drawn => {}
            }
        }
        origins.listed = starts.len();
        for mark in marks {
            add(&mut starts, self.listed + mark.entry as usize, mark.cell.as_vec2());
        }
        scatter(&mut starts, scatters, map, &footprints, faults);
        faults.check()?;
        Ok((
            self.templates.into_iter().map(|(template, _)| template).collect(),
            starts.into(),
            origins,
        ))
    }

    fn check_population(&self, marks: &[Mark], footprints: &[Footprint], faults: &mut Faults) {
        let listed =
            self.entries[..self.listed].iter().enumerate().map(|(index, entry)| match entry.spot {
                Spot::Scattered { count, .. } => (index, count),
                _ => (index, 1),
            });
        let mut total = 0_usize;
        let over = listed
            .chain(marks.iter().map(|mark| (self.listed + mark.entry as usize, 1)))
            .find(|&(index, count)| {
                let each = footprints[self.entries[index].template.index()].tail.saturating_add(1);
                total = total.saturating_add(count.saturating_mul(each));
                total > limits::POPULATION
            });
        if let Some((index, _)) = over {
            faults.add(|| self.place_of(index).field("count").error(limits::too_many()));
        }
    }

    fn check_points(&self, map: &Map, footprints: &[Footprint], faults: &mut Faults) {
        let mut check = |point: Point, whole: bool, place: &dyn Fn() -> Place| {
            if map.tile(cell_of(point.to_vec2())).is_none() {
                let IVec2 { x, y } = map.corners().1;
                faults.add(|| {
                    place()
                        .error(format!("{point} is outside the map"))
                        .hint(format!("cells run from (0, 0) to ({x}, {y})"))
                });
            } else if whole && !point.is_whole() {
                faults.add(|| {
                    place()
                        .error(format!("{point} is not a cell"))
                        .hint("only a body's place may be fractional")
                });
            }
        };
        for (index, entry) in self.entries.iter().enumerate() {
            match &entry.spot {
                Spot::At(at) => {
                    check(*at, footprints[entry.template.index()].radius.is_none(), &|| {
                        self.place_of(index).field("at")
                    })
                }
                Spot::Scattered { area: Some(area), .. } => {
                    for (corner, point) in [area.0, area.1].into_iter().enumerate() {
                        check(point, true, &|| self.place_of(index).field("area").item(corner));
                    }
                }
                _ => {}
            }
        }
        for ((template, place), footprint) in self.templates.iter().zip(footprints) {
            for (index, point) in template.route.iter().enumerate() {
                check(*point, footprint.radius.is_none(), &|| place.field("route").item(index));
            }
        }
    }

    fn reserve_names(&self, catalog: &Catalog, faults: &mut Faults) -> Namer {
        let mut namer = Namer { unused: vec![false; self.entries.len()], ..Namer::default() };
        for (index, entry) in self.entries.iter().enumerate() {
            namer.unused[index] = self.templates[entry.template.index()].0.named;
            if namer.unused[index] && !namer.given.insert(entry.name) {
                let name = catalog.actor_name(entry.name);
                faults.add(|| {
                    self.place_of(index)
                        .field("name")
                        .error(format!("duplicate name `{name}`"))
                        .hint("each actor needs a name of its own")
                });
            }
        }
        namer
    }
}

type Placed = (Arc<[Template]>, Arc<[Start]>, Origins);

fn corners(a: Point, b: Point) -> (IVec2, IVec2) {
    let (a, b) = (cell_of(a.to_vec2()), cell_of(b.to_vec2()));
    (a.min(b), a.max(b))
}

fn link_template(
    mut template: Template,
    place: &Place,
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> Template {
    if let Some(id) = catalog.declare(&template.behaviour.text, &place.field("behaviour"), faults) {
        template.behaviour.id = id;
        catalog.overrides(
            id,
            &mut template.params,
            |number| Some(*number),
            &place.field("params"),
            faults,
        );
        if let Some(state) = &mut template.state {
            state.id = Scope::new(catalog, id, faults).state(&state.text, &place.field("state"));
        }
    }
    template
}

/// Numbers the actors of each stem, passing over the names that the level gives.
#[derive(Default)]
struct Namer {
    given: FxHashSet<ActorName>,
    /// For each entry, whether it has a given name that no actor has taken yet.
    unused: Vec<bool>,
    last: FxHashMap<crate::StemId, u32>,
}

impl Namer {
    fn next(&mut self, entry: usize, name: ActorName) -> ActorName {
        if std::mem::take(&mut self.unused[entry]) {
            return name;
        }
        let ordinal = self.last.entry(name.stem).or_default();
        loop {
            *ordinal += 1;
            let numbered = ActorName { ordinal: *ordinal, ..name };
            if !self.given.contains(&numbered) {
                return numbered;
            }
        }
    }
}

/// Enough to find any actor's entry again, without a place stored for each.
#[derive(Default)]
pub(super) struct Origins {
    /// How many actors come from `actors`.
    listed: usize,
    /// Each entry with a `count`, and the actors that it made.
    scattered: Vec<(usize, std::ops::Range<usize>)>,
}

impl Origins {
    pub fn place_of(&self, start: usize, at: Vec2, top: &Place) -> Place {
        if start >= self.listed {
            return top.field("map").item(at.y as usize).character(at.x as usize);
        }
        let entry = match self.scattered.iter().rfind(|(_, made)| made.start <= start) {
            Some((entry, made)) if made.contains(&start) => *entry,
            Some((entry, made)) => entry + 1 + start - made.end,
            None => start,
        };
        top.field("actors").item(entry).field("at")
    }
}
