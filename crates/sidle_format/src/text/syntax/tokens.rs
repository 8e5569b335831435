//! Splits text into words, literals and punctuation, without white space and comments.

use std::ops::Range;

/// What a text is written in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Ron,
    /// It has operators, single quotes and no comments.
    Formula,
}

#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, at: usize, dialect: Dialect) -> Self {
        Self { text, at, dialect }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let rest = self.text[self.at..].trim_start();
            let start = self.text.len() - rest.len();
            let (length, is_token) = match (rest.as_bytes(), self.dialect) {
                ([], _) => return None,
                (_, Dialect::Formula) => (formula_token_length(rest), true),
                ([b'/', b'/', ..], _) => (line_length(rest), false),
                ([b'/', b'*', ..], _) => (block_comment_length(rest), false),
                ([b'#', b'!', ..], _) => (rest.find(']').map_or(rest.len(), |end| end + 1), false),
                _ => (token_length(rest), true),
            };
            self.at = start + length;
            if is_token {
                return Some(start..self.at);
            }
        }
    }
}

fn line_length(text: &str) -> usize {
    text.find('\n').unwrap_or(text.len())
}

fn block_comment_length(text: &str) -> usize {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < text.len() {
        (depth, at) = match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

fn token_length(text: &str) -> usize {
    let Some((opening, closing)) = quotes(text) else {
        let ends_word = |c: char| c.is_whitespace() || "()[]{},:\"'/".contains(c);
        return text.find(ends_word).unwrap_or(text.len()).max(1);
    };
    // A string may span lines. But if no punctuation follows, its "end" is the start of another.
    let is_whole = |&end: &usize| {
        let next = text[end..].trim_start().chars().next();
        next.is_none_or(|next| ",:)]}/".contains(next)) || !text[..end].contains('\n')
    };
    closed_length(text).filter(is_whole).unwrap_or_else(|| {
        // The brackets at the end of the line are likelier to be the file's, unless it opened them.
        let line = &text[opening..line_length(text)];
        let trimmed = line.trim_end_matches(|c: char| c.is_whitespace() || ")]},".contains(c));
        let open = trimmed.matches('(').count().saturating_sub(trimmed.matches(')').count());
        let own = line[trimmed.len()..].bytes().take(open).take_while(|&byte| byte == b')').count();
        let is_raw = closing > 1;
        if is_raw { text.len() } else { opening + trimmed.len() + own }
    })
}

fn formula_token_length(text: &str) -> usize {
    if let Some(rest) = text.strip_prefix('\'') {
        return rest.find('\'').map_or(rest.find(')').unwrap_or(rest.len()) + 1, |end| end + 2);
    }
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let ends = |c: char| !(c.is_alphanumeric() || c == '_' || (is_number && c == '.'));
    text.find(ends).unwrap_or(text.len()).max(text.ceil_char_boundary(1))
}

/// The lengths of the opening and the closing quotes, if the text starts with a string or a character.
fn quotes(text: &str) -> Option<(usize, usize)> {
    let Some(raw) = text.strip_prefix('r') else {
        return text.starts_with(['"', '\'']).then_some((1, 1));
    };
    let hashes = raw.len() - raw.trim_start_matches('#').len();
    raw[hashes..].starts_with('"').then_some((hashes + 2, hashes + 1))
}

/// The length of the literal that the text starts with, if it ends.
fn closed_length(text: &str) -> Option<usize> {
    let (opening, closing) = quotes(text)?;
    if opening > 1 {
        let end = format!("\"{}", &text[1..closing]);
        return text[opening..].find(&end).map(|at| opening + at + closing);
    }
    // The first character of a char literal may itself be a quote.
    let (quote, mut at) =
        (char::from(text.as_bytes()[0]), 1 + usize::from(text.starts_with("'''")));
    loop {
        // A map's rows are most of a large file, and `find` goes through them many bytes at a time.
        let length = text[at..].find(quote)?;
        let backslashes = text[at..at + length].bytes().rev().take_while(|&byte| byte == b'\\');
        at += length + 1;
        if backslashes.count() % 2 == 0 {
            return Some(at);
        }
    }
}

/// The part of a token between its quotes, and whether it has the second. `None` if it has none.
pub(super) fn between_quotes(token: &str) -> Option<(Range<usize>, bool)> {
    let (opening, closing) = quotes(token)?;
    let is_closed = closed_length(token).is_some();
    Some((opening..token.len() - if is_closed { closing } else { 0 }, is_closed))
}

pub(crate) fn is_word(token: &str) -> bool {
    token.trim_start_matches(['!', '_']).starts_with(char::is_alphabetic) && !token.contains('"')
}
