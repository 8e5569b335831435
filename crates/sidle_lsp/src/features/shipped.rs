//! Properties that hold all through the behaviours, levels and replays that Sidle ships.

use std::path::{Path, PathBuf};

use sidle_format::schema::{Form, NameKind, Role, Shape};
use sidle_format::{Fix, Source, Stream};

use super::completion::complete;
use super::rename::Subject;
use super::{hover, navigation};
use crate::project::{File, Project};

/// The repository as a project, and its files, shortest first.
fn shipped() -> (Project, Vec<(PathBuf, String)>) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap();
    let mut project = Project::default();
    project.folders = ["behaviours", "levels", "tests"].map(|folder| root.join(folder)).into();
    project.refresh();
    let guard = project.file(&root.join("behaviours/guard.ron")).unwrap();
    let mut files = Vec::from_iter(
        project.around(guard).map(|it| (it.path().to_owned(), it.text().to_owned())),
    );
    files.sort_by_key(|(path, text)| (text.len(), path.clone()));
    assert!(files.len() > 200);
    (project, files)
}

/// So many cases, unless `SIDLE_CURSORS` gives another number. `None` if it says `all`.
fn cases(usual: usize) -> Option<usize> {
    std::env::var("SIDLE_CURSORS").map_or(Some(usual), |count| count.parse().ok())
}

fn prefix(project: &Project, path: &Path, text: &str) -> File {
    File {
        library: project.file(path).unwrap().library.clone(),
        ..File::new(Source::new(path, text))
    }
}

fn labels(project: &Project, file: &File, cursor: usize) -> Vec<String> {
    let Some((span, choices)) = complete(project, file, cursor) else { return Vec::new() };
    let is_sound = file.text().get(span.clone()).is_some_and(|typed| !typed.contains('\n'))
        && (span.start..=span.end).contains(&cursor)
        && choices
            .iter()
            .all(|it| !it.label.is_empty() && it.insertion.0.concat().starts_with(|c| c != ' '));
    assert!(is_sound, "at {cursor} of\n{}", file.text());
    choices.into_iter().map(|choice| choice.label).collect()
}

#[test]
fn completion_works_at_any_cursor_in_any_prefix() {
    let (project, files) = shipped();
    let Some(count) = cases(1500) else {
        for (path, text) in &files {
            for end in (0..=text.len()).filter(|&end| text.is_char_boundary(end)) {
                let file = prefix(&project, path, &text[..end]);
                (0..=end)
                    .filter(|&at| text.is_char_boundary(at))
                    .for_each(|at| _ = labels(&project, &file, at));
            }
        }
        return;
    };
    let (mut stream, mut answered) = (Stream::new(1, "cursors", 1), 0);
    for case in 0..count {
        let (path, text) = &files[stream.below(files.len())];
        let end = text.floor_char_boundary(stream.below(text.len() + 1));
        let cursor =
            if case % 3 == 0 { end } else { text.floor_char_boundary(stream.below(end + 1)) };
        let file = prefix(&project, path, &text[..end]);
        answered += usize::from(!labels(&project, &file, cursor).is_empty());
        if case % 10 == 0 {
            hover::hover(&project, &file, cursor);
            navigation::definition(&project, &file, cursor);
        }
    }
    assert!(answered > count / 5, "{answered}");
}

/// Words and fields are offered when the file stops just before them, and names when they alone are missing.
#[test]
fn what_a_file_says_is_among_what_is_offered_there() {
    let (project, mut files) = shipped();
    Stream::new(1, "files", 1).shuffle(&mut files);
    for (path, text) in files.iter().take(cases(25).unwrap_or(usize::MAX)) {
        let file = project.file(path).unwrap();
        let shapes = Shape::of_file(file.kind).of_nodes(file.source.syntax());
        for node in file.source.syntax().descendants() {
            let word =
                Some(node.head_span()).filter(|_| node.head().starts_with(char::is_uppercase));
            let word = word.filter(|_| !matches!(shapes[node.index()].form(), Form::Fields(..)));
            let key =
                node.key_span().filter(|key| text[key.clone()].starts_with(char::is_alphabetic));
            // `face` in an `Attach` is only a label.
            let key = key.filter(|_| node.parent().is_some_and(|word| word.head() != "Attach"));
            for token in key.into_iter().chain(word) {
                let offered =
                    labels(&project, &prefix(&project, path, &text[..token.start]), token.start);
                assert!(
                    offered.iter().any(|it| *it == text[token.clone()]),
                    "{}",
                    &text[..token.end]
                );
            }
        }
        for name in file.occurrences().filter(|it| !it.mention.is_declaration()) {
            let (span, role) = (name.mention.span.clone(), name.mention.role);
            let is_declared = || !project.declarations(name).is_empty();
            if role.kind() == NameKind::Behaviour || (role != Role::Asks && is_declared()) {
                let without = Fix { span: span.clone(), text: String::new() }.apply(&file.source);
                let offered = labels(&project, &prefix(&project, path, without.text()), span.start);
                assert!(
                    offered.iter().any(|it| **it == *name.mention.name),
                    "{}",
                    &text[..span.end]
                );
            }
        }
    }
}

#[test]
fn all_still_loads_after_a_state_or_a_param_is_renamed() {
    let (mut project, files) = shipped();
    let declared = |(path, _): &(PathBuf, String)| {
        let mentions = project.file(path).unwrap().mentions.iter();
        let is_wanted = |kind| matches!(kind, NameKind::State | NameKind::Param);
        let wanted = mentions.filter(|it| it.is_declaration() && is_wanted(it.role.kind()));
        Vec::from_iter(wanted.map(|it| (path.clone(), it.span.start)))
    };
    let mut names = Vec::from_iter(files.iter().flat_map(declared));
    Stream::new(1, "names", 1).shuffle(&mut names);
    for (path, offset) in names.into_iter().take(cases(8).unwrap_or(usize::MAX)) {
        let subject = Subject::at(&project, project.file(&path).unwrap(), offset).unwrap();
        let sites = subject.rename(&project, "renamed").unwrap().sites;
        let (mut edited, mut affected) = (Vec::new(), Vec::new());
        for sites in sites.chunk_by(|a, b| a.0.path() == b.0.path()) {
            let file = sites[0].0;
            let mut text = file.text().to_owned();
            sites.iter().rev().for_each(|(_, span)| text.replace_range(span.clone(), "renamed"));
            edited.push((file.path().to_owned(), text));
            affected.extend(
                [file].into_iter().chain(project.users(file, 10)).map(|it| it.path().to_owned()),
            );
        }
        let name = subject.name;
        edited.iter().for_each(|(path, text)| project.set_text(path, text.clone()));
        for path in affected {
            assert_eq!(project.loader().errors(&project.file(&path).unwrap().source), [], "{name}");
        }
        edited.iter().for_each(|(path, _)| project.close(path));
    }
}
