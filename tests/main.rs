//! One test for each replay under `tests/`, each file under `behaviours/` and `levels/`, and each
//! page of the manual that has RON examples.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use sidle::Loader;
use sidle::format::MemoryFiles;
use sidle_harness::{Review, Wanted, check_file, find_files, replay_trials, verify};

fn main() -> ExitCode {
    env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    let replays = replay_trials("tests").into_iter();
    let files = soundness_trials(&["behaviours", "levels"]);
    let examples = pages().into_iter().filter_map(|page| {
        let text = fs::read_to_string(&page).ok().filter(|text| text.contains("```ron"))?;
        Some(Trial::test(page.display().to_string(), move || examples_work(&text)))
    });
    let all = replays.chain(files).chain(examples).collect();
    libtest_mimic::run(&Arguments::from_args(), all).exit_code()
}

fn soundness_trials(folders: &[&str]) -> impl Iterator<Item = Trial> + use<> {
    let folders: Vec<_> = folders.iter().map(PathBuf::from).collect();
    find_files(&folders, Wanted::Everything).into_iter().map(move |found| {
        let name = found.as_ref().unwrap_or_else(|fault| &fault.path).display().to_string();
        Trial::test(name, move || is_sound(&Loader::default(), &found?))
    })
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir("docs").into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = docs.filter(|path| path.extension() == Some("md".as_ref())).collect();
    pages.push("README.md".into());
    pages.sort();
    pages
}

fn passes(loader: &Loader, replay: &Path) -> Result<(), Failed> {
    none(&verify(&loader.replay(replay)?)?.failures)
}

fn is_sound(loader: &Loader, file: &Path) -> Result<(), Failed> {
    none(&check_file(loader, file).faults())
}

fn none(faults: &[impl Display]) -> Result<(), Failed> {
    let faults: Vec<_> = faults.iter().map(ToString::to_string).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n\n").into()) }
}

/// A page's blocks are one project. Each starts with a comment that gives its path. Where a page
/// shows a file again, the project is tried as it stood before, and then with the new version.
/// It must give no warnings, unless they are shown under its latest block.
fn examples_work(page: &str) -> Result<(), Failed> {
    let (mut files, mut paths) = (MemoryFiles::default(), Vec::new());
    for map in page.split("```xml\n<!-- ").skip(1).filter_map(|block| block.split("```").next()) {
        let (path, text) = map.split_once(" -->").ok_or("a map's comment gives its path")?;
        files = files.with(path, text);
    }
    let mut warnings = "";
    for block in page.split("```ron\n").skip(1) {
        let text = block.split("```").next().unwrap_or_default();
        let comment = text.trim_start().strip_prefix("// ");
        let path = comment.and_then(|comment| comment.split([' ', ':', '\n']).next());
        let path = path
            .filter(|path| path.ends_with(".ron"))
            .ok_or_else(|| format!("this block doesn't start with `// its/path.ron`:\n{text}"))?;
        if paths.contains(&path) {
            project_works(&files, &paths, warnings)?;
        } else {
            paths.push(path);
        }
        files = files.with(path, text);
        let output = block.split("```text\n").nth(1).and_then(|rest| rest.split("\n```").next());
        warnings = output.filter(|output| output.contains(": warning: ")).unwrap_or_default();
    }
    project_works(&files, &paths, warnings)
}

fn project_works(files: &MemoryFiles, paths: &[&str], warnings: &str) -> Result<(), Failed> {
    let loader = Loader::new(files.clone());
    let review: Review = paths.iter().map(|path| check_file(&loader, path.as_ref())).collect();
    let found: Vec<_> = review.faults().iter().map(ToString::to_string).collect();
    if found.join("\n\n") != warnings {
        return Err(format!("expected:\n{warnings}\nfound:\n{}", found.join("\n\n")).into());
    }
    let mut replays = paths.iter().filter(|path| path.ends_with(".replay.ron"));
    replays.try_for_each(|path| passes(&loader, path.as_ref()))
}
