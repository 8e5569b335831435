//! Any bytes, as a Tiled, LDtk or MovingAI map.
#![no_main]

use sidle::format::{Loader, MemoryFiles};

/// Tiled's two forms are told apart by what they hold.
const MAPS: [&str; 3] = ["a.tmx", "a.ldtk", "a.map"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Each is also there to be named as a tileset, a template or a level's own file.
    let files = MAPS.iter().fold(MemoryFiles::default(), |files, name| files.with(name, bytes));
    for map in MAPS {
        for walls in ["", r#""Walls""#] {
            let level = format!(r#"(import: (file: "{map}", walls: [{walls}]))"#);
            sidle_fuzz::play(
                Loader::new(files.clone().with("level.ron", level)).level("level.ron"),
            );
        }
    }
});
