//! Actors that are too many to draw one by one.

use bevy_ecs::prelude::*;
use sidle::format::{Color, cells_covered};
use sidle::{Actor, ActorView, Library, Pose, Tail, Vec2};

use crate::{Appearance, Viewport};

/// With more than this in view, they are a crowd.
const MOST_FIGURES: usize = 2500;
/// So many players still stand out from a crowd.
const MOST_PLAYERS: usize = 16;

/// One of a crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speck {
    /// The actor that it is, or is a segment of.
    pub entity: Entity,
    /// Where it is.
    pub at: Vec2,
    /// Its colour.
    pub color: Color,
}

pub(crate) struct CrowdInView<'w> {
    pub specks: Vec<Speck>,
    pub players: Vec<ActorView<'w>>,
}

/// Those in view, if they are a crowd.
pub(crate) fn in_view(world: &World, viewport: Viewport) -> Option<CrowdInView<'_>> {
    let catalog = world.get_resource::<Library>()?.catalog();
    let mut roles: Vec<Option<(Option<Color>, bool, u8)>> = Vec::new();
    let mut looks = |entity, actor: &Actor| {
        if roles.len() <= actor.role() {
            roles.resize(actor.role() + 1, None);
        }
        let known = &mut roles[actor.role()];
        if known.is_none() {
            let actor = ActorView::of(world, entity)?;
            let color = (!actor.is_hidden()).then(|| Appearance::of(actor, catalog).color);
            *known =
                Some((color, color.is_some() && actor.is_player(), actor.behaviour().body.size()));
        }
        *known
    };
    let mut crowd = CrowdInView { specks: Vec::new(), players: Vec::new() };
    let mut add = |entity, at, color: Option<Color>| {
        if let Some(color) = color.filter(|_| viewport.shows(at, 0.5)) {
            crowd.specks.push(Speck { entity, at, color });
        }
    };
    for (entity, actor, pose) in world.try_query::<(Entity, &Actor, &Pose)>()?.iter(world) {
        let (color, is_player, size) = looks(entity, actor)?;
        match size {
            1 => add(entity, pose.at, color),
            _ => cells_covered(pose.at, None, size)
                .for_each(|cell| add(entity, cell.as_vec2(), color)),
        }
        if is_player && crowd.players.len() < MOST_PLAYERS {
            crowd.players.extend(ActorView::of(world, entity));
        }
    }
    if let Some(mut tailed) = world.try_query::<(Entity, &Actor, &Tail)>() {
        for (entity, actor, tail) in tailed.iter(world) {
            let (color, ..) = looks(entity, actor)?;
            tail.segments().for_each(|segment| add(entity, segment.at, color));
        }
    }
    crowd.players.retain(|player| player.tail().count() <= MOST_FIGURES);
    (crowd.specks.len() > MOST_FIGURES).then_some(crowd)
}
