//! Turns the objects whose class names a behaviour into entries like those of `actors`.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::editor_map::{Object, PixelGrid, Property};
use crate::level::file::ActorFile;
use crate::link::Faults;
use crate::{
    Behaviour, BehaviourId, Catalog, Compass, Diagnostic, Number, Place, Point, Route, limits,
};

/// An object that is an actor.
pub(super) struct ActorObject<'a> {
    pub object: &'a Object,
    behaviour: BehaviourId,
}

/// Picks out the actors and links their behaviours, whose bodies decide where they stand.
pub(super) fn actor_objects<'a>(
    objects: &'a [Object],
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> Result<Vec<ActorObject<'a>>, Diagnostic> {
    let (mut actors, mut classes) = (Vec::new(), FxHashMap::default());
    for object in objects.iter().filter(|object| !object.class.is_empty()) {
        if !classes.contains_key(&object.class) {
            classes.insert(&object.class, behaviour_of(object, catalog, faults)?);
        }
        actors.extend(classes[&object.class].map(|behaviour| ActorObject { object, behaviour }));
    }
    if let Some(over) = actors.get(limits::POPULATION) {
        return Err(over.object.place.error(limits::too_many()));
    }
    catalog.link_pending(faults);
    Ok(actors)
}

fn behaviour_of(
    object: &Object,
    catalog: &mut Catalog,
    faults: &mut Faults,
) -> Result<Option<BehaviourId>, Diagnostic> {
    // LDtk capitalises whatever is typed.
    for name in [&object.class, &object.class.to_lowercase()] {
        if catalog.resolver.look_up(name)?.is_some() {
            return Ok(catalog.declare(name, &object.place, faults));
        }
    }
    Ok(None)
}

pub(super) fn entries(
    actors: &[ActorObject],
    pixel_grid: &PixelGrid,
    catalog: &Catalog,
    faults: &mut Faults,
) -> Vec<(ActorFile, Place)> {
    let mut entries = Vec::with_capacity(actors.len());
    for (&ActorObject { object, behaviour }, name) in actors.iter().zip(names(actors)) {
        match entry(object, &catalog[behaviour], pixel_grid) {
            Ok(actor) => entries.push((
                ActorFile { name: name.as_deref().map(Into::into), ..actor },
                object.place.clone(),
            )),
            Err(fault) => faults.add(|| fault.at(&object.place)),
        }
    }
    entries
}

/// An editor copies an object with its name, so the copies are numbered.
fn names<'a>(actors: &'a [ActorObject]) -> impl Iterator<Item = Option<Box<str>>> + 'a {
    let given: FxHashSet<&str> = actors.iter().map(|actor| &*actor.object.name).collect();
    let mut last = FxHashMap::<&str, u32>::default();
    actors.iter().map(move |actor| {
        let name = Some(&*actor.object.name).filter(|name| !name.is_empty())?;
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
}

impl PropertyError<'_> {
    fn at(self, place: &Place) -> Diagnostic {
        match self {
            Self::FarOff => place.error("it is outside the map"),
            Self::NotANumber(key) => place
                .error(format!("the property `{key}` is a param, so it must be a number"))
                .hint(format!("numbers lie within ±{}", Number::MAX)),
            Self::Facing(text) => {
                let valid = Compass::ALL.map(|way| format!("{way:?}"));
                place
                    .error(format!("unknown direction `{text}`"))
                    .suggest(text, valid.iter().map(String::as_str))
            }
        }
    }
}

fn entry<'a>(
    object: &'a Object,
    behaviour: &Behaviour,
    pixel_grid: &PixelGrid,
) -> Result<ActorFile, PropertyError<'a>> {
    let point = |&pixel: &DVec2| {
        let at = pixel_grid.position(pixel);
        let at = if behaviour.body.is_cell() { (at + 0.5).floor() } else { at };
        Number::from_f64(at.x)
            .zip(Number::from_f64(at.y))
            .map(Point::from)
            .ok_or(PropertyError::FarOff)
    };
    let mut actor = ActorFile {
        behaviour: (*behaviour.name).into(),
        at: Some(point(&object.at)?),
        route: Route::Points(object.route.iter().map(point).collect::<Result<_, _>>()?),
        ..ActorFile::default()
    };
    for (key, property) in &object.properties {
        // LDtk may capitalise these too.
        let lower = key.to_lowercase();
        let param = [key, &lower].into_iter().find(|key| behaviour.param_named(key).is_some());
        let number = match (property, param) {
            (Property::Number(number), _) => Some(*number),
            (Property::Flag(flag), Some(_)) => Some(f64::from(*flag)),
            (Property::Text(text), Some(_)) => text.trim().parse().ok(),
            (Property::Text(text), None) if !text.is_empty() => {
                match &*lower {
                    "facing" => {
                        actor.facing = direction(text).ok_or(PropertyError::Facing(text))?
                    }
                    "state" => actor.state = Some(text.as_str().into()),
                    _ => {}
                }
                continue;
            }
            _ => continue,
        };
        let number = number.and_then(Number::from_f64).ok_or(PropertyError::NotANumber(key))?;
        actor.params.0.push((param.unwrap_or(key).as_str().into(), number));
    }
    Ok(actor)
}

fn direction(text: &str) -> Option<Compass> {
    Compass::ALL.into_iter().find(|way| format!("{way:?}").eq_ignore_ascii_case(text))
}
