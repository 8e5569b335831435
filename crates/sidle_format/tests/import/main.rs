//! Maps from other programs, on small files that a reader can follow.
#![cfg(feature = "import")]

mod classes;
mod damage;
mod ldtk;
mod movingai;
mod parts;
mod tiled;

use sidle_format::{Diagnostics, Level, Loader, MemoryFiles};

/// Loads a level that imports the first file. `rest` follows `file` inside `import`, and may close it.
fn load(files: &[(&str, &str)], rest: &str) -> Result<Level, Diagnostics> {
    let close = if rest.contains("), ") { "" } else { ")" };
    let level = format!("(import: (file: \"../maps/{}\", {rest}{close})", files[0].0);
    let store = MemoryFiles::default().with("levels/a.ron", level);
    let store =
        files.iter().fold(store, |store, (path, text)| store.with(format!("maps/{path}"), *text));
    Loader::new(store).level("levels/a.ron")
}

fn rows(level: &Level) -> Vec<String> {
    let map = level.map();
    let glyph = |&kind: &u16| map.kinds()[usize::from(kind)].glyph;
    map.cells().chunks(map.size().x as usize).map(|row| row.iter().map(glyph).collect()).collect()
}

/// `name (x, y)` and its params, for each actor.
fn actors(level: &Level) -> Vec<String> {
    let describe = |start: &sidle_format::Start| {
        let params = level.templates()[start.template.index()].params.iter();
        let params: String = params.map(|(key, value)| format!(" {key}={value}")).collect();
        format!(
            "{} ({}, {}){params}",
            level.catalog().actor_name(start.name),
            start.at.x,
            start.at.y
        )
    };
    level.starts().iter().map(describe).collect()
}

fn routes(level: &Level) -> Vec<String> {
    let route = |start: &sidle_format::Start| {
        let points = level.templates()[start.template.index()].route.iter();
        Vec::from_iter(points.map(ToString::to_string)).join(" ")
    };
    level.starts().iter().map(route).collect()
}

/// It has one warning, with all these words, or none if there are none.
#[track_caller]
fn warns(level: &Level, words: &[&str]) {
    let warnings = Vec::from_iter(level.warnings().map(ToString::to_string));
    assert_eq!(warnings.len(), words.len().min(1), "{}", warnings.join("\n"));
    words.iter().for_each(|word| assert!(warnings[0].contains(word), "{word:?}:\n{}", warnings[0]));
}

#[track_caller]
fn refuses(loaded: Result<Level, Diagnostics>, words: &[&str]) {
    let errors = loaded.err().expect("it loaded").to_string();
    words.iter().for_each(|word| assert!(errors.contains(word), "no {word:?} in:\n{errors}"));
}

#[test]
fn a_mistake_in_the_import_itself_is_placed_in_the_level() {
    refuses(load(&[("a.png", "")], ""), &["levels/a.ron:1:17", "no kind of map", ".tmj"]);
    refuses(load(&[("a.tmx", "")], r#"level: "x""#), &["levels/a.ron:1:41", "LDtk"]);
    refuses(load(&[("a.tmx", "")], r#"), map: ["."]"#), &["takes the place of `map`"]);
    let alone = MemoryFiles::default().with("a.ron", r#"(import: (file: "gone.tmx"))"#);
    refuses(Loader::new(alone).level("a.ron"), &["a.ron:1:17", "can't read `gone.tmx`"]);
}
