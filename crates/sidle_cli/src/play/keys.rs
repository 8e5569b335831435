//! What keys mean.
//!
//! Most terminals report no key release, so a key points the stick until another one does.
//! Once a terminal has shown that it reports them, a body goes only while keys are held.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use sidle::{Compass, Input};

/// Two keys this close together were meant as one diagonal.
const CHORD: Duration = Duration::from_millis(70);

#[derive(Clone, Debug, PartialEq)]
pub enum KeyAction {
    Send(Input),
    Pause,
    Step,
    Restart,
    Quit,
}

#[derive(Default)]
pub struct Keys {
    /// The directions that are down, and since when.
    down: Vec<(Compass, Instant)>,
    has_releases: bool,
    /// The level asks whether the button is held, so its key is a `Hold` until it comes up.
    pub holds_button: bool,
}

impl Keys {
    /// Unless the player `goes_diagonally`, each key is a press of its own, as a snake needs.
    pub fn read(
        &mut self,
        key: KeyEvent,
        goes_diagonally: bool,
        now: Instant,
    ) -> Option<KeyAction> {
        let code = match key.code {
            KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
            other => other,
        };
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return (code == KeyCode::Char('c')).then_some(KeyAction::Quit);
        }
        if self.holds_button && code == KeyCode::Char(' ') {
            let input = if key.is_press() { Input::Hold } else { Input::LetGo };
            return (!key.is_repeat()).then(|| KeyAction::Send(input("action".into())));
        }
        match (direction(code), key.kind) {
            (Some(_), KeyEventKind::Repeat) | (None, KeyEventKind::Release) => None,
            (Some(way), kind) if goes_diagonally => {
                Some(KeyAction::Send(self.stick(way, kind, now)))
            }
            (Some(way), _) => key.is_press().then_some(KeyAction::Send(way.into())),
            (None, _) => action(code),
        }
    }

    fn stick(&mut self, way: Compass, kind: KeyEventKind, now: Instant) -> Input {
        self.has_releases |= kind == KeyEventKind::Release;
        self.down.retain(|&(other, since)| {
            let goes_with = other != way.opposite() && !other.is_diagonal() && !way.is_diagonal();
            other != way && (self.has_releases || (goes_with && now - since < CHORD))
        });
        self.down.extend((kind == KeyEventKind::Press).then_some((way, now)));
        Input::held(self.down.iter().map(|&(way, _)| way))
    }
}

/// In a turn-based level each key is a turn, and one that is held goes on taking them.
pub fn read_turn(key: KeyEvent) -> Option<KeyAction> {
    let kind = if key.is_repeat() { KeyEventKind::Press } else { key.kind };
    Keys::default().read(KeyEvent { kind, ..key }, false, Instant::now())
}

fn direction(code: KeyCode) -> Option<Compass> {
    use KeyCode::*;
    Some(match code {
        Up | Char('w' | '8') => Compass::North,
        Left | Char('a' | '4') => Compass::West,
        Down | Char('s' | '2') => Compass::South,
        Right | Char('d' | '6') => Compass::East,
        Home | Char('7') => Compass::NorthWest,
        PageUp | Char('9') => Compass::NorthEast,
        End | Char('1') => Compass::SouthWest,
        PageDown | Char('3') => Compass::SouthEast,
        _ => return None,
    })
}

fn action(code: KeyCode) -> Option<KeyAction> {
    use KeyCode::*;
    Some(match code {
        Char(' ') => KeyAction::Send(Input::Press("action".into())),
        Char('x' | '5') => KeyAction::Send(Input::Release),
        Char('p') | Enter => KeyAction::Pause,
        Char('n' | '.') => KeyAction::Step,
        Char('r') => KeyAction::Restart,
        Char('q') | Esc => KeyAction::Quit,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use ratatui::crossterm::event::KeyCode::{Left, Right, Up};
    use ratatui::crossterm::event::KeyEventKind::{Press, Release};

    use super::*;

    /// The inputs that keys give, each at so many milliseconds.
    fn inputs(goes_diagonally: bool, events: &[(u64, KeyCode, KeyEventKind)]) -> Vec<Input> {
        let (mut keys, start) = (Keys::default(), Instant::now());
        let read = |&(after, code, kind): &(u64, _, _)| {
            let key = KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind);
            match keys.read(key, goes_diagonally, start + Duration::from_millis(after))? {
                KeyAction::Send(input) => Some(input),
                _ => None,
            }
        };
        events.iter().filter_map(read).collect()
    }

    #[test]
    fn two_keys_together_are_a_diagonal_for_a_body_and_two_turns_for_a_snake() {
        let keys = [(0, Up, Press), (20, Right, Press), (500, Left, Press)];
        assert_eq!(inputs(true, &keys), [Input::North, Input::NorthEast, Input::West]);
        assert_eq!(inputs(false, &keys), [Input::North, Input::East, Input::West]);
    }

    #[test]
    fn the_button_is_held_only_in_a_level_that_asks() {
        let read = |holds_button, kind| {
            let key = KeyEvent::new_with_kind(KeyCode::Char(' '), KeyModifiers::NONE, kind);
            Keys { holds_button, ..Keys::default() }.read(key, true, Instant::now())
        };
        let sent = |input: fn(Box<str>) -> Input| Some(KeyAction::Send(input("action".into())));
        assert_eq!([read(false, Press), read(false, Release)], [sent(Input::Press), None]);
        assert_eq!(
            [read(true, Press), read(true, Release)],
            [sent(Input::Hold), sent(Input::LetGo)]
        );
    }

    #[test]
    fn where_releases_are_reported_a_body_goes_while_keys_are_held() {
        let keys = [
            (0, Up, Press),
            (100, Up, Release),
            (200, Up, Press),
            (900, Left, Press),
            (990, Up, Release),
        ];
        let held = [Input::North, Input::Release, Input::North, Input::NorthWest, Input::West];
        assert_eq!(inputs(true, &keys), held);
        assert_eq!(inputs(false, &keys), [Input::North, Input::North, Input::West]);
    }
}
