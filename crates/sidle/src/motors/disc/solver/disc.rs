//! What goes into the body solver, and what comes out.

use glam::{IVec2, Vec2};
use sidle_format::TagSet;

use crate::model::{Among, Body, Form, Intent, Momentum, Physique, Pose};

/// What pushes a disc along during a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DiscDrive {
    Stand,
    Velocity(Vec2),
    /// `max_speed` is infinite where there is none.
    Force {
        force: Vec2,
        max_speed: f32,
    },
    /// Goes this far whatever is in the way, and can't be pushed: a segment, or a host's own body.
    Carried(Vec2),
}

/// A body or one of its segments.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub at: Vec2,
    pub height: f32,
    pub momentum: Momentum,
    pub physique: Physique,
    pub drive: DiscDrive,
    pub tags: TagSet,
    pub blocked_by: TagSet,
    /// Contacts with things that have one of these tags are reported.
    pub partners: TagSet,
    /// Discs with one owner never meet: a body and its segments.
    pub owner: u32,
    /// Another owner whose discs it doesn't meet: the parent that it has yet to leave.
    pub ignored: u32,
}

impl Disc {
    /// In place of an owner.
    pub const NOBODY: u32 = u32::MAX;

    /// A body as it is on its own, where its tags don't count.
    #[inline(always)]
    pub fn untagged(pose: &Pose, body: &Body, intent: Intent) -> Self {
        Self {
            at: pose.at,
            height: pose.height,
            momentum: body.momentum,
            physique: body.physique,
            drive: match intent {
                Intent::Stand => DiscDrive::Stand,
                Intent::Velocity(velocity) => DiscDrive::Velocity(velocity),
                Intent::Force { force, max_speed } => DiscDrive::Force { force, max_speed },
            },
            tags: TagSet::NONE,
            blocked_by: TagSet::NONE,
            partners: TagSet::NONE,
            owner: 0,
            ignored: Self::NOBODY,
        }
    }

    #[inline]
    pub(super) fn ignores(&self, other: &Self) -> bool {
        (self.owner == other.owner) | (self.ignored == other.owner) | (self.owner == other.ignored)
    }

    /// The same, on its way from `start` to where it is, whatever is in between.
    pub fn carried_from(self, start: Vec2) -> Self {
        /// Farther than this is a teleport, whenever it is made.
        const FARTHEST: f32 = 4096.0;
        let start = if self.at.distance(start) <= FARTHEST { start } else { self.at };
        Self { at: start, drive: DiscDrive::Carried(self.at - start), ..self }
    }

    #[inline]
    pub fn is_carried(&self) -> bool {
        matches!(self.drive, DiscDrive::Carried(_))
    }

    /// Whether its velocity outlasts a step, rather than being set by its drive.
    #[inline]
    pub(super) fn keeps_momentum(&self) -> bool {
        let rolls = matches!(self.drive, DiscDrive::Stand) & (self.physique.form == Form::Ball);
        matches!(self.drive, DiscDrive::Force { .. }) | rolls
    }

    /// Whether it is no wider than a cell, and a wall does nothing but stop it.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        let Physique { radius, bounce, climb, .. } = self.physique;
        radius <= 0.5 && bounce == 0.0 && climb == 0.0 && !self.is_carried()
    }

    /// Whether either of the two wants its contacts with the other reported.
    #[inline]
    pub(super) fn watches(&self, other: &Self) -> bool {
        self.partners.meets(other.tags) | other.partners.meets(self.tags)
    }

    /// Moves it by `shift`, which includes the old remainder, and keeps what rounding leaves over.
    #[inline]
    pub(super) fn displace(&mut self, shift: Vec2) {
        let at = self.at + shift;
        self.momentum.remainder = shift - (at - self.at);
        self.at = at;
    }
}

/// Something that a disc came up against, or passed through, during a tick. Discs go by index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DiscContact {
    /// Two discs, one of which has a tag among the other's `partners`.
    Discs(u32, u32),
    /// A cell whose occupants have a tag among the disc's `partners`.
    Occupants(u32, IVec2, Among),
    /// A tile that stopped the disc, and has a tag among its `partners`.
    Tile(u32, IVec2),
}
