//! Finds the states that follow one: it runs to the next tick on which an input can matter, and
//! tries each choice there.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sidle::tooling::{Choices, InputUsage, SimTools};
use sidle::{Diagnostics, Input, Level, Outcome, Sim, Snapshot};
use twox_hash::XxHash3_128;

use super::frontier::Task;
use super::goal::Goal;
use super::heuristic::{Heuristic, NoveltyClass};
use super::tree::{SearchEdge, Tree, rewind, run_to};

/// A stretch without input is cut after so many ticks, so that a run that only repeats itself is noticed.
const LONGEST_WAIT: u32 = 60;
/// A body can be steered on every tick, but is given so many choices a second.
const CHOICES_A_SECOND: u32 = 8;

pub(super) struct Child {
    pub edge: SearchEdge,
    pub key: u128,
    pub class: NoveltyClass,
}

#[derive(Default)]
pub(super) struct Expansion {
    pub checkpoint: Option<Snapshot>,
    /// Those that are new and still running.
    pub children: Vec<Child>,
    pub win: Option<SearchEdge>,
    /// There are intricate choices, which weren't tried.
    pub has_more: bool,
    /// Even all the choices leave out some inputs.
    pub is_sample: bool,
}

/// [`Choices`] in a form that edges can share.
struct SharedChoices {
    all: Vec<Arc<[Input]>>,
    plain: usize,
    are_all: bool,
}

pub(super) struct Expander {
    sim: Sim,
    heuristic: Heuristic,
    known_choices: FxHashMap<InputUsage, Arc<SharedChoices>>,
    /// The latest numbers of ticks from a state to its choice. A step of 7.5 ticks has two.
    waits: [u32; 2],
    words: Vec<u64>,
    bytes: Vec<u8>,
}

impl Expander {
    pub fn new(level: &Level) -> Result<Self, Diagnostics> {
        let (mut sim, heuristic) = (Sim::new(level.clone())?, Heuristic::default());
        sim.track_input_usage();
        Ok(Self {
            sim,
            heuristic,
            known_choices: FxHashMap::default(),
            waits: [1; 2],
            words: Vec::new(),
            bytes: Vec::new(),
        })
    }

    /// Once it `is_late`, some children may be missing.
    pub fn expand(
        &mut self,
        task: Task,
        tree: &Tree,
        goal: &Goal,
        is_late: &dyn Fn() -> bool,
    ) -> Expansion {
        let mut found = Expansion::default();
        if is_late() {
            return found;
        }
        tree.visit(task.node, &mut self.sim);
        if let Some(turn) = self.sim.level().turn_ticks() {
            return self.expand_turn(task, turn, tree, goal, is_late);
        }
        let (start, mut saves) = (self.sim.run().tick(), Vec::new());
        let Some((at, mut usage)) = self.next_decision(&mut saves, is_late) else {
            let (end, won) = (self.sim.run().tick(), self.sim.run().outcome() == Outcome::Won);
            let won = won && self.sim.run().fault().is_none();
            return Expansion {
                win: won.then(|| SearchEdge { at: end, end, ..SearchEdge::default() }),
                ..found
            };
        };
        if !self.waits.contains(&(at - start)) {
            self.waits = [at - start, self.waits[0]];
        }
        let checkpoint =
            saves.into_iter().find(|save| save.tick() == at - 1).unwrap_or_else(|| {
                tree.visit(task.node, &mut self.sim);
                run_to(&mut self.sim, at - 1);
                self.sim.save()
            });
        let hold =
            if usage.is_continuous() { self.sim.level().tick_rate() / CHOICES_A_SECOND } else { 1 };
        let end = (at - 1).saturating_add(hold.max(1));
        // One choice may lead the tick to ask about an input that it didn't ask about before.
        let mut asks_more = true;
        while std::mem::take(&mut asks_more) {
            let choices = self.choices(&usage);
            let count = if task.thorough { choices.all.len() } else { choices.plain };
            found.has_more = count < choices.all.len();
            found.is_sample = !choices.are_all || end > at;
            for inputs in choices.all[..count].iter().take_while(|_| !is_late()) {
                let edge = SearchEdge { at, end, inputs: inputs.clone() };
                rewind(&mut self.sim, &checkpoint);
                match edge.play(&mut self.sim) {
                    Outcome::Won => return Expansion { win: Some(edge), ..found },
                    Outcome::Running => self.add_child(edge, tree, goal, &mut found.children),
                    Outcome::Lost => {}
                }
                asks_more |= self.sim.input_usage().is_some_and(|asked| usage.include(asked));
            }
        }
        Expansion { checkpoint: tree.wants_checkpoint(task.node).then_some(checkpoint), ..found }
    }

