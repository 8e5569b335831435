use super::*;

/// Where an actor is on each tick of twenty seconds, on rapier and on the built-in motor.
fn ways(name: &str) -> [Vec<Pose>; 2] {
    let level = Loader::default().level(LEVEL).unwrap();
    let (mut game, mut sim) = (Game::new(level.clone()).unwrap(), Sim::new(level).unwrap());
    assert!(game.world.actors().all(|it| game.world.get::<HostMotor>(it.entity()).is_some()));
    let hosted = (0..1000).map(|_| (game.tick(), game.world.actor(name).unwrap().pose()).1);
    let built_in = (0..1000).map(|_| (sim.tick(), sim.actor(name).unwrap().pose()).1);
    [hosted.collect(), built_in.collect()]
}

/// The places at which it turns round.
fn turns(way: &[Pose]) -> Vec<Vec2> {
    let pairs = way.windows(2).filter(|pair| pair[0].facing != pair[1].facing);
    pairs.map(|pair| pair[1].at).collect()
}

#[test]
fn both_turn_where_they_do_on_the_built_in_motor() {
    for name in ["walker", "koopa"] {
        let [hosted, built_in] = ways(name).map(|way| turns(&way));
        assert!(built_in.len() >= 2 && hosted.len() == built_in.len(), "{hosted:?} {built_in:?}");
        let are_near = hosted.iter().zip(&built_in).all(|(a, b)| a.distance(*b) < 0.1);
        assert!(are_near, "{hosted:?} {built_in:?}");
    }
}

#[test]
fn the_walker_falls_off_its_ledge_and_the_koopa_stays_on() {
    let [walker, koopa] = ["walker", "koopa"].map(|name| ways(name)[0].last().unwrap().at.y);
    assert!((walker - 2.0).abs() < 0.02 && koopa.abs() < 0.02, "{walker} {koopa}");
}
