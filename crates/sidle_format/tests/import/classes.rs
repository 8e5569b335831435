//! Which objects are actors, and what becomes of their properties.

use std::io;
use std::path::{Path, PathBuf};

use sidle_format::{Compass, Ends, Files, Level, Loader, MemoryFiles, Property};

use crate::tiled::{tmx, with_objects};
use crate::{actors, load, refuses, routes, rows, warns};

/// One object of each class, along the bottom row.
fn of_classes(classes: &[&str]) -> String {
    let object = |(x, class)| format!("<object type=\"{class}\" x=\"{x}5\" y=\"15\"/>\n");
    classes.iter().enumerate().map(object).collect()
}

fn with_properties(class: &str, properties: &[&str]) -> String {
    let properties: String = properties.iter().map(|it| format!("<property {it}/>")).collect();
    format!(r#"<object type="{class}" x="5" y="5"><properties>{properties}</properties></object>"#)
}

#[test]
fn a_class_finds_its_behaviour_whatever_its_case_spaces_and_underscores() {
    let level = with_objects(
        &of_classes(&["PingPong", "Ping Pong", "PING-PONG", "Big_rat"]),
        r#"), behaviours: { "BigRat": () }"#,
    );
    let level = level.unwrap();
    assert_eq!(
        actors(&level),
        ["ping_pong (0, 1)", "ping_pong#2 (1, 1)", "ping_pong#3 (2, 1)", "BigRat (3, 1)"]
    );
    warns(&level, &[]);
}

/// Opens a file by its name in any case, as Windows and macOS do.
struct CaseBlind(MemoryFiles);

impl Files for CaseBlind {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path.to_string_lossy().to_lowercase().as_ref())
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        self.0.list(folder)
    }
}