    /// A turn takes one input, so there are few to try. Waiting comes first, and shows which of them
    /// the turn asks about: until one is read, it goes the same way whatever was given.
    fn expand_turn(
        &mut self,
        task: Task,
        ticks: u32,
        tree: &Tree,
        goal: &Goal,
        is_late: &dyn Fn() -> bool,
    ) -> Expansion {
        let (checkpoint, mut found) = (self.sim.save(), Expansion::default());
        let Some(end) = checkpoint.tick().checked_add(ticks) else {
            return Expansion { is_sample: true, ..found };
        };
        let at = checkpoint.tick() + 1;
        let mut usage = InputUsage::default();
        let mut tried = Vec::new();
        let mut input = Input::Wait;
        loop {
            rewind(&mut self.sim, &checkpoint);
            self.sim.send(input.clone());
            let mut outcome = Outcome::Running;
            for tick in at..=end {
                outcome = run_to(&mut self.sim, tick);
                if let Some(asked) = self.sim.input_usage() {
                    usage.include_in_turn(asked);
                }
                if outcome != Outcome::Running {
                    break;
                } else if is_late() {
                    return found;
                }
            }
            let edge = SearchEdge { at, end, inputs: [input.clone()].into() };
            match outcome {
                Outcome::Won => return Expansion { win: Some(edge), ..found },
                Outcome::Running => self.add_child(edge, tree, goal, &mut found.children),
                Outcome::Lost => {}
            }
            tried.push(input);
            let Choices { plain, intricate, are_all } = usage.turns(self.sim.level().catalog());
            found.has_more = !task.thorough && !intricate.is_empty();
            found.is_sample = !are_all;
            let wanted = plain.into_iter().chain(intricate.into_iter().filter(|_| task.thorough));
            let Some(next) = wanted.flatten().find(|input| !tried.contains(input)) else { break };
            input = next;
        }
        Expansion { checkpoint: tree.wants_checkpoint(task.node).then_some(checkpoint), ..found }
    }

    /// Runs without input to the next tick where there is a choice to make, unless the run ends first.
    /// On the way it saves the state before each tick that is likely to be that one.
    fn next_decision(
        &mut self,
        saves: &mut Vec<Snapshot>,
        is_late: &dyn Fn() -> bool,
    ) -> Option<(u32, InputUsage)> {
        let (start, mut before) = (self.sim.run().tick(), None::<InputUsage>);
        for tick in start.checked_add(1)?..=u32::MAX {
            saves.extend(self.waits.contains(&(tick - start)).then(|| self.sim.save()));
            let (outcome, usage) = (run_to(&mut self.sim, tick), self.sim.input_usage()?);
            if before.as_ref().is_some_and(|before| !before.can_wait_for(usage)) {
                return Some((tick - 1, before?));
            } else if usage.reads() {
                return Some((tick, usage.clone()));
            } else if outcome != Outcome::Running || is_late() {
                break;
            } else if tick - start == LONGEST_WAIT {
                return Some((tick, usage.clone()));
            } else if before.as_ref() != Some(usage) {
                before = Some(usage.clone());
            }
        }
        None
    }

    fn choices(&mut self, usage: &InputUsage) -> Arc<SharedChoices> {
        const MOST_KNOWN: usize = 256;
        if let Some(choices) = self.known_choices.get(usage) {
            return choices.clone();
        } else if self.known_choices.len() == MOST_KNOWN {
            self.known_choices.clear();
        }
        let Choices { plain, intricate, are_all } = usage.choices(self.sim.level().catalog());
        let (count, all) = (plain.len(), plain.into_iter().chain(intricate));
        let choices =
            Arc::new(SharedChoices { all: all.map(Arc::from).collect(), plain: count, are_all });
        self.known_choices.insert(usage.clone(), choices.clone());
        choices
    }

    fn add_child(&mut self, edge: SearchEdge, tree: &Tree, goal: &Goal, children: &mut Vec<Child>) {
        self.words.clear();
        self.bytes.clear();
        self.sim.search_key(&mut self.words);
        self.bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        let key = XxHash3_128::oneshot(&self.bytes);
        if !tree.has_seen(key) && children.iter().all(|child| child.key != key) {
            children.push(Child { edge, key, class: self.heuristic.classify(&self.sim, goal) });
        }
    }
}
