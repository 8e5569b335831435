//! Turns the objects that are actors into entries like those of `actors`.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cast::ActorObject;
use super::editor_map::Object;
use super::names::{are_alike, nearly_spells, normalized};
use super::paint::PixelGrid;
use super::routes::ROUTE;
use super::warnings::Warnings;
use crate::level::file::ActorFile;
use crate::link::Faults;
use crate::{
    Behaviour, BehaviourId, Catalog, Compass, Diagnostic, Editor, Ends, Motor, Number, Place,
    Point, Property, Route,
};

pub(super) struct EntryMaker<'a> {
    pub editor: Editor,
    pub grid: &'a PixelGrid,
    pub catalog: &'a Catalog,
}

impl EntryMaker<'_> {
    pub fn entries(
        &self,
        actors: &[ActorObject],
        faults: &mut Faults,
        warnings: &mut Warnings,
    ) -> Vec<(ActorFile, Place)> {
        let (mut entries, mut seen) = (Vec::with_capacity(actors.len()), FxHashSet::default());
        for (actor, name) in actors.iter().zip(names(actors)) {
            let (place, name) = (&actor.object.place, name.as_deref().map(Into::into));
            match self.entry(actor) {
                Ok(entry) => entries.push((ActorFile { name, ..entry }, place.clone())),
                Err(fault) => faults.add(|| fault.at(place, self.editor)),
            }
            for (key, value) in actor.object.all_properties() {
                if number_in(value).is_some()
                    && seen.insert((actor.class.behaviour, key))
                    && let Some((cause, remedy)) = self.near_miss(actor, key)
                {
                    warnings.add(|| place.warning(cause).hint(remedy));
                }
            }
        }
        entries
    }

    /// Its class's defaults, under the level's entry for the class, under its own properties.
    fn entry<'a>(&self, actor: &ActorObject<'a>) -> Result<ActorFile, PropertyError<'a>> {
        let ActorObject { object, class, route } = *actor;
        let behaviour = &self.catalog[class.behaviour];
        let mut defaults = ActorFile::default();
        for (key, value) in &object.defaults {
            // A class's `state` or `facing` is there whether or not anyone meant it for Sidle.
            let applied = self.apply(key, value, class.behaviour, &mut defaults);
            if let Err(fault @ PropertyError::NotANumber(_)) = applied {
                return Err(fault);
            }
        }
        let mut entry = defaults.under(class.entry);
        for (key, value) in &object.properties {
            self.apply(key, value, class.behaviour, &mut entry)?;
        }
        let motor = behaviour.body.motor();
        let at = point(self.place_of(object, motor))?;
        if !route.points.is_empty() {
            let points = route.points.iter().map(|&pixel| point(self.position(pixel, motor)));
            let mut points: Vec<_> = points.collect::<Result<_, _>>()?;
            if route.comes_back && points.last() != Some(&at) {
                points.push(at);
            }
            entry.route = Route::Points(points);
        }
        Ok(ActorFile { behaviour: (*behaviour.name).into(), at: Some(at), tile: None, ..entry })
    }

    fn place_of(&self, object: &Object, motor: Motor) -> DVec2 {
        /// Sprites are often drawn so many cells into the ground.
        const SUNK: f64 = 0.25;
        match (motor, object.feet) {
            (Motor::Grid, _) => self.position(object.cell, motor),
            (Motor::Platform, Some(feet)) => {
                let at = self.grid.position(feet) - DVec2::Y / 2.0;
                if at.y - at.y.floor() <= SUNK { at.with_y(at.y.floor()) } else { at }
            }
            (Motor::Disc | Motor::Platform, _) => self.position(object.at, motor),
        }
    }

    /// Where an actor is when it is at a pixel.
    fn position(&self, pixel: DVec2, motor: Motor) -> DVec2 {
        let at = self.grid.position(pixel);
        match motor {
            Motor::Grid => (at + 0.5).floor(),
            Motor::Disc => at,
            // Its feet go no lower than that cell's floor, and a pixel on a floor is above it.
            Motor::Platform => at.with_y(at.y.min((at.y - 0.5).ceil())),
        }
    }

    /// Gives an entry the param or the field that a property names. Any other is the game's own.
    fn apply<'a>(
        &self,
        key: &'a str,
        value: &'a Property,
        id: BehaviourId,
        entry: &mut ActorFile,
    ) -> Result<(), PropertyError<'a>> {
        let behaviour = &self.catalog[id];
        let text = match value {
            Property::Text(text) if text.trim().is_empty() => return Ok(()),
            Property::Text(text) => Some(text.as_str()),
            Property::Number(_) | Property::Bool(_) => None,
            _ => return Ok(()),
        };
        if let Some(param) = best_match(key, behaviour.params.iter().map(|param| &*param.name)) {
            let number = number_in(value).and_then(Number::from_f64);
            entry.set_param(param, number.ok_or(PropertyError::NotANumber(key))?);
            return Ok(());
        }
        match (&*normalized(key), text) {
            ("facing", Some(text)) => {
                entry.facing = Some(direction(text).ok_or(PropertyError::Facing(text))?)
            }
            ("state", Some(text)) => {
                let states = || behaviour.states.iter().map(|state| &*state.name);
                let unknown = || PropertyError::State(text, states().map(String::from).collect());
                entry.state = Some(best_match(text, states()).ok_or_else(unknown)?.into());
            }
            ("ends", Some(text)) => {
                let mut all = [Ends::Loop, Ends::Bounce, Ends::Stop].into_iter();
                entry.ends = all.find(|ends| are_alike(&format!("{ends:?}"), text)).or(entry.ends);
            }
            (ROUTE, Some(text)) if self.catalog.routes().any(|(name, _)| name == text) => {
                entry.route = Route::Named(text.into())
            }
            _ => {}
        }
        Ok(())
    }

    /// The cause and the remedy, if a property of the game's own looks meant for a param.
    fn near_miss(&self, actor: &ActorObject, key: &str) -> Option<(String, String)> {
        let Behaviour { name, params, .. } = &self.catalog[actor.class.behaviour];
        let params = params.iter().map(|param| &*param.name);
        if best_match(key, params.clone()).is_some() {
            return None;
        }
        let cause = format!("`{key}` is no param of `{name}`, so only the game will read it");
        let shared = self.catalog.shared().iter().map(|param| &*param.name);
        if let Some(shared) = best_match(key, shared) {
            return Some((
                cause,
                format!("`{shared}` is shared, so set it in the level's `shared`"),
            ));
        }
        let is_set = |param| actor.object.all_properties().any(|(key, _)| are_alike(key, param));
        let meant = params.into_iter().find(|param| nearly_spells(key, param) && !is_set(param))?;
        Some((cause, format!("did you mean `{meant}`? Rename it in {}", self.editor)))
    }
}

