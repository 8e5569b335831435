//! Finds the design warnings of the level in play, off the thread that plays it.

use std::sync::mpsc::{self, Receiver};

use sidle::Level;
use sidle::format::Diagnostic;
use sidle_harness::review_level;

/// About one version of a level.
pub struct Critic {
    verdict: Receiver<Vec<Diagnostic>>,
    warnings: Vec<Diagnostic>,
}

impl Critic {
    pub fn of(level: &Level) -> Self {
        let ((sender, verdict), level) = (mpsc::channel(), level.clone());
        rayon::spawn(move || _ = sender.send(review_level(&level).faults()));
        Self { verdict, warnings: Vec::new() }
    }

    /// None until they have been found.
    pub fn warnings(&mut self) -> &[Diagnostic] {
        self.warnings.extend(self.verdict.try_iter().flatten());
        &self.warnings
    }
}
