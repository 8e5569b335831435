//! Splits a formula into numbers, names, quoted text and symbols.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Number,
    Name,
    /// With its single quotes, of which the second may be missing.
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    /// In bytes from the start of the formula.
    pub offset: usize,
    /// The same in characters.
    pub column: usize,
}

impl<'t> Token<'t> {
    pub fn first(formula: &'t str) -> Self {
        Self { kind: Kind::End, text: "", offset: 0, column: 0 }.next(formula)
    }

    pub fn next(self, formula: &'t str) -> Self {
        let rest = formula[self.offset + self.text.len()..].trim_start();
        let offset = formula.len() - rest.len();
        let (kind, length) = measure(rest);
        let column = self.column + formula[self.offset..offset].chars().count();
        Self { kind, text: &rest[..length], offset, column }
    }
}

/// The kind of the token that a text starts with, and its length in bytes.
fn measure(text: &str) -> (Kind, usize) {
    let run = |from: usize, is_part: fn(char) -> bool| {
        text[from..].find(|c| !is_part(c)).map_or(text.len(), |length| from + length)
    };
    match text.as_bytes() {
        [] => (Kind::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let digits = run(0, |c| c.is_ascii_digit() || c == '.');
            match text.as_bytes()[digits..] {
                [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                    (Kind::Number, run(digits + 2, |c| c.is_ascii_digit()))
                }
                _ => (Kind::Number, digits),
            }
        }
        [b'\'', ..] => (Kind::Quoted, text[1..].find('\'').map_or(text.len(), |inside| inside + 2)),
        [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'*', b'*', ..] => (Kind::Symbol, 2),
        [b'&', b'&', ..] | [b'|', b'|', ..] => (Kind::Symbol, 2),
        _ => match run(0, |c| c.is_alphanumeric() || c == '_') {
            0 => (Kind::Symbol, text.ceil_char_boundary(1)),
            length => (Kind::Name, length),
        },
    }
}