fn point(at: DVec2) -> Result<Point, PropertyError<'static>> {
    let point = Number::from_f64(at.x).zip(Number::from_f64(at.y));
    point.map(Point::from).ok_or(PropertyError::FarOff)
}

impl ActorFile {
    fn set_param(&mut self, param: &str, value: Number) {
        match self.params.iter_mut().find(|(known, _)| *known.text == *param) {
            Some((_, known)) => *known = value,
            None => self.params.0.push((param.into(), value)),
        }
    }

    /// `over`, with what it leaves out taken from the fields here that properties can set.
    fn under(mut self, over: Option<&Self>) -> Self {
        let Some(over) = over else { return self };
        for (param, value) in over.params.iter() {
            self.set_param(&param.text, *value);
        }
        Self {
            facing: over.facing.or(self.facing),
            state: over.state.clone().or(self.state),
            ends: over.ends.or(self.ends),
            route: if over.route.is_empty() { self.route } else { over.route.clone() },
            params: self.params,
            ..over.clone()
        }
    }
}

/// The name as it is spelt, or else the first that is alike.
fn best_match<'a>(name: &str, mut known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    known
        .clone()
        .find(|&known| known == name)
        .or_else(|| known.find(|known| are_alike(known, name)))
}

fn number_in(value: &Property) -> Option<f64> {
    match value {
        Property::Number(number) => Some(*number),
        Property::Bool(flag) => Some(f64::from(*flag)),
        Property::Text(text) => text.trim().parse().ok(),
        _ => None,
    }
}

fn direction(text: &str) -> Option<Compass> {
    let on_screen = [
        ("up", Compass::North),
        ("right", Compass::East),
        ("down", Compass::South),
        ("left", Compass::West),
    ];
    let by_compass = Compass::ALL.into_iter().find(|way| are_alike(&format!("{way:?}"), text));
    by_compass.or(on_screen.into_iter().find(|(name, _)| are_alike(name, text)).map(|(_, way)| way))
}

/// An editor copies an object with its name, so the copies are numbered.
fn names<'a>(actors: &'a [ActorObject]) -> impl Iterator<Item = Option<Box<str>>> + 'a {
    let name_of = |actor: &'a ActorObject| {
        let own = Some(&*actor.object.name).filter(|name| !name.is_empty());
        own.or(actor.class.entry.and_then(|entry| entry.name.as_deref()))
    };
    let given: FxHashSet<&str> = actors.iter().filter_map(name_of).collect();
    let mut last = FxHashMap::<&str, u32>::default();
    actors.iter().map(move |actor| {
        let name = name_of(actor)?;
        let ordinal = last.entry(name).or_default();
        loop {
            *ordinal += 1;
            if *ordinal == 1 {
                return Some(name.into());
            }
            let numbered = format!("{name}#{ordinal}");
            if !given.contains(&*numbered) {
                return Some(numbered.into());
            }
        }
    })
}

enum PropertyError<'a> {
    FarOff,
    NotANumber(&'a str),
    Facing(&'a str),
    /// With the states that there are.
    State(&'a str, Vec<String>),
}

impl PropertyError<'_> {
    fn at(self, place: &Place, editor: Editor) -> Diagnostic {
        match self {
            Self::FarOff => {
                place.error("it is outside the map").hint(format!("move it in {editor}"))
            }
            Self::NotANumber(key) => place
                .error(format!("the property `{key}` is a param, so it must be a number"))
                .hint(format!(
                    "in {editor}, make it a float within ±{}, or rename it",
                    Number::MAX
                )),
            Self::Facing(text) => {
                let valid = Compass::ALL.map(|way| format!("{way:?}"));
                place
                    .error(format!("unknown direction `{text}`"))
                    .suggest(text, valid.iter().map(String::as_str))
            }
            Self::State(text, states) => place
                .error(format!("unknown state `{text}`"))
                .hint(format!(
                    "its behaviour has no states; in {editor}, rename the property `state`"
                ))
                .suggest(text, states.iter().map(String::as_str).filter(|_| states.len() > 1)),
        }
    }
}
