//! Gathers what is amiss in a map that loads all the same.

use crate::Diagnostic;

#[derive(Default)]
pub(super) struct Warnings(pub Vec<Diagnostic>);

impl Warnings {
    /// Placing each scans its file.
    const MOST: usize = 20;

    pub fn add(&mut self, warning: impl FnOnce() -> Diagnostic) {
        if self.0.len() < Self::MOST {
            self.0.push(warning());
        }
    }
}
