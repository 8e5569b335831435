//! Where an [`ActorView`] gets what it shows: a whole `World`, or the [`Actors`] of a system.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use sidle_format::TagSet;

use super::view::ActorView;
use crate::compile::Library;
use crate::eval::{Extensions, WorldRef};
use crate::model::{
    Blackboard, Body, BoxShape, Clock, Facts, Pose, PreviousPose, Run, Stride, Tail,
};
use crate::world::Actor;
use crate::world::caches::Caches;
use crate::world::queries::SpatialQueries;

pub(super) trait Source {
    fn library(&self) -> Option<&Library>;
    fn run(&self) -> Option<&Run>;
    fn caches(&self) -> Option<&Caches>;
    fn row(&self, entity: Entity) -> Option<Row<'_>>;
    /// Lends the world as actors read it.
    fn read(&self, reader: &mut dyn FnMut(WorldRef));
}

/// One actor's components.
#[derive(Clone, Copy)]
pub(super) enum Row<'w> {
    /// Each is looked up when it is asked for.
    Entity(EntityRef<'w>),
    Parts(Parts<'w>),
}

macro_rules! parts {
    ($($name:ident: $type:ty),*) => {
        #[derive(Clone, Copy)]
        pub(super) struct Parts<'w> {
            $($name: Option<&'w $type>),*
        }

        type Columns<'w> = ($(Option<&'w $type>),*);

        impl<'w> From<Columns<'w>> for Row<'w> {
            fn from(($($name),*): Columns<'w>) -> Self {
                Self::Parts(Parts { $($name),* })
            }
        }

        impl<'w> Row<'w> {$(
            #[inline]
            pub fn $name(&self) -> Option<&'w $type> {
                match self {
                    Self::Entity(entity) => entity.get(),
                    Self::Parts(parts) => parts.$name,
                }
            }
        )*}
    };
}

parts!(
    actor: Actor, pose: Pose, previous: PreviousPose, facts: Facts, stride: Stride, clock: Clock,
    body: Body, box_shape: BoxShape, tail: Tail, blackboard: Blackboard
);

impl Source for World {
    fn library(&self) -> Option<&Library> {
        self.get_resource()
    }

    fn run(&self) -> Option<&Run> {
        self.get_resource()
    }

    fn caches(&self) -> Option<&Caches> {
        self.get_resource()
    }

    fn row(&self, entity: Entity) -> Option<Row<'_>> {
        self.get_entity(entity).ok().map(Row::Entity)
    }

    fn read(&self, reader: &mut dyn FnMut(WorldRef)) {
        SpatialQueries::of(self, |queries| read(self, self.get_resource(), queries, reader));
    }
}

fn read(
    source: &impl Source,
    extensions: Option<&Extensions>,
    queries: &SpatialQueries,
    reader: &mut dyn FnMut(WorldRef),
) {
    if let (Some(library), Some(run), Some(caches), Some(extensions)) =
        (source.library(), source.run(), source.caches(), extensions)
    {
        reader(WorldRef::between_ticks(library, run, caches, extensions, queries));
    }
}

/// Lets an ordinary system read actors, beside its own queries.
///
/// It only reads, so a custom word or a run condition may have it too. What it reads is the engine's
/// own components and resources: a system that also writes [`Pose`], [`Tags`](crate::Tags), [`Library`] or [`Run`] needs a `ParamSet`.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use sidle::prelude::*;
/// #[derive(Component)]
/// struct Clip(String);
///
/// fn animate(actors: Actors, mut clips: Query<(Entity, &mut Clip)>) {
///     for (entity, mut clip) in &mut clips {
///         if let Some(actor) = actors.get(entity) {
///             clip.0 = actor.state().name.to_string();
///         }
///     }
/// }
/// # World::new().run_system_cached(animate).unwrap();
/// ```
#[derive(SystemParam)]
pub struct Actors<'w, 's> {
    library: Option<Res<'w, Library>>,
    run: Option<Res<'w, Run>>,
    caches: Option<Res<'w, Caches>>,
    extensions: Option<Res<'w, Extensions>>,
    rows: Query<'w, 's, Columns<'static>, With<Actor>>,
    queries: SpatialQueries<'w, 's>,
}

impl Actors<'_, '_> {
    /// The entity as an actor, if it is one.
    pub fn get(&self, entity: Entity) -> Option<ActorView<'_>> {
        ActorView::from_source(self, entity)
    }

    /// Every actor, in actor order.
    pub fn iter(&self) -> impl Iterator<Item = ActorView<'_>> {
        ActorView::all_in(self)
    }

    /// The actor with this name, such as `"zombie#2"`, if it is in the level now.
    pub fn named(&self, name: &str) -> Option<ActorView<'_>> {
        ActorView::keyed_in(self, self.library()?.catalog().actor_named(name)?)
    }

    /// As [`Library::tag_named`].
    pub fn tag_named(&self, name: &str) -> Option<TagSet> {
        self.library()?.tag_named(name)
    }
}

impl Source for Actors<'_, '_> {
    fn library(&self) -> Option<&Library> {
        self.library.as_deref()
    }

    fn run(&self) -> Option<&Run> {
        self.run.as_deref()
    }

    fn caches(&self) -> Option<&Caches> {
        self.caches.as_deref()
    }

    fn row(&self, entity: Entity) -> Option<Row<'_>> {
        self.rows.get(entity).ok().map(Row::from)
    }

    fn read(&self, reader: &mut dyn FnMut(WorldRef)) {
        read(self, self.extensions.as_deref(), &self.queries, reader);
    }
}
