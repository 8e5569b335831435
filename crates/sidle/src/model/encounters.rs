//! What actors know of one another from having met: who touched whom, and which spawns have yet to
//! leave their parents.

use sidle_format::{BehaviourId, Number, TagSet};

use super::{ActorId, Location};

/// An actor or a guest as it was at some moment, for reading when it has no entity.
#[derive(Clone, Debug)]
pub(crate) struct ActorCopy {
    pub id: ActorId,
    pub location: Location,
    /// 0 unless some formula asks for speeds.
    pub speed: f32,
    /// `None` for a guest.
    pub behaviour: Option<BehaviourId>,
    pub params: Box<[Number]>,
}

/// What `Toucher(tag)` means to one actor.
#[derive(Clone, Debug)]
pub(crate) struct Toucher {
    pub of: ActorId,
    pub tag: TagSet,
    pub was: ActorCopy,
}

/// Each list is in actor order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encounters {
    /// From Observe until the end of the next Decide.
    pub touchers: Vec<Toucher>,
    /// The tags that each actor's segments touched, for just as long.
    pub tail_touches: Vec<(ActorId, TagSet)>,
    /// Each spawn that has not yet been apart from its parent, and that parent.
    pub unparted: Vec<[ActorId; 2]>,
}

impl Encounters {
    pub fn touchers_of(&self, id: ActorId) -> impl Iterator<Item = &Toucher> {
        let first = self.touchers.partition_point(|toucher| toucher.of < id);
        self.touchers[first..].iter().take_while(move |toucher| toucher.of == id)
    }

    pub fn touched_by_tail_of(&self, id: ActorId) -> TagSet {
        let first = self.tail_touches.partition_point(|&(owner, _)| owner < id);
        let own = self.tail_touches[first..].iter().take_while(|&&(owner, _)| owner == id);
        own.map(|&(_, tags)| tags).collect()
    }

    pub fn is_unparted(&self, spawn: ActorId) -> bool {
        self.unparted.binary_search_by_key(&spawn, |&[spawn, _]| spawn).is_ok()
    }

    pub fn forget_touches(&mut self) {
        self.touchers.clear();
        self.tail_touches.clear();
    }

    /// Every id in it, a guest's included.
    pub fn ids_mut(&mut self) -> impl Iterator<Item = &mut ActorId> {
        let Self { touchers, tail_touches, unparted } = self;
        let touchers = touchers.iter_mut().flat_map(|it| [&mut it.of, &mut it.was.id]);
        let owners = tail_touches.iter_mut().map(|(owner, _)| owner);
        touchers.chain(owners).chain(unparted.iter_mut().flatten())
    }
}
