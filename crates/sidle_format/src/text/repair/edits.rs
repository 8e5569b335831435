//! The edits that may mend one syntax error, likeliest first.

use std::ops::Range;

use ron::error::Error;

use super::term::{Argument, Term};
use super::{Reparse, synonyms};
use crate::diagnostic::nearest;
use crate::syntax::is_word;
use crate::text::parse::{SyntaxError, usual};
use crate::{Fix, Formula, Source};

/// One value of each type, for an argument that is missing.
const SAMPLES: [&str; 5] = ["1", "Player", "Left", "Blocked", "\"name\""];

/// Replaces a whole term, or a field with its value.
#[derive(Clone)]
pub(super) struct Edit {
    pub span: Range<usize>,
    pub text: String,
    /// The new word, if the edit only changes the first one.
    pub new_name: Option<&'static str>,
    pub reason: Option<&'static str>,
}

impl Edit {
    fn new(span: &Range<usize>, text: impl Into<String>) -> Self {
        Self { span: span.clone(), text: text.into(), new_name: None, reason: None }
    }

    fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub fn apply(&self, source: &Source) -> Source {
        Fix { span: self.span.clone(), text: self.text.clone() }.apply(source)
    }
}

pub(super) struct Editor<'a> {
    source: &'a Source,
    error: &'a SyntaxError,
    reparse: Reparse<'a>,
    /// Nothing has been edited yet. Guesses are made only then, so that none is built on another.
    is_original: bool,
    /// The token that the parser couldn't take.
    token: Range<usize>,
}

impl<'a> Editor<'a> {
    pub fn new(
        source: &'a Source,
        error: &'a SyntaxError,
        reparse: Reparse<'a>,
        is_original: bool,
    ) -> Self {
        // The parser stops either after a token that it refuses, or before one.
        let follows_mark =
            matches!(&source.text()[error.read.clone()], "(" | "[" | "{" | "," | ":");
        let next = error.next.clone().filter(|_| follows_mark);
        Self { source, error, reparse, is_original, token: next.unwrap_or(error.read.clone()) }
    }

    pub fn edits(&self) -> Vec<Edit> {
        let is_about_form = !matches!(
            self.error.code,
            Error::ExceededRecursionLimit | Error::DuplicateStructField { .. }
        );
        let outer = Term::around(self.source, self.token.start).filter(|_| is_about_form);
        outer.and_then(|outer| self.edits_in(&outer)).unwrap_or_default()
    }

