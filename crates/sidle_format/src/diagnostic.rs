//! What is wrong with a file, and where.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Source;

const DID_YOU_MEAN: &str = "did you mean `";

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file can't be used.
    Error,
    /// The file runs, but perhaps not as its author meant.
    Warning,
}

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// One fault in one file.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The file at fault.
    pub path: PathBuf,
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Excerpt {
    position: Position,
    line: String,
    marked: Range<usize>,
    span: Range<usize>,
    fix: Option<Fix>,
}

/// A change to a file's text that mends a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// The bytes to replace.
    pub span: Range<usize>,
    /// What takes their place.
    pub text: String,
}

impl Fix {
    /// The file with this change.
    pub fn apply(&self, source: &Source) -> Source {
        let mut text = source.text().to_owned();
        text.replace_range(self.span.clone(), &self.text);
        Source::new(source.path(), text)
    }
}

impl Diagnostic {
    /// An error about a whole file, such as one that can't be read.
    pub fn about(path: &Path, message: impl Into<String>) -> Self {
        let (path, message) = (path.to_owned(), message.into());
        Self { severity: Severity::Error, path, message, hint: None, excerpt: None }
    }

    pub(crate) fn at(source: &Source, span: Range<usize>, message: impl Into<String>) -> Self {
        // A generated level may be one line of many megabytes.
        const MARGIN: usize = 120;
        let text = source.text();
        let line_start = text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let from = text.ceil_char_boundary(line_start.max(span.start.saturating_sub(MARGIN)));
        let rest = &text[span.start..text.floor_char_boundary(span.start + MARGIN)];
        let to = span.start + rest.find(['\r', '\n']).unwrap_or(rest.len());
        let excerpt = Excerpt {
            position: source.position(span.start),
            line: text[from..to].to_owned(),
            marked: span.start - from..span.end.min(to) - from,
            span,
            fix: None,
        };
        Self { excerpt: Some(Box::new(excerpt)), ..Self::about(source.path(), message) }
    }

    /// Where in the file it is, unless it is about all of it.
    pub fn position(&self) -> Option<Position> {
        self.excerpt.as_ref().map(|excerpt| excerpt.position)
    }

    /// The bytes of the file that it marks, unless it is about all of it.
    pub fn span(&self) -> Option<Range<usize>> {
        self.excerpt.as_ref().map(|excerpt| excerpt.span.clone())
    }

    /// The change that its hint proposes, if that says exactly what to write. `source` is the file at fault.
    pub fn fix(&self, source: &Source) -> Option<Fix> {
        let Excerpt { span, fix, .. } = &**self.excerpt.as_ref()?;
        fix.clone().or_else(|| {
            let (_, meant) = self.hint.as_ref()?.split_once(DID_YOU_MEAN)?;
            let (meant, _) = meant.split_once("`?")?;
            Some(Fix { span: self.misspelt(source, span)?, text: meant.into() })
        })
    }

    /// The first name, in the value that is marked, that the message quotes.
    fn misspelt(&self, source: &Source, marked: &Range<usize>) -> Option<Range<usize>> {
        let text = source.text();
        let rest = text.get(marked.start..source.syntax().at(marked.start).span().end)?;
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let find = |name: &str| {
            let spans = rest.match_indices(name).map(|(at, _)| marked.start + at);
            spans.map(|at| at..at + name.len()).find(|span| {
                !text[..span.start].ends_with(is_name) && !text[span.end..].starts_with(is_name)
            })
        };
        self.quoted().find_map(find)
    }

    /// The names that its message gives in quotes of any kind.
    pub(crate) fn quoted(&self) -> impl Iterator<Item = &str> {
        self.message.split(['`', '"']).skip(1).step_by(2).filter(|name| !name.is_empty())
    }

    pub(crate) fn fixed_by(mut self, fix: Fix) -> Self {
        if let Some(excerpt) = &mut self.excerpt {
            excerpt.fix = Some(fix);
        }
        self
    }

    /// With the fix of writing this in place of what it marks.
    pub(crate) fn replaced_by(self, text: String) -> Self {
        let Some(span) = self.span() else { return self };
        self.fixed_by(Fix { span, text })
    }

