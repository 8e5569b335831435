//! The tags and params that built-in behaviours ask about. They are written for many levels, and a
//! level needn't have all that they mention.

use std::collections::HashSet;
use std::sync::LazyLock;

use sidle::format::{Behaviour, MemoryFiles, Node, Variable};
use sidle::{Loader, TagSet};

/// Each name, with the folder of a built-in that has it.
type Names = HashSet<(&'static str, String)>;

#[derive(Default)]
struct Usual {
    tags: Names,
    /// Those that one actor reads of another.
    params: Names,
}

static USUAL: LazyLock<Usual> = LazyLock::new(|| {
    let loader = Loader::new(MemoryFiles::default());
    let mut usual = Usual::default();
    for (name, _) in sidle_behaviours::FILES {
        let mut level = loader.empty_level("", 1);
        let catalog = level.catalog_mut();
        let Ok(id) = catalog.require(name) else { continue };
        usual.tags.extend(catalog.tag_names(TagSet::ALL).map(|tag| (folder(name), tag.into())));
        for (node, _) in catalog[id].nodes() {
            if let Node::Variable(Variable::ParamOf(_, param)) = node {
                usual.params.insert((folder(name), param.text.to_string()));
            }
        }
    }
    usual
});

pub(super) fn is_tag(tag: &str, owner: &Behaviour) -> bool {
    contains(&USUAL.tags, tag, owner)
}

pub(super) fn is_param(param: &str, owner: &Behaviour) -> bool {
    contains(&USUAL.params, param, owner)
}

/// What one kind of game uses says nothing of the behaviours in other folders.
fn contains(names: &Names, name: &str, owner: &Behaviour) -> bool {
    names.iter().any(|(home, usual)| usual == name && ["", folder(&owner.name)].contains(home))
}

fn folder(behaviour: &str) -> &str {
    behaviour.rsplit_once('/').map_or("", |(folder, _)| folder)
}
