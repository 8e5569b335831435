//! Counts the actors in states that have a `limit`, as their rules are read in actor order.
//!
//! Invariant: the counts are taken afresh whenever they are needed, so they are no part of the state.

use sidle_format::{Action, Rule, StateId};

use crate::compile::{Library, Mode};
use crate::eval::{Batch, WorldView};
use crate::world::Actor;

/// For each quota, how many are in its states once the rules read so far have taken effect.
#[derive(Default)]
pub(super) struct Quotas(Vec<i64>);

impl Quotas {
    pub fn count(&WorldView { library, ref roster, queries, .. }: &WorldView) -> Self {
        let mut quotas = Self(vec![0; library.tables.quotas]);
        let count = |actor: &Actor| quotas.add(library.mode(actor.mode).quota, 1);
        queries.each_actor((library, roster), |mode| mode.quota.is_some(), count);
        quotas
    }

    pub fn add(&mut self, quota: Option<u32>, change: i64) {
        if let Some(count) = quota.and_then(|quota| self.0.get_mut(quota as usize)) {
            *count += change;
        }
    }

    /// Whether a row's `goto` may lead to this state. One that is there already keeps its place.
    pub fn admits(&self, batch: &Batch, row: usize, state: StateId) -> bool {
        let (library, mode) = (batch.world.library, batch.mode);
        let entered = first_mode(library, mode, state);
        let Some(((limit, _), quota)) = library.state(entered).limit.as_ref().zip(entered.quota)
        else {
            return true;
        };
        let count = self.0.get(quota as usize).copied().unwrap_or(0);
        state == mode.state
            || batch.try_number(row, limit).is_some_and(|limit| count < limit.truncated())
    }

    /// Takes in the rules that have fired for one actor, which was in `mode`.
    pub fn follow<'a>(
        &mut self,
        library: &Library,
        mode: &Mode,
        previous: StateId,
        fired: impl Iterator<Item = &'a Rule>,
    ) {
        let despawns = |actions: &[Action]| actions.iter().any(|it| matches!(it, Action::Despawn));
        let mut quota = mode.quota;
        for rule in fired {
            if despawns(&rule.actions) {
                quota = None;
                break;
            }
            if let Some(goto) = rule.goto {
                let entered = first_mode(library, mode, goto.state(previous));
                quota = entered.quota.filter(|_| !despawns(&library.state(entered).enter));
            }
        }
        self.add(mode.quota, -1);
        self.add(quota, 1);
    }
}

/// The mode in which an actor that is now in `mode` would start a state.
pub(super) fn first_mode<'a>(library: &'a Library, mode: &Mode, state: StateId) -> &'a Mode {
    library.mode(library.mode_id(mode.variant, state, 0))
}