    /// The same fault, at a span of another version of its file.
    pub(crate) fn moved(self, source: &Source, span: Range<usize>) -> Self {
        Self { excerpt: Self::at(source, span, "").excerpt, ..self }
    }

    /// The same fault, as a warning.
    pub fn into_warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Adds a remedy.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Adds the valid word nearest to `found` as the remedy, or a list if none is near.
    pub fn suggest<'a>(self, found: &str, valid: impl IntoIterator<Item = &'a str>) -> Self {
        Self { hint: suggestion(found, valid).or(self.hint), ..self }
    }
}

/// "did you mean …" for the valid word nearest to `found`, or a list if none is near.
pub fn suggestion<'a>(found: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let valid: Vec<&str> = valid.into_iter().collect();
    match nearest(found, valid.iter().copied()) {
        Some(nearest) => Some(format!("{DID_YOU_MEAN}{nearest}`?")),
        None => (!valid.is_empty()).then(|| choices(&valid)),
    }
}

/// The valid word that `found` is likeliest to be a misspelling of.
pub(crate) fn nearest<'a>(
    found: &str,
    valid: impl DoubleEndedIterator<Item = &'a str>,
) -> Option<&'a str> {
    let found = found.chars().take(100).collect::<String>().to_lowercase();
    let likeness = |word: &str| {
        let word = word.to_lowercase();

        let likeness = strsim::normalized_damerau_levenshtein(&found, &word);
        let shares_start = word.starts_with(&found) || found.starts_with(&word);
        if shares_start && found.len() > 2 { likeness.max(0.6) } else { likeness }
    };
    let scored = valid.rev().map(|word| (likeness(word), word));
    let (likeness, nearest) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    // One that is spelt most like its opposite is meant, and so is no slip for anything.
    (likeness >= 0.5 && !are_opposites(&found, &nearest.to_lowercase())).then_some(nearest)
}

/// `min_speed` is spelt nearly like `max_speed`, and is no slip for it.
fn are_opposites(a: &str, b: &str) -> bool {
    const PAIRS: [(&str, &str); 9] = [
        ("min", "max"),
        ("most", "least"),
        ("first", "last"),
        ("near", "far"),
        ("near", "furth"),
        ("left", "right"),
        ("north", "south"),
        ("east", "west"),
        ("open", "close"),
    ];
    let only = |word: &str, part, other| word.contains(part) && !word.contains(other);
    let mut pairs = PAIRS.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    a.strip_prefix("un") == Some(b)
        || pairs.any(|(one, other)| only(a, one, other) && only(b, other, one))
}

/// A hint that lists the valid words.
pub(crate) fn choices(valid: &[&str]) -> String {
    const LISTED: usize = 40;
    let listed: Vec<_> = valid.iter().take(LISTED).map(|word| format!("`{word}`")).collect();
    let more = if valid.len() > LISTED { ", …" } else { "" };
    format!("the choices are {}{more}", listed.join(", "))
}

/// A user's text with its control characters spelt out, so that it can't drive a terminal.
pub fn printable(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// `file:line:column: error: cause`, then the line, then the remedy.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", printable(&self.path.to_string_lossy()))?;
        if let Some(Position { line, column }) = self.position() {
            write!(f, ":{line}:{column}")?;
        }
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        write!(f, ": {severity}: {}", printable(&self.message))?;
        if let Some(excerpt) = &self.excerpt {
            let snippet = Snippet::source(&excerpt.line)
                .line_start(excerpt.position.line)
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone()));
            let drawn =
                Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
            drawn.lines().try_for_each(|line| write!(f, "\n{}", printable(line)))?;
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\n  hint: {}", printable(hint)))
    }
}

/// Everything that is wrong with a file and those that it uses. Never empty.
#[derive(Clone, PartialEq)]
pub struct Diagnostics(pub(crate) Vec<Diagnostic>);

impl Diagnostics {
    /// An error that holds these faults, unless there are none.
    pub fn check(faults: Vec<Diagnostic>) -> Result<(), Self> {
        if faults.is_empty() { Ok(()) } else { Err(Self(faults)) }
    }

    /// Each fault, in the order found.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as `Display`, since this is what `main` and `unwrap` print.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
