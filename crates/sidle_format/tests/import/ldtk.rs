use crate::{actors, load, refuses, rows};

const CAVE: &str = r#"{"identifier": "Cave", "pxWid": 48, "pxHei": 32, "layerInstances": [
    {"__identifier": "Things", "__type": "Entities", "__cWid": 3, "__cHei": 2, "__gridSize": 16, "entityInstances": [
        {"__identifier": "Door", "__pivot": [0, 0], "px": [0, 0]},
        {"__identifier": "Ping_pong", "__pivot": [0.5, 1], "px": [24, 32], "fieldInstances": [
            {"__identifier": "Name", "__value": "rat"}, {"__identifier": "Speed", "__value": 2.5},
            {"__identifier": "Loot", "__value": ["Gold"]}, {"__identifier": "Unset", "__value": null},
            {"__identifier": "Route", "__value": [{"cx": 2, "cy": 1}]}]}]},
    {"__identifier": "Fine", "__type": "IntGrid", "__cWid": 6, "__cHei": 1, "__gridSize": 8, "intGridCsv": [0,0,0,0,0,7]},
    {"__identifier": "Coarse", "__type": "Tiles", "__cWid": 3, "__cHei": 2, "__gridSize": 16, "gridTiles": [{"px": [0, 0]}, {"px": [0, 0]}]}]}"#;

pub fn project() -> String {
    let apart = r#"{"identifier": "Apart", "pxWid": 1, "pxHei": 1, "layerInstances": null, "externalRelPath": "a/Apart.ldtkl"}"#;
    format!(r#"{{"defaultGridSize": 16, "levels": [{CAVE}], "worlds": [{{"levels": [{apart}]}}]}}"#)
}

#[test]
fn entities_stand_on_the_cell_of_their_pivot() {
    let level = load(&[("a.ldtk", &project())], r#"walls: ["Coarse"]"#).unwrap();
    assert_eq!(rows(&level), ["#..", "..."]);
    assert_eq!(actors(&level), ["rat (1, 1) speed=2.5"]);
    assert_eq!(level.templates()[0].route[0].to_string(), "(2, 1)");
}

#[test]
fn mixed_grids_come_out_at_the_finest() {
    let level = load(&[("a.ldtk", &project())], r#"walls: ["Coarse", "Fine"]"#).unwrap();
    assert_eq!(rows(&level), ["##...#", "##....", "......", "......"]);
    assert_eq!(actors(&level), ["rat (3, 3) speed=2.5"]);
}

#[test]
fn a_level_is_picked_by_name_from_any_world_and_any_file() {
    let (project, apart) = (project(), CAVE.replace("48", "64"));
    let files = [("a.ldtk", &*project), ("a/Apart.ldtkl", &*apart)];
    assert_eq!(rows(&load(&files, r#"level: "Apart""#).unwrap()), ["....", "...."]);
    refuses(load(&files, r#"level: "Attic""#), &["unknown level `Attic`", "`Cave`, `Apart`"]);
    refuses(load(&files[..1], r#"level: "Apart""#), &["level `Apart`", "Apart.ldtkl"]);
}

#[test]
fn faults_are_placed_in_the_project() {
    let changed = |from, to| load(&[("a.ldtk", &project().replace(from, to))], "");
    refuses(changed("2.5", "-1"), &["a.ldtk:4:9", "entity `rat`", "`speed` is out of range"]);
    refuses(changed("0,0,7", "0,7"), &["a.ldtk:8:5", "layer `Fine`", "5 cells"]);
    refuses(changed("[24, 32]", "true"), &["a.ldtk:4:", "can't read this JSON"]);
    refuses(changed("\"__cWid\": 3", "\"__cWid\": 4000000000"), &["limit is 4096"]);
}
