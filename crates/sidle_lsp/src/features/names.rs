//! The names that may stand somewhere.

use std::path::Path;

use rustc_hash::FxHashSet;
use sidle_format::FileKind;
use sidle_format::schema::{NameKind, Role};

use super::wording;
use crate::project::{BUILT_IN, Behaviour, File, Occurrence, Owner, Project};

/// A level may have millions.
const MOST_ACTORS: usize = 500;

pub struct Name {
    pub text: String,
    /// What it is, or a param's value.
    pub detail: String,
    pub summary: Option<String>,
}

impl Name {
    fn new(text: impl Into<String>, kind: NameKind) -> Self {
        Self { text: text.into(), detail: wording::noun(kind), summary: None }
    }

    fn of(it: Occurrence) -> Self {
        let what = wording::declared(it.mention.role);
        let value = wording::value(it).filter(|_| it.mention.is_declaration());
        let detail = value.map_or(what.clone(), |value| format!("{what} = {value}"));
        Self { text: it.mention.name.to_string(), detail, summary: None }
    }
}

/// Those that could play a role for an owner, each once, the nearest first.
/// `is_key` says that it is given a value there.
pub fn choices(
    project: &Project,
    file: &File,
    role: Role,
    owner: &Owner,
    is_key: bool,
) -> Vec<Name> {
    let (kind, level) = (role.kind(), project.context(file));
    let is_kind = |it: &Occurrence| it.mention.role.kind() == kind;
    let reached =
        || project.reach(file, project.named_by(file)).into_iter().flat_map(Behaviour::mentions);
    let everywhere = || project.around(file).flat_map(File::occurrences).chain(reached());
    let with_role = |role| everywhere().filter(move |it| it.mention.role == role);
    let found: Vec<Occurrence> = match role {
        Role::Extends | Role::Uses(NameKind::Behaviour) => return behaviours(project, file, role),
        Role::Uses(NameKind::Level) => return levels(project, file),
        Role::Uses(NameKind::Actor) => return actors(project, file),
        Role::Shares => with_role(Role::Shares).collect(),
        Role::Uses(NameKind::Param) if *owner == Owner::Nobody => with_role(Role::Shares).collect(),
        Role::Asks => with_role(Role::Declares(kind)).collect(),
        Role::Uses(NameKind::Param | NameKind::State | NameKind::Custom) => {
            let of_level = level
                .occurrences()
                .filter(|it| it.mention.role == Role::Shares && it.mention.owner == Owner::Nobody);
            // An entry or a `Spawn` can't give a shared param its value.
            let takes_shared = !is_key || matches!(owner, Owner::Actor(_));
            let all = project.declared_by(file, owner).chain(of_level).filter(is_kind);
            all.filter(|it| takes_shared || it.mention.role != Role::Shares).collect()
        }
        Role::Uses(NameKind::Route) if file.kind == FileKind::Behaviour => {
            with_role(Role::Declares(kind)).collect()
        }
        Role::Uses(NameKind::Route) => {
            level.occurrences().filter(|it| it.mention.role == Role::Declares(kind)).collect()
        }
        Role::Uses(NameKind::Signal) => everywhere().filter(is_kind).collect(),
        Role::Uses(NameKind::Tag | NameKind::Button) => everywhere()
            .chain(BUILT_IN.values().flat_map(File::occurrences))
            .filter(is_kind)
            .collect(),
        // To declare: what it inherits, and what it uses already.
        Role::Declares(_) => {
            let mentions =
                project.owners(file, file, owner).into_iter().flat_map(Behaviour::own_mentions);
            let is_name = |it: &Occurrence| kind != NameKind::Param || it.mention.role == role;
            mentions.filter(is_kind).filter(is_name).collect()
        }
    };
    let mut seen = FxHashSet::default();
    found.into_iter().filter(|it| seen.insert(&it.mention.name)).map(Name::of).collect()
}

fn behaviours(project: &Project, file: &File, role: Role) -> Vec<Name> {
    let named = |text: String, file, key| {
        let summary = Some(wording::summary(Behaviour { file, key })).filter(|it| !it.is_empty());
        Name { summary, ..Name::new(text, NameKind::Behaviour) }
    };
    let inline = file.mentions.iter().filter(|it| it.role == Role::Declares(NameKind::Behaviour));
    let inline = inline.map(|key| named(key.name.to_string(), file, Some(key)));
    let filed = project.around(file).filter_map(|it| Some(named(it.behaviour_name()?, it, None)));
    let built_in = BUILT_IN.iter().map(|(name, file)| named(name.to_string(), file, None));
    let own = file.behaviour_name().filter(|_| role == Role::Extends);
    distinct(inline.chain(filed).chain(built_in).filter(|name| Some(&name.text) != own.as_ref()))
}

/// As paths from the replay's folder.
fn levels(project: &Project, replay: &File) -> Vec<Name> {
    let way_to = |level: &Path| {
        let mut folders = replay.path().ancestors().skip(1).enumerate();
        let (ups, rest) =
            folders.find_map(|(ups, above)| Some((ups, level.strip_prefix(above).ok()?)))?;
        let parts = Vec::from_iter(rest.iter().map(|part| part.to_string_lossy()));
        Some("../".repeat(ups) + &parts.join("/"))
    };
    let levels = project.around(replay).filter(|file| file.kind == FileKind::Level);
    levels.filter_map(|level| Some(Name::new(way_to(level.path())?, NameKind::Level))).collect()
}

fn actors(project: &Project, file: &File) -> Vec<Name> {
    let actor = |name: String| Name::new(name, NameKind::Actor);
    // Only loading tells how many there are of each name, and which come from an imported map.
    if let Some(level) = file.level.as_ref().and_then(|path| project.loader().level(path).ok()) {
        let catalog = level.catalog();
        let placed = level
            .starts()
            .iter()
            .take(MOST_ACTORS)
            .map(|start| catalog.actor_name(start.name).to_string());
        let spawned = catalog.behaviours().flat_map(|(_, it)| it.nodes()).filter_map(
            |(node, _)| match node {
                sidle_format::Node::Spawned(behaviour) => Some(behaviour.text.to_string()),
                _ => None,
            },
        );
        return distinct(placed.chain(spawned).map(actor));
    }
    let files = match file.kind {
        FileKind::Behaviour => project.around(file).collect(),
        _ => vec![project.context(file)],
    };
    let with_role =
        |role| files.iter().flat_map(|file| &file.mentions).filter(move |it| it.role == role);
    let names = with_role(Role::Declares(NameKind::Actor))
        .chain(with_role(Role::Uses(NameKind::Behaviour)));
    let mut seen = FxHashSet::default();
    names.filter(|it| seen.insert(&it.name)).map(|it| actor(it.name.to_string())).collect()
}

fn distinct(names: impl Iterator<Item = Name>) -> Vec<Name> {
    let mut seen = FxHashSet::default();
    names.filter(|name| seen.insert(name.text.clone())).collect()
}
