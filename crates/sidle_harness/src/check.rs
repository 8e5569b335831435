//! Finds what is wrong with files.

use std::path::Path;

use sidle::format::FileKind;
use sidle::{Diagnostics, Loader};

use crate::verify::vacuous;
use crate::{Review, review_behaviours, review_level, review_replay};

/// Every error in a file of any kind, and in those that it uses. One that has
/// none is given its design warnings.
pub fn check_file(loader: &Loader, path: &Path) -> Review {
    let review = || -> Result<Review, Diagnostics> {
        let source = loader.source(path)?;
        Ok(match source.kind() {
            FileKind::Behaviour => review_behaviours(&loader.behaviour_from(&source)?),
            FileKind::Level => review_level(&loader.level_from(&source)?),
            FileKind::Replay => {
                let replay = loader.replay_from(&source)?;
                let warn = |(index, cause): (usize, _)| replay.expect[index].place.warning(cause);
                let vacuous = vacuous(&replay).into_iter().map(warn).collect();
                [review_replay(&replay), vacuous].into_iter().collect()
            }
        })
    };
    review().unwrap_or_else(|first| match loader.source(path) {
        Ok(source) => Review::from_iter(loader.errors(&source)),
        Err(_) => Review::from_iter(first),
    })
}
