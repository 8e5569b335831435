//! Goes on past errors, to report all that a file has.

use std::io;
use std::path::{Path, PathBuf};

use crate::language::BehaviourFile;
use crate::level::LevelFile;
use crate::replay::ReplayFile;
use crate::text::{Mended, parse};
use crate::{Diagnostic, FileKind, Files, Loader, Replay, Source};

/// How many times a level may stop loading for errors that others have hidden.
const LEVEL_STAGES: usize = 4;

impl Loader {
    /// Every error in a file of any kind and in those that it uses: its own first, each file's in order.
    /// Loading stops at a file's first syntax error, and this doesn't.
    ///
    /// ```
    /// use sidle_format::{Loader, MemoryFiles, Source};
    ///
    /// let text = r#"(move: Step(sped: 4), rules: [(when: Blokced, goto: "rest")])"#;
    /// let errors = Loader::new(MemoryFiles::default()).errors(&Source::new("guard.ron", text));
    /// assert_eq!(errors.len(), 3);
    /// ```
    pub fn errors(&self, source: &Source) -> Vec<Diagnostic> {
        let kind = source.kind();
        let errors = self.load(source, kind);
        if errors.is_empty() {
            return errors;
        }
        let mut recovery = Recovery {
            loader: self,
            kind,
            files: vec![mend(source, kind)],
            errors: errors.clone(),
        };
        recovery.mend_syntax();
        let mut found = recovery.blamed();
        // A level places its actors only when all else is sound, and checks them in stages.
        for _ in 0..LEVEL_STAGES {
            if kind != FileKind::Level || !recovery.set_aside() {
                break;
            }
            found.extend(recovery.blamed());
        }
        let files = &recovery.files;
        found.splice(..0, files.iter().flat_map(|file| file.errors.iter().cloned()));
        let rank = |path: &Path| files.iter().take_while(|file| file.copy.path() != path).count();
        found.sort_by_key(|error| (rank(&error.path), error.position()));
        found.dedup_by(|a, b| (&a.path, a.span(), &a.message) == (&b.path, b.span(), &b.message));
        // A file that doesn't load never passes for sound.
        if found.is_empty() { errors } else { found }
    }

    /// The errors that loading stops at.
    fn load(&self, source: &Source, kind: FileKind) -> Vec<Diagnostic> {
        let errors = match kind {
            FileKind::Behaviour => self.behaviour_from(source).err(),
            FileKind::Level => self.level_from(source).err(),
            FileKind::Replay => Replay::read(source, self, None).err(),
        };
        errors.into_iter().flatten().collect()
    }
}

struct Recovery<'a> {
    loader: &'a Loader,
    kind: FileKind,
    /// The file that was asked about, and then the others that have errors.
    files: Vec<Mended>,
    /// Those of the last load.
    errors: Vec<Diagnostic>,
}

impl Recovery<'_> {
    /// Loads until no further file turns out to have syntax errors.
    fn mend_syntax(&mut self) {
        let mut loaded = 0;
        loop {
            for Diagnostic { path, .. } in &self.errors {
                if self.file(path).is_none()
                    && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"))
                    && let Ok(used) = self.loader.source(path)
                {
                    let is_level = self.kind == FileKind::Replay && used.kind() == FileKind::Level;
                    let kind = if is_level { FileKind::Level } else { FileKind::Behaviour };
                    self.files.push(mend(&used, kind));
                }
            }
            if self.files[loaded..].iter().all(|file| file.errors.is_empty()) {
                return;
            }
            loaded = self.files.len();
            self.reload();
        }
    }

    /// Loads a level without what is wrong with it, if that can be done.
    fn set_aside(&mut self) -> bool {
        if self.errors.is_empty() || !self.files[0].set_aside(&self.errors) {
            return false;
        }
        self.reload();
        // Anything else, such as a shared param that nobody has, may come of what was set aside.
        let top = self.files[0].copy.syntax().top();
        let entries = ["actors", "legend", "routes"].map(|name| Some(top?.field(name)?.span()));
        let is_in_entry = |at: usize| entries.iter().flatten().any(|span| span.contains(&at));
        self.errors.retain(|error| {
            error.path == self.files[0].copy.path()
                && error.span().is_some_and(|it| is_in_entry(it.start))
        });
        true
    }

    fn reload(&mut self) {
        let copies = self.files.iter().map(|file| file.copy.clone()).collect();
        let loader = self.loader.with_files(Copies { loader: self.loader.clone(), copies });
        self.errors = loader.load(&self.files[0].copy, self.kind);
    }

    fn file(&self, path: &Path) -> Option<&Mended> {
        self.files.iter().find(|file| file.copy.path() == path)
    }

    /// The last load's errors, as far as they are those of the files as written.
    fn blamed(&self) -> Vec<Diagnostic> {
        let blame = |error: &Diagnostic| match self.file(&error.path) {
            Some(file) => file.blame(error.clone()),
            None => Some(error.clone()),
        };
        self.errors.iter().filter_map(blame).collect()
    }
}

fn mend(source: &Source, kind: FileKind) -> Mended {
    let read: fn(&Source) -> _ = match kind {
        FileKind::Behaviour => |source| BehaviourFile::parse(source).err(),
        FileKind::Level => |source| parse::<LevelFile>(source).err(),
        FileKind::Replay => |source| parse::<ReplayFile>(source).err(),
    };
    Mended::new(source, kind, read)
}

/// A loader's files, with mended copies in place of some.
struct Copies {
    loader: Loader,
    copies: Vec<Source>,
}

impl Files for Copies {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.copies.iter().find(|copy| copy.path() == path) {
            Some(copy) => Ok(copy.text().into()),
            None => self.loader.files().read(path),
        }
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        self.loader.files().list(folder)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.loader.files().is_folder(path)
    }

    fn folders_above(&self, file: &Path) -> Vec<PathBuf> {
        self.loader.files().folders_above(file)
    }

    fn link_target(&self, file: &Path) -> Option<PathBuf> {
        self.loader.files().link_target(file)
    }
}
