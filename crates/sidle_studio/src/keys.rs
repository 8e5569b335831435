//! What keys mean.

use eframe::egui::{Event, Key, Modifiers, Ui};
use sidle::{ActorView, Compass, Input};

use crate::map_view::Framing;

/// What a key or a button asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Send(Input),
    /// What a key that has come up does to the stick or the button.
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
    ("X, 5", "Wait for a turn, in a turn-based level"),
    ("1 to 9", "Take a turn as on a number pad"),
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
    any_move_turns: bool,
    /// The level asks whether the button is held, so its key is a `Hold` until it comes up.
    pub holds_button: bool,
}

impl Keys {
    /// This frame's commands.
    pub fn read(&mut self, ui: &Ui, player: Option<ActorView>, has_turns: bool) -> Vec<Command> {
        self.goes_diagonally = player.is_some_and(|player| player.goes_diagonally());
        self.any_move_turns = !self.goes_diagonally && player.is_some_and(steers);
        // After Tab, keys belong to the widget that has the focus.
        let is_ours = ui.memory(|memory| memory.focused().is_none());
        let events = ui.input(|input| input.events.clone());
        let commands = events.into_iter().filter_map(|event| match event {
            // Each key is a turn, and one that is held goes on taking them.
            Event::Key { key, physical_key, pressed, repeat, modifiers } if has_turns => {
                let turn = turn(physical_key.unwrap_or(key)).filter(|_| !modifiers.command);
                let command = turn.map(Command::Send).or_else(|| command(key, modifiers, repeat));
                command.filter(|_| pressed && is_ours)
            }
            Event::Key { key: Key::Space, pressed, repeat, .. } if self.holds_button => {
                match pressed {
                    true => {
                        (is_ours && !repeat).then(|| Command::Send(Input::Hold("action".into())))
                    }
                    false => Some(Command::LetGo(Input::LetGo("action".into()))),
                }
            }
            Event::Key { key, physical_key, pressed, repeat, modifiers } if is_ours || !pressed => {
                match direction(physical_key.unwrap_or(key)) {
                    Some(way) if !pressed => self.release(&[way]),
                    Some(way) if !modifiers.command => (!repeat).then(|| self.press(way)),
                    _ => command(key, modifiers, repeat).filter(|_| pressed),
                }
            }
            Event::WindowFocused(false) => self.release(&Compass::ALL),
            _ => None,
        });
        commands.collect()
    }

    fn press(&mut self, way: Compass) -> Command {
        self.down.retain(|&other| other != way);
        self.down.push(way);
        Command::Send(self.stick())
    }

    fn release(&mut self, ways: &[Compass]) -> Option<Command> {
        let was_down = self.down.extract_if(.., |way| ways.contains(way)).count() > 0;
        (was_down && !self.any_move_turns).then(|| Command::LetGo(self.stick()))
    }

    fn stick(&self) -> Input {
        let earlier = if self.goes_diagonally { 0 } else { self.down.len().saturating_sub(1) };
        Input::held(self.down[earlier..].iter().copied())
    }
}

fn steers(player: ActorView) -> bool {
    let mut headings =
        player.state().stages.iter().filter_map(|map_view| map_view.movement.heading());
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

fn turn(key: Key) -> Option<Input> {
    Some(match key {
        Key::X | Key::Num5 => Input::Wait,
        Key::Num1 => Input::SouthWest,
        Key::Num2 => Input::South,
        Key::Num3 => Input::SouthEast,
        Key::Num4 => Input::West,
        Key::Num6 => Input::East,
        Key::Num7 => Input::NorthWest,
        Key::Num8 => Input::North,
        Key::Num9 => Input::NorthEast,
        _ => direction(key)?.into(),
    })
}

fn command(key: Key, modifiers: Modifiers, repeat: bool) -> Option<Command> {
    Some(match key {
        Key::S if modifiers.command && !repeat => Command::Save,
        _ if modifiers.command => return None,
        Key::Period | Key::N => Command::Step(1),
        Key::Comma | Key::B => Command::Step(-1),
        Key::PageDown => Command::Skip(1),
        Key::PageUp => Command::Skip(-1),
        _ if repeat => return None,
        Key::Space => Command::Send(Input::Press("action".into())),
        Key::P | Key::Enter => Command::Pause,
        Key::Home => Command::ToStart,
        Key::End => Command::ToEnd,
        Key::R => Command::Restart,
        Key::Minus => Command::Speed(0.5),
        Key::Plus | Key::Equals => Command::Speed(2.0),
        Key::F => Command::Frame(Framing::Whole),
        Key::C => Command::Frame(Framing::Following),
        Key::Escape => Command::Dismiss,
        Key::F2 => Command::Save,
        _ => return None,
    })
}
