//! What keys mean.

use eframe::egui::{Event, Key, Modifiers, Ui};
use sidle::{ActorView, Compass, Input};

use crate::stage::Framing;

/// What a key or a button asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Send(Input),
    /// Where the stick points once a key has come up.
    LetGo(Input),
    Pause,
    Step(i32),
    /// In seconds.
    Skip(i32),
    ToStart,
    ToEnd,
    Restart,
    /// By this factor.
    Speed(f64),
    Frame(Framing),
    Dismiss,
    Save,
}

/// For the window's own help.
pub const HELP: &[(&str, &str)] = &[
    ("Arrows, WASD", "Steer. In the past, this branches"),
    ("Space", "The button \"action\""),
    ("P, Enter", "Pause, or play"),
    (", and .", "A tick back, or on"),
    ("PgUp, PgDn", "A second back, or on"),
    ("Home, End", "The start, or the end"),
    ("- and +", "Slower, or faster"),
    ("R", "Restart with no inputs"),
    ("F2", "Save the run so far as a replay"),
    ("Drag, wheel", "Pan, and zoom"),
    ("F, C", "Fit the map, or follow"),
    ("Click", "Select an actor"),
    ("Esc", "Deselect, or hide the old paths"),
];

#[derive(Default)]
pub struct Keys {
    /// The directions that are down, the latest last.
    down: Vec<Compass>,
    goes_diagonally: bool,
    /// Any move of the stick would turn the player, so a key that comes up leaves it alone.
    takes_turns: bool,
}

impl Keys {
    /// This frame's orders.
    pub fn read(&mut self, ui: &Ui, player: Option<ActorView>) -> Vec<Order> {
        self.goes_diagonally = player.is_some_and(|player| player.goes_diagonally());
        self.takes_turns = !self.goes_diagonally && player.is_some_and(steers);
        // After Tab, keys belong to the widget that has the focus.
        let is_ours = ui.memory(|memory| memory.focused().is_none());
        let events = ui.input(|input| input.events.clone());
        let orders = events.into_iter().filter_map(|event| match event {
            Event::Key { key, physical_key, pressed, repeat, modifiers } if is_ours || !pressed => {
                match direction(physical_key.unwrap_or(key)) {
                    Some(way) if !pressed => self.release(&[way]),
                    Some(way) if !modifiers.command => (!repeat).then(|| self.press(way)),
                    _ => order(key, modifiers, repeat).filter(|_| pressed),
                }
            }
            Event::WindowFocused(false) => self.release(&Compass::ALL),
            _ => None,
        });
        orders.collect()
    }

    fn press(&mut self, way: Compass) -> Order {
        self.down.retain(|&other| other != way);
        self.down.push(way);
        Order::Send(self.stick())
    }

    fn release(&mut self, ways: &[Compass]) -> Option<Order> {
        let was_down = self.down.extract_if(.., |way| ways.contains(way)).count() > 0;
        (was_down && !self.takes_turns).then(|| Order::LetGo(self.stick()))
    }

    fn stick(&self) -> Input {
        let earlier = if self.goes_diagonally { 0 } else { self.down.len().saturating_sub(1) };
        Input::held(self.down[earlier..].iter().copied())
    }
}

fn steers(player: ActorView) -> bool {
    let mut headings = player.state().stages.iter().filter_map(|stage| stage.movement.heading());
    headings.any(|heading| heading.steering().is_some())
}

fn direction(key: Key) -> Option<Compass> {
    Some(match key {
        Key::ArrowUp | Key::W => Compass::North,
        Key::ArrowLeft | Key::A => Compass::West,
        Key::ArrowDown | Key::S => Compass::South,
        Key::ArrowRight | Key::D => Compass::East,
        _ => return None,
    })
}

fn order(key: Key, modifiers: Modifiers, repeat: bool) -> Option<Order> {
    Some(match key {
        Key::S if modifiers.command && !repeat => Order::Save,
        _ if modifiers.command => return None,
        Key::Period | Key::N => Order::Step(1),
        Key::Comma | Key::B => Order::Step(-1),
        Key::PageDown => Order::Skip(1),
        Key::PageUp => Order::Skip(-1),
        _ if repeat => return None,
        Key::Space => Order::Send(Input::Press("action".into())),
        Key::P | Key::Enter => Order::Pause,
        Key::Home => Order::ToStart,
        Key::End => Order::ToEnd,
        Key::R => Order::Restart,
        Key::Minus => Order::Speed(0.5),
        Key::Plus | Key::Equals => Order::Speed(2.0),
        Key::F => Order::Frame(Framing::Whole),
        Key::C => Order::Frame(Framing::Following),
        Key::Escape => Order::Dismiss,
        Key::F2 => Order::Save,
        _ => return None,
    })
}
