//! The one call to `ron`, and its errors in the words of a file's author.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;

use ron::error::{Error, SpannedError};
use ron::extensions::Extensions;
use serde::de::{self, Deserialize, DeserializeOwned, DeserializeSeed, Deserializer};

use super::syntax::{Flaw, FlawKind};
use super::{labels, repair};
use crate::diagnostic::choices;
use crate::{Diagnostic, Number, Position, Source, limits};

/// `ron` counts up to this many levels for each one that a designer sees.
const RON_LEVELS_PER_NESTING: usize = 7;

pub(crate) fn parse<T: DeserializeOwned>(source: &Source) -> Result<T, Diagnostic> {
    parse_with(source, PhantomData)
}

pub(crate) fn parse_with<T>(
    source: &Source,
    seed: impl for<'de> DeserializeSeed<'de, Value = T> + Copy,
) -> Result<T, Diagnostic> {
    let options = ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit((limits::NESTING + 4) * RON_LEVELS_PER_NESTING);
    let read = |source: &Source| {
        options
            .from_str_seed(&labels::blanked(source), seed)
            .map_err(|error| SyntaxError::new(source, error))
    };
    read(source).map_err(|error| {
        // A file of a newer version may trip on something new before its `version` is read.
        newer_version(source).or_else(|| misleading_flaw(source, &error)).unwrap_or_else(|| {
            match repair::find(source, &error, &|source| read(source).err()) {
                Some((hint, fix)) => explain(source, error).hint(hint).fixed_by(fix),
                None => explain(source, error),
            }
        })
    })
}

/// Why and where `ron` stopped.
pub(super) struct SyntaxError {
    pub code: Error,
    pub stop: usize,
    /// The last token that it read, or began to.
    pub read: Range<usize>,
    /// The token after that.
    pub next: Option<Range<usize>>,
}

impl SyntaxError {
    fn new(source: &Source, SpannedError { code, span }: SpannedError) -> Self {
        let stop = source.offset(Position { line: span.end.line, column: span.end.col });
        let read = source.syntax().token_before(stop).unwrap_or(0..0);
        Self { code, stop, next: source.syntax().tokens_from(read.end).next(), read }
    }
}

pub(super) fn newer_version(source: &Source) -> Option<Diagnostic> {
    let value = source.syntax().top()?.field("version")?;
    let refusal = Version::check(value.head().parse().ok()?).err()?;
    Some(Diagnostic::at(source, value.head_span(), refusal))
}

/// A bracket or a quote that `ron` has read past, only to stumble on something sound.
fn misleading_flaw(source: &Source, error: &SyntaxError) -> Option<Diagnostic> {
    let Flaw { kind, at, noticed, fix } = source.syntax().flaw()?;
    let (token, line) = (&source.text()[at.clone()], source.position(fix.span.start).line);
    let (message, hint) = match kind {
        FlawKind::Unterminated if error.stop > at.start && !token.starts_with('\'') => {
            ("this string never ends".into(), "close it with `\"`".into())
        }
        FlawKind::Unclosed if error.next.as_ref().is_none_or(|next| next.end >= *noticed) => (
            format!("this `{token}` is never closed"),
            format!("add `{}` on line {line}", fix.text),
        ),
        FlawKind::Unopened if error.stop >= *noticed => {
            (format!("this `{token}` is one too many"), "take it out".into())
        }
        _ => return None,
    };
    Some(Diagnostic::at(source, at.clone(), message).hint(hint).fixed_by(fix.clone()))
}

