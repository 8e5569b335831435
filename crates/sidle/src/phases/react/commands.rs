//! Carries out a host's commands at the start of a tick, as actions that the actors did themselves.

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use sidle_format::{
    Action, Behaviour, Diagnostic, Map, Number, Param, Ref, StateId, Target, Tile, Value,
};

use super::quotas::Quotas;
use super::rules::{Activation, Trigger};
use super::{ActionRunner, React, commit, runner};
use crate::compile::Library;
use crate::eval::Extensions;
use crate::model::{ActorCommand, Inbox, Journal, Knock, Note, Run};
use crate::motors::host::poses;
use crate::phases::{custom, pause};
use crate::world::caches::Caches;
use crate::world::record::Record;
use crate::world::{Actor, profiles, terrain};

/// A command whose names have been looked up.
#[expect(clippy::large_enum_variant, reason = "most orders are actions, and last one tick")]
enum Order {
    Goto(StateId),
    Act(Action),
    Knock(Knock),
}

impl React {
    pub fn obey(&mut self, world: &mut World) {
        let Inbox { actors: commands, tiles } =
            std::mem::take(&mut world.resource_mut::<Extensions>().inbox);
        set_tiles(world, tiles);
        let library = world.resource::<Library>().clone();
        let (mut orders, mut due, mut entering) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_limited = false;
        for (entity, command) in &commands {
            let order = match look_up(world, *entity, command, &library) {
                Ok(Some(order)) => order,
                Ok(None) => continue,
                Err(fault) => {
                    world.resource_mut::<Run>().note_fault(Some(fault));
                    continue;
                }
            };
            pause::lend_facts(world, *entity);
            if let Order::Act(Action::Set(Ref { id: Param::Own(param), .. }, _)) = order {
                let_differ(world, *entity, param, &library);
            }
            let Some(&actor) = world.get::<Actor>(*entity) else { continue };
            if let Order::Goto(state) = order {
                let behaviour = library.behaviour(library.mode(actor.mode));
                is_limited |= behaviour.states[state.index()].limit.is_some();
                entering.push(actor.id);
            }
            let trigger = Trigger::Command(orders.len() as u32);
            due.push(Activation { entity: *entity, actor, trigger, finished: false });
            orders.push((order, command));
        }
        // Or an `enter` that sets a tile would have to copy the map.
        drop(library);
        profiles::refresh(world);
        custom::answer_for(world, &entering);
        let mut quotas = Quotas::default();
        if let Ok(mut params) = self.state.get_mut(world) {
            let mut world = params.access.open();
            world.expire_indexes();
            if is_limited {
                quotas = Quotas::count(&world);
            }
        }
        world.resource_mut::<Journal>().begin_early();
        runner::perform_with(world, &mut self.state, &mut due, &mut self.changes, |runner, due| {
            if let Trigger::Command(index) = due.trigger {
                let (order, command) = &orders[index as usize];
                runner.note(|| Note::Commanded(describe(command)));
                runner.obey(order, &mut quotas);
            }
        });
        commit::apply(world, &mut self.parts, &mut self.changes);
        poses::mark_synced(world);
    }
}

impl ActionRunner<'_, '_, '_, '_> {
    fn obey(&mut self, order: &Order, quotas: &mut Quotas) {
        let behaviour = self.world.library.behaviour(self.mode());
        match order {
            Order::Act(action) => self.act(std::slice::from_ref(action), &behaviour.place),
            Order::Knock(knock) => self.knock = Some(*knock),
            Order::Goto(state) if quotas.admits(&self.batch(), 0, *state) => {
                quotas.add(self.mode().quota, -1);
                self.goto(*state);
                quotas.add(self.mode().quota, 1);
            }
            Order::Goto(state) => {
                let state = &behaviour.states[state.index()];
                self.note(|| Note::CommandRefused(state.name.clone()));
            }
        }
    }
}

