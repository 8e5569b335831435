//! Finds the states that follow one: it runs to the next tick on which an input can matter, and
//! tries each choice there.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sidle::{Diagnostics, Heed, Input, Level, Outcome, Sim, Snapshot};
use twox_hash::XxHash3_128;

use super::aim::Aim;
use super::frontier::Task;
use super::guide::{Guide, Niche};
use super::tree::{Edge, Tree, rewind, run_to};

/// A stretch without input is cut here, so that a run that only repeats itself is seen to.
const LONGEST_WAIT: u32 = 60;
/// A body can be steered on every tick, but is given so many choices a second.
const TURNS_A_SECOND: u32 = 8;

pub(super) struct Child {
    pub edge: Edge,
    pub key: u128,
    pub niche: Niche,
}

#[derive(Default)]
pub(super) struct Expansion {
    pub fork: Option<Snapshot>,
    /// Those that are new and still running.
    pub children: Vec<Child>,
    pub win: Option<Edge>,
    /// There are intricate choices, which weren't tried.
    pub has_more: bool,
    /// Even all the choices leave out some inputs.
    pub is_sample: bool,
}

/// [`sidle::Choices`] in a form that edges can share.
struct Menu {
    choices: Vec<Arc<[Input]>>,
    plain: usize,
    are_all: bool,
}

pub(super) struct Scout {
    sim: Sim,
    guide: Guide,
    menus: FxHashMap<Heed, Arc<Menu>>,
    /// The latest numbers of ticks from a state to its choice. A step of 7.5 ticks has two.
    waits: [u32; 2],
    words: Vec<u64>,
    bytes: Vec<u8>,
}

impl Scout {
    pub fn new(level: &Level) -> Result<Self, Diagnostics> {
        let (mut sim, guide) = (Sim::new(level.clone())?, Guide::default());
        sim.keep_heed();
        Ok(Self {
            sim,
            guide,
            menus: FxHashMap::default(),
            waits: [1; 2],
            words: Vec::new(),
            bytes: Vec::new(),
        })
    }

    /// Once it `is_late`, the result is only a part.
    pub fn expand(
        &mut self,
        task: Task,
        tree: &Tree,
        aim: &Aim,
        is_late: &dyn Fn() -> bool,
    ) -> Expansion {
        let mut found = Expansion::default();
        if is_late() {
            return found;
        }
        tree.visit(task.node, &mut self.sim);
        let (start, mut saves) = (self.sim.run().tick(), Vec::new());
        let Some((at, mut heed)) = self.next_decision(&mut saves, is_late) else {
            let (end, won) = (self.sim.run().tick(), self.sim.run().outcome() == Outcome::Won);
            let won = won && self.sim.run().fault().is_none();
            return Expansion {
                win: won.then(|| Edge { at: end, end, ..Edge::default() }),
                ..found
            };
        };
        if !self.waits.contains(&(at - start)) {
            self.waits = [at - start, self.waits[0]];
        }
        let fork = saves.into_iter().find(|save| save.tick() == at - 1).unwrap_or_else(|| {
            tree.visit(task.node, &mut self.sim);
            run_to(&mut self.sim, at - 1);
            self.sim.save()
        });
        let hold =
            if heed.is_continuous() { self.sim.level().tick_rate() / TURNS_A_SECOND } else { 1 };
        let end = (at - 1).saturating_add(hold.max(1));
        // One choice may lead the tick to ask about an input that it didn't ask about before.
        let mut asks_more = true;
        while std::mem::take(&mut asks_more) {
            let menu = self.menu(&heed);
            let count = if task.thorough { menu.choices.len() } else { menu.plain };
            found.has_more = count < menu.choices.len();
            found.is_sample = !menu.are_all || end > at;
            for inputs in menu.choices[..count].iter().take_while(|_| !is_late()) {
                let edge = Edge { at, end, inputs: inputs.clone() };
                rewind(&mut self.sim, &fork);
                match edge.play(&mut self.sim) {
                    Outcome::Won => return Expansion { win: Some(edge), ..found },
                    Outcome::Running => self.add_child(edge, tree, aim, &mut found.children),
                    Outcome::Lost => {}
                }
                asks_more |= self.sim.heed().is_some_and(|asked| heed.include(asked));
            }
        }
        Expansion { fork: tree.wants_fork(task.node).then_some(fork), ..found }
    }

    /// Runs without input to the next tick where there is a choice to make, unless the run ends first.
    /// On the way it saves the state before each tick that is likely to be that one.
    fn next_decision(
        &mut self,
        saves: &mut Vec<Snapshot>,
        is_late: &dyn Fn() -> bool,
    ) -> Option<(u32, Heed)> {
        let (start, mut before) = (self.sim.run().tick(), None::<Heed>);
        for tick in start.checked_add(1)?..=u32::MAX {
            saves.extend(self.waits.contains(&(tick - start)).then(|| self.sim.save()));
            let (outcome, heed) = (run_to(&mut self.sim, tick), self.sim.heed()?);
            if before.as_ref().is_some_and(|before| !before.can_wait_for(heed)) {
                return Some((tick - 1, before?));
            } else if heed.reads() {
                return Some((tick, heed.clone()));
            } else if outcome != Outcome::Running || is_late() {
                break;
            } else if tick - start == LONGEST_WAIT {
                return Some((tick, heed.clone()));
            } else if before.as_ref() != Some(heed) {
                before = Some(heed.clone());
            }
        }
        None
    }

    fn menu(&mut self, heed: &Heed) -> Arc<Menu> {
        const MOST_MENUS: usize = 256;
        if let Some(menu) = self.menus.get(heed) {
            return menu.clone();
        } else if self.menus.len() == MOST_MENUS {
            self.menus.clear();
        }
        let sidle::Choices { plain, intricate, are_all } = heed.choices(self.sim.level().catalog());
        let (count, all) = (plain.len(), plain.into_iter().chain(intricate));
        let menu = Arc::new(Menu { choices: all.map(Arc::from).collect(), plain: count, are_all });
        self.menus.insert(heed.clone(), menu.clone());
        menu
    }

    fn add_child(&mut self, edge: Edge, tree: &Tree, aim: &Aim, children: &mut Vec<Child>) {
        self.words.clear();
        self.bytes.clear();
        self.sim.essence(&mut self.words);
        self.bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        let key = XxHash3_128::oneshot(&self.bytes);
        if !tree.has_seen(key) && children.iter().all(|child| child.key != key) {
            children.push(Child { edge, key, niche: self.guide.niche(&self.sim, aim) });
        }
    }
}
