//! Embeds everything under `levels/`, since bare wasm32 has no files to read.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    println!("cargo::rerun-if-changed={}", root.join("levels").display());
    let (mut waiting, mut rows) = (vec![PathBuf::from("levels")], Vec::new());
    while let Some(name) = waiting.pop() {
        let path = root.join(&name);
        if path.is_dir() {
            waiting.extend(fs::read_dir(path)?.flatten().map(|entry| name.join(entry.file_name())));
        } else {
            rows.push(format!("({name:?}, include_bytes!({path:?})),\n"));
        }
    }
    rows.sort();
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("files.rs"),
        format!("&[\n{}]", rows.concat()),
    )?)
}
