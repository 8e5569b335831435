//! A level's `map`, or the `import` that takes its place.

use super::file::{ActorFile, LevelFile};
use super::imported::Imported;
use crate::link::Faults;
use crate::{Catalog, Diagnostics, Editor, Loader, Place};

/// Rows of characters, and the actors that an editor has put on them.
pub(super) struct MapSource {
    pub rows: Vec<String>,
    /// Where the rows are.
    pub place: Place,
    pub objects: Vec<(ActorFile, Place)>,
    pub editor: Option<Editor>,
    pub imported: Imported,
}

impl MapSource {
    /// Rows alone.
    pub fn drawn(rows: Vec<String>, place: Place) -> Self {
        Self { rows, place, objects: Vec::new(), editor: None, imported: Imported::default() }
    }

    #[cfg_attr(not(feature = "import"), allow(unused_variables))]
    pub fn of(
        file: &mut LevelFile,
        top: &Place,
        loader: &Loader,
        catalog: &mut Catalog,
        faults: &mut Faults,
    ) -> Result<Self, Diagnostics> {
        let place = top.field("import");
        match (file.map.take(), &file.import) {
            (Some(rows), None) => Ok(Self::drawn(rows, top.field("map"))),
            #[cfg(feature = "import")]
            (None, Some(import)) => {
                super::import::read(import, file, &place, loader, catalog, faults)
            }
            #[cfg(not(feature = "import"))]
            (None, Some(_)) => Err(place
                .error("this program was built without map import")
                .hint("turn on the cargo feature `import` of `sidle`")
                .into()),
            (Some(_), Some(_)) => Err(place
                .error("`import` takes the place of `map`")
                .hint("keep one of the two")
                .into()),
            (None, None) => Err(top
                .error("missing field `map` in `Level`")
                .hint("draw one with `map: [\"...\"]`, or give an `import`")
                .into()),
        }
    }
}
