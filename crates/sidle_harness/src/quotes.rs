//! Rules and stages, as their files have them.

use sidle::format::{Place, Position};

/// The start of what is written at a place.
#[derive(Clone)]
pub(crate) struct Quote {
    /// `file:line`.
    pub line: String,
    /// `file:line:column`.
    pub at: String,
    /// From there to the bracket that closes it, or to the line's end.
    pub text: String,
}

impl Quote {
    pub fn of(place: &Place) -> Self {
        let (source, Position { line, column }) = (place.source(), place.position());
        let rest = source.text().lines().nth(line - 1).unwrap_or_default().chars().skip(column - 1);
        let line = format!("{}:{line}", source.path().display());
        Self { at: format!("{line}:{column}"), line, text: opening(rest) }
    }
}

fn opening(rest: impl Iterator<Item = char>) -> String {
    const LONGEST: usize = 100;
    let (mut text, mut depth) = (String::new(), 0);
    for character in rest.take(LONGEST) {
        text.push(character);
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth == 0 && character == ')' {
            return text;
        }
    }
    text + " …"
}

/// Finding a place's line means reading its file, so each is quoted once, and kept with a `T`.
#[derive(Default)]
pub(crate) struct Quotes<T = ()>(pub Vec<(Place, Quote, T)>);

impl<T: Default> Quotes<T> {
    pub fn of(&mut self, place: &Place) -> (&Quote, &mut T) {
        let index = self.0.iter().position(|(known, ..)| known.is(place)).unwrap_or_else(|| {
            self.0.push((place.clone(), Quote::of(place), T::default()));
            self.0.len() - 1
        });
        let (_, quote, kept) = &mut self.0[index];
        (quote, kept)
    }
}
