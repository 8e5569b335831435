//! An inspector knows no type of Sidle's: it goes by the registry.

use bevy_ecs::reflect::ReflectComponent;
use bevy_reflect::{GetPath, Reflect};
use sidle::ActorInfo;
use sidle::prelude::*;

use crate::{Game, level};

const HALL: &str = r#"(map: ["a........"], legend: { 'a': (behaviour: "a") }, behaviours: { "a": (
    params: { "speed": 50 }, states: { "walk": (move: Step(speed: "speed")), "rest": () }) })"#;

fn inspected() -> (Game, Entity) {
    let mut game = Game::new(level(HALL));
    game.world.init_resource::<AppTypeRegistry>();
    game.run(2);
    let actor = game.entity("a");
    (game, actor)
}

/// One field of a component, both given by name.
fn shown<T: Reflect + Clone>(game: &Game, actor: Entity, component: &str, field: &str) -> T {
    let registry = game.world.resource::<AppTypeRegistry>().read();
    let reflector = registry.get_with_short_type_path(component).unwrap();
    let value = reflector.data::<ReflectComponent>().unwrap().reflect(game.world.entity(actor));
    value.unwrap().path::<T>(field).unwrap().clone()
}

#[test]
fn an_inspector_shows_an_actors_pose_state_and_params() {
    let (mut game, actor) = inspected();
    assert_eq!(shown::<f32>(&game, actor, "Pose", "at.x"), 2.0);
    assert_eq!(shown::<String>(&game, actor, "ActorInfo", "state"), "walk");

    game.world.goto(actor, "rest").set_param(actor, "speed", 3);
    game.run(1);
    assert_eq!(shown::<String>(&game, actor, "ActorInfo", "state"), "rest");
    let params: std::collections::BTreeMap<String, f64> =
        shown(&game, actor, "ActorInfo", "params");
    assert_eq!(params, [("speed".into(), 3.0)].into());
}

#[test]
fn an_edit_in_an_inspector_is_a_command() {
    let (mut edited, actor) = inspected();
    let mut info = edited.world.get_mut::<ActorInfo>(actor).unwrap();
    (info.state, *info.params.get_mut("speed").unwrap()) = ("rest".into(), 3.0);
    let mut commanded = Game::new(level(HALL));
    commanded.run(2);
    let twin = commanded.entity("a");
    commanded.world.set_param(twin, "speed", 3).goto(twin, "rest");
    for game in [&mut edited, &mut commanded] {
        game.run(3);
    }
    assert_eq!((edited.state("a"), edited.at("a").x), ("rest", 2.0));
    assert_eq!(edited.world.state_hash(), commanded.world.state_hash());

    edited.world.get_mut::<ActorInfo>(actor).unwrap().state = "rets".into();
    edited.run(1);
    assert!(edited.world.resource::<Run>().fault().unwrap().to_string().contains("`rest`"));
    assert_eq!(shown::<String>(&edited, actor, "ActorInfo", "state"), "rest");
}
