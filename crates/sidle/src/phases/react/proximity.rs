//! Finds the actors that are near enough to a player for their rules to be worth reading.
//!
//! Invariant: it may mark too many, but never leaves out one that could see or sense a player.

use bevy_ecs::prelude::*;
use glam::Vec2;
use smallvec::SmallVec;

use super::Reactor;
use crate::eval::WorldView;
use crate::model::{Facts, Pose, unmarked};
use crate::world::Actor;

/// More than the rounding of any position on a map.
const MARGIN: f32 = 0.1;
/// With more players than this, reading the rules is quicker.
const PLAYERS: usize = 4;

/// Gives [`Facts::NEAR`] to each that has a player within its [range](crate::compile::Mode::alert_range).
pub(super) fn mark(world: &WorldView, actors: &mut Query<Reactor>) {
    let (library, queries) = (world.library, world.queries);
    let Some(longest) = library.tables.alert_range else { return };
    let players =
        world.shared().tagged(sidle_format::TagSet::PLAYER).map_or(&[][..], |it| it.members());
    let is_plain =
        players.len() <= PLAYERS && !library.tables.other_players && !library.map().wraps();
    let players =
        SmallVec::<[Vec2; PLAYERS]>::from_iter(players.iter().take(PLAYERS).map(|it| it.at));
    let is_near = |actor: &Actor, pose: &Pose, is_plain: bool| {
        library.mode(actor.mode).alert_range.is_some_and(|range| {
            !is_plain || players.iter().any(|&player| is_within(pose, player, range))
        })
    };
    if let Some(few) = world.roster.few(library, |mode| !mode.sensed.is_empty()) {
        for entity in few {
            if let Ok((_, actor, pose, mut facts, _)) = actors.get_mut(entity) {
                let is_near = is_near(actor, pose, is_plain && !queries.focus.contains(entity));
                *facts.bypass_change_detection() |= Facts::NEAR.when(is_near);
            }
        }
        return;
    }
    for (entities, actors, poses, facts, _) in actors.contiguous_iter_mut().into_iter().flatten() {
        let facts = unmarked(facts);
        // All of a table have a `Focus`, or none has.
        let is_plain = is_plain && entities.first().is_none_or(|&it| !queries.focus.contains(it));
        let mut mark = |row: usize| {
            facts[row] |= Facts::NEAR.when(is_near(&actors[row], &poses[row], is_plain))
        };
        if !is_plain {
            (0..poses.len()).for_each(mark);
            continue;
        }
        for &player in &players {
            Pose::each_within(poses, player, longest + MARGIN, &mut mark);
        }
    }
}

#[inline(always)]
fn is_within(pose: &Pose, of: Vec2, range: f32) -> bool {
    (pose.at.y - of.y).abs() <= range + MARGIN && (pose.at.x - of.x).abs() <= range + MARGIN
}
