//! Finds a behaviour by name: in the level, in the project's folder, then among the built-in ones.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::language::BehaviourFile;
use crate::{Diagnostic, Loader, OtherBuiltIns, Place, Source};

/// A behaviour as written, and where.
#[derive(Clone)]
pub(crate) struct Definition {
    pub file: Arc<BehaviourFile>,
    pub place: Place,
}

#[derive(Clone)]
pub(crate) struct Resolver {
    pub loader: Loader,
    pub folder: Option<PathBuf>,
    found: BTreeMap<String, Definition>,
    /// The behaviours that came from the project's folder.
    pub on_file: BTreeMap<String, PathBuf>,
}

impl Resolver {
    /// For the file at `path`.
    pub fn beside(path: &Path, loader: &Loader) -> Self {
        let above = loader.files().folders_above(path);
        let mut folders =
            above.iter().flat_map(|above| ["behaviours", "behaviors"].map(|name| above.join(name)));
        let folder = folders.find(|folder| {
            loader.note(folder);
            loader.files().is_folder(folder)
        });
        Self { loader: loader.clone(), folder, found: BTreeMap::new(), on_file: BTreeMap::new() }
    }

    /// Puts a behaviour ahead of any file of that name.
    pub fn put(&mut self, name: String, file: BehaviourFile, place: Place) {
        self.found.insert(name, Definition { file: Arc::new(file), place });
    }

    /// The way to a file from the folder that has `behaviours/`, or with none, the file's name.
    pub fn path_in_project(&self, path: &Path) -> String {
        let holder = self.loader.files().folders_above(path).into_iter().next().unwrap_or_default();
        let project = self.folder.as_deref().and_then(Path::parent);
        let inside = project
            .and_then(|project| holder.strip_prefix(project).ok())
            .filter(|inside| inside.is_relative());
        let parts = inside.into_iter().flatten().chain(path.file_name());
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// The same resolver before anything was looked up, with other built-in behaviours.
    pub fn with_built_ins(&self, others: OtherBuiltIns) -> Self {
        let mut loader = self.loader.clone();
        loader.other_built_ins = Some(others);
        Self {
            loader,
            folder: self.folder.clone(),
            found: BTreeMap::new(),
            on_file: BTreeMap::new(),
        }
    }

    /// The name under which this resolver would find the file at `path`.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let holder = self.loader.files().folders_above(path).into_iter().next()?;
        let inside = holder.strip_prefix(self.folder.as_ref()?).ok()?.join(path.file_stem()?);
        Some(inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    /// `asked` is where the name stands.
    pub fn find(&mut self, name: &str, asked: &Place) -> Result<Definition, Diagnostic> {
        self.look_up(name)?.ok_or_else(|| {
            let names = self.names();
            let filed = names.iter().find(|known| known.rsplit('/').next() == Some(name));
            let error = asked.error(format!("unknown behaviour `{name}`"));
            error.suggest(filed.map_or(name, |name| name), names.iter().map(String::as_str))
        })
    }

    /// The behaviour with this name, if there is one.
    pub fn look_up(&mut self, name: &str) -> Result<Option<Definition>, Diagnostic> {
        if let Some(written) = self.found.get(name) {
            return Ok(Some(written.clone()));
        }
        let others = self.loader.other_built_ins;
        let built_in = match others {
            Some(others) => (others.find)(name),
            None => sidle_behaviours::FILES
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, text)| *text),
        };
        let hides_file = built_in.is_some() && others.is_some_and(|others| others.hide_files);
        let file = if hides_file { None } else { self.read(name)? };
        let built_in = || Some(Source::built_in(name, built_in?));
        let Some(source) = file.or_else(built_in) else { return Ok(None) };
        let written = Definition {
            file: Arc::new(BehaviourFile::parse(&source)?),
            place: Place::top(&source),
        };
        self.found.insert(name.to_owned(), written.clone());
        Ok(Some(written))
    }

    fn read(&mut self, name: &str) -> Result<Option<Source>, Diagnostic> {
        let stays_inside =
            |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':', '\0']);
        let folder = self.folder.as_ref().filter(|_| name.split('/').all(stays_inside));
        if let Some(path) = folder.map(|folder| folder.join(format!("{name}.ron"))) {
            match self.loader.bytes(&path) {
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
                    ) => {}
                read => {
                    let source = Loader::decode(&path, read)?;
                    self.on_file.insert(name.to_owned(), path);
                    return Ok(Some(source));
                }
            }
        }
        // An editor may delete a file on the way to saving it. The built-in one must not step in.
        match self.loader.relied_on(name) {
            Some(path) => self.loader.source(path).map(|source| {
                self.on_file.insert(name.to_owned(), path.to_owned());
                Some(source)
            }),
            None => Ok(None),
        }
    }

    /// Every behaviour that it could find, in order.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.found.keys().cloned().collect();
        if let Some(folder) = &self.folder {
            names.extend(self.loader.behaviours_in(folder).iter().cloned());
        }
        names.extend(sidle_behaviours::FILES.iter().map(|(name, _)| (*name).to_owned()));
        names.sort();
        names.dedup();
        names
    }
}
