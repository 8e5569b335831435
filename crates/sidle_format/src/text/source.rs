//! The text of one file.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::syntax::{Node, Tree};
use crate::{Diagnostic, Position};

/// A file's path and text. Cheap to clone.
#[derive(Clone)]
pub struct Source(Arc<Contents>);

struct Contents {
    path: PathBuf,
    text: String,
    tree: OnceLock<Tree>,
}

/// The three kinds of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// How one kind of actor moves and reacts.
    Behaviour,
    /// A map and its actors.
    Level,
    /// A level, inputs and expectations.
    Replay,
}

impl Source {
    /// The folder that messages give for the behaviours built into the program.
    const BUILT_IN: &str = "<built-in>";

    /// Text that messages will say came from `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self(Arc::new(Contents { path: path.into(), text: text.into(), tree: OnceLock::new() }))
    }

    /// One of the behaviours built into the program.
    pub fn built_in(name: &str, text: &str) -> Self {
        Self::new(format!("{}/{name}.ron", Self::BUILT_IN), text)
    }

    /// An editor's text, which reads as it would once saved. Its offsets and its lines stay as they are.
    pub fn from_editor(path: impl Into<PathBuf>, mut text: String) -> Self {
        // White space of the same length.
        if text.starts_with('\u{feff}') {
            text.replace_range(..3, "\u{2028}");
        }
        Self::new(path, with_line_feeds(text))
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(path, with_line_feeds(text.into_owned()));
        match source.text().find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
            Some(at) => Err(Diagnostic::at(
                &source,
                at..at,
                format!("this is not {} text", encoding.name()),
            )
            .hint("save the file as UTF-8")),
            None => Ok(source),
        }
    }

    /// Where it came from.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Whether it is one of the behaviours built into the program.
    pub fn is_built_in(&self) -> bool {
        self.path().starts_with(Self::BUILT_IN)
    }

    /// What it says.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The root of its [syntax tree](crate::syntax).
    pub fn syntax(&self) -> Node<'_> {
        self.0.tree.get_or_init(|| Tree::of_file(self.text())).root(self.text())
    }

    /// Which kind of file this is, by its name, its leading type name or its fields.
    pub fn kind(&self) -> FileKind {
        if self.path().to_string_lossy().to_lowercase().ends_with(".replay.ron") {
            return FileKind::Replay;
        }
        let shelved = self.path().iter().any(|part| part == "behaviours" || part == "behaviors");
        self.stated_kind().unwrap_or(if shelved { FileKind::Behaviour } else { FileKind::Level })
    }

    /// The kind that its leading type name or its fields show, whatever it is called.
    pub fn stated_kind(&self) -> Option<FileKind> {
        self.find_top_word(|word| match word {
            "Replay" | "level" | "ticks" | "inputs" | "expect" => Some(FileKind::Replay),
            "Level" | "map" | "import" | "tiles" | "legend" | "actors" | "tick_rate" => {
                Some(FileKind::Level)
            }
            "Behaviour" | "Behavior" | "extends" | "params" | "body" | "tags" | "blocked_by"
            | "move" | "script" | "rules" | "states" | "look" => Some(FileKind::Behaviour),
            _ => None,
        })
    }

    /// Whether this word leads the file, comments aside.
    pub(crate) fn starts_with(&self, word: &str) -> bool {
        self.find_top_word(|first| Some(first == word)) == Some(true)
    }

    /// Searches its leading word, and then the names of its top-level fields.
    fn find_top_word<T>(&self, pick: impl Fn(&str) -> Option<T>) -> Option<T> {
        let search = |root: Node| {
            let top = root.top()?;
            pick(top.head()).or_else(|| top.children().find_map(|field| pick(field.key()?)))
        };
        // The first lines nearly always tell, and a sound file needs no tree of the rest.
        let start = &self.text()[..self.text().floor_char_boundary(1024)];
        let start = &start[..start.rfind([':', '(']).map_or(0, |at| at + 1)];
        search(Tree::of_file(start).root(start)).or_else(|| search(self.syntax()))
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let before = &self.text()[..offset];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.bytes().filter(|&byte| byte == b'\n').count() + 1;
        Position { line, column: before[line_start..].chars().count() + 1 }
    }

    pub(crate) fn offset(&self, position: Position) -> usize {
        let lines = self.text().split_inclusive('\n');
        let line_start: usize = lines.take(position.line - 1).map(str::len).sum();
        let line = self.text()[line_start..].chars();
        line_start + line.take(position.column - 1).map(char::len_utf8).sum::<usize>()
    }
}

/// RON ends a comment only at a line feed.
fn with_line_feeds(text: String) -> String {
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.path() == other.path() && self.text() == other.text()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path().fmt(f)
    }
}
