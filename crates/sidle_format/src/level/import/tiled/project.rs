//! A `.tiled-project`, for its classes. A map holds only the properties that differ from those.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::properties::{self, PropertyTable};
use crate::level::import::json;
use crate::{Diagnostic, Loader, Property, Source};

const EXTENSION: &str = "tiled-project";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProjectFile {
    #[serde(default)]
    property_types: Vec<PropertyType>,
}

#[derive(Deserialize)]
struct PropertyType {
    name: String,
    /// An enum has none.
    members: Option<Vec<Member>>,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    #[serde(rename = "type", default)]
    kind: String,
    #[serde(default)]
    value: Value,
}

/// The default properties of each class.
#[derive(Default)]
pub(super) struct Project(IndexMap<String, PropertyTable>);

impl Project {
    /// The one that is given, or else the first by name in the map's folder or the nearest above it.
    pub fn of(map: &Source, given: Option<Source>, loader: &Loader) -> Result<Self, Diagnostic> {
        let nearest = || {
            loader.files().folders_above(map.path()).into_iter().find_map(|folder| {
                let stems = loader.stems_in(&folder, EXTENSION, 0);
                // macOS leaves a hidden `._` file beside each one on a foreign disk.
                let shown = stems.iter().filter(|stem| !stem.starts_with('.'));
                let mut paths = shown.map(|stem| folder.join(format!("{stem}.{EXTENSION}")));
                Some(loader.source(&paths.find(|path| !loader.files().is_folder(path))?))
            })
        };
        let Some(source) = given.map(Ok).or_else(nearest).transpose()? else {
            return Ok(Self::default());
        };
        let file: ProjectFile = json::parse(source.text(), &source)?;
        let member =
            |Member { name, kind, value }| Some((name, properties::from_json(&kind, value)?));
        let class = |PropertyType { name, members }| {
            Some((name, members?.into_iter().filter_map(member).collect()))
        };
        Ok(Self(file.property_types.into_iter().filter_map(class).collect()))
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The properties of a class that aren't among those that are `set`.
    pub fn defaults<'a>(
        &'a self,
        class: &str,
        set: &'a PropertyTable,
    ) -> impl Iterator<Item = (&'a String, &'a Property)> + use<'a> {
        self.0.get(class).into_iter().flatten().filter(|(name, _)| !set.contains_key(*name))
    }
}
