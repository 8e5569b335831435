//! The way in: paths to checked levels, replays and behaviours.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::language::BehaviourFile;
use crate::link::{Faults, Resolver};
use crate::{
    Catalog, Diagnostic, Diagnostics, Disk, FileKind, Files, Level, Place, Replay, Source,
    StandIns, limits,
};

/// Reads and checks files.
///
/// ```
/// use sidle_format::{Loader, MemoryFiles};
///
/// let text = r#"(map: ["p.."], legend: { 'p': (behaviour: "ping_pong") })"#;
/// let level = Loader::new(MemoryFiles::default().with("hall.ron", text)).level("hall.ron")?;
/// assert_eq!(level.starts().len(), 1);
/// # Ok::<(), sidle_format::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Loader {
    files: Arc<dyn Files>,
    seed: Option<u64>,
    stand_ins: Option<StandIns>,
    pub(crate) other_built_ins: Option<OtherBuiltIns>,
    relied_on: Arc<BTreeMap<String, PathBuf>>,
    consulted: Arc<Mutex<BTreeSet<PathBuf>>>,
    /// Kept only within a [batch](Self::batch), since a folder may change between two loads.
    listings: Option<Arc<Listings>>,
}

/// The files that were found, by the folder, the extension and the depth of the search.
type Listings = Mutex<BTreeMap<(PathBuf, &'static str, usize), Arc<[String]>>>;

/// Stands in for the built-in behaviours, to read a level as an earlier release did.
#[derive(Clone, Copy)]
pub struct OtherBuiltIns {
    /// The text of the one with this name.
    pub find: fn(&str) -> Option<&'static str>,
    /// Whether they also hide the project's files of the same names.
    pub hide_files: bool,
}

/// Reads from the disk.
impl Default for Loader {
    fn default() -> Self {
        Self::new(Disk)
    }
}

impl Loader {
    /// Reads from any store of files.
    pub fn new(files: impl Files) -> Self {
        Self {
            files: Arc::new(files),
            seed: None,
            stand_ins: None,
            other_built_ins: None,
            relied_on: Arc::default(),
            consulted: Arc::default(),
            listings: None,
        }
    }

    /// For reading many files in one go: makes a loader for each, and they list no folder twice.
    pub fn batch(self) -> impl Fn() -> Self + Sync {
        let shared = Self { listings: Some(Arc::default()), ..self };
        move || Self { consulted: Arc::default(), ..shared.clone() }
    }

    /// Overrides the seed of every level and replay, if one is given.
    pub fn with_seed(self, seed: Option<u64>) -> Self {
        Self { seed, ..self }
    }

    /// Has levels run without the game that defines their custom words, on these values.
    /// They override a replay's own.
    pub fn with_stand_ins(self, stand_ins: StandIns) -> Self {
        Self { stand_ins: Some(stand_ins), ..self }
    }

    pub(crate) fn stand_ins(&self) -> Option<&StandIns> {
        self.stand_ins.as_ref()
    }

    /// A loader for the next version of `level`. A behaviour's file that has gone missing
    /// is then an error, where a first load would take the built-in behaviour of that name.
    pub fn after(&self, level: &Level) -> Self {
        let files = level.catalog().files().map(|(name, path)| (name.to_owned(), path.to_owned()));
        Self { relied_on: Arc::new(files.collect()), consulted: Arc::default(), ..self.clone() }
    }

    /// Every path that loading has looked at, found or not. A change to one may change the result.
    pub fn consulted(&self) -> Vec<PathBuf> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// A level, with the behaviours that it uses.
    pub fn level(&self, path: impl AsRef<Path>) -> Result<Level, Diagnostics> {
        let source = self.source(path.as_ref())?;
        match source.kind() {
            FileKind::Level => self.level_from(&source),
            other => Err(wrong_kind(&source, other, "a level").into()),
        }
    }

    /// A level from text in hand. Its path says where to look for behaviours.
    pub fn level_from(&self, source: &Source) -> Result<Level, Diagnostics> {
        let level = Level::read(source, self, self.seed)?;
        Ok(level.standing_in(self.stand_ins.clone(), &Place::top(source))?)
    }

    /// Open floor with no actors, for a game that places its own.
    /// Behaviours are looked up from `folder`, as a level there would.
    pub fn empty_level(&self, folder: impl AsRef<Path>, tick_rate: u32) -> Level {
        Level::empty(Resolver::beside(&folder.as_ref().join("level.ron"), self), tick_rate)
    }

    /// A replay with its level, or a level on its own as [`Replay::of`] makes it.
    pub fn replay(&self, path: impl AsRef<Path>) -> Result<Replay, Diagnostics> {
        self.replay_from(&self.source(path.as_ref())?)
    }

    /// [`Self::replay`], from text in hand.
    pub fn replay_from(&self, source: &Source) -> Result<Replay, Diagnostics> {
        match source.kind() {
            FileKind::Replay => Replay::read(source, self, self.seed),
            FileKind::Level => self.level_from(source).map(Replay::of),
            other => Err(wrong_kind(source, other, "a level or a replay").into()),
        }
    }

    /// A behaviour on its own, as the first of a catalog that also has those it spawns.
    pub fn behaviour_from(&self, source: &Source) -> Result<Catalog, Diagnostics> {
        let (mut resolver, top) = (Resolver::beside(source.path(), self), Place::top(source));
        let name =
            resolver.name_of(source.path()).unwrap_or_else(|| source.path().display().to_string());
        resolver.put(name.clone(), BehaviourFile::parse(source)?, top.clone());
        // Any level might use it, so only a speed that none allows is an error here.
        let (mut catalog, mut faults) =
            (Catalog::new(resolver, limits::TICK_RATE, Vec::new()), Faults::default());
        catalog.declare(&name, &top, &mut faults);
        catalog.link_pending(&mut faults);
        faults.check().map(|()| catalog)
    }

    /// The folder in which the file at `path` finds the project's behaviours.
    pub fn behaviours_folder(&self, path: &Path) -> Option<PathBuf> {
        Resolver::beside(path, self).folder
    }

    /// A file's text.
    pub fn source(&self, path: &Path) -> Result<Source, Diagnostic> {
        Self::decode(path, self.bytes(path))
    }

    /// A file's text, if there is such a file.
    pub fn source_if_any(&self, path: &Path) -> Result<Option<Source>, Diagnostic> {
        match self.bytes(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => Self::decode(path, read).map(Some),
        }
    }

    pub(crate) fn decode(path: &Path, read: io::Result<Vec<u8>>) -> Result<Source, Diagnostic> {
        Source::decode(
            path,
            &read.map_err(|error| {
                Diagnostic::about(path, format!("can't read this file: {error}"))
            })?,
        )
    }

    pub(crate) fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(path);
        self.files.read(path)
    }

    pub(crate) fn note(&self, path: &Path) {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
    }

    /// The names of the behaviours in a project's folder, in order.
    pub(crate) fn behaviours_in(&self, folder: &Path) -> Arc<[String]> {
        const DEEPEST: usize = 4;
        self.stems_in(folder, "ron", DEEPEST)
    }

    /// The files with this extension, down to `depth` folders inside `folder`, in order. Each is
    /// given as the way there, with `/` between its parts and no extension.
    pub(crate) fn stems_in(
        &self,
        folder: &Path,
        extension: &'static str,
        depth: usize,
    ) -> Arc<[String]> {
        let search = || {
            let (mut stems, mut folders) =
                (Vec::new(), vec![(folder.to_owned(), String::new(), 0)]);
            while let Some((folder, way, reached)) = folders.pop() {
                for path in self.files.list(&folder).unwrap_or_default() {
                    if path.extension().is_some_and(|found| found == extension) {
                        stems.extend(path.file_stem().map(|it| format!("{way}{}", it.display())));
                    } else if let Some(name) = path.file_name().filter(|_| reached < depth) {
                        let way = format!("{way}{}/", name.display());
                        folders.push((path, way, reached + 1));
                    }
                }
            }
            stems.sort();
            Arc::from(stems)
        };
        let Some(listings) = &self.listings else { return search() };
        let mut listings = listings.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry((folder.to_owned(), extension, depth)).or_insert_with(search).clone()
    }

    pub(crate) fn files(&self) -> &dyn Files {
        &*self.files
    }

    pub(crate) fn with_files(&self, files: impl Files) -> Self {
        Self { files: Arc::new(files), ..self.clone() }
    }

    pub(crate) fn relied_on(&self, behaviour: &str) -> Option<&Path> {
        self.relied_on.get(behaviour).map(PathBuf::as_path)
    }
}

fn wrong_kind(source: &Source, kind: FileKind, wanted: &str) -> Diagnostic {
    let (found, hint) = match kind {
        FileKind::Behaviour => {
            ("a behaviour", "a level places actors that have it, in its `legend` or `actors`")
        }
        _ => ("a replay", "give the file that its `level` names"),
    };
    Place::top(source).error(format!("expected {wanted}, and this is {found}")).hint(hint)
}
