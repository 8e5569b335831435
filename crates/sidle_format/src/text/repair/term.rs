//! A word and its arguments, found by brackets and commas in text that may not parse.

use std::ops::Range;

use crate::text::outline::{Tokens, closes, open_brackets, opens};

/// `Word(a, key: b)`, a token on its own, or brackets with no word before them.
#[derive(Clone)]
pub(super) struct Term<'a> {
    pub span: Range<usize>,
    pub text: &'a str,
    /// The token before the brackets, or the only one. Empty if it starts with a bracket.
    pub word: &'a str,
    /// The opening bracket, if it has any.
    pub bracket: Option<char>,
    pub arguments: Vec<Argument<'a>>,
}

/// One item between brackets.
#[derive(Clone)]
pub(super) struct Argument<'a> {
    /// With its key.
    pub span: Range<usize>,
    pub key: Option<&'a str>,
    pub value: &'a str,
}

impl<'a> Term<'a> {
    /// The term that starts at `at`. `None` if there is none, or its brackets never close.
    pub fn at(file: &'a str, at: usize) -> Option<Self> {
        let mut tokens = Tokens::new(file, at).peekable();
        let start = tokens.peek()?.start;
        let word = tokens.next_if(|token| !opens(&file[token.clone()]));
        let word = word.map_or("", |word| &file[word]);
        if closes(word) || matches!(word, "," | ":") {
            return None;
        }
        let takes_brackets = word.is_empty() || is_word(word);
        let open = tokens.next_if(|token| takes_brackets && opens(&file[token.clone()]));
        let (arguments, end) = match open {
            Some(_) => arguments(file, tokens)?,
            None => (Vec::new(), start + word.len()),
        };
        let bracket = open.and_then(|open| file[open].chars().next());
        Some(Self { span: start..end, text: &file[start..end], word, bracket, arguments })
    }

    /// The innermost term whose brackets are open at `at`.
    pub fn around(file: &'a str, at: usize) -> Option<Self> {
        let open = open_brackets(file, at).pop()?;
        let before = Tokens::new(file, 0).take_while(|token| token.start < open.start).last();
        Self::at(file, before.filter(|token| is_word(&file[token.clone()])).unwrap_or(open).start)
    }

    /// The values of its arguments, without their keys.
    pub fn values(&self) -> Vec<&'a str> {
        self.arguments.iter().map(|argument| argument.value).collect()
    }

    /// Its arguments, keys and all.
    pub fn inside(&self) -> &'a str {
        let brackets = self.text[self.word.len()..].trim_start();
        brackets.get(1..brackets.len().saturating_sub(1)).unwrap_or_default()
    }

    /// Its text, with the part of the file at `span` replaced.
    pub fn replacing(&self, span: Range<usize>, text: &str) -> String {
        let before = &self.text[..span.start - self.span.start];
        [before, text, &self.text[span.end - self.span.start..]].concat()
    }
}

/// Reads up to the closing bracket, and gives where that ends.
fn arguments<'a>(
    file: &'a str,
    tokens: impl Iterator<Item = Range<usize>>,
) -> Option<(Vec<Argument<'a>>, usize)> {
    let mut arguments = Vec::new();
    let mut item = Vec::<Range<usize>>::new();
    let mut depth = 0_usize;
    for token in tokens {
        let text = &file[token.clone()];
        if depth > 0 || !(text == "," || closes(text)) {
            depth = depth + usize::from(opens(text)) - usize::from(closes(text));
            item.push(token);
            continue;
        }
        if let Some((first, last)) = item.first().zip(item.last()) {
            let (key, value) = match &item[..] {
                [key, colon, value, ..] if &file[colon.clone()] == ":" => (Some(key), value),
                _ => (None, first),
            };
            arguments.push(Argument {
                span: first.start..last.end,
                key: key.map(|key| &file[key.clone()]),
                value: &file[value.start..last.end],
            });
        }
        if closes(text) {
            return Some((arguments, token.end));
        }
        item.clear();
    }
    None
}

pub(super) fn is_word(token: &str) -> bool {
    token.trim_start_matches('!').starts_with(char::is_alphabetic) && !token.contains('"')
}
