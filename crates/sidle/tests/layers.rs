//! The engine's folders import one way.

use std::fs;
use std::path::Path;

/// Each may import only from those before it.
const LAYERS: [&str; 10] = [
    "support", "model", "compile", "world", "eval", "motors", "phases", "persist", "host",
    "tooling",
];

/// The first name of each path in a file that starts at the crate's root. `depth` is that of its module.
fn roots(code: &str, depth: usize) -> Vec<&str> {
    let climb = "super::".repeat(depth);
    let paths = code.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| {
        // An indented `use super::` is that of a module of tests inside the file.
        let relative = line.split(climb.as_str()).skip(1).filter(|_| !line.starts_with("    use"));
        line.split("crate::").skip(1).chain(relative).collect::<Vec<_>>()
    });
    paths.map(|path| path.split(|c: char| !c.is_alphanumeric()).next().unwrap()).collect()
}

fn check(folder: &Path, depth: usize, allowed: &[&str], faults: &mut Vec<String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            check(&path, depth + 1, allowed, faults);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let code = fs::read_to_string(&path).unwrap();
            let roots = roots(&code, depth + usize::from(!path.ends_with("mod.rs")));
            let wrong = roots.into_iter().filter(|root| !allowed.contains(root));
            faults.extend(wrong.map(|root| format!("{} uses crate::{root}", path.display())));
        }
    }
}

#[test]
fn each_folder_imports_only_from_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for entry in fs::read_dir(&source).unwrap() {
        let name = entry.unwrap().file_name();
        match LAYERS.iter().position(|layer| name == *layer) {
            Some(index) => check(&source.join(name), 1, &LAYERS[..=index], &mut faults),
            None => assert_eq!(name, "lib.rs", "every module has its place among the layers"),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_path_is_found_however_it_is_spelt() {
    let code = "use crate::host::Sim;\nuse super::super::eval::X;\nuse crate::{Pose, Run};\n// crate::world";
    assert_eq!(roots(code, 2), ["host", "eval", ""]);
}
