//! Finds what is wrong with files.

use std::path::Path;

use sidle::format::FileKind;
use sidle::{Diagnostics, Loader};

use crate::{Review, review_behaviours, review_level, review_replay};

/// Every error in a file of any kind, and in those that it uses. One that has
/// none is given its design warnings.
pub fn check_file(loader: &Loader, path: &Path) -> Review {
    let review = || -> Result<Review, Diagnostics> {
        let source = loader.source(path)?;
        Ok(match source.kind() {
            FileKind::Behaviour => review_behaviours(&loader.behaviour_from(&source)?),
            FileKind::Level => review_level(&loader.level_from(&source)?),
            FileKind::Replay => review_replay(&loader.replay_from(&source)?),
        })
    };
    review().unwrap_or_else(Review::from_iter)
}
