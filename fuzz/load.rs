//! Any bytes, as a level, a replay or a behaviour.
#![no_main]

use sidle::format::{FileKind, Loader, MemoryFiles};

const PATH: &str = "behaviours/subject.ron";
/// Uses the bytes if they are a behaviour, and is there for them if they are a replay.
const YARD: &str = r#"(
    map: ["a.#o..", "..^..S", "a....."],
    tiles: { '^': (height: 0.5, tags: ["ice"]) },
    legend: { 'a': (behaviour: "subject"), 'o': (behaviour: "food"), 'S': (behaviour: "snake") },
)"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files = MemoryFiles::default().with(PATH, bytes).with("yard.ron", YARD);
    let loader = Loader::new(files.with("levels/tour.ron", YARD.replace("subject", "zombie")));
    sidle_fuzz::play(match loader.source(PATH.as_ref()).map(|source| source.kind()) {
        Ok(FileKind::Behaviour) => loader.level("yard.ron"),
        _ => loader.replay(PATH).map(|replay| replay.level),
    });
});