#[test]
fn an_actors_name_is_the_same_on_every_file_system() {
    let map = tmx(&format!("<objectgroup>{}</objectgroup>", of_classes(&["Imp", "IMP"])));
    let files = MemoryFiles::default()
        .with("a.ron", r#"(import: (file: "a.tmx"))"#)
        .with("a.tmx", map)
        .with("behaviours/imp.ron", "()");
    for loader in [Loader::new(files.clone()), Loader::new(CaseBlind(files))] {
        assert_eq!(actors(&loader.level("a.ron").unwrap()), ["imp (0, 1)", "imp#2 (1, 1)"]);
    }
}

#[test]
fn a_class_that_is_neither_found_nor_ignored_is_warned_of_once() {
    let with = |classes: &[&str], rest| with_objects(&of_classes(classes), rest).unwrap();
    let level = with(&["food", "zombi", "zombi", ""], "");
    assert_eq!((actors(&level).len(), level.unknown_classes().len()), (1, 1));
    let words =
        ["a.tmx:4:1: warning", "`zombi`", "and 1 more", "did you mean `zombie`?", "in Tiled"];
    warns(&level, &words);
    warns(&with(&["Slime"], ""), &[r#""Slime": (behaviour: "dungeon/slime")"#]);
    warns(&with(&["QuestGiver"], ""), &["behaviours/quest_giver.ron", r#"ignore: ["QuestGiver"]"#]);

    for (rest, expected) in [
        (r#"ignore: ["chest", "zombie"]"#, &["food (0, 1)"][..]),
        (r#"ignore: ["*"]"#, &[]),
        (r#"ignore: ["*"], objects: { "Chest": (behaviour: "food") }"#, &["food (1, 1)"]),
    ] {
        let level = with(&["food", "Chest", "Zombie"], rest);
        assert_eq!(actors(&level), expected);
        warns(&level, &[]);
    }
}

#[test]
fn a_line_that_is_a_route_needs_no_behaviour() {
    let line = r#"<object id="2" type="Path" y="15"><polyline points="5,0 25,0"/></object>"#;
    let guard = with_properties("stealth_guard", &[r#"name="path" type="object" value="2""#]);
    warns(&with_objects(&format!("{guard}{line}"), "").unwrap(), &[]);
    warns(&with_objects(line, "").unwrap(), &["`Path` has no behaviour"]);
}

#[test]
fn an_entry_of_objects_that_places_nobody_is_warned_of() {
    let with = |rest: &str| with_objects(&of_classes(&["Zombie"]), rest).unwrap();
    let entry = |class: &str| format!(r#"objects: {{ {class:?}: (behaviour: "food") }}"#);
    warns(&with(&entry("Zombi")), &["a.ron:1:", "no class `Zombi`", "did you mean `Zombie`?"]);
    warns(&with(&format!(r#"ignore: ["*"], {}"#, entry("Mob"))), &["no class `Mob`"]);
    warns(&with(&format!(r#"ignore: ["Zombie"], {}"#, entry("Zombie"))), &["in `ignore` too"]);
    // Several maps may share one list.
    warns(&with(&entry("Mob")), &[]);
}

#[test]
fn objects_gives_a_class_a_legend_entrys_fields_and_its_own_properties_override_them() {
    let own = [
        r#"name="Speed" value="2""#,
        r#"name="facing" value="left""#,
        r#"name="ends" value="stop""#,
    ];
    let objects = [of_classes(&["Mob", "Mob"]), with_properties("mob", &own)].concat();
    let rest = r#"objects: { "Mob": (behaviour: "ping_pong", name: "rat", params: { "speed": 3 }, facing: South,
        route: "far", ends: Bounce, tile: '~') }), tiles: { '~': (speed: 0.5) }, routes: { "far": [(3, 1)] }"#;
    let level = with_objects(&objects, rest).unwrap();
    assert_eq!(
        actors(&level),
        ["rat (0, 1) speed=3", "rat#2 (1, 1) speed=3", "rat#3 (0, 0) speed=2"]
    );
    let fields = level.templates().iter().map(|it| (it.facing, it.ends));
    assert_eq!(
        Vec::from_iter(fields),
        [(Compass::South, Ends::Bounce), (Compass::West, Ends::Stop)]
    );
    assert_eq!(routes(&level), ["(3, 1)"; 3]);
    assert_eq!(rows(&level), ["~..#", "~~.."]);
}

#[test]
fn a_mistake_in_objects_is_placed_in_the_level_and_told_once() {
    for (fields, cause) in [
        (r#""ping_png""#, "did you mean `ping_pong`?"),
        (r#""ping_pong", params: { "sped": 1 }"#, "did you mean `speed`?"),
        (r#""ping_pong", params: { "speed": -1 }"#, "out of range"),
        (r#""ping_pong", state: "lost""#, "unknown state"),
        (r#""ping_pong", route: "lost""#, "unknown route"),
        (r#""ping_pong", at: (0, 0)"#, "`at` belongs in `actors`"),
        (r#""ping_pong", tile: '?'"#, "unknown tile"),
    ] {
        let rest = format!(r#"objects: {{ "Mob": (behaviour: {fields}) }}"#);
        let loaded = with_objects(&of_classes(&["Mob", "Mob"]), &rest);
        assert_eq!(loaded.as_ref().err().map(|errors| errors.iter().count()), Some(1), "{fields}");
        refuses(loaded, &["levels/a.ron:1:", cause]);
    }
}

fn property<'a>(level: &'a Level, name: &str) -> Option<&'a Property> {
    level.map_object(level.starts().last()?.name)?.property(name)
}

#[test]
fn a_property_that_is_no_param_is_the_games_own() {
    let nested = r#"<property name="drop" type="class"><properties><property name="gold" type="int" value="5"/></properties></property>
        <property name="keys" type="list"><item type="bool" value="true"/></property></properties>"#;
    let own = [
        r#"name="health" type="int" value="30""#,
        r#"name="speed_bonus" type="float" value="2""#,
        r##"name="tint" type="color" value="#ff102030""##,
    ];
    let xml = with_properties("ping_pong", &own).replace("</properties>", nested);
    let xml = with_objects(&xml, r#"), actors: [(behaviour: "food", count: 2)]"#).unwrap();
    let json = r##"{"width": 1, "height": 1, "tilewidth": 9, "tileheight": 9, "layers": [{"type": "objectgroup", "objects": [
        {"type": "ping_pong", "properties": [{"name": "health", "type": "int", "value": 30}, {"name": "tint", "type": "color", "value": "#ff102030"},
            {"name": "drop", "type": "class", "value": {"gold": 5}}, {"name": "keys", "type": "list", "value": [{"type": "bool", "value": true}]}]}]}]}"##;
    assert!(xml.map_object(xml.starts()[0].name).is_none());
    for level in [xml, load(&[("a.tmj", json)], "").unwrap()] {
        assert_eq!(actors(&level).last().unwrap(), "ping_pong (0, 0)");
        warns(&level, &[]);
        assert_eq!(property(&level, "health").unwrap().as_number(), Some(30.0));
        assert_eq!(property(&level, "tint").unwrap().as_text(), Some("#ff102030"));
        assert_eq!(property(&level, "drop").unwrap().member("gold"), Some(&Property::Number(5.0)));
        assert_eq!(property(&level, "keys"), Some(&Property::List(vec![Property::Bool(true)])));
    }
}

#[test]
fn a_property_that_nearly_spells_a_param_is_warned_of() {
    let rest = r#"), behaviours: { "imp": (blocked_by: [], params: { "max_speed": 1, "hp": 1 }, shared: { "alarm": 0 }) }"#;
    let with = |name: &str| {
        let imp = with_properties("imp", &[&format!(r#"name="{name}" type="int" value="2""#)]);
        with_objects(&imp.repeat(2), rest).unwrap()
    };
    warns(&with("maxSped"), &["a.tmx:3:1", "did you mean `max_speed`?", "in Tiled"]);
    warns(&with("alarm"), &["the level's `shared`"]);
    for name in ["min_speed", "xp", "Max Speed"] {
        warns(&with(name), &[]);
    }
    assert_eq!(actors(&with("MaxSpeed"))[0], "imp (0, 0) max_speed=2");
    assert!(with("maxSped").unknown_classes().is_empty());
}

pub const PROJECT: &str = r#"{"propertyTypes": [{"name": "Mood", "type": "enum", "values": ["Calm"]},
    {"name": "ping_pong", "type": "class", "members": [{"name": "speed", "type": "float", "value": 1},
        {"name": "health", "type": "int", "value": 9}, {"name": "state", "type": "string", "value": "Calm"}]},
    {"name": "Rock", "type": "class", "members": [{"name": "solid", "type": "bool", "value": true}]}]}"#;

#[test]
fn a_tiled_projects_class_defaults_lie_under_the_level_and_the_object() {
    let objects =
        with_properties("ping_pong", &[r#"name="speed" value="2""#]) + &of_classes(&["ping_pong"]);
    let map = tmx(&format!(
        r#"<tileset firstgid="1"><tile id="0" type="Rock"/></tileset>{}<objectgroup>{objects}</objectgroup>"#,
        crate::tiled::layer("G", "0,0,2,1,0,0,0,0")
    ));
    for project in ["caves/game.tiled-project", "game.tiled-project", "../game.tiled-project"] {
        let level =
            load(&[("caves/a.tmx", &map), (project, PROJECT)], r#"walls: ["G:solid"]"#).unwrap();
        assert_eq!(actors(&level), ["ping_pong (0, 0) speed=2", "ping_pong#2 (0, 1) speed=1"]);
        assert_eq!(property(&level, "health"), Some(&Property::Number(9.0)));
        assert_eq!(rows(&level)[0], "...#");
    }
    let litter = [("a.tmx", &*map), ("._a.tiled-project", "?"), ("a.tiled-project/b", "?")];
    assert_eq!(actors(&load(&litter, "").unwrap())[1], "ping_pong#2 (0, 1)");
    let wordy = PROJECT.replace(r#""float", "value": 1"#, r#""string", "value": "fast""#);
    refuses(load(&[("a.tmx", &map), ("a.tiled-project", &wordy)], ""), &["must be a number"]);
    let apart = [("a.tmx", &*map), ("../tools/game.tiled-project", PROJECT)];
    assert_eq!(actors(&load(&apart, "").unwrap())[1], "ping_pong#2 (0, 1)");
    let named = r#"project: "../tools/game.tiled-project""#;
    assert_eq!(actors(&load(&apart, named).unwrap())[1], "ping_pong#2 (0, 1) speed=1");
    let tuned = format!(
        r#"{named}, objects: {{ "ping_pong": (behaviour: "ping_pong", params: {{ "speed": 3 }}) }}"#
    );
    let level = load(&apart, &tuned).unwrap();
    assert_eq!(actors(&level), ["ping_pong (0, 0) speed=2", "ping_pong#2 (0, 1) speed=3"]);
}
