//! What a Cell actor on `Path` keeps between steps, so that it and others can give way.

use glam::IVec2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Journey {
    /// As of its latest step. `None` if that wasn't on `Path`.
    pub goal: Option<Goal>,
    /// The steps since it was first held up on its way. The highest goes first.
    pub priority: u8,
    /// It has arrived, or is as near as it can get.
    pub is_resting: bool,
    /// While it rests, the steps until it looks for a way round again.
    pub retry_in: u8,
    /// No room could be made for it, so its detour goes another way, and past nobody who rests.
    pub was_refused: bool,
    /// Where it was stopped by something that stays put. It is on a detour until it is nearer to its goal than that.
    pub detour_from: Option<IVec2>,
    /// Its turn, from 1, among those for whom others clear the way. 0 if it has none.
    pub right_of_way: u16,
    /// Goes up while it is jammed with a big actor, and down while it gets on.
    pub stalls: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Goal {
    pub cell: IVec2,
    /// It is after whoever is there, and so never asks that one to make room.
    pub is_actor: bool,
}

impl Journey {
    pub fn aim_at(&mut self, goal: Option<Goal>) {
        match goal {
            None => *self = Self::default(),
            Some(_) if self.goal == goal => {}
            Some(_) => (self.goal, self.is_resting, self.retry_in) = (goal, false, 0),
        }
    }
}