    fn file(&self) -> &'a str {
        self.source.text()
    }

    /// `outer` is the term that has the error between its brackets.
    fn edits_in(&self, outer: &Term<'a>) -> Option<Vec<Edit>> {
        if let Error::MissingStructField { field, .. } = self.error.code {
            return Some(self.with_field(field));
        }
        if outer.arguments.is_empty() && outer.bracket == Some('(') && is_word(outer.word) {
            let filled = SAMPLES.map(|sample| format!("{}({sample})", outer.word));
            return Some(filled.map(|text| Edit::new(&outer.span, text)).into());
        }
        let argument = outer.arguments.iter().find(|it| it.span.end > self.token.start)?;
        if let Some(edit) = self.as_formula(outer, argument) {
            return Some(vec![edit]);
        }
        let term = Term::at(self.source, self.token.start)?;
        let is_first_token = argument.span.start == self.token.start;
        if is_first_token && outer.bracket == Some('(') {
            match (argument.key, self.fields_at(argument)) {
                (Some(key), Some(fields)) => return Some(self.rename_field(argument, key, fields)),
                (None, Some(fields)) => return Some(self.name_argument(outer, argument, fields)),
                (Some(_), None) => {
                    let text = format!("{}({})", outer.word, outer.values().join(", "));
                    let edit =
                        Edit::new(&outer.span, text).because("these arguments have no names");
                    return Some(vec![edit]);
                }
                (None, None) => {}
            }
        }
        Some(match &self.error.code {
            Error::NoSuchEnumVariant { expected, .. } => self.other_words(&term, outer, expected),
            Error::ExpectedDifferentStructName { .. } => self.as_stage(&term),
            Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => {
                self.as_word(&term, outer)
            }
            Error::ExpectedArray => as_list(&term, outer),
            Error::ExpectedMap => as_map(&term),
            Error::ExpectedString => self.as_name(&term, outer),
            Error::ExpectedChar => {
                vec![Edit::new(&term.span, format!("'{}'", unquoted(term.text)))]
            }
            Error::ExpectedBoolean => as_boolean(&term),
            Error::InvalidValueForType { .. } | Error::Message(_) => {
                let argument = outer.arguments.iter().find(|it| it.span.contains(&term.span.start));
                match argument.and_then(|argument| argument.key) {
                    Some("goto") if synonyms::means_previous(term.text) => {
                        vec![Edit::new(&term.span, "Previous")]
                    }
                    Some("goto" | "extends") => self.as_name(&term, outer),
                    _ => self.as_param(&term),
                }
            }
            _ => self.other_brackets(&term, outer),
        })
    }

    /// The error that the file would have with this in place of an argument.
    fn error_with(&self, argument: &Argument, text: String) -> Option<Error> {
        let error = (self.reparse)(&Edit::new(&argument.span, text).apply(self.source))?;
        Some(error.code)
    }

    /// The fields that could stand in an argument's place, if it is among named ones.
    fn fields_at(&self, argument: &Argument) -> Option<Vec<&'static str>> {
        const UNKNOWN: &str = "no_such_field";
        match self.error_with(argument, format!("{UNKNOWN}: 0"))? {
            Error::NoSuchStructField { expected, found, .. } if found == UNKNOWN => {
                Some(usual(expected).collect())
            }
            _ => None,
        }
    }

    fn rename_field(&self, argument: &Argument, key: &str, fields: Vec<&'static str>) -> Vec<Edit> {
        let name = unquoted(key);
        let meant = synonyms::fields(name).filter(|field| fields.contains(field));
        let misspelt = nearest(name, fields.iter().copied());
        let misspelt = misspelt.filter(|&field| self.is_original || field == name);
        let rename = |field| {
            let edit = Edit::new(&argument.span, format!("{field}: {}", argument.value));
            Edit { new_name: (name == key).then_some(field), ..edit }
        };
        meant.chain(misspelt).map(rename).collect()
    }

    fn name_argument(&self, outer: &Term, argument: &Argument, fields: Vec<&str>) -> Vec<Edit> {
        // In `speed 3` or `speed = 3`, it is the colon that is missing.
        if fields.contains(&&self.file()[self.token.clone()]) || argument.value.contains('=') {
            return Vec::new();
        }
        let is_unused = |field: &&str| outer.arguments.iter().all(|it| it.key != Some(field));
        // Any name parses as a number, but only a param's would load.
        let is_other_name = argument.value.starts_with('"') && !self.declares(argument.value);
        let takes_number = |field: &str| {
            let error = self.error_with(argument, format!("{field}: ()"));
            matches!(error, Some(Error::InvalidValueForType { expected, .. }) if expected.starts_with("a number"))
        };
        let named = |field| {
            let text = format!("{field}: {}", argument.value);
            Edit::new(&outer.span, outer.replacing(argument.span.clone(), &text))
                .because("these arguments have names")
        };
        let fields = fields.into_iter().filter(is_unused);
        fields.filter(|field| !(is_other_name && takes_number(field))).map(named).collect()
    }

    /// Completes a word that an earlier edit wrote. In the original, the error says it all.
    fn with_field(&self, field: &str) -> Vec<Edit> {
        let term = Term::around(self.source, self.error.read.end);
        let Some(term) = term.filter(|term| !self.is_original && is_word(term.word)) else {
            return Vec::new();
        };
        let others = if term.arguments.is_empty() { "" } else { ", " };
        let text = |sample| format!("{}({field}: {sample}{others}{})", term.word, term.inside());
        SAMPLES.map(|sample| Edit::new(&term.span, text(sample))).into()
    }

    fn synonyms(&self, term: &Term) -> Vec<Edit> {
        let forms = synonyms::forms(term, self.movement());
        forms.into_iter().map(|form| Edit::new(&term.span, form)).collect()
    }

    /// For a move or an action that stands in a script by itself.
    fn as_stage(&self, term: &Term) -> Vec<Edit> {
        let stages = [format!("(move: {})", term.text), format!("(do: [{}])", term.text)];
        let mut edits = self.synonyms(term);
        edits.extend(stages.map(|stage| Edit::new(&term.span, stage)));
        edits
    }

    /// For a word that isn't one of those `expected`.
    fn other_words(&self, term: &Term, outer: &Term, expected: &[&'static str]) -> Vec<Edit> {
        let rest = &term.text[term.word.len()..];
        let rename =
            |word| Edit { new_name: Some(word), ..Edit::new(&term.span, format!("{word}{rest}")) };
        let spelling = term.word.replace('_', "");
        if let Some(word) = expected.iter().find(|word| word.eq_ignore_ascii_case(&spelling)) {
            return vec![rename(word)];
        }
        if let Some(word) =
            synonyms::denied(term.word, expected).filter(|_| expected.contains(&"Not"))
        {
            return vec![Edit::new(&term.span, format!("Not({word}{rest})"))];
        }
        let mut edits = self.synonyms(term);
        // It may be a word of another kind, which one of this kind takes.
        if outer.word == "Turn" {
            edits.push(Edit::new(&outer.span, format!("Face({})", term.text)));
        }
        if expected.contains(&"Toward") && outer.word != "Toward" {
            edits.push(Edit::new(&term.span, format!("Toward({})", term.text)));
        }
        if expected.contains(&"Step") {
            let text = format!("{}(speed: 4, heading: {})", self.movement(), term.text);
            edits.push(Edit::new(&term.span, text));
        }
        if self.is_original && !synonyms::is_synonym(term.word) {
            edits.extend(nearest(term.word, expected.iter().copied()).map(rename));
        }
        edits
    }

    /// For something else where a word belongs.
    fn as_word(&self, term: &Term, outer: &Term) -> Vec<Edit> {
        let mut forms = Vec::new();
        if let Some(denied) = term.text.strip_prefix('!') {
            forms.push(format!("Not({denied})"));
        } else if term.text.starts_with(['"', '\'']) {
            let mut word = unquoted(term.text).to_owned();
            word.get_mut(..1).map(str::make_ascii_uppercase);
            forms.push(word);
            forms.push(format!("Nearest({})", term.text));
            forms.push(format!("Toward({})", term.text));
        } else if term.bracket == Some('[') {
            forms.extend(["All", "FirstFree"].map(|word| format!("{word}({})", term.text)));
        } else if term.bracket == Some('(') {
            forms.extend(["Cell", self.movement()].map(|word| format!("{word}{}", term.text)));
        } else if is_word(outer.word) && outer.arguments.len() == 2 {
            return vec![Edit::new(
                &outer.span,
                format!("{}(Cell({}))", outer.word, outer.inside()),
            )];
        }
        forms.into_iter().map(|form| Edit::new(&term.span, form)).collect()
    }

    /// For something else where a name in quotes belongs.
    fn as_name(&self, term: &Term, outer: &Term) -> Vec<Edit> {
        if term.word.is_empty() {
            let single = <[_; 1]>::try_from(term.values()).ok();
            let edit = single.map(|[value]| Edit::new(&term.span, value));
            return Vec::from_iter(edit.or_else(|| any_of(outer, &term.values())));
        }
        if outer.word == "Pressed" && synonyms::is_key(unquoted(term.text)) {
            let reason = "directions and keys are not buttons. The headings `Input` and `Steer` follow the arrows. For the space bar";
            return vec![Edit::new(&outer.span, r#"Pressed("action")"#).because(reason)];
        }
        let name = unquoted(term.text);
        if term.bracket.is_some() || !name.starts_with(char::is_alphabetic) {
            return Vec::new();
        }
        // Names are case-sensitive, and those of the built-in tags and behaviours are in lower case.
        let quoted = format!("\"{name}\"");
        let tokens = || {
            let nodes = self.source.syntax().descendants();
            nodes.flat_map(|node| node.key().into_iter().chain([node.head()]))
        };
        let known = tokens().find(|&token| token == quoted);
        let known = known.or_else(|| tokens().find(|token| token.eq_ignore_ascii_case(&quoted)));
        let usual = if is_word(term.text) { quoted.to_lowercase() } else { quoted.clone() };
        vec![Edit::new(&term.span, known.map_or(usual, str::to_owned))]
    }

    /// For arithmetic that lacks its quotes.
    fn as_formula(&self, outer: &Term, argument: &Argument) -> Option<Edit> {
        const OPERATORS: [&str; 9] = ["+", " - ", "*", " / ", " % ", "<", ">", "==", "!="];
        let is_call = |text: &str| {
            let mut starts =
                Formula::functions().flat_map(|it| it.signature.split_inclusive('(').next());
            starts.any(|start| text.starts_with(start))
        };
        // The parser may have stopped inside a function's brackets.
        let (text, end) = match is_call(outer.text) {
            true => (outer.text, outer.span.end),
            false => (argument.value, argument.span.end),
        };
        let has_operator = OPERATORS.iter().any(|operator| text.contains(operator));
        let wants_word = matches!(self.error.code, Error::NoSuchEnumVariant { .. });
        let is_formula = has_operator || (is_call(text) && !wants_word);
        let is_something_else = text.contains(['\n', ':', '[', '{'])
            || text.starts_with(['"', '\''])
            || text.starts_with(char::is_uppercase);
        if !self.is_original || !is_formula || is_something_else {
            return None;
        }
        let quoted = format!("\"{}\"", text.replace('"', "'"));
        let form = if wants_word { format!("Is({quoted})") } else { quoted };
        Some(Edit::new(&(end - text.len()..end), form).because("a formula goes in quotes"))
    }

    /// For a bare word where a number or a param's name belongs.
    fn as_param(&self, term: &Term) -> Vec<Edit> {
        let quoted = format!("\"{}\"", unquoted(term.text));
        let is_param = quoted != term.text && self.declares(&quoted);
        Vec::from_iter(is_param.then(|| Edit::new(&term.span, quoted)))
    }

    /// For a word whose brackets are missing, needless or of the wrong kind.
    fn other_brackets(&self, term: &Term, outer: &Term) -> Vec<Edit> {
        let Term { word, span, .. } = term;
        if !is_word(word) {
            return Vec::from_iter(any_of(outer, &outer.values()));
        }
        let lacks_brackets = self.error.code == Error::ExpectedStructLike;
        let next = Term::at(self.source, span.end).filter(|_| lacks_brackets);
        let edit = match (term.bracket, next) {
            (Some('('), _) if term.arguments.is_empty() => {
                Edit::new(span, *word).because("it takes no arguments")
            }
            (Some('[' | '{'), _) => Edit::new(span, format!("{word}({})", term.inside())),
            (None, Some(next)) => {
                Edit::new(&(span.start..next.span.end), format!("{word}({})", next.text))
            }
            (None, None) if lacks_brackets => Edit::new(span, format!("{word}()")),
            _ => return Vec::new(),
        };
        vec![edit]
    }

    /// Whether a name in quotes is a key somewhere in the file, as a param's is.
    fn declares(&self, quoted: &str) -> bool {
        let mut nodes = self.source.syntax().descendants();
        nodes.any(|node| node.key() == Some(quoted) && node.head().parse::<f64>().is_ok())
    }

    /// The usual move for the `body` of the behaviour at hand.
    fn movement(&self) -> &'static str {
        let body =
            self.source.syntax().at(self.token.start).ancestors().find_map(|it| it.field("body"));
        if body.is_some_and(|body| body.head() != "Cell") { "Velocity" } else { "Step" }
    }
}

fn as_list(term: &Term, outer: &Term) -> Vec<Edit> {
    let is_all_arguments = is_word(outer.word) && outer.arguments.iter().all(|it| it.key.is_none());
    let mut edits = Vec::new();
    if is_all_arguments {
        edits.push(Edit::new(&outer.span, format!("{}([{}])", outer.word, outer.inside())));
    } else {
        if term.word.is_empty() {
            edits.push(Edit::new(&term.span, format!("[{}]", term.inside())));
        }
        edits.push(Edit::new(&term.span, format!("[{}]", term.text)));
    }
    let reason = "a list goes in square brackets, even with one item";
    edits.into_iter().map(|edit| edit.because(reason)).collect()
}

fn as_map(term: &Term) -> Vec<Edit> {
    let entry = |it: &Argument| Some(format!("\"{}\": {}", unquoted(it.key?), it.value));
    let entries: Option<Vec<_>> = term.arguments.iter().map(entry).collect();
    let entries = entries.filter(|_| term.bracket.is_some());
    let edit = entries.map(|entries| Edit::new(&term.span, format!("{{{}}}", entries.join(", "))));
    Vec::from_iter(edit.map(|edit| edit.because("a table goes in curly brackets")))
}

fn as_boolean(term: &Term) -> Vec<Edit> {
    match &*unquoted(term.text).to_lowercase() {
        "true" | "yes" | "on" | "1" => vec![Edit::new(&term.span, "true")],
        "false" | "no" | "off" | "0" => vec![Edit::new(&term.span, "false")],
        _ => Vec::new(),
    }
}

/// For a condition that is given several names, and takes one.
fn any_of(condition: &Term, names: &[&str]) -> Option<Edit> {
    let are_names = names.len() > 1 && names.iter().all(|name| name.starts_with('"'));
    let parts = Vec::from_iter(names.iter().map(|name| format!("{}({name})", condition.word)));
    let edit = Edit::new(&condition.span, format!("Any([{}])", parts.join(", ")));
    (are_names && is_word(condition.word)).then(|| edit.because("it takes one name"))
}

fn unquoted(token: &str) -> &str {
    token.trim_matches(['"', '\''])
}
