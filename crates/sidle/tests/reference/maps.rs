//! `import`, against what an independent reader counts in files from Tiled and LDtk.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sidle::format::MemoryFiles;
use sidle::{IVec2, Level, Loader, TagSet};

use crate::{files, import, read_json};

fn walls(level: &Level) -> Vec<IVec2> {
    let map = level.map();
    let cells = (0..map.cells().len()).map(|index| map.cell(index));
    cells.filter(|&cell| map.tile(cell).unwrap().tags.meets(TagSet::WALL)).collect()
}

fn tiled_maps() -> impl Iterator<Item = PathBuf> {
    files("tiled", "tmx", 15).into_iter().chain(files("tiled", "tmj", 1))
}

fn entry(file: &Path) -> Value {
    read_json::<Value>(&file.with_file_name("index.json"))
        [file.file_name().unwrap().to_str().unwrap()]
    .take()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn pair(x: &Value, y: &Value) -> IVec2 {
    IVec2::from([x, y].map(|number| number.as_i64().unwrap() as i32))
}

fn bounds(layer: &Value) -> Option<(IVec2, IVec2)> {
    let corners = layer["bounds"].as_array()?;
    Some((pair(&corners[0], &corners[1]), pair(&corners[2], &corners[3])))
}

fn hull(boxes: impl Iterator<Item = (IVec2, IVec2)>) -> Option<(IVec2, IVec2)> {
    boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

#[test]
fn every_tiled_layer_has_its_cells_or_the_map_is_refused_by_name() {
    for file in tiled_maps() {
        let map = entry(&file);
        if map["orientation"] != "orthogonal" {
            let error = import(&file, "", "").err().unwrap().iter().next().unwrap().message.clone();
            assert!(error.contains(map["orientation"].as_str().unwrap()), "{error}");
            continue;
        }
        let (first, last) = match map["infinite"] == true {
            true => hull(list(&map["layers"]).filter_map(bounds)).unwrap(),
            false => (IVec2::ZERO, pair(&map["width"], &map["height"]) - 1),
        };
        for layer in list(&map["layers"]).filter(|layer| layer["type"] == "tiles") {
            let level = import(&file, &format!("walls: [{}]", layer["name"]), "").unwrap();
            let (walls, what) = (walls(&level), format!("{} of {}", layer["name"], file.display()));
            assert_eq!(level.map().size(), last - first + 1, "{what}");
            assert_eq!(layer["non_empty_cells"], walls.len(), "{what}");
            assert_eq!(
                hull(walls.iter().map(|&cell| (cell + first, cell + first))),
                bounds(layer),
                "{what}"
            );
        }
    }
}

#[test]
fn every_tiled_object_is_an_actor_once_it_has_a_class() {
    for file in tiled_maps().filter(|file| entry(file)["orientation"] == "orthogonal") {
        let expected: u64 =
            list(&entry(&file)["layers"]).filter_map(|layer| layer["objects"].as_u64()).sum();
        if expected > 0 {
            assert_eq!(all_things(&file).starts().len() as u64, expected, "{}", file.display());
        }
    }
}

/// Imports a map as if each of its objects had the class `thing`, since most have none. Some lie
/// beyond the edge, so the map is made infinite too.
fn all_things(file: &Path) -> Level {
    let neighbours = fs::read_dir(file.parent().unwrap()).unwrap().map(|it| it.unwrap().path());
    let store = neighbours.fold(MemoryFiles::default(), |store, path| {
        store.with(path.file_name().unwrap(), fs::read(&path).unwrap())
    });
    let text = if file.extension().unwrap() == "tmj" {
        let mut map: Value = read_json(file);
        map["infinite"] = true.into();
        class_json_objects(&mut map);
        map.to_string()
    } else {
        let line = |line: &str| match line.split_whitespace().next() {
            Some("<map") => line.replace(r#"infinite="0""#, r#"infinite="1""#),
            Some("<object") => {
                line.replace(" type=", " was=").replace("<object", r#"<object type="thing""#)
            }
            _ => line.into(),
        };
        Vec::from_iter(fs::read_to_string(file).unwrap().lines().map(line)).join("\n")
    };
    let name = file.file_name().unwrap();
    let level = format!(
        r#"(import: (file: {name:?}), behaviours: {{
            "thing": (blocked_by: []) }})"#
    );
    let loader = Loader::new(store.with(name, text).with("level.ron", level));
    loader.level("level.ron").unwrap_or_else(|errors| panic!("{errors}"))
}

fn class_json_objects(holder: &mut Value) {
    for object in holder.get_mut("objects").and_then(Value::as_array_mut).into_iter().flatten() {
        object["type"] = "thing".into();
    }
    let layers = holder.get_mut("layers").and_then(Value::as_array_mut);
    layers.into_iter().flatten().for_each(class_json_objects);
}

#[test]
fn every_ldtk_layer_has_its_cells_and_its_entities() {
    for file in files("ldtk", "ldtk", 3) {
        for level in list(&entry(&file)["levels"]) {
            let pick = format!("level: {},", level["name"]);
            let mut entities = std::collections::BTreeMap::<_, u64>::new();
            for layer in list(&level["layers"]) {
                if let Some(counts) = layer["entities"].as_object() {
                    for (class, count) in counts {
                        *entities.entry(class).or_default() += count.as_u64().unwrap();
                    }
                    continue;
                }
                let loaded =
                    import(&file, &format!("{pick} walls: [{}]", layer["name"]), "").unwrap();
                assert_eq!(loaded.map().size(), pair(&layer["width"], &layer["height"]), "{layer}");
                assert_eq!(layer["non_empty_cells"], walls(&loaded).len(), "{layer}");
            }
            let kinds = entities.keys().map(|class| format!("{class:?}: (blocked_by: []),"));
            let loaded =
                import(&file, &pick, &format!("behaviours: {{ {} }}", kinds.collect::<String>()))
                    .unwrap();
            for (class, count) in entities {
                let starts =
                    loaded.starts().iter().map(|start| &loaded.templates()[start.template.index()]);
                assert_eq!(
                    starts.filter(|template| *template.behaviour.text == **class).count() as u64,
                    count,
                    "{class}"
                );
            }
        }
    }
}

#[test]
fn every_int_grid_value_is_a_part() {
    for file in files("ldtk", "ldtk", 3) {
        for level in list(&entry(&file)["levels"]) {
            for layer in list(&level["layers"]) {
                for (value, count) in layer["values"].as_object().into_iter().flatten() {
                    let part = format!("{}:{value}", layer["name"].as_str().unwrap());
                    let options = format!("level: {}, walls: [{part:?}]", level["name"]);
                    assert_eq!(
                        *count,
                        walls(&import(&file, &options, "").unwrap()).len(),
                        "{part}"
                    );
                }
            }
        }
    }
}
