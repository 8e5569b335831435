//! Names from an editor, which match whatever their case, spaces, hyphens and underscores.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|&c| !c.is_whitespace() && c != '_' && c != '-')
        .flat_map(char::to_lowercase)
}

/// What is left of a name for matching.
pub(super) fn normalized(name: &str) -> String {
    letters(name).collect()
}

pub(super) fn are_alike(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

/// Whether one is likely a slip for the other. A game has many names of its own, so this is
/// stricter than a suggestion for a name that is known to be wrong.
pub(super) fn nearly_spells(found: &str, known: &str) -> bool {
    let (found, known) = (normalized(found), normalized(known));
    let longest = found.len().max(known.len());
    (3..100).contains(&longest)
        && strsim::damerau_levenshtein(&found, &known) <= (longest / 4).clamp(1, 2)
        && crate::diagnostic::nearest(&found, [&*known].into_iter()).is_some()
}

/// `PingPong` and `Ping Pong` as `ping_pong`, which is how a behaviour's file is usually named.
pub(super) fn snake_case(name: &str) -> String {
    let (mut snake, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            snake.push('_');
        }
        snake.extend(if c == ' ' || c == '-' { '_' } else { c }.to_lowercase());
        previous = c;
    }
    snake
}

/// Finds a name in a list: as it is spelt, or else in lower case, or else the first that is alike.
pub(super) struct NameIndex {
    exact: FxHashMap<String, usize>,
    alike: FxHashMap<String, usize>,
}

impl NameIndex {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut exact, mut alike) = (FxHashMap::default(), FxHashMap::default());
        for (index, name) in names.into_iter().enumerate() {
            if let Entry::Vacant(entry) = exact.entry(name.to_owned()) {
                entry.insert(index);
                alike.entry(normalized(name)).or_insert(index);
            }
        }
        Self { exact, alike }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let lower = || self.exact.get(&name.to_lowercase());
        self.exact.get(name).or_else(lower).or_else(|| self.alike.get(&normalized(name))).copied()
    }
}
