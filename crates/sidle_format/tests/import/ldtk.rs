use crate::{actors, load, refuses, routes, rows, warns};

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

pub const DEFINED: &str = r#"{"defs": {
    "layers": [{"identifier": "Ground", "intGridValuesGroups": [{"uid": 1, "identifier": "solid"}], "intGridValues": [
        {"value": 1, "identifier": "dirt", "groupUid": 1}, {"value": 3, "identifier": "stone", "groupUid": 1},
        {"value": 2, "identifier": "ladder", "groupUid": 0}, {"value": 4, "identifier": "lava"}, {"value": 5, "identifier": null}]}],
    "entities": [{"identifier": "Gate", "resizableY": true}, {"identifier": "Boss"}]},
    "levels": [{"identifier": "One", "pxWid": 64, "pxHei": 48, "layerInstances": [
        {"__identifier": "Things", "__type": "Entities", "__cWid": 4, "__cHei": 3, "__gridSize": 16, "entityInstances": [
            {"__identifier": "Gate", "__pivot": [0, 0], "px": [48, 0], "width": 16, "height": 32}]},
        {"__identifier": "Ground", "__type": "IntGrid", "__cWid": 4, "__cHei": 3, "__gridSize": 16,
            "intGridCsv": [0,0,0,0, 0,0,0,0, 1,2,3,5]}]}]}"#;

/// With one more entity, whose fields follow its class.
fn with_entity(class: &str, fields: &str) -> sidle_format::Level {
    let entity = format!(r#""entityInstances": [{{"__identifier": "{class}", {fields}}}, "#);
    let project = DEFINED.replace(r#""entityInstances": ["#, &entity);
    load(&[("a.ldtk", &project)], r#"ignore: ["Gate"]"#).unwrap()
}

#[test]
fn a_part_is_an_int_grid_value_by_name_number_or_group() {
    let walls = |part: &str| load(&[("a.ldtk", DEFINED)], &format!(r#"walls: ["Ground:{part}"]"#));
    for (part, row) in [
        ("dirt", "#..."),
        ("Ladder", ".#.."),
        ("3", "..#."),
        ("5", "...#"),
        ("solid", "#.#."),
        ("lava", "...."),
    ] {
        assert_eq!(rows(&walls(part).unwrap())[2], row, "{part}");
    }
    refuses(walls("ston"), &["a.ron:1:43", "has no part `ston`", "did you mean `stone`?"]);
    refuses(walls("9"), &["has no part `9`", "`dirt`"]);
}

#[test]
fn entities_may_be_walls_and_a_class_that_this_level_lacks_is_no_mistake() {
    let rest = r#"walls: ["Things:Gate", "Things:Boss"], objects: { "Boss": (behaviour: "boss") }"#;
    let level = load(&[("a.ldtk", DEFINED)], rest).unwrap();
    assert_eq!(rows(&level), ["...#", "...#", "...."]);
    warns(&level, &[]);
}

#[test]
fn an_entity_stands_under_its_pivot_or_at_its_feet() {
    for (fields, cell) in [
        (r#""__pivot": [0.5, 1], "px": [40, 20]"#, "(2, 1)"),
        (r#""__pivot": [0.5, 1], "px": [40, 32], "height": 48"#, "(2, 1)"),
        (r#""__pivot": [0, 0], "px": [30, 14]"#, "(1, 0)"),
        (r#""__pivot": [1, 1], "px": [16, 16]"#, "(0, 0)"),
        (r#""__pivot": [0, 0], "px": [16, 0], "height": 32"#, "(1, 1)"),
        (r#""__pivot": [0.5, 0.5], "px": [24, 8], "height": 48"#, "(1, 1)"),
        (r#""__pivot": [0.5, 0.5], "px": [24, 8], "height": 24"#, "(1, 0)"),
    ] {
        assert_eq!(actors(&with_entity("Food", fields)), [format!("food {cell}")], "{fields}");
    }
    let stretched = load(&[("a.ldtk", DEFINED)], r#"objects: { "Gate": (behaviour: "food") }"#);
    assert_eq!(actors(&stretched.unwrap()), ["food (3, 0)"]);
}

#[test]
fn the_only_array_of_points_is_a_route_that_comes_back() {
    let array = |name: &str, x: &str| {
        let point = if x.is_empty() { String::new() } else { format!(r#"{{"cx": {x}, "cy": 0}}"#) };
        format!(r#"{{"__identifier": "{name}", "__type": "Array<Point>", "__value": [{point}]}}"#)
    };
    for (fields, route, warning) in [
        (vec![array("patrol", "2")], "(2, 0) (0, 0)", &[][..]),
        (vec![array("patrol", "")], "", &[]),
        (vec![array("aims", "1"), array("Route", "2")], "(2, 0) (0, 0)", &[]),
        (vec![array("aims", "1"), array("patrol", "2")], "", &["in LDtk, rename one"]),
    ] {
        let fields = format!(r#""px": [0, 0], "fieldInstances": [{}]"#, fields.join(", "));
        let level = with_entity("StealthGuard", &fields);
        assert_eq!(routes(&level), [route], "{fields}");
        warns(&level, warning);
    }
}

#[test]
fn a_project_saved_as_json_loads_even_with_the_sparse_cells_of_old_releases() {
    let old = DEFINED
        .replace(
            r#""intGridCsv": [0,0,0,0, 0,0,0,0, 1,2,3,5]"#,
            r#""intGrid": [{"coordId": 8, "v": 0}, {"coordId": 9, "v": 1}]"#,
        )
        .replace(r#""value": 1, "#, "");
    for text in [DEFINED, &old] {
        let level = load(&[("a.json", text)], r#"level: "One", walls: ["Ground:dirt"]"#).unwrap();
        assert_eq!(rows(&level)[2], "#...");
    }
    refuses(load(&[("a.ldtkl", CAVE)], ""), &["the project's .ldtk file"]);
}
