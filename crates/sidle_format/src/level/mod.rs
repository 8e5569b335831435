//! A level: its map, its behaviours, and where each actor starts.

mod entries;
mod file;
mod footprint;
#[cfg(feature = "import")]
mod import;
mod imported;
mod map_source;
mod rows;
mod scatter;
mod turn;

use std::sync::Arc;

use glam::Vec2;

use self::entries::{ActorEntries, Origins, Placed};
pub(crate) use self::file::LevelFile;
pub use self::file::Point;
#[cfg(feature = "import")]
pub use self::import::{ClassContents, LayerContents, MapContents};
use self::imported::Imported;
pub use self::imported::{Editor, MapObject, Property};
use self::map_source::MapSource;
use crate::language::Declared;
use crate::link::{Faults, Resolver};
use crate::text::parse;
use crate::{
    ActorName, BehaviourId, Catalog, Compass, Diagnostics, Ends, Loader, Map, Number,
    OtherBuiltIns, Param, ParamSpec, Place, Ref, Source, StandIns, StateId, Table, Target,
    TemplateId, Value, limits,
};

/// A level that has been checked and is ready to run. Cheap to clone.
#[derive(Clone)]
pub struct Level {
    place: Place,
    name: Arc<str>,
    map: Arc<Map>,
    /// The map is a host's, and not the file's.
    has_other_map: bool,
    catalog: Arc<Catalog>,
    seed: u64,
    turn_ticks: Option<u32>,
    templates: Arc<Vec<Template>>,
    starts: Arc<Vec<Start>>,
    origins: Arc<Origins>,
    imported: Arc<Imported>,
    stand_ins: Option<Arc<StandIns>>,
}

/// All that a level says about an actor but its name and place. Actors that are alike share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    /// What it is.
    pub behaviour: Ref<BehaviourId>,
    /// The way that it faces at first.
    pub facing: Compass,
    /// Its overrides of the behaviour's params.
    pub params: Table<Ref<Param>, Number>,
    /// Its waypoints.
    pub route: Vec<Point>,
    /// What it does at the last of them.
    pub ends: Ends,
    /// What `Parent` means to it.
    pub parent: Option<Ref<ActorName>>,
    /// The state that it starts in, if not the first.
    pub state: Option<Ref<StateId>>,
    /// What `Player` means to it.
    pub player: Option<Box<Target>>,
    /// How a body is thrown.
    pub velocity: Option<Point>,
    /// Whether the level gives it a name.
    pub named: bool,
}

impl Template {
    /// The value of each of its behaviour's own params.
    pub fn param_values(&self, catalog: &Catalog) -> Vec<Number> {
        let mut values: Vec<_> =
            catalog[self.behaviour.id].params.iter().map(|param| param.value).collect();
        for (param, value) in self.params.iter() {
            if let Param::Own(index) = param.id {
                values[index] = *value;
            }
        }
        values
    }

    /// What one of its behaviour's numbers is at the start.
    pub fn number(&self, value: &Value, catalog: &Catalog) -> Number {
        value.given(|param| {
            let usual = match param {
                Param::Own(index) => catalog[self.behaviour.id].params.get(index),
                Param::Shared(index) => catalog.shared().get(index),
            };
            let given =
                self.params.iter().find(|(key, _)| key.id == param).map(|(_, value)| *value);
            given.or(usual.map(|param| param.value)).unwrap_or_default()
        })
    }

    /// The state that it starts in.
    pub fn first_state(&self) -> StateId {
        self.state.as_ref().map_or_else(StateId::default, |state| state.id)
    }
}

/// One actor at tick 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Start {
    /// Where it is.
    pub at: Vec2,
    /// What it is.
    pub template: TemplateId,
    /// What it is called.
    pub name: ActorName,
}

impl Level {
    /// Ticks a second, where a level doesn't say.
    pub const TICK_RATE: u32 = 50;

