//! What each of a formula's variables is, for each row.

use glam::{DVec2, Vec2};
use sidle_format::{Formula, HeldDraw, Measure, Number, Span, Stream, Target, Value, Variable};

use super::Batch;
use super::custom::Answer;
use super::targets::Found;
use crate::model::{Elapsed, RowMask};

/// To five places, which is about all that an `f32` holds of a position. So one at 3.1 is at exactly that.
#[inline]
fn decimal(value: f32) -> f64 {
    let scaled = f64::from(value) * 1e5;
    (scaled + 0.5_f64.copysign(scaled)) as i64 as f64 / 1e5
}

#[inline]
fn decimals(at: Vec2) -> DVec2 {
    DVec2::new(decimal(at.x), decimal(at.y))
}

/// From 0 up to 1, in steps that a [`Number`] can tell apart.
#[inline]
fn share(stream: &mut Stream) -> f64 {
    Number::from_billionths(stream.below(Number::UNIT as usize) as i64).to_f64()
}

/// `column` has a place for each of the rows, in their order.
#[inline(always)]
fn fill(rows: RowMask, column: &mut [f64], mut value: impl FnMut(usize) -> f64) {
    rows.zip(column).for_each(|(row, lane)| *lane = value(row));
}

impl Batch<'_, '_, '_, '_> {
    /// Sets the result of each of some rows. Gives those for which a target is missing.
    #[inline(never)]
    pub(super) fn evaluate(
        &self,
        formula: &Formula,
        among: RowMask,
        results: &mut [Number; RowMask::ROWS],
    ) -> RowMask {
        let mut missing = RowMask::NONE;
        let lanes = among.len();
        if let (1, Some(row)) = (lanes, among.first()) {
            let result = self.evaluate_one(formula, row);
            results[row] = result.unwrap_or(formula.range.hold(Number::ZERO));
            return among.when(result.is_none());
        }
        formula.evaluate::<{ RowMask::ROWS }>(&mut results[..lanes], |variable, column| {
            missing |= self.read(variable, among, column);
        });
        if among != RowMask::up_to(lanes) {
            let packed = *results;
            among.zip(packed).for_each(|(row, result)| results[row] = result);
        }
        missing
    }

    /// `None` if a target is missing.
    #[inline(never)]
    pub(super) fn evaluate_one(&self, formula: &Formula, row: usize) -> Option<Number> {
        let mut missing = RowMask::NONE;
        let mut result = [Number::ZERO];
        formula.evaluate::<1>(&mut result, |variable, column| {
            missing |= self.read(variable, RowMask::only(row), column);
        });
        missing.is_empty().then_some(result[0])
    }

    /// Fills a column with a value for each of the rows. Gives those for which its target is missing.
    pub(super) fn read(&self, variable: &Variable, rows: RowMask, column: &mut [f64]) -> RowMask {
        let world = self.world;
        let tick_rate = f64::from(world.library.level.tick_rate());
        match variable {
            Variable::Param(param) if self.mode.private => fill(rows, column, |row| {
                let own = self.blackboard(row).map_or(&[][..], |blackboard| &blackboard.params);
                param.id.among(own, &world.run.shared).to_f64()
            }),
            Variable::Param(param) => {
                let value = self
                    .by_params(|row| param.id.among(self.params(row), &world.run.shared).to_f64());
                fill(rows, column, value);
            }
            Variable::Time(span) => {
                let (spent, uncounted) = (self.clocks(*span), world.uncounted.clocks);
                fill(rows, column, |row| {
                    f64::from(spent(row).ticks.saturating_add(uncounted)) / tick_rate
                });
            }
            Variable::Age => fill(rows, column, |row| {
                let born = self.blackboard(row).map_or(0, |blackboard| blackboard.born);
                let now = world.run.tick.wrapping_add(world.uncounted.run);
                f64::from(now.wrapping_sub(born)) / tick_rate
            }),
            Variable::Index => column.fill(world.spawn_index.into()),
            Variable::Draw(Some(HeldDraw { span, ordinal })) => fill(rows, column, |row| {
                let seed = u64::from(self.clocks(*span)(row).seed);
                share(&mut Stream::from_bits(seed << 32 | u64::from(*ordinal)))
            }),
            Variable::Draw(None) => fill(rows, column, |row| {
                self.blackboard(row).map_or(0.0, |blackboard| blackboard.stream.draw(share))
            }),
            Variable::Measure(measure, target) => {
                return self.measure(*measure, target, rows, column);
            }
            Variable::ParamOf(Target::Me, name) => {
                let index = world.library.behaviour(self.mode).param_named(&name.text);
                fill(rows, column, |row| {
                    index.map_or(0.0, |index| self.params(row)[index].to_f64())
                });
            }
            Variable::ParamOf(target, name) => {
                return self.of_target(target, rows, column, |row, found| {
                    let value = match self.copy_of(row, target, found) {
                        Some(copy) => copy.behaviour.and_then(|id| {
                            copy.params
                                .get(world.library.catalog()[id].param_named(&name.text)?)
                                .copied()
                        }),
                        None => found.actor.map(|(_, id)| world.profiles.param(id, name.id)),
                    };
                    value.map_or(0.0, Number::to_f64)
                });
            }
            Variable::Custom(name, _) => {
                let mut missing = RowMask::NONE;
                fill(rows, column, |row| match self.answer(row, name.id) {
                    Answer::Number(number) => decimal(number),
                    _ => {
                        missing |= RowMask::only(row);
                        0.0
                    }
                });
                return missing;
            }
            Variable::Count(tag) => column.fill(world.roster.count(tag.id).into()),
            Variable::Touches(tag) => fill(rows, column, |row| {
                let kept = self.blackboard(row).filter(|_| self.has_touched(row));
                kept.map_or(0, |blackboard| blackboard.touches(tag.id)).into()
            }),
        }
        RowMask::NONE
    }