/// The error, with the hint to give if no [repair] is found.
fn explain(source: &Source, SyntaxError { code, stop, read, next }: SyntaxError) -> Diagnostic {
    let text = source.text();
    let at = |span: &Range<usize>, message: String| Diagnostic::at(source, span.clone(), message);
    let of = |outer: Option<String>| outer.map_or_else(String::new, |name| format!(" in `{name}`"));
    match code {
        Error::NoSuchStructField { expected, found, outer }
            if found == "speed" && expected.contains(&"move") =>
        {
            at(&read, format!("unknown field `speed`{}", of(outer)))
                .hint("it belongs to a move, as in `move: Step(speed: 4)`")
        }
        Error::NoSuchStructField { expected, found, outer } => {
            at(&read, format!("unknown field `{found}`{}", of(outer)))
                .suggest(&found, usual(expected))
        }
        Error::NoSuchEnumVariant { expected, found, outer } => {
            let kind = outer.map_or("word".into(), |name| name.to_lowercase());
            let error = at(&read, format!("unknown {kind} `{found}`"));
            match elsewhere(&kind, &found) {
                Some(advice) => error.hint(advice),
                None if repair::is_synonym(&found) => error.hint(choices(expected)),
                None => error.suggest(&found, usual(expected)),
            }
        }
        Error::MissingStructField { field, outer } => at(
            &source.syntax().around(stop).and_then(|node| node.opener()).unwrap_or(read),
            format!("missing field `{field}`{}", of(outer)),
        ),
        Error::DuplicateStructField { field, .. } => {
            at(&read, format!("duplicate field `{field}`")).hint("keep one of the two")
        }
        Error::ExceededRecursionLimit => at(&read, too_deep()),
        Error::Message(message) => at(&read, message),
        code @ (Error::InvalidValueForType { .. }
        | Error::ExpectedDifferentLength { .. }
        | Error::ExpectedDifferentStructName { .. }
        | Error::InvalidEscape(_)) => at(&read, uncapitalised(&code)),
        Error::ExpectedStringEnd => {
            at(&read, "this string never ends".into()).hint("close it with `\"`")
        }
        Error::ExpectedChar if read.end > stop => {
            at(&read, "expected one character between single quotes".into())
        }
        code => match (next, open_bracket(source, FlawKind::Truncated)) {
            (Some(next), _) => unexpected(source, &code, read, next),
            (None, Some(open)) if code != Error::UnclosedBlockComment => {
                at(&open, format!("the file ends before this `{}` is closed", &text[open.clone()]))
            }
            (None, _) if read.is_empty() => at(&read, "the file is empty".into()),
            (None, _) => at(&read, uncapitalised(&code)),
        },
    }
}

fn unexpected(source: &Source, code: &Error, read: Range<usize>, next: Range<usize>) -> Diagnostic {
    let found: String = source.text()[next.clone()].chars().take(40).collect();
    let wanted = match code {
        Error::ExpectedComma => "expected `,`".into(),
        Error::ExpectedMapColon => "expected `:`".into(),
        Error::ExpectedString => "expected text in double quotes".into(),
        Error::ExpectedChar => "expected one character in single quotes".into(),
        Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => "expected a word".into(),
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => "expected `(`".into(),
        Error::ExpectedStructLikeEnd => "expected `)`".into(),
        Error::ExpectedArray => "expected `[`".into(),
        Error::ExpectedMap => "expected `{`".into(),
        Error::ExpectedBoolean => "expected `true` or `false`".into(),
        Error::TrailingCharacters => "expected the end of the file".into(),
        Error::UnexpectedChar(_) => "expected a value".into(),
        other => uncapitalised(other),
    };
    let before = &source.text()[read.clone()];
    if let Some((number, unit)) = with_unit(before) {
        let error = Diagnostic::at(source, read, format!("`{before}` is not a number"));
        if let Some(meant) = converted(number, unit) {
            return error
                .hint(format!("times are in seconds, and shares from 0 to 1: write `{meant}`"));
        }
        return error.hint(format!("write {number} without `{unit}`: times are in seconds, lengths in cells and angles in degrees"));
    }
    let error = Diagnostic::at(source, next.clone(), format!("{wanted}, found `{found}`"));
    match (code, found.chars().next()) {
        (_, Some(')' | ']' | '}'))
            if let Some(open) = open_bracket(source, FlawKind::Mismatched) =>
        {
            let Position { line, column } = source.position(open.start);
            error.hint(format!(
                "the `{}` on line {line}, column {column} is still open",
                &source.text()[open]
            ))
        }
        (Error::ExpectedComma, _) if let Some(word) = joiner(&found) => {
            error.hint(format!("conditions are joined with `{word}([…, …])`"))
        }
        (_, Some('“' | '”' | '‘' | '’')) => {
            error.hint("use straight quotes, not curly ones")
        }
        (_, Some('#')) => error.hint("a comment starts with `//`"),
        (_, Some(c)) if !c.is_ascii() && !c.is_alphabetic() => {
            error.hint(format!("the character U+{:04X} has no meaning here", u32::from(c)))
        }
        (Error::ExpectedComma, Some('(')) if before.starts_with(char::is_uppercase) => {
            error.hint(format!("`{before}` takes no arguments"))
        }
        (Error::ExpectedComma, _) => {
            error.hint(format!("add a comma or a closing bracket after `{before}`"))
        }
        (Error::ExpectedMapColon, _) if before.contains('=') || found.starts_with('=') => {
            error.hint("write `:` in place of `=`")
        }
        (Error::ExpectedArray, _) => {
            error.hint("a list goes in square brackets, even with one item")
        }
        _ => error,
    }
}