    pub(crate) fn read(
        source: &Source,
        loader: &Loader,
        seed: Option<u64>,
    ) -> Result<Self, Diagnostics> {
        let mut file: LevelFile = parse(source)?;
        let (top, mut faults) = (Place::top(source), Faults::default());
        let mut catalog = catalog(&mut file, &top, loader, &mut faults)?;
        let ticks = |seconds| turn::ticks(seconds, catalog.tick_rate(), &top.field("turn"));
        let turn_ticks = file.turn.map(ticks).transpose()?;
        let map_source = MapSource::of(&mut file, &top, loader, &mut catalog, &mut faults)?;
        let drawing = rows::read(&map_source, &file, &top, &mut catalog, &mut faults);
        let seed = seed.unwrap_or(file.seed);
        let origins = Origins::new(&top, map_source.place.clone(), map_source.editor);
        let (listed, objects) = (file.actors, map_source.objects);
        let legend = file.legend.0.into_iter().map(|(_, actor)| actor).collect();
        let mut entries =
            ActorEntries::link(listed, objects, legend, origins, &mut catalog, &mut faults);
        catalog.link_pending(&mut faults);
        faults.check()?;
        entries.settle(&mut catalog, &mut faults);
        catalog.check_shared_are_known(&top.field("shared"), &mut faults);
        faults.check()?;
        let (map, legend_cells) =
            drawing.ok_or_else(|| map_source.place.error("this map can't be used"))?;
        entries::check_routes(&map, &catalog, &top.field("routes"), &mut faults);
        faults.check()?;
        let Placed { templates, footprints, starts, origins } =
            entries.place(&map, &legend_cells, seed, &catalog, &mut faults)?;
        let imported = Arc::new(map_source.imported.named(&starts[origins.imported_starts()]));
        let (map, catalog, origins) = (Arc::new(map), Arc::new(catalog), Arc::new(origins));
        let (templates, starts) = (templates.into(), starts.into());
        let level = Self {
            name: catalog.resolver.path_in_project(source.path()).into(),
            place: top,
            map,
            has_other_map: false,
            catalog,
            seed,
            turn_ticks,
            templates,
            starts,
            origins,
            imported,
            stand_ins: None,
        };
        entries::check_parents(&level, &mut faults);
        footprint::check(&level, &footprints, &mut faults);
        rows::check_set_tiles(&level, &mut faults);
        faults.check().map(|()| level)
    }

    pub(crate) fn empty(resolver: Resolver, tick_rate: u32) -> Self {
        let place = Place::top(&Source::new("", ""));
        Self {
            map: Arc::new(Map::open()),
            catalog: Arc::new(Catalog::new(
                resolver,
                tick_rate.clamp(1, limits::TICK_RATE),
                Vec::new(),
            )),
            seed: 0,
            turn_ticks: None,
            name: "".into(),
            templates: Arc::default(),
            starts: Arc::default(),
            stand_ins: None,
            has_other_map: false,
            origins: Arc::new(Origins::new(&place, place.clone(), None)),
            imported: Arc::default(),
            place,
        }
    }

