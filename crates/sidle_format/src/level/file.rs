//! A level file, as typed.

use glam::Vec2;
use serde::Deserialize;

use crate::language::{BehaviourFile, Declared, Shared};
use crate::text::{Version, whole};
use crate::{
    ActorName, BehaviourId, Compass, Ends, Number, Param, Ref, Route, RouteId, StateId, Table,
    TagSet, Target,
};

#[derive(Deserialize)]
#[serde(rename = "Level", deny_unknown_fields)]
pub(crate) struct LevelFile {
    #[serde(rename = "version", default)]
    _version: Version,
    pub map: Option<Vec<String>>,
    pub(super) import: Option<ImportFile>,
    #[serde(default)]
    pub(super) tiles: Table<char, TileFile>,
    #[serde(default)]
    pub(super) legend: Table<char, ActorFile>,
    #[serde(default)]
    pub(super) actors: Vec<ActorFile>,
    #[serde(default, alias = "behaviors")]
    pub behaviours: Table<Declared<BehaviourId>, BehaviourFile>,
    #[serde(default)]
    pub routes: Table<Declared<RouteId>, Vec<Point>>,
    pub tick_rate: Option<Number>,
    pub turn: Option<Number>,
    #[serde(default, deserialize_with = "whole")]
    pub seed: u64,
    #[serde(default)]
    pub shared: Table<Declared<Shared>, Number>,
    #[serde(default)]
    pub wrap: bool,
}

#[cfg(feature = "import")]
impl LevelFile {
    /// Whether a character has a meaning in this level's map.
    pub fn knows(&self, glyph: char) -> bool {
        self.has_tile(glyph) || self.legend.iter().any(|&(known, _)| known == glyph)
    }

    pub fn has_tile(&self, glyph: char) -> bool {
        matches!(glyph, '#' | '.' | ' ') || self.tiles.iter().any(|&(known, _)| known == glyph)
    }
}

#[derive(Deserialize)]
#[serde(rename = "Import", deny_unknown_fields)]
#[cfg_attr(not(feature = "import"), allow(dead_code))]
pub(super) struct ImportFile {
    pub file: String,
    #[serde(default)]
    pub walls: Vec<String>,
    #[serde(default)]
    pub layers: Table<String, char>,
    #[serde(default)]
    pub objects: Table<String, ActorFile>,
    #[serde(default)]
    pub ignore: Vec<String>,
    pub level: Option<String>,
    pub project: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename = "Tile", deny_unknown_fields)]
pub(super) struct TileFile {
    #[serde(default)]
    pub tags: Vec<Ref<TagSet>>,
    #[serde(default)]
    pub height: Number,
    pub speed: Option<Number>,
    #[serde(default)]
    pub one_way: bool,
    #[serde(default)]
    pub ladder: bool,
}

/// An entry of `actors`, of `legend`, or of an import's `objects`.
#[derive(Clone, Default, Deserialize)]
#[serde(rename = "Actor", deny_unknown_fields)]
pub(super) struct ActorFile {
    #[serde(alias = "behavior")]
    pub behaviour: Ref<BehaviourId>,
    pub at: Option<Point>,
    pub name: Option<Declared<ActorName>>,
    pub facing: Option<Compass>,
    #[serde(default)]
    pub params: Table<Ref<Param>, Number>,
    #[serde(default)]
    pub route: Route<Point>,
    pub ends: Option<Ends>,
    pub parent: Option<Ref<ActorName>>,
    pub state: Option<Ref<StateId>>,
    pub player: Option<Box<Target>>,
    pub velocity: Option<Point>,
    pub count: Option<Number>,
    pub area: Option<Box<(Point, Point)>>,
    pub tile: Option<char>,
}

/// `(x, y)`, exactly as typed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "(Number, Number)")]
pub struct Point {
    /// The column.
    pub x: Number,
    /// The row.
    pub y: Number,
}

impl From<(Number, Number)> for Point {
    fn from((x, y): (Number, Number)) -> Self {
        Self { x, y }
    }
}

impl Point {
    /// The nearest vector.
    pub fn to_vec2(self) -> Vec2 {
        Vec2::new(self.x.to_f32(), self.y.to_f32())
    }

    pub(super) fn is_whole(self) -> bool {
        self.x.is_whole() && self.y.is_whole()
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}
