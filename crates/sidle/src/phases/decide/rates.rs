//! How fast an actor steps on this tick, where the tables can't say.

use sidle_format::Number;

use crate::compile::step_rate;
use crate::eval::WorldView;
use crate::model::{Blackboard, ModeId, Rate, Stride};

/// The last few answers of one tick. Working one out takes long division, and most actors ask the same.
#[derive(Default)]
pub(super) struct Rates([Option<(ModeId, Number, Rate)>; 16]);

impl Rates {
    /// For any mode, whether or not its rate varies.
    #[inline]
    pub fn current(
        &mut self,
        id: ModeId,
        stride: &Stride,
        blackboard: Option<&Blackboard>,
        world: &WorldView,
    ) -> Rate {
        let tabled = world.library.rate(id, stride.ground);
        tabled.unwrap_or_else(|| self.of(id, stride, blackboard, world))
    }

    #[inline(never)]
    pub fn of(
        &mut self,
        id: ModeId,
        stride: &Stride,
        blackboard: Option<&Blackboard>,
        world: &WorldView,
    ) -> Rate {
        let library = world.library;
        let is_usual = blackboard.is_none_or(|it| it.params.is_empty() && it.samples.is_none());
        let ground = library.map().tile(stride.cell()).map_or(Number::ONE, |tile| tile.speed);
        let slot = &mut self.0[id.index() % 8 * 2 + usize::from(ground == Number::ONE)];
        if let Some((_, _, rate)) =
            slot.filter(|known| is_usual && (known.0, known.1) == (id, ground))
        {
            return rate;
        }
        let (mode, tick_rate) = (library.mode(id), library.level.tick_rate());
        let rate = step_rate(&mode.movement, ground, tick_rate, |value| {
            library.pace(value, mode, blackboard, &world.run.shared)
        });
        *slot = is_usual.then_some((id, ground, rate));
        rate
    }
}