    fn measure(
        &self,
        measure: Measure,
        target: &Target,
        rows: RowMask,
        column: &mut [f64],
    ) -> RowMask {
        let gap = |row: usize, found: Found| {
            decimals(self.short_way(row, found.location.at)) - decimals(self.pose(row).at)
        };
        match measure {
            Measure::X => {
                self.of_target(target, rows, column, |_, found| decimal(found.location.at.x))
            }
            Measure::Y => {
                self.of_target(target, rows, column, |_, found| decimal(found.location.at.y))
            }
            Measure::Distance => {
                self.of_target(target, rows, column, |row, found| gap(row, found).length())
            }
            Measure::Angle => self.of_target(target, rows, column, |row, found| {
                let gap = gap(row, found);
                // Taken from 0, so that a target right here is to the North.
                let degrees = libm::atan2(gap.x, 0.0 - gap.y).to_degrees();
                if degrees < 0.0 { degrees + 360.0 } else { degrees }
            }),
            Measure::Speed => self.of_target(target, rows, column, |row, found| {
                let now = || found.actor.map_or(0.0, |(_, id)| self.world.profiles.speed(id));
                decimal(self.copy_of(row, target, found).map_or_else(now, |copy| copy.speed))
            }),
        }
    }

    #[inline(always)]
    fn of_target(
        &self,
        target: &Target,
        rows: RowMask,
        column: &mut [f64],
        value: impl Fn(usize, Found) -> f64,
    ) -> RowMask {
        let found = self.resolutions(target);
        let mut missing = RowMask::NONE;
        fill(rows, column, |row| {
            let found = found(row);
            missing |= RowMask::only(row).when(found.is_none());
            found.map_or(0.0, |found| value(row, found))
        });
        missing
    }

    /// Each row's clock of its state or its stage.
    #[inline(always)]
    pub(super) fn clocks(&self, span: Span) -> impl Fn(usize) -> Elapsed {
        let blackboards = &*self.rows.blackboards;
        let sleeps = if self.mode.timers.is_some() { self.rows.facts } else { &[] };
        move |row| {
            let kept = blackboards.get(row).map_or_else(Elapsed::default, |kept| match span {
                Span::State => kept.state,
                Span::Stage => kept.stage,
            });
            sleeps.get(row).map_or(kept, |&facts| kept.woken(facts))
        }
    }

    /// Works out the formulas that motors need, and keeps their values. With a missing target, a
    /// step has no speed, and the body stays as it was.
    pub fn sample(&mut self) {
        let mode = self.mode;
        let pace = mode.movement.pace().and_then(Value::formula);
        let mut results = [Number::ZERO; RowMask::ROWS];
        for formula in self.world.library.behaviour(mode).uses.sampled.iter().chain(pace) {
            let Some(place) = formula.sample else { continue };
            let missing = self.evaluate(formula, self.members, &mut results);
            for row in self.members.without(missing.when(place != Formula::PACE)) {
                if let Some(blackboard) = self.blackboard_mut(row) {
                    blackboard.keep_sample(place, (!missing.has(row)).then_some(results[row]));
                }
            }
        }
    }
}
