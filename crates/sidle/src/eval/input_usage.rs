//! What a tick asked of the player, and so which inputs it could have told apart.
//!
//! Invariant: whatever reads an input notes it here. A search that has tried every choice on every
//! tick that reads any may then claim to have tried everything.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use sidle_format::{ButtonId, Catalog, Compass, Input};

use super::steer::PressFilter;
use crate::model::{ActorId, Controls};

/// What one tick asked of the player.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InputUsage {
    /// Where the stick pointed before the tick's inputs.
    held: Option<Compass>,
    /// Moving the stick is a press too, so the stick can't be set at will later on.
    stick_lasts: bool,
    stick: bool,
    eight_way: bool,
    analogue: bool,
    /// A body is steered, on this tick as on every other.
    pub(crate) continuous: bool,
    /// A waiting press was read or spent.
    pub(crate) turns: bool,
    /// Sorted.
    buttons: Vec<ButtonId>,
    /// Some rule asks `Held`. A search then holds a button or lets it go, which isn't all that can be done.
    holds: bool,
    /// The buttons that were down before the tick's inputs.
    down: Vec<ButtonId>,
    /// Who takes presses, in actor order, and each one's line before the tick's inputs.
    gates: Vec<(ActorId, PressFilter)>,
    lines: Vec<VecDeque<Compass>>,
}

/// The different things that a player can do on one tick. Each is some inputs, in order.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Doing nothing, and then those of one plain direction, one button, or both.
    pub plain: Vec<Vec<Input>>,
    /// The others: several presses at once, or a diagonal for a four-way step.
    pub intricate: Vec<Vec<Input>>,
    /// Whether any input at all comes to the same as one of these.
    pub are_all: bool,
}

/// Whether a level has both `Input` and `Steer`, so that where the stick points is part of its state.
pub(crate) fn stick_lasts(catalog: &Catalog) -> bool {
    let uses = || catalog.behaviours().map(|(_, behaviour)| &behaviour.uses);
    uses().any(|uses| uses.stick) && uses().any(|uses| uses.steers)
}

impl InputUsage {
    /// More choices than this on one tick are left out.
    const MOST: usize = 4096;

    pub(crate) fn new(catalog: &Catalog) -> Self {
        Self {
            stick_lasts: stick_lasts(catalog),
            holds: catalog.reads_held_buttons(),
            ..Self::default()
        }
    }

    pub(crate) fn begin_tick(&mut self, controls: &Controls) {
        self.held = Compass::nearest(controls.stick);
        self.down.clone_from(&controls.held);
        [self.stick, self.eight_way, self.analogue, self.continuous, self.turns] = [false; 5];
        self.buttons.clear();
        self.gates.clear();
        self.lines.clear();
    }

    pub(crate) fn note_stick(&mut self, eight_way: bool) {
        (self.stick, self.eight_way) = (true, self.eight_way | eight_way);
    }

    pub(crate) fn note_analogue_stick(&mut self) {
        self.note_stick(true);
        (self.analogue, self.continuous) = (true, true);
    }

    pub(crate) fn note_button(&mut self, button: ButtonId) {
        if let Err(place) = self.buttons.binary_search(&button) {
            self.buttons.insert(place, button);
        }
    }

    pub(crate) fn note_line(&mut self, id: ActorId, gate: PressFilter, line: &VecDeque<Compass>) {
        let place = self.gates.partition_point(|(other, _)| *other < id);
        self.gates.insert(place, (id, gate));
        self.lines.insert(place, line.clone());
        self.eight_way |= !gate.four_way;
    }

    /// Whether an input could have changed anything but the stick and the presses that wait.
    pub fn reads(&self) -> bool {
        self.stick || self.turns || !self.buttons.is_empty()
    }

    /// Whether a body is driven by the input, which it then reads on every tick.
    pub fn is_continuous(&self) -> bool {
        self.continuous
    }

    /// Whether inputs for this tick, if it [read](Self::reads) none, could as well come on the next.
    pub fn can_wait_for(&self, next: &Self) -> bool {
        self.gates == next.gates || (self.gates.is_empty() && !self.stick_lasts)
    }

