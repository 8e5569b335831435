//! The player's stick and buttons.

use glam::Vec2;
use sidle_format::{ButtonId, Catalog, Compass, Input};

#[derive(Clone, Debug, Default)]
pub(crate) struct Controls {
    /// Sent, and not yet arrived.
    pub waiting: Vec<Input>,
    pub stick: Vec2,
    /// The directions pressed in this tick, in order.
    pub presses: Vec<Compass>,
    /// The buttons pressed in this tick.
    pub buttons: Vec<ButtonId>,
}

impl Controls {
    pub fn begin_tick(&mut self, catalog: &Catalog) {
        self.presses.clear();
        self.buttons.clear();
        for input in self.waiting.drain(..) {
            if let Input::Press(button) = &input {
                self.buttons.extend(catalog.button_named(button));
            } else if let Some(stick) = input.stick_position() {
                self.stick = stick;
                self.presses.extend(Compass::nearest(stick));
            }
        }
    }
}
