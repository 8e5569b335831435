//! Where each target is.

use glam::Vec2;
use sidle_format::{Heading, TagSet, Target};

use super::{Mind, Spot};
use crate::space::neighbours::{Group, Tree};
use crate::space::things::Thing;

impl Spot {
    fn place(at: Vec2) -> Self {
        Self { at, facing: Vec2::ZERO }
    }

    /// Keeps `Ahead` and `Mirror` of one another finite, however often they are remembered.
    fn moved_to(self, at: Vec2) -> Self {
        Self { at: at.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)), ..self }
    }
}

impl From<Thing> for Spot {
    fn from(thing: Thing) -> Self {
        Self { at: thing.at, facing: thing.facing }
    }
}

impl Mind<'_, '_, '_, '_> {
    #[inline(always)]
    pub fn locate(&mut self, target: &Target) -> Option<Spot> {
        // The commonest is worth having inline.
        match target {
            Target::Player if !self.world.library.tables.other_players => {
                self.nearest(TagSet::PLAYER)
            }
            _ => self.locate_any(target),
        }
    }

    fn locate_any(&mut self, target: &Target) -> Option<Spot> {
        let start = self.world.library.start(self.id);
        match target {
            Target::Player => match start.and_then(|(_, template)| template.player.as_deref()) {
                Some(given) if !self.in_player => {
                    self.in_player = true;
                    let spot = self.locate(given);
                    self.in_player = false;
                    spot
                }
                _ => self.nearest(TagSet::PLAYER),
            },
            // Like every target it is where Move left it, whatever its own actions have done since.
            Target::Me => {
                let pose = self.world.things.poses.get(self.entity).unwrap_or(&self.pose);
                Some(Spot { at: pose.at, facing: pose.facing })
            }
            Target::Sender(signal) => {
                let world = &mut *self.world;
                let senders = world.space.neighbours.of(Group::Senders(signal.id), |found| {
                    found.extend(world.run.signals.heard(signal.id).iter().map(|sent| {
                        let still_here = world
                            .roster
                            .entity(sent.by)
                            .and_then(|entity| world.things.thing(entity, sent.by));
                        still_here.unwrap_or(Thing::new(
                            sent.from.at,
                            sent.from.facing,
                            self.entity,
                            sent.by,
                        ))
                    }));
                });
                senders.nearest(self.pose.at, |_| true).map(Spot::from)
            }
            Target::Nearest(tag) => self.nearest(tag.id),
            Target::Named(name) => {
                let id = self.world.roster.named(name.id, self.world.library)?;
                self.world.things.thing(self.world.roster.entity(id)?, id).map(Spot::from)
            }
            Target::Cell(x, y) => Some(Spot::place(Vec2::new(self.float(x), self.float(y)))),
            Target::Home => start
                .map(|(start, _)| start.at)
                .or(self.memory.birth.map(|birth| birth.home))
                .map(Spot::place),
            Target::Waypoint => self.world.library.route(self.id, self.memory).0.map(Spot::place),
            Target::Remembered => self.memory.remembered,
            Target::Ahead { of, by } => {
                self.locate(of).map(|of| of.moved_to(of.at + of.facing * self.float(by)))
            }
            Target::Mirror { of, through } => {
                let (of, through) = (self.locate(of)?, self.locate(through)?);
                Some(Spot { facing: -of.facing, ..of.moved_to(2.0 * through.at - of.at) })
            }
        }
    }

    #[inline(always)]
    fn nearest(&mut self, tag: TagSet) -> Option<Spot> {
        let (me, at) = (self.entity, self.pose.at);
        self.tagged(tag).nearest(at, |thing| thing.entity != me).map(Spot::from)
    }

    #[inline(always)]
    pub(super) fn tagged(&mut self, tag: TagSet) -> Tree<'_> {
        let world = &mut *self.world;
        world.space.neighbours.of(Group::Tagged(tag), |found| world.things.with_tag(tag, found))
    }

    /// The first target that a heading names, looking into the branch of an `If` that applies.
    pub fn first_target<'h>(&mut self, heading: &'h Heading) -> Option<&'h Target> {
        use Heading::*;
        match heading {
            Toward(target) | Away(target) | Closest(target) | Path(target) | Orbit(target) => {
                Some(target)
            }
            FirstFree(headings) => headings.iter().find_map(|heading| self.first_target(heading)),
            Blend(parts) => parts.iter().find_map(|(_, heading)| self.first_target(heading)),
            If(condition, then, otherwise) => {
                let branch = if self.holds(condition) { then } else { otherwise };
                self.first_target(branch)
            }
            _ => None,
        }
    }
}