    /// Adds what the same tick asked under other inputs, and says whether any of that is new.
    pub fn include(&mut self, other: &Self) -> bool {
        let asked =
            |usage: &Self| (usage.stick, usage.eight_way, usage.analogue, usage.buttons.len());
        let before = asked(self);
        self.stick |= other.stick;
        self.eight_way |= other.eight_way;
        self.analogue |= other.analogue;
        other.buttons.iter().for_each(|&button| self.note_button(button));
        asked(self) != before
    }

    /// Adds what one more tick of a turn asked.
    pub fn include_in_turn(&mut self, tick: &Self) {
        self.include(tick);
        self.holds = tick.holds;
        self.down.clone_from(&tick.down);
        // A press may join a line on a tick that doesn't read it.
        self.stick |= !tick.gates.is_empty();
    }

    /// The inputs that a turn which asked all this can tell apart, one to each choice.
    pub fn turns(&self, catalog: &Catalog) -> Choices {
        let mut choices = Choices { are_all: !self.analogue && !self.holds, ..Choices::default() };
        choices.plain.push(vec![Input::Wait]);
        for way in Compass::TIE_ORDER.into_iter().filter(|_| self.stick) {
            let is_plain = self.eight_way || !way.is_diagonal();
            let list = if is_plain { &mut choices.plain } else { &mut choices.intricate };
            list.push(vec![way.into()]);
        }
        choices.plain.extend(self.presses(catalog).map(|press| vec![press]));
        choices
    }

    /// What can be done with each button that was asked about.
    fn presses(&self, catalog: &Catalog) -> impl Iterator<Item = Input> {
        self.buttons.iter().filter_map(|button| {
            let name = catalog.buttons().nth(button.index())?.into();
            Some(match (self.holds, self.down.contains(button)) {
                (false, _) => Input::Press(name),
                (true, false) => Input::Hold(name),
                (true, true) => Input::LetGo(name),
            })
        })
    }

    /// One way to each result that inputs can have, by the fewest inputs.
    pub fn choices(&self, catalog: &Catalog) -> Choices {
        let presses = self.presses(catalog);
        let (moves, mut are_all) = self.moves();
        let mut chords = vec![Vec::new()];
        for press in presses {
            let fits = chords.len() * moves.len() * 2 <= Self::MOST;
            are_all &= fits;
            let bases = chords[..if fits { chords.len() } else { 1 }].to_vec();
            chords.extend(bases.into_iter().map(|base| [base, vec![press.clone()]].concat()));
        }
        let mut choices =
            Choices { are_all: are_all && !self.analogue && !self.holds, ..Choices::default() };
        let is_plain =
            |way: &Option<Compass>| self.eight_way || !way.is_some_and(Compass::is_diagonal);
        for (chord, ways) in
            chords.iter().flat_map(|chord| moves.iter().map(move |ways| (chord, ways)))
        {
            let plain = chord.len() <= 1 && ways.len() <= 1 && ways.iter().all(is_plain);
            let inputs = ways.iter().map(|way| way.map_or(Input::Release, Input::from));
            let list = if plain { &mut choices.plain } else { &mut choices.intricate };
            list.push(inputs.chain(chord.iter().cloned()).collect());
        }
        choices
    }

    /// The shortest run of stick moves to each way of leaving the lines and the stick, and whether those are all.
    fn moves(&self) -> (Vec<Vec<Option<Compass>>>, bool) {
        let telling = |stick: Option<Compass>| stick.filter(|_| self.stick || self.stick_lasts);
        let start = (self.lines.clone(), telling(self.held));
        let (mut seen, mut found) = (FxHashSet::default(), vec![(start.clone(), Vec::new())]);
        seen.insert(start);
        let mut next = 0;
        while next < found.len() && found.len() < Self::MOST {
            for way in Compass::TIE_ORDER.map(Some).into_iter().chain([None]) {
                let ((lines, _), so_far) = &found[next];
                let mut result = (lines.clone(), telling(way));
                for (line, (_, gate)) in result.0.iter_mut().zip(&self.gates) {
                    if let Some(press) = way {
                        gate.admit(press, line);
                    }
                }
                if seen.insert(result.clone()) {
                    found.push((result, [so_far, &[way][..]].concat()));
                }
            }
            next += 1;
        }
        let are_all = next == found.len();
        (found.into_iter().map(|(_, moves)| moves).collect(), are_all)
    }
}
