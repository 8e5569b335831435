//! Tells whether an existing file is of the kind that is about to replace it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::Event;
use sidle::Loader;
use sidle::format::{FileKind, Replay, Source};

/// The kinds of file that Sidle writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// Inputs and expectations.
    Replay,
    /// What happened in a replay.
    Golden,
    /// Test results, as JUnit XML.
    Report,
    /// A picture as SVG.
    Svg,
    /// A picture as PNG.
    Png,
    /// An animation.
    Gif,
}

/// What a file's contents show it to be.
enum Contents {
    Output(OutputKind),
    /// A level, a behaviour, or other XML, such as a map.
    Other,
    Unknown,
}

impl OutputKind {
    /// Whether there is no file at `path`, an empty one, or one of this kind.
    pub(super) fn may_replace(self, path: &Path) -> io::Result<bool> {
        let mut start = Vec::new();
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
            file => file?.take(16).read_to_end(&mut start)?,
        };
        Ok(match contents(path, &start) {
            Contents::Output(kind) => kind == self,
            Contents::Other => false,
            Contents::Unknown => start.is_empty() || self.owns_name(path),
        })
    }

    /// A damaged file is known by its name, where no other program would use that.
    fn owns_name(self, path: &Path) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        match self {
            Self::Replay => name.ends_with(".replay.ron"),
            Self::Golden => name.ends_with(".golden"),
            Self::Report | Self::Svg | Self::Png | Self::Gif => false,
        }
    }

    /// What to do about a path that is refused.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Replay => "name another, such as `tests/first.replay.ron`",
            Self::Golden => "move that file away, or rename the replay",
            Self::Report => "name another, such as `report.xml`",
            Self::Svg | Self::Png | Self::Gif => "name another, or move that file away",
        }
    }
}

impl fmt::Display for OutputKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Replay => "a replay",
            Self::Golden => "a golden",
            Self::Report => "a JUnit report",
            Self::Svg => "an SVG picture",
            Self::Png => "a PNG picture",
            Self::Gif => "a GIF",
        })
    }
}

fn contents(path: &Path, start: &[u8]) -> Contents {
    const SIGNATURES: [(&[u8], OutputKind); 4] = [
        (b"\x89PNG\r\n", OutputKind::Png),
        (b"GIF87a", OutputKind::Gif),
        (b"GIF89a", OutputKind::Gif),
        (b"sidle golden ", OutputKind::Golden),
    ];
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Contents::Output(*kind);
    }
    Loader::default().source(path).map_or(Contents::Unknown, |source| contents_of_text(&source))
}

fn contents_of_text(source: &Source) -> Contents {
    if Replay::is_written_in(source) {
        return Contents::Output(OutputKind::Replay);
    }
    match (xml_root(source.text()).as_deref(), source.stated_kind()) {
        (Some("svg"), _) => Contents::Output(OutputKind::Svg),
        (Some("testsuites" | "testsuite"), _) => Contents::Output(OutputKind::Report),
        (Some(_), _) | (_, Some(FileKind::Level | FileKind::Behaviour)) => Contents::Other,
        (None, Some(FileKind::Replay) | None) => Contents::Unknown,
    }
}

/// The name of the outermost element, if this is XML.
fn xml_root(text: &str) -> Option<String> {
    let mut reader = Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                let name = tag.local_name().into_inner().to_owned();
                // A merge conflict's `<<<<<<<` is no element.
                return name.starts_with(char::is_alphabetic).then_some(name);
            }
            Event::Text(text) if text.trim().is_empty() => {}
            Event::Decl(_) | Event::DocType(_) | Event::Comment(_) | Event::PI(_) => {}
            _ => return None,
        }
    }
}
