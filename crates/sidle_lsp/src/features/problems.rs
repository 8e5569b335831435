//! A file's errors and warnings, each at a place in that file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use sidle_format::schema::NameKind;
use sidle_format::{Diagnostic, FileKind, Severity};

use crate::project::{File, Project, real_path};

#[derive(Clone, PartialEq)]
pub struct Problem {
    /// In the file that was asked about.
    pub span: Range<usize>,
    pub fault: Diagnostic,
    /// The file that has the fault, if that is one which this file uses.
    pub elsewhere: Option<PathBuf>,
}

/// Every error that keeps a file from loading, and every path that loading looked at.
pub fn errors(project: &Project, file: &File) -> (Vec<Problem>, Vec<PathBuf>) {
    let loader = project.loader();
    (place(project, file, loader.errors(&file.source)), loader.consulted())
}

/// Of what a review has found, the warnings about a file. Those about a behaviour are left for its own
/// file, but a level has those about its imported map.
pub fn warnings(project: &Project, file: &File, mut faults: Vec<Diagnostic>) -> Vec<Problem> {
    faults.retain(|fault| {
        let path = real_path(&fault.path);
        let is_map = file.kind == FileKind::Level && path.extension().is_none_or(|it| it != "ron");
        fault.severity == Severity::Warning && (path == file.path() || is_map)
    });
    place(project, file, faults)
}

fn place(project: &Project, file: &File, faults: Vec<Diagnostic>) -> Vec<Problem> {
    let mut ways = FxHashMap::default();
    let problem = |fault: Diagnostic| {
        let path = real_path(&fault.path);
        if path == file.path() {
            let span = fault.span().unwrap_or_else(|| file.top());
            return Problem { span, fault, elsewhere: None };
        }
        let span = ways.entry(path.clone()).or_insert_with(|| way_to(project, file, &path)).clone();
        Problem { span, fault, elsewhere: Some(path) }
    };
    faults.into_iter().map(problem).collect()
}

/// The mention by which a file comes to use the one at `path`.
fn way_to(project: &Project, file: &File, path: &Path) -> Range<usize> {
    let mut tried = FxHashSet::default();
    let leads_there = |name: &str| {
        let reached = project.reach(file, Vec::from_iter(project.behaviour(file, name)));
        reached.iter().any(|behaviour| behaviour.file.path() == path)
    };
    let mention = file.mentions.iter().find(|mention| match mention.role.kind() {
        NameKind::Level => true,
        NameKind::Behaviour => {
            !mention.is_declaration() && tried.insert(&mention.name) && leads_there(&mention.name)
        }
        _ => false,
    });
    // An imported map is named by plain text.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let text = || file.source.syntax().descendants().find(|node| node.head().contains(&*name));
    let span = mention.map(|mention| mention.span.clone());
    span.or_else(|| text().map(|node| node.head_span())).unwrap_or_else(|| file.top())
}
