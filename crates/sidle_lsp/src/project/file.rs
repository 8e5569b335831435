//! One version of one file, and the names in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sidle_format::schema::{NameKind, Role};
use sidle_format::{FileKind, Source};

use super::mentions::{self, Mention};
use super::store::real_path;

pub struct File {
    pub source: Source,
    pub kind: FileKind,
    pub mentions: Vec<Mention>,
    /// For a replay, the path of its level.
    pub level: Option<PathBuf>,
    /// The folder in which it finds behaviours. Files with the same one are one project.
    pub library: Option<PathBuf>,
}

/// By name.
pub static BUILT_IN: LazyLock<FxHashMap<&str, File>> = LazyLock::new(|| {
    let file = |&(name, text)| (name, File::new(Source::built_in(name, text)));
    sidle_behaviours::FILES.iter().map(file).collect()
});

impl File {
    pub fn new(source: Source) -> Self {
        let kind = source.kind();
        let mentions = mentions::find(&source, kind);
        let level = mentions.iter().find(|mention| mention.role == Role::Uses(NameKind::Level));
        let folder = source.path().parent().unwrap_or(source.path());
        let level = level.map(|level| real_path(&folder.join(level.name.replace("\\\\", "/"))));
        Self { source, kind, mentions, level, library: None }
    }

    pub fn path(&self) -> &Path {
        self.source.path()
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// What it is called, if it is among its project's behaviours.
    pub fn behaviour_name(&self) -> Option<String> {
        let inside = self.path().strip_prefix(self.library.as_ref()?).ok()?.with_extension("");
        let parts = Vec::from_iter(inside.iter().map(|part| part.to_string_lossy()));
        (self.kind == FileKind::Behaviour).then(|| parts.join("/"))
    }

    /// Its path from its project's folder, for messages.
    pub fn title(&self) -> String {
        let project = self.library.as_deref().and_then(Path::parent);
        let inside = project.and_then(|project| self.path().strip_prefix(project).ok());
        let alone = self.path().file_name().filter(|_| !self.source.is_built_in()).map(Path::new);
        inside.or(alone).unwrap_or(self.path()).display().to_string()
    }

    /// Where its value begins, after any comments.
    pub fn top(&self) -> Range<usize> {
        self.source.syntax().top().map_or(0..0, |top| top.first_token())
    }

    pub fn declaration(&self, kind: NameKind, name: &str) -> Option<&Mention> {
        self.mentions.iter().find(|mention| mention.is_declaration() && mention.is(kind, name))
    }
}
