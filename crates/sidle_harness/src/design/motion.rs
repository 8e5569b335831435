//! Actors that can never move, and turning patrols that only go back and forth.

use sidle::format::{Access, Behaviour, Heading, Move, Start, Template, cell_of};
use sidle::{IVec2, Map, Tile};

use super::actions;
use super::budget::WorkBudget;
use super::review::{Review, WarningKind};
use super::sandbox::{Dependency, Sandbox, TrajectoryShape, Until};
use super::terrain::{Locomotion, Terrain, constant};
use crate::inventory::Inventory;
use crate::words::point;

struct MotionCheck<'a> {
    inventory: &'a Inventory<'a>,
    terrain: &'a Terrain<'a>,
    budget: WorkBudget,
    /// For each behaviour.
    dependencies: Vec<Dependency>,
    /// For each template, once it is known, whether it goes round an empty room.
    turns: Vec<Option<bool>>,
    /// Each is started when it is first needed.
    on_terrain: Option<Sandbox>,
    on_tiles: Option<Sandbox>,
    in_room: Option<Sandbox>,
}

struct MotionWarning {
    kind: WarningKind,
    /// What follows the actor's name.
    reason: String,
    remedy: &'static str,
}

pub(super) fn check(inventory: &Inventory, terrain: &Terrain, review: &mut Review) {
    let (level, catalog) = (inventory.level, inventory.level.catalog());
    let dependencies =
        catalog.behaviours().map(|(_, behaviour)| Dependency::of(behaviour, level)).collect();
    let mut check = MotionCheck {
        inventory,
        terrain,
        budget: WorkBudget::new(),
        dependencies,
        turns: vec![None; level.templates().len()],
        on_terrain: None,
        on_tiles: None,
        in_room: None,
    };
    let movers = level.templates().iter().map(|template| {
        let locomotion = Locomotion::of(template, inventory)
            .filter(|_| catalog[template.behaviour.id].has_a_move())?;
        let has_no_speed = has_no_speed(template, inventory);
        let is_a_turret = has_no_speed && turns_on_the_spot(&catalog[template.behaviour.id]);
        (!is_a_turret).then_some((template, locomotion, has_no_speed))
    });
    let movers: Vec<_> = movers.collect();
    for (index, start) in level.starts().iter().enumerate() {
        let Some((template, locomotion, has_no_speed)) = movers[start.template.index()] else {
            continue;
        };
        let (cell, map) = (cell_of(start.at), locomotion.ground(inventory, terrain));
        let warning = if has_no_speed {
            let remedy = "give it a speed above 0, or a behaviour with `move: Stand`";
            Some(stuck("its speed is 0", remedy))
        } else if locomotion.is_shut_in(cell, map) {
            let remedy = "open a way out, or change its `blocked_by` or `climb`";
            Some(stuck("every cell beside it blocks it", remedy))
        } else {
            check.run(index, template, locomotion)
        };
        if let Some(MotionWarning { kind, reason, remedy }) =
            warning.filter(|it| !review.is_full(it.kind))
        {
            let reason = format!("`{}` {reason}", catalog.actor_name(start.name));
            review.warn(kind, &level.place_of(index), reason, remedy.into());
        }
    }
}

fn stuck(why: &str, remedy: &'static str) -> MotionWarning {
    MotionWarning {
        kind: WarningKind::Stuck,
        reason: format!("has a move, but can never move: {why}"),
        remedy,
    }
}

fn has_no_speed(template: &Template, inventory: &Inventory) -> bool {
    let is_idle = |movement: &Move| match movement {
        Move::Stand { .. } => true,
        Move::Step { speed, .. } => {
            speed.as_ref().and_then(|speed| constant(speed, template, inventory)) == Some(0.0)
        }
        Move::Velocity { speed, .. } => constant(speed, template, inventory) == Some(0.0),
        // It rolls when it is thrown or hit.
        Move::Force { .. } => false,
        Move::Attach(..) => false,
    };
    inventory.level.catalog()[template.behaviour.id].moves().all(is_idle)
}

