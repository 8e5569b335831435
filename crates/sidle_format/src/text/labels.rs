//! Lets a word mix unnamed arguments with named ones, as `Attach(Parent, face: North)` does, which RON can't.
//!
//! Invariant: the text keeps its length, so `ron`'s positions are those of the file.

use std::borrow::Cow;

use crate::Source;

const WORD: &str = "Attach";
/// What each of its arguments may be called.
const LABELS: [&str; 2] = ["target", "face"];

/// The text with spaces in place of those labels.
pub(super) fn blanked(source: &Source) -> Cow<'_, str> {
    let text = source.text();
    if !text.contains(WORD) {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    let words = source.syntax().descendants().filter(|node| node.head() == WORD);
    for argument in words.flat_map(|word| word.children()) {
        if argument.key().is_some_and(|key| LABELS.get(argument.position()) == Some(&key)) {
            argument
                .tokens_from(argument.start())
                .take(2)
                .for_each(|token| bytes[token].fill(b' '));
        }
    }
    String::from_utf8(bytes).map_or(Cow::Borrowed(text), Cow::Owned)
}
