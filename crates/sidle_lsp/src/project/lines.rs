//! Between byte offsets and the protocol's lines and columns.

use gen_lsp_types::{Position, Range};

/// What a column counts.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
        }
    }
}

/// The lines of a text. Each ends with `\n`, `\r\n` or `\r`.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, encoding: Encoding) -> Self {
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = breaks.filter(|&at| !text[at..].starts_with("\r\n"));
        Self { text, starts: [0].into_iter().chain(ends.map(|at| at + 1)).collect(), encoding }
    }

    /// A position past the end of its line, or of the text, is at that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut column = 0;
        let is_reached = |c: char| {
            column += self.encoding.width(c);
            c == '\n' || c == '\r' || column > position.character as usize
        };
        self.text[start..].find(is_reached).map_or(self.text.len(), |length| start + length)
    }

    pub fn span(&self, range: Range) -> std::ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, span: &std::ops::Range<usize>) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = self.text[self.starts[line]..offset].trim_end_matches('\r');
        let column: usize = before.chars().map(|c| self.encoding.width(c)).sum();
        Position { line: line as u32, character: column as u32 }
    }
}
