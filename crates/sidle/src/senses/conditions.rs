//! Whether each condition holds.

use glam::DVec2;
use sidle_format::{Compass, Condition, Number, Quantity, Target, Value, Watch, cell_of};

use super::{Mind, Spot};
use crate::actor::{EdgeState, Facts};
use crate::space::sight;
use crate::space::walker::Walker;

impl Mind<'_, '_, '_, '_> {
    pub fn holds(&mut self, condition: &Condition) -> bool {
        let (library, map) = (self.world.library, self.world.library.map());
        let spent = if self.in_until { self.memory.stage } else { self.memory.state };
        // Time is compared in billionths of a tick, where it is exact.
        let elapsed = |ticks: u32| i128::from(ticks) * i128::from(Number::UNIT);
        let duration = |seconds: Number| {
            i128::from(seconds.billionths()) * i128::from(library.level.tick_rate())
        };
        match condition {
            Condition::Blocked => self.facts.blocked(),
            Condition::Moved => self.facts.moved(),
            Condition::Arrived => self.has_arrived(),
            Condition::Touches(tag) => {
                self.facts.has(Facts::TOUCHED)
                    && self.world.touches.felt_by(self.entity).meets(tag.id)
            }
            Condition::After(seconds) => elapsed(spent.ticks) >= duration(self.number(seconds)),
            Condition::Every(seconds) => {
                spent.ticks > 0
                    && elapsed(spent.ticks) % duration(self.number(seconds)) < elapsed(1)
            }
            Condition::Steps(count) => i64::from(spent.steps) >= self.number(count).truncated(),
            Condition::InState(states) => states.iter().any(|state| state.id == self.mode.state),
            Condition::Finished => self.finished,
            Condition::Within { range, of } => self.within(range, of).is_some(),
            Condition::InBox { x, y, of } => self.locate(of).is_some_and(|spot| {
                self.gap(spot).abs().cmple(DVec2::new(self.reach(x), self.reach(y))).all()
            }),
            Condition::Sees { range, arc, of } => self
                .within(range, of)
                .is_some_and(|spot| self.is_in_arc(spot, arc) && self.can_see(spot)),
            Condition::InLine { range, of } => self.within(range, of).is_some_and(|spot| {
                cell_of(spot.at).cmpeq(self.cell()).any() && self.can_see(spot)
            }),
            Condition::FacedBy(target) => self
                .locate(target)
                .is_some_and(|spot| self.gap(spot).dot(spot.facing.as_dvec2()) < 0.0),
            Condition::Free(heading) => {
                self.first_direction(heading).is_some_and(|direction| self.is_free(direction))
            }
            Condition::Ledge => {
                let ahead = self.cell() + self.facing().offset();
                let ahead = if self.radius().is_none() { map.wrapped(ahead) } else { ahead };
                map.tile(ahead).is_some_and(|tile| {
                    tile.height < map.height(self.cell()) && !tile.tags.meets(self.mode.blocked_by)
                })
            }
            Condition::OnTile(tag) => {
                map.tile(self.cell()).is_some_and(|tile| tile.tags.meets(tag.id))
            }
            Condition::CanReach(target) => self.waypoint_to(target).is_some_and(|goal| {
                let (going, from) =
                    (self.going(library.stage(self.mode).movement.is_diagonal()), self.cell());
                self.world.space.paths.can_reach(map, going, from, cell_of(goal))
            }),
            Condition::Chance(share) => {
                (self.memory.stream.below(Number::UNIT as usize) as i64)
                    < self.number(share).billionths()
            }
            Condition::Signal(signal) => !self.world.run.signals.heard(signal.id).is_empty(),
            Condition::Pressed(button) => {
                self.world.heed(|heed, _| heed.note_button(button.id));
                self.world.run.controls.buttons.contains(&button.id)
            }
            Condition::Cleared(tag) => {
                self.world.run.seen.meets(tag.id) && self.world.roster.count(tag.id) == 0
            }
            Condition::AtLeast(a, b) => self.quantity(a) >= self.quantity(b),
            Condition::Always => true,
            Condition::All(parts) => parts.iter().all(|part| self.holds(part)),
            Condition::Any(parts) => parts.iter().any(|part| self.holds(part)),
            Condition::Not(inner) => !self.holds(inner),
            Condition::Becomes(edge) => {
                self.memory.edges.get(edge.id.index()) == Some(&EdgeState::Rising)
            }
            Condition::Custom { name, .. } => self.world.host.words.holds(self.entity, name.id),
        }
    }

