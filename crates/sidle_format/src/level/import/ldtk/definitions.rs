//! What an LDtk project says of its layers and entities, for all its levels.

use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDefinition>,
    pub entities: Vec<EntityDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDefinition {
    pub identifier: String,
    int_grid_values: Vec<IntGridValue>,
    int_grid_values_groups: Vec<IntGridGroup>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IntGridValue {
    /// Before LDtk 0.8, values went by their order.
    value: Option<u32>,
    identifier: Option<String>,
    group_uid: Option<u32>,
}

#[derive(Deserialize)]
struct IntGridGroup {
    uid: u32,
    identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDefinition {
    pub identifier: String,
    pivot_x: f64,
    pivot_y: f64,
    pub resizable_y: bool,
}

impl LayerDefinition {
    /// Each IntGrid value, with the parts that it is in: its name, its number and its group.
    pub fn values(&self) -> impl Iterator<Item = (u32, Vec<String>)> {
        let groups = self.int_grid_values_groups.iter();
        let groups = FxHashMap::from_iter(groups.map(|group| (group.uid, &group.identifier)));
        self.int_grid_values.iter().zip(1..).map(move |(value, order)| {
            let number = value.value.unwrap_or(order);
            let group = value.group_uid.and_then(|uid| (*groups.get(&uid)?).clone());
            let names = [value.identifier.clone(), Some(number.to_string()), group];
            (number, names.into_iter().flatten().collect())
        })
    }
}

impl EntityDefinition {
    pub fn pivot(&self) -> DVec2 {
        DVec2::new(self.pivot_x, self.pivot_y)
    }
}
