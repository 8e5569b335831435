//! Finds values in RON text by its brackets and commas.
//!
//! `ron` keeps no positions for what it reads. Finding them afterwards costs a sound file nothing.

use std::ops::Range;

/// Words, literals and punctuation, without white space and comments.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    fn peek(&self) -> &'a str {
        self.clone().next().map_or("", |span| &self.text[span])
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let rest = self.text[self.at..].trim_start();
            let start = self.text.len() - rest.len();
            let skipped = match rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => block_comment_length(rest),
                [b'#', b'!', ..] => rest.find(']').map_or(rest.len(), |end| end + 1),
                _ => {
                    self.at = start + token_length(rest);
                    return Some(start..self.at);
                }
            };
            self.at = start + skipped;
        }
    }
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
    if let Some(raw) = text.strip_prefix('r') {
        let body = raw.trim_start_matches('#');
        if let Some(body) = body.strip_prefix('"') {
            let end = format!("\"{}", &raw[..raw.len() - body.len() - 1]);
            return body
                .find(&end)
                .map_or(text.len(), |at| text.len() - body.len() + at + end.len());
        }
    }
    if let Some(quote @ (b'"' | b'\'')) = text.bytes().next() {
        // The first character of a char literal may itself be a quote.
        let mut at = if text.starts_with("'''") { 2 } else { 1 };
        // A map's rows are most of a large file, and `find` goes through them many bytes at a time.
        while let Some(length) = text[at..].find(char::from(quote)) {
            let backslashes = text[at..at + length].bytes().rev().take_while(|&byte| byte == b'\\');
            at += length + 1;
            if backslashes.count() % 2 == 0 {
                return at;
            }
        }
        return text.len();
    }
    let ends_word = |c: char| c.is_whitespace() || "()[]{},:\"'/".contains(c);
    text.find(ends_word).unwrap_or(text.len()).max(1)
}

/// One item between a pair of brackets.
pub(super) struct Item {
    /// The field's name or the map's key.
    pub key: Option<Range<usize>>,
    /// The first token of the value.
    pub value: Range<usize>,
}

/// The items inside the value that starts at `at`, looking through a `Some(…)`.
pub(super) fn items(text: &str, at: usize) -> impl Iterator<Item = Item> {
    let mut tokens = Tokens::new(text, at);
    if tokens.peek() == "Some" {
        tokens.nth(1);
    }

    if !opens(tokens.peek()) {
        tokens.next();
    }
    let mut inside = tokens.next().is_some_and(|span| opens(&text[span]));
    let mut unread = None;
    std::iter::from_fn(move || {
        // The last item is skipped only now, since it may be most of the file.
        if let Some(start) = unread.take() {
            tokens = Tokens::new(text, start);
            inside = skip_item(&mut tokens);
        }
        if !inside || closes(tokens.peek()) {
            return None;
        }
        let first = tokens.next()?;
        let item = match tokens.peek() {
            ":" => Item { key: Some(first), value: tokens.nth(1)? },
            _ => Item { key: None, value: first },
        };
        unread = Some(item.value.start);
        Some(item)
    })
}

/// The whole of the item that starts at `at`, on one line and without its comments.
pub(super) fn item_text(text: &str, at: usize) -> String {
    let mut rest = Tokens::new(text, at);
    skip_item(&mut rest);
    let tokens = Tokens::new(text, at).take_while(|span| span.end < rest.at);
    let spaced = |token| [token, if matches!(token, "," | ":") { " " } else { "" }];
    tokens.flat_map(|span| spaced(&text[span])).collect()
}

/// Reads past the comma that ends an item. False if its brackets close first.
fn skip_item(tokens: &mut Tokens) -> bool {
    let (text, mut depth) = (tokens.text, 0_usize);
    for span in tokens {
        match &text[span] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 0 => return true,
            _ => {}
        }
    }
    false
}

/// The brackets that are still open at `stop`, outermost first.
pub(super) fn open_brackets(text: &str, stop: usize) -> Vec<Range<usize>> {
    let mut open = Vec::new();
    for token in Tokens::new(text, 0).take_while(|token| token.start < stop) {
        match &text[token.clone()] {
            "(" | "[" | "{" => open.push(token),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// A file's first token, then the names of its top-level fields.
pub(super) fn top_words(text: &str) -> impl Iterator<Item = &str> {
    let keys = items(text, 0).filter_map(|item| item.key);
    Tokens::new(text, 0).take(1).chain(keys).map(|span| &text[span])
}

/// The first token of a field's value, in the value that starts at `at`.
pub(super) fn field(text: &str, at: usize, name: &str) -> Option<Range<usize>> {
    let spelt = |key: &str| key.trim_start_matches("r#").replace("behavior", "behaviour");
    let is_named = |item: &Item| item.key.clone().is_some_and(|key| spelt(&text[key]) == name);
    items(text, at).find(is_named).map(|item| item.value)
}

pub(super) fn opens(token: &str) -> bool {
    matches!(token, "(" | "[" | "{")
}

pub(super) fn closes(token: &str) -> bool {
    matches!(token, ")" | "]" | "}")
}
