//! Two bytes an actor that say what this tick has brought it, and how long it can be left alone.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::simd::widest;

/// What Observe found out about an actor in the latest tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts(u16);

impl Facts {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const BLOCKED: Self = Self(1);
    pub(crate) const MOVED: Self = Self(2);
    pub(crate) const TOUCHED: Self = Self(4);
    /// The journal follows it.
    pub(crate) const FOLLOWED: Self = Self(8);
    /// It has a step to take in this tick.
    pub(crate) const STEPPING: Self = Self(16);
    /// A host, a push or a knock moves it in this tick, in place of a step of its own.
    pub(crate) const DISPLACED: Self = Self(32);
    /// Its rules must be read even if nothing has happened to it.
    pub(crate) const ALWAYS_REACTS: Self = Self(64);
    /// It steps on every tick, so its clock needs no winding.
    pub(crate) const ALWAYS_STEPS: Self = Self(128);
    /// Decide must look at it on this tick.
    pub(crate) const AWAKE: Self = Self(256);
    /// A player is near, so its rules must be read. React has this bit once Decide is done with it.
    pub(crate) const NEAR: Self = Self::AWAKE;
    /// The map's edge held it. It is `TOUCHED` too, which is what has its rules read.
    pub(crate) const AT_EDGE: Self = Self(512);
    /// The bits above count the ticks that it sleeps: through Decide for a Cell actor, and through React for a body.
    const SLEEP_SHIFT: u32 = 10;
    pub(crate) const LONGEST_SLEEP: u8 = 63;
    pub(crate) const ASLEEP: Self = Self((Self::LONGEST_SLEEP as u16) << Self::SLEEP_SHIFT);

    /// So many rows can be counted in 16 bits, which is eight to an instruction.
    const COUNTABLE: usize = 1 << 15;

    /// Those that last until the next Observe.
    pub(crate) const OBSERVED: Self = Self(7).with(Self::AT_EDGE);
    /// How many sets of facts a mode's table of reactions tells apart.
    pub(crate) const CASES: usize = 16;

    /// It tried to move, and its position shows that it didn't.
    pub fn blocked(self) -> bool {
        self.has(Self::BLOCKED)
    }

    /// The map's edge held it. This is found out only if something asks `AtEdge` of it.
    pub fn at_edge(self) -> bool {
        self.has(Self::AT_EDGE)
    }

    /// Move changed its position.
    pub fn moved(self) -> bool {
        self.has(Self::MOVED)
    }

    #[inline]
    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    #[inline]
    pub(crate) fn when(self, holds: bool) -> Self {
        Self(self.0 * u16::from(holds))
    }

    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub(crate) fn sleeping(ticks: u8) -> Self {
        Self(u16::from(ticks) << Self::SLEEP_SHIFT)
    }

    #[inline]
    pub(crate) fn sleep(self) -> u8 {
        (self.0 >> Self::SLEEP_SHIFT) as u8
    }

    /// Those about the latest tick, without those that spare Decide work in a particular mode.
    pub(crate) fn woken(self) -> Self {
        self & (Self::OBSERVED | Self::STEPPING | Self::FOLLOWED)
    }

    /// Without the step and the sleep that it was given.
    #[inline]
    pub(crate) fn wide_awake(self) -> Self {
        self.without(Self::STEPPING | Self::ASLEEP)
    }

    /// A body's, once React has passed it by, if it is asleep.
    #[inline]
    pub(crate) fn after_sleeping_a_tick(self) -> Self {
        let sleeps = self.has(Self::ASLEEP);
        Self(self.0.wrapping_sub(Self::sleeping(1).when(sleeps).0))
            .without(Self::ALWAYS_REACTS.when(sleeps))
    }

    /// Gives a table the facts that a new tick starts with, and says how many rows are awake.
    pub(crate) fn begin_tick(table: &mut [Self]) -> usize {
        let part = |part: &mut [Self]| {
            widest(
                part.len(),
                #[inline(always)]
                || {
                    let mut awake = 0_u16;
                    for facts in part {
                        *facts = facts.next_tick();
                        awake = awake.wrapping_add(facts.has(Self::AWAKE).into());
                    }
                    awake
                },
            )
        };
        table.chunks_mut(Self::COUNTABLE).map(part).map(usize::from).sum()
    }

    /// How many rows have one of the `wanted` facts.
    pub(crate) fn count(table: &[Self], wanted: Self) -> usize {
        let part = |part: &[Self]| {
            widest(
                part.len(),
                #[inline(always)]
                || {
                    let mut count = 0_u16;
                    for facts in part {
                        count = count.wrapping_add(facts.has(wanted).into());
                    }
                    count
                },
            )
        };
        table.chunks(Self::COUNTABLE).map(part).map(usize::from).sum()
    }

    /// All that any row has.
    #[inline]
    pub(crate) fn union(table: &[Self]) -> Self {
        table.iter().fold(Self::NONE, |all, &one| all | one)
    }

    /// Whether any row has one of them.
    #[inline]
    pub(crate) fn any(table: &[Self], wanted: Self) -> bool {
        table.chunks(256).any(|part| Self::union(part).has(wanted))
    }

    /// It has no branch, so a table's go by in vector instructions.
    #[inline]
    fn next_tick(self) -> Self {
        let (always_steps, sleeps) =
            (self.has(Self::ALWAYS_STEPS), self.0 >> Self::SLEEP_SHIFT != 0);
        let lasting = self.without(Self::FOLLOWED | Self::STEPPING | Self::DISPLACED | Self::AWAKE);
        Self(lasting.0.wrapping_sub(Self::sleeping(1).when(sleeps).0))
            | Self::STEPPING.when(always_steps)
            | Self::AWAKE.when(!always_steps & !sleeps)
    }

    #[inline]
    pub(super) fn lane(self) -> i16 {
        self.0 as i16
    }

    #[inline]
    pub(crate) fn case(self) -> usize {
        usize::from(self.0) % Self::CASES
    }

    pub(crate) fn of_case(case: usize) -> Self {
        Self(case as u16)
    }
}

impl BitOr for Facts {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Facts {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Facts {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
