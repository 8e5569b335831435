//! Levels and behaviours as assets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bevy_app::prelude::*;
use bevy_asset::io::{ErasedAssetReader, Reader};
use bevy_asset::prelude::*;
use bevy_asset::{AssetLoader, AssetPath, AssetTrackingSystems, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use futures_lite::StreamExt;
use sidle::format::{FileKind, MemoryFiles};
use sidle::{Diagnostics, Level, Loader, Map, SidleWorld};

/// A level, with the project's `behaviours/` folder and any map that it imports. A save of any of
/// them reloads it.
///
/// For a game with no level, load one of its behaviour files instead. That gives open floor, and
/// the whole folder to spawn from.
#[derive(Asset, TypePath)]
pub struct LevelAsset {
    path: PathBuf,
    files: MemoryFiles,
}

impl LevelAsset {
    /// Reads and checks it.
    pub fn level(&self) -> Result<Level, Diagnostics> {
        self.read(&Loader::new(self.files.clone()))
    }

    fn read(&self, loader: &Loader) -> Result<Level, Diagnostics> {
        match loader.source(&self.path)?.kind() {
            FileKind::Behaviour => {
                Ok(loader.empty_level(self.path.with_file_name(""), Level::TICK_RATE))
            }
            _ => loader.level(&self.path),
        }
    }
}

/// Insert this to start a level once it has loaded, and insert it again to start another or the
/// same one afresh. While it is there, each new version of the asset is carried into the game.
#[derive(Resource, Clone)]
pub struct ActiveLevel {
    /// The level.
    pub handle: Handle<LevelAsset>,
    /// Your own tile map, to use in place of the level's.
    pub map: Option<Map>,
}

impl ActiveLevel {
    /// On its own map.
    pub fn new(handle: Handle<LevelAsset>) -> Self {
        Self { handle, map: None }
    }
}

/// The [`ActiveLevel`] has come into the game.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum LevelLoaded {
    /// At tick 0. Now is the time to spawn actors of your own.
    Started,
    /// As a new version, with what play has done kept.
    Reloaded,
}

/// Is there while the [`ActiveLevel`]'s files are broken. The last good version runs on.
#[derive(Resource, Clone, Debug)]
pub struct LevelFault(pub Diagnostics);

pub(crate) fn install(app: &mut App) {
    app.add_message::<LevelLoaded>();
    if let Some(server) = app.world().get_resource::<AssetServer>().cloned() {
        app.init_asset::<LevelAsset>().register_asset_loader(LevelLoader(server));
        app.add_systems(PreUpdate, next_version.pipe(apply).after(AssetTrackingSystems));
    }
}

type Version = Option<(Result<Level, Diagnostics>, LevelLoaded)>;

#[derive(Default)]
struct Progress {
    is_due: bool,
    has_started: bool,
}

fn next_version(
    active: Option<Res<ActiveLevel>>,
    assets: Res<Assets<LevelAsset>>,
    (mut events, mut loaded): (MessageReader<AssetEvent<LevelAsset>>, MessageReader<LevelLoaded>),
    mut progress: Local<Progress>,
) -> Version {
    let active = active?;
    progress.has_started |= loaded.read().count() > 0;
    progress.is_due |= events.read().filter(|event| event.is_modified(&active.handle)).count() > 0;
    if active.is_changed() {
        *progress = Progress { is_due: true, has_started: false };
    }
    let asset = assets.get(&active.handle).filter(|_| progress.is_due)?;
    progress.is_due = false;
    let how = if progress.has_started { LevelLoaded::Reloaded } else { LevelLoaded::Started };
    Some((asset.level(), how))
}

fn apply(In(version): In<Version>, world: &mut World) {
    let Some((level, how)) = version else { return };
    let map = world.get_resource::<ActiveLevel>().and_then(|active| active.map.clone());
    level.iter().flat_map(Level::warnings).for_each(|warning| log::warn!("{warning}"));
    let applied = level.and_then(|level| match (how, map) {
        (LevelLoaded::Started, None) => world.start_level(level),
        (LevelLoaded::Started, Some(map)) => {
            world.start_level(level).and_then(|()| world.set_map(map))
        }
        (LevelLoaded::Reloaded, _) => world.reload_level(level),
    });
    match applied {
        Ok(()) => {
            world.remove_resource::<LevelFault>();
            world.write_message(how);
        }
        Err(faults) => {
            log::error!("{faults}");
            world.insert_resource(LevelFault(faults));
        }
    }
}

/// Only gathers files. A broken one must still load, or Bevy would stop watching the others.
#[derive(TypePath)]
struct LevelLoader(AssetServer);

impl AssetLoader for LevelLoader {
    type Asset = LevelAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<LevelAsset> {
        let (path, source) =
            (context.path().path().to_owned(), context.path().source().clone_owned());
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let folders = self.0.get_source(&source)?.reader();
        let mut wanted = behaviour_files(folders, &path).await;
        let mut asked = BTreeSet::from([path.clone()]);
        let mut asset = LevelAsset { files: MemoryFiles::default().with(&path, bytes), path };
        loop {
            for file in wanted.into_iter().filter(|file| asked.insert(file.clone())) {
                let address = AssetPath::default().resolve(&AssetPath::from_path(&file));
                if let Ok(bytes) =
                    context.read_asset_bytes(address.with_source(source.clone())).await
                {
                    asset.files = asset.files.with(file, bytes);
                }
            }
            // Reading it shows what else it needs.
            let loader = Loader::new(asset.files.clone());
            asset.read(&loader).ok();
            wanted = loader.consulted();
            wanted.extend(tiled_projects(folders, &wanted).await);
            if wanted.iter().all(|file| asked.contains(file)) {
                return Ok(asset);
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["level.ron"]
    }
}

/// All of the nearest `behaviours/`, since the game may spawn those that the level doesn't use.
async fn behaviour_files(reader: &dyn ErasedAssetReader, level: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for above in level.ancestors().skip(1) {
        let mut folders = vec![above.join("behaviours"), above.join("behaviors")];
        while let Some(folder) = folders.pop() {
            let Ok(mut entries) = reader.read_directory(&folder).await else { continue };
            while let Some(entry) = entries.next().await {
                let is_file = entry.extension().is_some_and(|extension| extension == "ron");
                if is_file { files.push(entry) } else { folders.push(entry) }
            }
        }
        if !files.is_empty() {
            break;
        }
    }
    files
}

/// Those beside or above a Tiled map among these files. The map doesn't name its project.
async fn tiled_projects(reader: &dyn ErasedAssetReader, files: &[PathBuf]) -> Vec<PathBuf> {
    let has = |file: &Path, extensions: &[&str]| {
        file.extension()
            .is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
    };
    let maps = files.iter().filter(|file| has(file, &["tmx", "tmj", "json", "xml"]));
    let maps =
        Vec::from_iter(maps.map(|map| AssetPath::default().resolve(&AssetPath::from_path(map))));
    let mut projects = Vec::new();
    for folder in BTreeSet::from_iter(maps.iter().flat_map(|map| map.path().ancestors().skip(1))) {
        let Ok(mut entries) = reader.read_directory(folder).await else { continue };
        while let Some(entry) = entries.next().await {
            projects.extend(Some(entry).filter(|entry| has(entry, &["tiled-project"])));
        }
    }
    projects
}