    /// Reads the insides of `Becomes`: those that are judged late, or the others.
    pub fn watch(&mut self, watches: &[Watch], late: bool) {
        self.memory.edges.resize(watches.len(), EdgeState::Low);
        for (index, watch) in watches.iter().enumerate().filter(|(_, watch)| watch.late == late) {
            self.in_until = watch.in_until;
            self.memory.edges[index] = self.memory.edges[index].next(self.holds(&watch.condition));
        }
        self.in_until = false;
    }

    fn quantity(&self, quantity: &Quantity) -> Number {
        match quantity {
            Quantity::Value(value) => self.number(value),
            Quantity::Count(tag) => Number::whole(self.world.roster.count(tag.id) as i32),
        }
    }

    fn gap(&self, spot: Spot) -> DVec2 {
        spot.at.as_dvec2() - self.pose.at.as_dvec2()
    }

    /// A range, with room for the rounding of positions, so that 3.1 is within 2.1 of 1.
    fn reach(&self, range: &Value) -> f64 {
        self.number(range).to_f64() + 1e-5
    }

    fn within(&mut self, range: &Value, of: &Target) -> Option<Spot> {
        let reach = self.reach(range);
        self.locate(of).filter(|&spot| self.gap(spot).length_squared() <= reach * reach)
    }

    fn is_in_arc(&self, spot: Spot, arc: &Value) -> bool {
        let (arc, gap) = (self.number(arc).to_f64(), self.gap(spot));
        arc >= 360.0
            || gap.dot(self.pose.facing.as_dvec2())
                >= gap.length() * (libm::cos(arc.to_radians() / 2.0) - 1e-6)
    }

    fn can_see(&self, spot: Spot) -> bool {
        sight::is_clear(self.world.library.map(), self.pose.at, spot.at)
            && self.ask_host(|space, me| space.is_clear(me, spot.at)) != Some(false)
    }

    fn has_arrived(&mut self) -> bool {
        if std::mem::replace(&mut self.in_arrived, true) {
            return false;
        }
        let heading = self.world.library.stage(self.mode).movement.heading();
        let spot = heading
            .and_then(|heading| self.first_target(heading))
            .and_then(|target| self.locate(target));
        self.in_arrived = false;
        spot.is_some_and(|spot| match self.radius() {
            Some(radius) => spot.at.distance_squared(self.pose.at) <= radius * radius,
            None => cell_of(spot.at) == self.cell(),
        })
    }

    fn is_free(&mut self, direction: Compass) -> bool {
        let (library, on_grid) = (self.world.library, self.radius().is_none());
        let tail = self.world.things.tails.get(self.entity).ok().filter(|_| on_grid);
        let walker = Walker {
            entity: self.entity,
            cell: self.cell(),
            blocked_by: self.mode.blocked_by,
            reach: Some(self.pose.height + self.climb()),
            vacating: tail.and_then(|(.., tail)| tail.segments.back()).map(|last| last.cell()),
            shadowed: self.mode.shadowed || !on_grid,
            wraps: on_grid,
        };
        if walker.shadowed {
            self.world.space.shadows.refresh(self.world.things, library);
        }
        walker.look(direction, library.map(), self.world.space).free
            && self
                .ask_host(|space, me| space.is_free(me, me.pose.at + direction.offset().as_vec2()))
                != Some(false)
    }
}
