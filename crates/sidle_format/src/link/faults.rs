//! Gathers errors, so that one run reports more than the first.

use crate::{Diagnostic, Diagnostics};

#[derive(Default)]
pub(crate) struct Faults {
    found: Vec<Diagnostic>,
    tried: usize,
}

impl Faults {
    /// Placing an error scans its file, and nobody reads a million of them.
    const MOST: usize = crate::limits::ERRORS;

    pub fn add(&mut self, fault: impl FnOnce() -> Diagnostic) {
        if !self.is_full() {
            self.tried += 1;
            let fault = fault();
            if !self.found.contains(&fault) {
                self.found.push(fault);
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.tried >= Self::MOST
    }

    /// Stops here if anything is wrong, since what follows would only repeat it.
    pub fn check(&mut self) -> Result<(), Diagnostics> {
        if self.found.is_empty() {
            Ok(())
        } else {
            Err(Diagnostics(std::mem::take(&mut self.found)))
        }
    }
}