    /// The level's file.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// What saved games know it by: its path from the project's folder, wherever that is.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the two are clones of one level, with no change to either since.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.catalog, &other.catalog)
            && Arc::ptr_eq(&self.map, &other.map)
            && Arc::ptr_eq(&self.starts, &other.starts)
    }

    /// The same file, read again with other built-in behaviours.
    pub fn with_built_ins(&self, others: OtherBuiltIns) -> Result<Self, Diagnostics> {
        let resolver = self.catalog.resolver.with_built_ins(others);
        let level = match self.place.source().text() {
            "" => Self::empty(resolver, self.tick_rate()),
            _ => Self::read(self.place.source(), &resolver.loader, Some(self.seed))?,
        };
        Ok(Self { map: Arc::clone(&self.map), stand_ins: self.stand_ins.clone(), ..level })
    }

    /// What its custom words come to where no host has defined them. With `None`, that is an error.
    pub fn stand_ins(&self) -> Option<&StandIns> {
        self.stand_ins.as_deref()
    }

    /// `place` is what an error in them should point at.
    pub(crate) fn standing_in(
        self,
        stand_ins: Option<StandIns>,
        place: &Place,
    ) -> Result<Self, crate::Diagnostic> {
        stand_ins.iter().try_for_each(|all| all.check(&self.catalog, place))?;
        Ok(Self { stand_ins: stand_ins.map(Arc::new), ..self })
    }

    /// Whether one of [`Self::starts`] is placed by the seed, as one of a `count`.
    pub fn is_scattered(&self, start: usize) -> bool {
        self.origins.is_scattered(start)
    }

    /// The ground.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// Whether it is on ground that it was [given](Self::with_map), and not its file's.
    pub fn has_other_map(&self) -> bool {
        self.has_other_map
    }

    /// The same level on other ground, such as a host's own tile map.
    pub fn with_map(self, map: impl Into<Arc<Map>>) -> Self {
        Self { map: map.into(), has_other_map: true, ..self }
    }

    /// On the ground that an earlier version was [given](Self::with_map), unless this one has been given its own.
    /// The tiles keep their tags by name.
    ///
    /// # Errors
    /// When that makes too many tags.
    pub fn keeping_map_of(mut self, earlier: &Self) -> Result<Self, Diagnostics> {
        if !earlier.has_other_map || self.has_other_map {
            return Ok(self);
        }
        let mut kinds = earlier.map.kinds().to_vec();
        for tile in &mut kinds {
            let names = earlier.catalog.tag_names(tile.tags);
            tile.tags =
                names.map(|name| self.catalog_mut().require_tag(name)).collect::<Result<_, _>>()?;
        }
        let map = &earlier.map;
        let map = Map::new(map.size().x as usize, kinds, map.cells().to_vec(), map.wraps())
            .and_then(|copy| copy.with_origin(map.origin()));
        Ok(self.with_map(map.unwrap_or_else(Map::open)))
    }

    /// The same ground and behaviours, with nobody placed.
    pub fn without_actors(&self) -> Self {
        let place = Place::top(&Source::new(self.place.source().path(), ""));
        let (templates, starts, imported) = Default::default();
        Self { place, templates, starts, imported, ..self.clone() }
    }

    /// Its behaviours and names.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Its behaviours and names, to add to.
    pub fn catalog_mut(&mut self) -> &mut Catalog {
        Arc::make_mut(&mut self.catalog)
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.catalog.tick_rate()
    }

    /// How many ticks a turn lasts, if the level is turn-based. At least 1.
    pub fn turn_ticks(&self) -> Option<u32> {
        self.turn_ticks
    }

    /// What scattering and every random stream start from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The kinds of actor that it places, in the order of [`TemplateId`].
    pub fn templates(&self) -> &[Template] {
        &self.templates
    }

    /// Its actors, in actor order.
    pub fn starts(&self) -> &[Start] {
        &self.starts
    }

    /// The behaviour of one of [`Self::starts`].
    #[inline]
    pub fn behaviour_of(&self, start: &Start) -> BehaviourId {
        self.templates[start.template.index()].behaviour.id
    }

    /// Where the file places one of [`Self::starts`].
    pub fn place_of(&self, start: usize) -> Place {
        self.origins.start(start, self.starts.get(start).map_or(Vec2::ZERO, |start| start.at))
    }

    /// The first entry of the file that has one of [`Self::templates`].
    pub fn place_of_template(&self, template: TemplateId) -> Place {
        self.origins.template(template.index())
    }
}

impl AsRef<Level> for Level {
    fn as_ref(&self) -> &Level {
        self
    }
}

fn catalog(
    file: &mut LevelFile,
    top: &Place,
    loader: &Loader,
    faults: &mut Faults,
) -> Result<Catalog, Diagnostics> {
    let tick_rate = file.tick_rate.unwrap_or(Number::whole(Level::TICK_RATE as i32));
    if !tick_rate.is_whole() || !(1..=i64::from(limits::TICK_RATE)).contains(&tick_rate.truncated())
    {
        let message = format!(
            "{tick_rate} is out of range: tick_rate is a whole number from 1 to {}",
            limits::TICK_RATE
        );
        return Err(top.field("tick_rate").error(message).into());
    }
    let mut resolver = Resolver::beside(top.source().path(), loader);
    let mut written = Vec::new();
    for (index, (name, behaviour)) in std::mem::take(&mut file.behaviours.0).into_iter().enumerate()
    {
        let place = top.field("behaviours").item(index);
        resolver.put(name.to_string(), behaviour, place.clone());
        written.push((name, place));
    }
    let share = |(index, (name, value)): (usize, &(Declared<_>, Number))| {
        ParamSpec::new(name, *value, top.field("shared").item(index))
    };
    let shared = file.shared.iter().enumerate().map(share).collect();
    let mut catalog = Catalog::new(resolver, tick_rate.truncated() as u32, shared);
    catalog.set_routes(std::mem::take(&mut file.routes));
    for (name, place) in written {
        catalog.declare(&name, &place, faults);
    }
    Ok(catalog)
}