/// `None` if the entity has gone, as one may at any time.
fn look_up(
    world: &World,
    entity: Entity,
    command: &ActorCommand,
    library: &Library,
) -> Result<Option<Order>, Diagnostic> {
    let Ok(found) = world.get_entity(entity) else { return Ok(None) };
    let Some(actor) = found.get::<Actor>() else {
        let message =
            format!("the game's `{}` was for {entity}, which is no actor", describe(command));
        return Err(library.level.place().error(message));
    };
    let (behaviour, catalog) = (library.behaviour(library.mode(actor.mode)), library.catalog());
    let refusal = |why: &str| {
        behaviour.place.error(format!("the game's `{}` was refused: {why}", describe(command)))
    };
    let lacks = |kind: &str, name: &str| refusal(&format!("`{}` {kind} `{name}`", behaviour.name));
    let order = match command {
        ActorCommand::Goto(name) => Order::Goto(behaviour.state_named(name).ok_or_else(|| {
            lacks("has no state", name).suggest(name, behaviour.states.iter().map(|it| &*it.name))
        })?),
        ActorCommand::SetParam(name, value) => {
            let shared = || catalog.shared().iter().position(|param| param.name == *name);
            let id = (behaviour.param_named(name).map(Param::Own))
                .or_else(|| shared().map(Param::Shared))
                .ok_or_else(|| {
                    let params = behaviour.params.iter().chain(catalog.shared());
                    lacks("has no param", name).suggest(name, params.map(|it| &*it.name))
                })?;
            let value = Number::from_f64(*value).ok_or_else(|| refusal("no param can be that"))?;
            Order::Act(Action::Set(Ref { id, ..Ref::default() }, Value::Number(value)))
        }
        ActorCommand::Tell(name) => {
            let heard = &behaviour.uses.signals;
            let id =
                catalog.signal_named(name).filter(|id| heard.contains(id)).ok_or_else(|| {
                    (lacks("hears no signal", name))
                        .hint(format!("give it a rule with `when: Signal({name:?})`"))
                        .suggest(name, heard.iter().map(|&id| catalog.signal_name(id)))
                })?;
            Order::Act(Action::Tell(Target::Me, Ref { id, ..Ref::default() }))
        }
        ActorCommand::Knock(way, seconds) => Order::Knock(
            knock(*way, *seconds, behaviour)
                .ok_or_else(|| refusal("it needs a finite way, and 0 seconds or more"))?,
        ),
    };
    Ok(Some(order))
}

fn knock(way: Vec2, seconds: f64, behaviour: &Behaviour) -> Option<Knock> {
    // To six places, so that an `f32` of 0.2 is a file's 0.2.
    let number = |value: f64| Number::from_f64((value * 1e6).round() / 1e6);
    // A diagonal step is one cell.
    let on_grid = behaviour.body.motor().occupies_cells();
    let distance = if on_grid { way.abs().max_element() } else { way.length() };
    let (distance, seconds) = (number(distance.into())?, number(seconds)?);
    (way.is_finite() && seconds >= Number::ZERO).then(|| Knock {
        direction: way.normalize_or(Vec2::X),
        distance,
        seconds,
        ticks: 0,
    })
}

/// As a host writes it.
fn describe(command: &ActorCommand) -> String {
    match command {
        ActorCommand::Goto(state) => format!("goto({state:?})"),
        ActorCommand::SetParam(name, value) => format!("set_param({name:?}, {value})"),
        ActorCommand::Tell(signal) => format!("tell({signal:?})"),
        ActorCommand::Knock(Vec2 { x, y }, seconds) => {
            format!("knock(({x}, {y}), {})", *seconds as f32)
        }
    }
}

/// Moves an actor to a variant whose tables don't take this param to be fixed.
fn let_differ(world: &mut World, entity: Entity, param: usize, library: &Library) {
    let mode = world.get::<Actor>(entity).map(|actor| library.mode(actor.mode));
    if mode.is_none_or(|mode| library.variant(mode).can_differ(param, library.behaviour(mode))) {
        return;
    }
    let touches = &world.resource::<Caches>().touches;
    let Some(record) = Record::read(world.entity(entity), library, touches) else { return };
    let (mut record, shared) = (record.into_owned(), world.resource::<Run>().shared.clone());
    record.give_own_params(library);
    record.write(world, Some(entity), library, &shared);
}

fn set_tiles(world: &mut World, tiles: Vec<(IVec2, Tile)>) {
    let (library, mut fault) = (world.resource::<Library>(), None);
    let edits = Vec::from_iter(tiles.into_iter().filter_map(|(cell, tile)| {
        let refuse = |why: String| {
            let message = format!("the game's `set_tile` at {cell} was refused: {why}");
            let error = library.level.place().error(message);
            fault.get_or_insert(error.hint("the map's tiles are `library.map().kinds()`"));
        };
        tile_edit(library.map(), cell, tile).map_err(refuse).ok()
    }));
    world.resource_mut::<Run>().note_fault(fault);
    terrain::apply(world, edits.into_iter());
}

fn tile_edit(map: &Map, cell: IVec2, tile: Tile) -> Result<terrain::TileEdit, String> {
    let index = map.index(cell).ok_or("the map has no such cell")?;
    let kind = map
        .kind_like(tile)
        .ok_or_else(|| format!("the map has no such tile as this {:?}", tile.glyph))?;
    Ok((index as u32, kind))
}
