//! The Moving AI Lab's `.map`: four lines of header, then a character for each cell.

use super::error_at;
use crate::level::file::LevelFile;
use crate::{Diagnostic, Source, Tile, limits};

/// Its rows, in the level's characters. One that the level gives a meaning of its own is kept.
pub(super) fn read(source: &Source, level: &LevelFile) -> Result<Vec<String>, Diagnostic> {
    let text = source.text();
    let (mut lines, end) = (text.lines().map(str::trim_end), &text[text.len()..]);
    let (mut width, mut height) = (None, None);
    let (width, height) = loop {
        let line = lines.next().unwrap_or(end);
        let mut words = line.split_whitespace();
        let key = words.next();
        let side = words.next().and_then(|side| side.parse::<usize>().ok());
        match (key, side, width.zip(height)) {
            (Some("type"), ..) => {}
            (Some("width"), side @ Some(_), _) => width = side,
            (Some("height"), side @ Some(_), _) => height = side,
            (Some("map"), _, Some((width, height))) if width.max(height) > limits::MAP_SIDE => {
                return Err(error_at(line, source, limits::too_wide(width, height)));
            }
            (Some("map"), _, Some(size)) => break size,
            _ => {
                let error = error_at(line, source, "this is not the header of a MovingAI map");
                return Err(
                    error.hint("its lines are `type octile`, `height N`, `width N` and `map`")
                );
            }
        }
    };
    let meanings: [_; 128] = std::array::from_fn(|code| meaning(char::from(code as u8), level));
    let translate = |line: &str| {
        let length = line.chars().count();
        if length != width {
            let message = format!("this row is {length} cells long, but `width` is {width}");
            return Err(error_at(line, source, message));
        }
        let cell = |(at, glyph): (usize, char)| {
            let known = meanings.get(glyph as usize).copied();
            known.unwrap_or_else(|| meaning(glyph, level)).ok_or_else(|| {
                let message = format!("unknown map character {glyph:?}");
                let error = error_at(&line[at..at + glyph.len_utf8()], source, message);
                error.hint("add it to the level's `tiles` or `legend`")
            })
        };
        line.char_indices().map(cell).collect()
    };
    let rows: Vec<String> = lines.by_ref().take(height).map(translate).collect::<Result<_, _>>()?;
    if let Some(extra) = lines.find(|line| !line.is_empty()) {
        let message = format!("this row is one too many: `height` is {height}");
        return Err(error_at(extra, source, message));
    }
    if rows.len() < height {
        let message = format!("the file ends after {} of its {height} rows", rows.len());
        return Err(error_at(end, source, message));
    }
    Ok(rows)
}

fn meaning(glyph: char, level: &LevelFile) -> Option<char> {
    match glyph {
        _ if level.knows(glyph) => Some(glyph),
        'G' | 'S' => Some(Tile::FLOOR.glyph),
        '@' | 'O' | 'T' | 'W' => Some(Tile::WALL.glyph),
        _ => None,
    }
}