/// Advice for an action that the language has, but not as an action.
fn elsewhere(kind: &str, word: &str) -> Option<&'static str> {
    match (kind, &*word.to_lowercase()) {
        ("action", "goto" | "setstate" | "changestate" | "state" | "enter" | "become") => {
            Some("a rule changes state by a field beside `do`: `goto: \"state\"`")
        }
        ("action", "wait" | "delay" | "sleep" | "pause") => {
            Some("actions take no time; a stage of a `script` waits: `(until: After(1))`")
        }
        ("action", "step" | "move" | "walk" | "stand" | "stop" | "chase" | "flee" | "wander") => {
            Some("actions don't steer; `goto` a state whose `move` does")
        }
        _ => None,
    }
}

/// Parts `0.5s` into `0.5` and `s`.
fn with_unit(word: &str) -> Option<(&str, &str)> {
    let number = word.trim_end_matches(|c: char| c.is_alphabetic() || "°%".contains(c));
    (number.len() < word.len() && number.parse::<f64>().is_ok())
        .then(|| word.split_at(number.len()))
}

/// A number whose unit can't simply be dropped, in the language's unit.
fn converted(number: &str, unit: &str) -> Option<Number> {
    let scale = match unit {
        "%" => 0.01,
        "ms" => 0.001,
        "min" => 60.0,
        _ => return None,
    };
    Number::from_f64(number.parse::<f64>().ok()? * scale)
}

/// The condition that does what another language's word does.
fn joiner(word: &str) -> Option<&'static str> {
    match &*word.to_lowercase() {
        "and" | "&&" | "&" => Some("All"),
        "or" | "||" | "|" => Some("Any"),
        _ => None,
    }
}

/// The bracket that the file's first flaw is about, if that is of this kind.
fn open_bracket(source: &Source, kind: FlawKind) -> Option<Range<usize>> {
    source.syntax().flaw().filter(|flaw| flaw.kind == kind).map(|flaw| flaw.at.clone())
}

/// Leaves out the second spellings, which are accepted but not taught.
pub(super) fn usual(words: &'static [&'static str]) -> impl Iterator<Item = &'static str> {
    words.iter().copied().filter(|word| !word.starts_with("behavior"))
}

fn uncapitalised(code: &Error) -> String {
    let mut message =
        code.to_string().replace(" instead", "").replace("a unit value", "a bare word");
    message.get_mut(..1).map(str::make_ascii_lowercase);
    message
}

/// Reads a term inside those being read, unless that could overflow the stack. `ron`'s own limit
/// can't see to that: it counts some terms three times as deep as others.
pub(crate) fn one_deeper<T, E: de::Error>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    /// The move outside and the words at the bottom don't count as nesting.
    const DEEPEST: usize = limits::NESTING + 4;
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let term = if depth < DEEPEST { read() } else { Err(E::custom(too_deep())) };
    DEPTH.set(depth);
    term
}

pub(crate) fn too_deep() -> String {
    format!("nesting is deeper than the limit of {}", limits::NESTING)
}

/// A file's optional `version` field. Reading it refuses a newer one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Version;

impl Version {
    const CURRENT: f64 = 1.0;

    fn check(version: f64) -> Result<Self, String> {
        let current = Self::CURRENT;
        if version == current {
            Ok(Self)
        } else if version > current {
            Err(format!(
                "version {version} is newer than this program, which reads version {current}"
            ))
        } else {
            Err(format!("there is no version {version}; the first is 1"))
        }
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::check(Number::deserialize(deserializer)?.to_f64()).map_err(de::Error::custom)
    }
}

/// Reads a whole number from 0 up, typed as `6` or as `6.0`.
pub(crate) fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct Whole;

    impl de::Visitor<'_> for Whole {
        type Value = u64;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a whole number")
        }

        fn visit_u64<E: de::Error>(self, value: u64) -> Result<u64, E> {
            Ok(value)
        }

        fn visit_i64<E: de::Error>(self, value: i64) -> Result<u64, E> {
            value.try_into().or_else(|_| self.visit_f64(value as f64))
        }

        fn visit_f64<E: de::Error>(self, value: f64) -> Result<u64, E> {
            let exact = value.fract() == 0.0 && (0.0..9e15).contains(&value);
            let refusal = || {
                E::custom(format!("{value} is out of range: expected a whole number, 0 or more"))
            };
            exact.then_some(value as u64).ok_or_else(refusal)
        }
    }

    let value = deserializer.deserialize_any(Whole)?;
    T::try_from(value)
        .map_err(|_| de::Error::custom(format!("{value} is out of range: it is too large")))
}
