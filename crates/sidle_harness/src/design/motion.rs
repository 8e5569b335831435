//! Actors that can never move, and turning patrols that only go back and forth.

use sidle::format::{Access, Behaviour, Heading, Move, Start, Template, cell_of};
use sidle::{IVec2, Map, Tile};

use super::actions;
use super::budget::Budget;
use super::review::{Kind, Review};
use super::solo::{Course, Guide, Solo, Until};
use super::terrain::{Legs, Terrain, constant};
use crate::inventory::Inventory;
use crate::words::point;

struct Judge<'a> {
    inventory: &'a Inventory<'a>,
    terrain: &'a Terrain<'a>,
    budget: Budget,
    /// For each behaviour.
    guides: Vec<Guide>,
    /// For each template, once it is known, whether it goes round an empty room.
    turns: Vec<Option<bool>>,
    /// Each is started when it is first needed.
    on_terrain: Option<Solo>,
    on_tiles: Option<Solo>,
    in_room: Option<Solo>,
}

struct Verdict {
    kind: Kind,
    /// What follows the actor's name.
    reason: String,
    remedy: &'static str,
}

pub(super) fn check(inventory: &Inventory, terrain: &Terrain, review: &mut Review) {
    let (level, catalog) = (inventory.level, inventory.level.catalog());
    let guides = catalog.behaviours().map(|(_, behaviour)| Guide::of(behaviour, level)).collect();
    let (turns, (on_terrain, on_tiles, in_room)) =
        (vec![None; level.templates().len()], Default::default());
    let mut judge = Judge {
        inventory,
        terrain,
        budget: Budget::new(),
        guides,
        turns,
        on_terrain,
        on_tiles,
        in_room,
    };
    let movers = level.templates().iter().map(|template| {
        let legs = Legs::of(template, inventory)
            .filter(|_| catalog[template.behaviour.id].has_a_move())?;
        let has_no_speed = has_no_speed(template, inventory);
        let is_a_turret = has_no_speed && turns_on_the_spot(&catalog[template.behaviour.id]);
        (!is_a_turret).then_some((template, legs, has_no_speed))
    });
    let movers: Vec<_> = movers.collect();
    for (index, start) in level.starts().iter().enumerate() {
        let Some((template, legs, has_no_speed)) = movers[start.template.index()] else { continue };
        let (cell, map) = (cell_of(start.at), legs.ground(inventory, terrain));
        let verdict = if has_no_speed {
            Some(stuck(
                "its speed is 0",
                "give it a speed above 0, or a behaviour with `move: Stand`",
            ))
        } else if legs.exits(cell, map.height(cell), map).next().is_none() {
            Some(stuck(
                "every cell beside it blocks it",
                "open a way out, or change its `blocked_by` or `climb`",
            ))
        } else {
            judge.run(start, template, legs)
        };
        if let Some(Verdict { kind, reason, remedy }) =
            verdict.filter(|it| !review.is_full(it.kind))
        {
            let reason = format!("`{}` {reason}", catalog.actor_name(start.name));
            review.warn(kind, &level.place_of(index), reason, remedy.into());
        }
    }
}

fn stuck(why: &str, remedy: &'static str) -> Verdict {
    Verdict { kind: Kind::Stuck, reason: format!("has a move, but can never move: {why}"), remedy }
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

impl Judge<'_> {
    fn run(&mut self, start: &Start, template: &Template, legs: Legs) -> Option<Verdict> {
        let (level, map) = (self.inventory.level, legs.ground(self.inventory, self.terrain));
        let guide = self.guides[template.behaviour.id.index()];
        let searches = usize::from(guide == Guide::Places);
        if guide == Guide::Others || !self.budget.search(map, searches) {
            return None;
        }
        let turns = guide == Guide::Nothing && self.turns(start, template)?;
        let solo = if std::ptr::eq(map, self.terrain.map()) {
            &mut self.on_terrain
        } else {
            &mut self.on_tiles
        };
        *solo = solo.take().or_else(|| Solo::on(map, level));
        let until = if turns { Until::ItRepeats } else { Until::ItMoves };
        match solo.as_mut()?.run(template, start.at, until, &mut self.budget) {
            Course::Still
                if guide == Guide::Places
                    && template.route.is_empty()
                    && level.catalog()[template.behaviour.id].uses.effects.reads(Access::ROUTE) =>
            {
                Some(stuck("it has no route", "give it a `route: [(x, y), …]`"))
            }
            // One that keeps to its place goes back there when it is pushed.
            Course::Still if guide == Guide::Places && legs.is_body => None,
            Course::Still => Some(stuck(
                "no way that it tries is open",
                "change its `facing` or its place, or give it a rule that turns it when `Blocked`",
            )),
            Course::Line(from, to) if turns => Some(Verdict {
                kind: Kind::Decayed,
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
                Solo::on(&Map::from_fn(IVec2::splat(SIDE), tile)?, self.inventory.level)
            });
            let centre = IVec2::splat(SIDE / 2).as_vec2();
            let course =
                self.in_room.as_mut()?.run(template, centre, Until::ItRepeats, &mut self.budget);
            *known = Some(matches!(course, Course::Circuit));
        }
        *known
    }
}
