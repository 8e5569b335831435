//! Works out which modes a state's `limit` concerns.

use rustc_hash::FxHashMap;
use sidle_format::{Behaviour, Catalog, Goto, Rule, State};

use super::Mode;

/// Gives each name that has a limit a quota, fills in the modes, and says how many there are.
pub(super) fn assign(catalog: &Catalog, modes: &mut [Mode]) -> usize {
    let mut quotas = FxHashMap::default();
    let states = catalog.behaviours().flat_map(|(_, behaviour)| &behaviour.states);
    for state in states.filter(|state| state.limit.is_some()) {
        let next = quotas.len() as u32;
        quotas.entry(&*state.name).or_insert(next);
    }
    if quotas.is_empty() {
        return 0;
    }
    let of_states = |(_, behaviour): (_, &Behaviour)| {
        let has_limits = behaviour.states.iter().any(|state| state.limit.is_some());
        let may_be_refused = |rule: &Rule| match rule.goto {
            Some(Goto::State(state)) => behaviour.states[state.index()].limit.is_some(),
            Some(Goto::Previous) => has_limits,
            None => false,
        };
        let always = behaviour.rules.iter().any(may_be_refused);
        let of_state = |state: &State| {
            (quotas.get(&*state.name).copied(), always || state.rules.iter().any(may_be_refused))
        };
        Vec::from_iter(behaviour.states.iter().map(of_state))
    };
    let table = Vec::from_iter(catalog.behaviours().map(of_states));
    for mode in modes {
        (mode.quota, mode.contends) = table[mode.behaviour.index()][mode.state.index()];
    }
    quotas.len()
}
