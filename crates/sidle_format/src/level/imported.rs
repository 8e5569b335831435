//! What a level keeps of an imported map, besides its cells and its actors.

use std::fmt;

use rustc_hash::FxHashMap;

use super::{Level, Start};
use crate::{ActorName, Diagnostic, Place};

/// The program that a map was drawn in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Editor {
    /// <https://www.mapeditor.org>
    Tiled,
    /// <https://ldtk.io>
    Ldtk,
}

impl fmt::Display for Editor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Tiled => "Tiled",
            Self::Ldtk => "LDtk",
        })
    }
}

/// The Tiled object or LDtk entity that an actor came from.
#[derive(Clone, Debug, PartialEq)]
pub struct MapObject {
    /// Its class, as the map spells it.
    pub class: String,
    /// Every property or field that has a value, inherited ones too.
    pub properties: Vec<(String, Property)>,
}

impl MapObject {
    /// The property with exactly this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        named(&self.properties, name)
    }
}

/// The value of a Tiled property or an LDtk field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// An int or a float.
    Number(f64),
    /// A bool.
    Bool(bool),
    /// A string or an enum's value. LDtk's colours and files are text too.
    Text(String),
    /// A Tiled colour, as `#AARRGGBB`.
    Color(String),
    /// A Tiled file, as a path from the file that gives it.
    File(String),
    /// A reference to the Tiled object with this id, or 0 for none.
    Object(u32),
    /// A list or an array.
    List(Vec<Property>),
    /// The members of a Tiled class, or LDtk's JSON for a point, a tile or a reference.
    Members(Vec<(String, Property)>),
}

impl Property {
    /// Its value, if it is a number.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// Its value, if it is a bool.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = self { Some(*flag) } else { None }
    }

    /// Its value, if it is text, a colour or a file.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Color(text) | Self::File(text) => Some(text),
            _ => None,
        }
    }

    /// One of its members, if it has members.
    pub fn member(&self, name: &str) -> Option<&Property> {
        if let Self::Members(members) = self { named(members, name) } else { None }
    }
}

fn named<'a>(properties: &'a [(String, Property)], name: &str) -> Option<&'a Property> {
    properties.iter().find(|(known, _)| known == name).map(|(_, value)| value)
}

#[derive(Default)]
pub(super) struct Imported {
    /// Those that are actors, in actor order.
    pub objects: Vec<MapObject>,
    /// Which of them each actor is, once actors have names.
    pub by_name: FxHashMap<ActorName, usize>,
    pub unknown_classes: Vec<Diagnostic>,
    pub other_warnings: Vec<Diagnostic>,
}

impl Imported {
    /// `starts` are the actors that its objects have become.
    pub fn named(self, starts: &[Start]) -> Self {
        Self { by_name: starts.iter().map(|start| start.name).zip(0..).collect(), ..self }
    }
}

impl Level {
    /// What loading found amiss in an imported map, starting with [`Self::unknown_classes`].
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.unknown_classes().iter().chain(&self.imported.other_warnings)
    }

    /// A warning for each class of an imported map that has no behaviour and isn't ignored.
    /// Its objects are missing from the level.
    pub fn unknown_classes(&self) -> &[Diagnostic] {
        &self.imported.unknown_classes
    }

    /// The object of an imported map that an actor came from, with the game's own properties.
    pub fn map_object(&self, actor: ActorName) -> Option<&MapObject> {
        self.imported.by_name.get(&actor).map(|&index| &self.imported.objects[index])
    }

    /// Where an actor's [place](Self::place_of) is edited, unless that is in the level's own file.
    pub fn editor_of(&self, actor: &Place) -> Option<Editor> {
        self.origins.editor_of(actor)
    }

    /// How to give a route to an actor that is written at this place.
    pub fn how_to_give_a_route(&self, actor: &Place) -> &'static str {
        match self.editor_of(actor) {
            Some(Editor::Tiled) => {
                "in Tiled, draw a polyline, and give this object a property `route` of type object that refers to it"
            }
            Some(Editor::Ldtk) => {
                "in LDtk, give this entity an array of points, named `route` if it has others, and add a point"
            }
            None => "give it one, such as `route: [(1, 1), (5, 1)]`",
        }
    }

    /// How to move an actor, or a point of its route, that is written at this place.
    pub fn how_to_move(&self, actor: &Place) -> String {
        match self.editor_of(actor) {
            Some(editor) => format!("move it in {editor}"),
            None => "move it; a position is (column, row), counted from 0".into(),
        }
    }
}
