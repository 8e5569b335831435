//! Everything that a box can meet, whatever moves it, with the way that it has come in this tick.

use std::cell::LazyCell;

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::DVec2;
use sidle_format::{Outline, TagSet, limits};

use super::vicinity::Vicinity;
use crate::compile::Library;
use crate::model::{
    ActorId, Body, BoxShape, Facts, HostMotor, Part, Pose, PreviousPose, Radius, Stride, Tags, Tail,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::colliders::Collider;
use crate::world::queries::outline;
use crate::world::side_view::geometry::Rect;

/// In a table of fewer rows, it isn't worth asking who is near a box.
const CROWD: usize = 32;

/// An actor, a segment or a guest.
#[derive(Clone, Copy)]
pub(super) struct Figure {
    pub part: Part,
    pub id: ActorId,
    pub outline: Outline,
    pub from: DVec2,
    pub to: DVec2,
    pub tags: TagSet,
    pub blocked_by: TagSet,
    /// The tags of those with whom a meeting is reported.
    pub partners: TagSet,
    pub one_way: bool,
    /// No box can stop it, since a host or the grid has moved it, or it follows its head.
    pub is_driven: bool,
}

impl Figure {
    /// All that it has passed over.
    #[inline]
    pub fn swept(&self) -> Rect {
        Rect::around(self.outline, self.from).swept(self.to - self.from)
    }
}

type Data = (
    Entity,
    (&'static Pose, Option<&'static PreviousPose>, &'static Tags, Option<&'static Radius>),
    Option<(&'static Actor, Option<&'static Facts>)>,
    (
        Option<&'static Stride>,
        Option<&'static Body>,
        Option<&'static BoxShape>,
        Option<&'static Tail>,
    ),
    Has<HostMotor>,
);

#[derive(SystemParam)]
pub(crate) struct Figures<'w, 's> {
    all: Query<'w, 's, Data>,
    caches: Res<'w, Caches>,
    locations: &'w Entities,
}

/// Of paused actors, each has only those that are near someone in play.
#[derive(Clone, Copy)]
enum Group {
    Boxes,
    PausedBoxes,
    Others,
}

impl Figures<'_, '_> {
    /// Adds the boxes, in no particular order.
    pub(super) fn boxes(&self, library: &Library, found: &mut Vec<Figure>) {
        self.gather(library, Group::Boxes, |_, _, _| true, || None, found);
    }

    /// Adds just the paused ones, in actor order.
    pub(super) fn paused_boxes(&self, library: &Library, found: &mut Vec<Figure>) {
        let first = found.len();
        self.gather(library, Group::PausedBoxes, |_, _, _| true, || None, found);
        found[first..].sort_unstable_by_key(|it| it.id);
    }

    /// The rows, in a table of paused actors, of those that are near someone in play.
    fn near_rows(&self, table: &[Entity]) -> impl Iterator<Item = usize> {
        self.caches.space.sleepers.side_on.iter().filter_map(|&entity| {
            let row = self.locations.get_spawned(entity).ok()?.table_row.index();
            (table.get(row) == Some(&entity)).then_some(row)
        })
    }

    /// Adds those of the rest that are `wanted`, by their tags, their `blocked_by` and their partners.
    /// It may leave out those that keep out of a `vicinity`. They come in actor order,
    /// and then the guests in an order that doesn't depend on the queries'.
    pub(super) fn others(
        &self,
        library: &Library,
        wanted: impl Fn(TagSet, TagSet, TagSet) -> bool,
        vicinity: impl FnOnce() -> Option<Vicinity>,
        found: &mut Vec<Figure>,
    ) {
        let first = found.len();
        self.gather(library, Group::Others, wanted, vicinity, found);
        found[first..].sort_by_key(|it| {
            let guest = [it.to.x, it.to.y, it.from.x, it.from.y, it.outline.radius().into()]
                .map(f64::to_bits);
            (it.id, (it.id == ActorId::GUEST).then_some((guest, it.tags.0)))
        });
    }

    #[inline]
    fn gather(
        &self,
        library: &Library,
        group: Group,
        wanted: impl Fn(TagSet, TagSet, TagSet) -> bool,
        vicinity: impl FnOnce() -> Option<Vicinity>,
        found: &mut Vec<Figure>,
    ) {
        let (Ok(tables), relations) = (self.all.contiguous_iter(), &library.tables.relations)
        else {
            return;
        };
        let (segment_partners, vicinity) = (relations.segment_partners(), LazyCell::new(vicinity));
        for (
            entities,
            (poses, previous, tags, radii),
            actors,
            (strides, bodies, shapes, tails),
            hosted,
        ) in tables
        {
            let is_paused = matches!(actors, Some((_, None)));
            let belongs = match group {
                Group::Boxes => shapes.is_some(),
                Group::PausedBoxes => shapes.is_some() && is_paused,
                Group::Others => shapes.is_none(),
            };
            if !belongs {
                continue;
            }
            let is_crowd = entities.len() >= CROWD && tails.is_none() && actors.is_some();
            let vicinity = is_crowd.then(|| vicinity.as_ref()).flatten();
            let add = |row: usize| {
                if !poses[row].is_finite() {
                    return;
                }
                let (entity, pose) = (entities[row], &poses[row]);
                let to = pose.at.as_dvec2();
                let from = previous
                    .map(|it| it[row].0)
                    .filter(Pose::is_finite)
                    .map_or(to, |it| it.at.as_dvec2());
                let guest = |outline| Figure {
                    part: Part::head(entity),
                    id: ActorId::GUEST,
                    outline,
                    from,
                    to,
                    tags: tags[row].0,
                    blocked_by: TagSet::NONE,
                    partners: TagSet::NONE,
                    one_way: false,
                    is_driven: true,
                };
                let Some((actors, facts)) = actors else {
                    let partners = relations.felt_by(tags[row].0);
                    let collider =
                        Collider::of_guest(entity, &tags[row], pose, radii.map(|it| &it[row]));
                    let collider = collider.filter(|it| wanted(it.tags, TagSet::NONE, partners));
                    found.extend(collider.map(|it| Figure { partners, ..guest(it.outline()) }));
                    return;
                };
                let (mode, facts) =
                    (library.mode(actors[row].mode), facts.map_or(Facts::NONE, |it| it[row]));
                let outline = outline(mode, bodies.map(|it| &it[row]), shapes.map(|it| &it[row]));
                let mut head = Figure {
                    id: actors[row].id,
                    tags: mode.stamp.tags,
                    blocked_by: mode.blocked_by,
                    partners: if facts.has(Facts::FOLLOWED) { TagSet::ALL } else { mode.partners },
                    one_way: shapes.is_some_and(|it| it[row].one_way),
                    is_driven: hosted || is_paused || bodies.is_none(),
                    ..guest(outline)
                };
                if wanted(head.tags, head.blocked_by, head.partners) {
                    if let Some(strides) =
                        strides.filter(|_| facts.has(Facts::STEPPING | Facts::DISPLACED))
                    {
                        let (from, to) = (strides[row].previous_cell(), strides[row].cell());
                        // A step across the edge of a map that wraps takes nothing along.
                        head.from = if from.chebyshev_distance(to) == 1 {
                            from.as_dvec2()
                        } else {
                            head.to
                        };
                    }
                    found.extend(vicinity.is_none_or(|it| it.meets(head.swept())).then_some(head));
                }
                if let Some(tails) =
                    tails.filter(|_| wanted(TagSet::TAIL, TagSet::NONE, segment_partners))
                {
                    found.extend(tails[row].places().map(|segment| Figure {
                        part: Part { entity, is_segment: true },
                        from: segment.at.as_dvec2(),
                        to: segment.at.as_dvec2(),
                        tags: TagSet::TAIL,
                        blocked_by: TagSet::NONE,
                        partners: segment_partners,
                        is_driven: true,
                        ..head
                    }));
                }
            };
            match vicinity.zip(strides) {
                _ if is_paused => self.near_rows(entities).for_each(add),
                Some((near, strides)) => {
                    Stride::each_within(strides, near.corners(limits::CELL_SIZE as f64), add)
                }
                None => (0..entities.len()).for_each(add),
            }
        }
    }
}
