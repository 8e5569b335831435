//! Files as people really save and type them.

use std::fs;

use sidle_format::{Body, Level, Loader, MemoryFiles, Number, Value};

const CLEAN: &str = r#"(
    map: ["é..", "..#"],
    legend: {'é': (name: "Zoë", behaviour: "b", params: {"v": 6})},
    behaviours: {"b": (params: {"v": 1}, body: Ball(), move: Force(force: "v", max_speed: 2))},
    tick_rate: 60,
    seed: 7,
)"#;

fn load(bytes: impl Into<Vec<u8>>) -> Level {
    Loader::new(MemoryFiles::default().with("level.ron", bytes)).level("level.ron").unwrap()
}

fn names(level: &Level) -> Vec<String> {
    level.starts().iter().map(|start| level.catalog().actor_name(start.name).to_string()).collect()
}

#[test]
fn other_ways_to_save_or_spell_a_level_change_nothing() {
    let meaning = |level: Level| {
        let behaviour = level.catalog().behaviours().next().unwrap().1;
        let parts = (
            &behaviour.body,
            &behaviour.states[0].stages[0].movement,
            level.templates(),
            level.starts(),
            level.map(),
        );
        format!("{parts:?} {:?} {} {}", names(&level), level.tick_rate(), level.seed())
    };
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(to_bytes).collect::<Vec<u8>>()
    };
    let spellings = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', " // a note\r\n"),
        format!("// a note\n{CLEAN}").replace('\n', "\r"),
        format!("#![enable(implicit_some)]\n/* a /* nested */ note */ Level{CLEAN}"),
        CLEAN.replace("behaviour", "behavior"),
        CLEAN.replace(": 6}", ": 6.0}").replace("60", "60.0").replace('7', "7.0"),
        CLEAN.replace("Ball()", "Ball").replace("max_speed: 2", "max_speed: Some(2)"),
        CLEAN.replace("seed:", "version: 1, seed:"),
    ];
    for bytes in spellings
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        assert_eq!(meaning(load(bytes)), meaning(load(CLEAN)));
    }
}

#[test]
fn text_in_another_encoding_is_refused_where_it_stops_making_sense() {
    let files = MemoryFiles::default().with("level.ron", b"(map: [\"\xe9\"])".to_vec());
    assert!(
        Loader::new(files)
            .level("level.ron")
            .err()
            .unwrap()
            .to_string()
            .starts_with("level.ron:1:9: error: this is not UTF-8")
    );
}

#[test]
fn a_behaviours_type_name_may_lead_in_either_spelling() {
    for lead in ["", "Behaviour", "Behavior"] {
        let files =
            MemoryFiles::default().with("behaviours/b.ron", format!("{lead}(body: Upright)"));
        let mut level = Loader::new(files).empty_level("", 50);
        let id = level.catalog_mut().require("b").unwrap();
        assert!(matches!(level.catalog()[id].body, Body::Upright { .. }));
    }
}

#[test]
fn actors_are_listed_then_drawn_and_numbered_past_given_names() {
    let level = load(
        r#"(map: ["o.o", "..."], legend: {'o': (behaviour: "food")}, actors: [
            (behaviour: "food", at: (0, 1)), (behaviour: "food", name: "food#2", at: (1, 1)), (behaviour: "food", name: "pip", count: 2),
        ])"#,
    );
    assert_eq!(names(&level), ["food", "food#2", "pip", "pip#2", "food#3", "food#4"]);
}

#[test]
fn scattering_fills_empty_cells_of_its_area_by_the_seed() {
    let cells = |seed: u32, count: u32| {
        let actors = format!(
            r#"(behaviour: "food", count: {count}, area: ((1, 0), (4, 1))), (behaviour: "food", at: (1, 0))"#
        );
        let level =
            load(format!(r#"(map: ["..#...", "......"], seed: {seed}, actors: [{actors}])"#));
        level
            .starts()
            .iter()
            .map(|start| (start.at.x as i32, start.at.y as i32))
            .collect::<Vec<_>>()
    };
    assert_eq!(cells(1, 3), cells(1, 3));
    assert_ne!(cells(1, 3), cells(2, 3));
    let mut all = cells(1, 6);
    all.sort_unstable();
    assert_eq!(all, [(1, 0), (1, 1), (2, 1), (3, 0), (3, 1), (4, 0), (4, 1)]);
}

#[test]
fn a_default_that_no_actor_keeps_need_not_suit_the_tick_rate() {
    assert_eq!(load(r#"(map: ["p"], tick_rate: 1, legend: {'p': (behaviour: "ping_pong", params: {"speed": 1})})"#).starts().len(), 1);
}

#[test]
fn nesting_may_go_as_deep_as_the_limit() {
    for (open, close) in [("All([", "])"), ("Becomes(", ")")] {
        let condition = format!("{}Sees(range: 1){}", open.repeat(64), close.repeat(64));
        let level = load(format!(
            r#"(map: ["."], behaviours: {{"a": (states: {{"s": (script: [(until: {condition})])}})}})"#
        ));
        assert_eq!(level.catalog().behaviours().len(), 1);
    }
}

#[test]
fn a_behaviour_comes_from_the_level_then_the_nearest_folder_then_the_built_in_ones() {
    let root = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    };
    let tail = |inline: &str| {
        write(
            "game/levels/a.ron",
            &format!(
                r#"(map: ["s"], legend: {{'s': (behaviour: "snake")}}, behaviours: {{{inline}}})"#
            ),
        );
        write("game/tests/a.replay.ron", r#"(level: "../levels/a.ron")"#);
        let level =
            Loader::default().replay(root.path().join("game/tests/a.replay.ron")).unwrap().level;
        level.catalog().behaviours().next().unwrap().1.tail.clone()
    };
    write("game/tests/behaviours/snake.ron", "(tail: 9)");
    assert!(matches!(tail(""), Value::Param(..)));
    write("behaviours/snake.ron", "(tail: 5)");
    assert_eq!(tail(""), Value::Number(Number::whole(5)));
    write("game/behaviours/snake.ron", "(tail: 6)");
    assert_eq!(tail(""), Value::Number(Number::whole(6)));
    assert_eq!(tail(r#""snake": (tail: 7)"#), Value::Number(Number::whole(7)));
}

#[test]
fn a_file_over_the_limit_is_refused_without_being_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(sidle_format::limits::FILE_BYTES + 1).unwrap();
    assert!(
        Loader::default().level(file.path()).err().unwrap().to_string().contains("limit of 256 MB")
    );
}
