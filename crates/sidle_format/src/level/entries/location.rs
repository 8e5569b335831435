//! Where an entry puts its actors.

use crate::level::file::{ActorFile, Point};
use crate::link::Faults;
use crate::{Number, Place};

pub(super) enum Location {
    At(Point),
    Scattered {
        count: usize,
        area: Option<Box<(Point, Point)>>,
    },
    /// Wherever its character stands in the map.
    Drawn,
}

impl Location {
    pub fn of(
        actor: &ActorFile,
        in_legend: bool,
        place: impl Fn() -> Place,
        faults: &mut Faults,
    ) -> Self {
        let mut refuse = |field, message: &str| faults.add(|| place().field(field).error(message));
        if actor.name.as_deref() == Some("") {
            refuse("name", "a name can't be empty");
        }
        if in_legend {
            let given = [
                ("at", actor.at.is_some()),
                ("count", actor.count.is_some()),
                ("area", actor.area.is_some()),
            ];
            for (field, _) in given.into_iter().filter(|(_, given)| *given) {
                refuse(
                    field,
                    &format!(
                        "`{field}` belongs in `actors`: the map says where a legend's actors are"
                    ),
                );
            }
            return Self::Drawn;
        }
        if actor.tile.is_some() {
            refuse(
                "tile",
                "`tile` belongs in `legend`: a listed actor stands on whatever the map has",
            );
        }
        match (actor.at, actor.count) {
            (Some(_), Some(_)) => {
                refuse("count", "`count` takes the place of `at`: keep one of the two")
            }
            (Some(_), None) if actor.area.is_some() => {
                refuse("area", "`area` goes with `count`, not with `at`")
            }
            (Some(at), None) => return Self::At(at),
            (None, Some(count)) if count.is_whole() && count >= Number::ZERO => {
                let count = usize::try_from(count.truncated()).unwrap_or(usize::MAX);
                return Self::Scattered { count, area: actor.area.clone() };
            }
            (None, Some(count)) => refuse(
                "count",
                &format!("{count} is out of range: it must be a whole number, 0 or more"),
            ),
            (None, None) => refuse(
                "at",
                "missing field `at`: an actor needs `at: (x, y)`, or a `count` to scatter",
            ),
        }
        Self::Drawn
    }
}
