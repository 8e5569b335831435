//! Lists every `.ron` file of this folder, so that adding a behaviour needs no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=.");
    let mut files = Vec::new();
    collect(Path::new(&env::var("CARGO_MANIFEST_DIR")?), "", &mut files)?;
    files.sort();
    let rows: String =
        files.iter().map(|(name, path)| format!("({name:?}, include_str!({path:?})),\n")).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[\n{rows}]"))?)
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{name}/"), files)?;
        } else if let Some(name) = name.strip_suffix(".ron") {
            files.push((name.to_owned(), entry.path()));
        }
    }
    Ok(())
}
