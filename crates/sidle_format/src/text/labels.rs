//! Lets a word mix unnamed arguments with named ones, as `Attach(Parent, face: North)` does, which RON can't.
//!
//! Invariant: the text keeps its length, so `ron`'s positions are those of the file.

use std::borrow::Cow;

use super::outline::Tokens;

const WORD: &str = "Attach";
/// What each of its arguments may be called.
const LABELS: [&str; 2] = ["target", "face"];

/// The text with spaces in place of those labels.
pub(super) fn blanked(text: &str) -> Cow<'_, str> {
    if !text.contains(WORD) {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    // For each open bracket that is the word's, the argument that has been reached.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut last = 0..0;
    for token in Tokens::new(text, 0) {
        let before = &text[last.clone()];
        match (&text[token.clone()], open.last_mut()) {
            ("(" | "[" | "{", _) => open.push((before == WORD).then_some(0)),
            (")" | "]" | "}", _) => _ = open.pop(),
            (",", Some(Some(argument))) => *argument += 1,
            (":", Some(Some(argument))) if LABELS.get(*argument) == Some(&before) => {
                bytes[last].fill(b' ');
                bytes[token.clone()].fill(b' ');
            }
            _ => {}
        }
        last = token;
    }
    String::from_utf8(bytes).map_or(Cow::Borrowed(text), Cow::Owned)
}