/// Whether it would change its facing even with no speed.
fn turns_on_the_spot(behaviour: &Behaviour) -> bool {
    // With no speed it is never `Blocked`, and has never `Moved`.
    let nodes = behaviour.nodes_with(|rule| !rule.when.effects().reads(Access::MOTION));
    let turns = |movement: &Move| match movement {
        Move::Velocity { heading: Heading::Forward, face: None, .. } => false,
        Move::Velocity { .. } => true,
        _ => movement.face().is_some(),
    };
    behaviour.moves().any(turns) || actions(&nodes).any(|it| it.effects().writes(Access::FACING))
}

impl MotionCheck<'_> {
    fn run(
        &mut self,
        index: usize,
        template: &Template,
        locomotion: Locomotion,
    ) -> Option<MotionWarning> {
        let start = &self.inventory.level.starts()[index];
        let level = self.inventory.level;
        let map = if locomotion.only_tiles { level.map() } else { self.terrain.map() };
        let dependency = self.dependencies[template.behaviour.id.index()];
        let searches = usize::from(dependency == Dependency::Places);
        if dependency == Dependency::Others || !self.budget.search(map, searches) {
            return None;
        }
        let turns = dependency == Dependency::Nothing
            && !locomotion.is_box
            && self.turns(start, template)?;
        let sandbox = if std::ptr::eq(map, self.terrain.map()) {
            &mut self.on_terrain
        } else {
            &mut self.on_tiles
        };
        *sandbox = sandbox.take().or_else(|| Sandbox::on(map, level));
        let until = if turns { Until::ItRepeats } else { Until::ItMoves };
        match sandbox.as_mut()?.run(template, start.at, until, &mut self.budget) {
            TrajectoryShape::Still | TrajectoryShape::Spin
                if dependency == Dependency::Places
                    && template.route.is_empty()
                    && level.catalog()[template.behaviour.id].uses.effects.reads(Access::ROUTE) =>
            {
                Some(stuck("it has no route", level.how_to_give_a_route(&level.place_of(index))))
            }
            // One that keeps to its place goes back there when it is pushed.
            TrajectoryShape::Still if dependency == Dependency::Places && locomotion.is_body => {
                None
            }
            TrajectoryShape::Still => Some(stuck(
                "no way that it tries is open",
                match level.editor_of(&level.place_of(index)) {
                    Some(_) => {
                        "in the map, move it or give it a text property `facing`; or give it a rule that turns it when `Blocked`"
                    }
                    None => {
                        "change its `facing` or its place, or give it a rule that turns it when `Blocked`"
                    }
                },
            )),
            TrajectoryShape::Line(from, to) if turns => Some(MotionWarning {
                kind: WarningKind::Patrol,
                reason: format!(
                    "is a turning patrol, but the terrain has it go back and forth along one line, between {} and {}",
                    point(from.as_vec2()),
                    point(to.as_vec2())
                ),
                remedy: "open a way on the side that it turns to at one end, turn it the other way, or use `ping_pong` if this is meant",
            }),
            _ => None,
        }
    }

    /// Whether it goes round an empty room. What goes back and forth even there is meant to.
    fn turns(&mut self, start: &Start, template: &Template) -> Option<bool> {
        const SIDE: i32 = 9;
        let known = &mut self.turns[start.template.index()];
        if known.is_none() {
            let tile = |cell: IVec2| {
                if cell.min_element() == 0 || cell.max_element() == SIDE - 1 {
                    Tile::WALL
                } else {
                    Tile::FLOOR
                }
            };
            self.in_room = self.in_room.take().or_else(|| {
                Sandbox::on(&Map::from_fn(IVec2::splat(SIDE), tile)?, self.inventory.level)
            });
            let centre = IVec2::splat(SIDE / 2).as_vec2();
            let shape =
                self.in_room.as_mut()?.run(template, centre, Until::ItRepeats, &mut self.budget);
            *known = Some(matches!(shape, TrajectoryShape::Circuit));
        }
        *known
    }
}
