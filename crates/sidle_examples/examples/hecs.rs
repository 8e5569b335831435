//! A game on another ECS, which owns a `Sim` and names nothing of Bevy's.

use std::error::Error;

use sidle::{Entity, IVec2, Loader, Map, Pose, SidleWorld, Sim, TagSet, Tags, Tile, Touch, Vec2};

struct Position(Vec2);
struct Velocity(Vec2);
/// The same thing, inside the `Sim`.
struct Twin(Entity);

struct Game {
    world: hecs::World,
    sim: Sim,
    stomped: u32,
}

impl Game {
    fn new() -> Result<Self, Box<dyn Error>> {
        let tile = |cell: IVec2| if cell.x == 9 { Tile::WALL } else { Tile::FLOOR };
        let map = Map::from_fn(IVec2::new(20, 5), tile).ok_or("the map is too large")?;
        let mut sim = Sim::new(Loader::default().empty_level(".", 60).with_map(map))?;
        sim.world_mut().listen_for_touches(TagSet::PLAYER);

        let mut world = hecs::World::new();
        let player = sim.spawn((Pose::at(0.0, 2.0), Tags::PLAYER))?;
        world.spawn((Position(Vec2::new(0.0, 2.0)), Velocity(Vec2::X), Twin(player)));
        for (behaviour, x) in [("zombie", 5.0), ("ping_pong", 7.0), ("zombie", 15.0)] {
            let enemy = sim.library().actor(behaviour)?.at(x, 2.0);
            world.spawn((Position(Vec2::new(x, 2.0)), Twin(sim.spawn(enemy)?)));
        }
        Ok(Self { world, sim, stomped: 0 })
    }

    fn frame(&mut self) -> Result<(), sidle::Diagnostics> {
        for (position, velocity, twin) in
            self.world.query_mut::<(&mut Position, &Velocity, &Twin)>()
        {
            position.0 += velocity.0 / 60.0;
            self.sim.set_pose(twin.0, Pose::at(position.0.x, position.0.y));
        }
        self.sim.tick()?;

        for enemy in self.sim.messages::<Touch>().map(|touch| touch.actor).collect::<Vec<_>>() {
            self.stomped += u32::from(self.sim.despawn(enemy));
        }
        let mut commands = hecs::CommandBuffer::new();
        let enemies =
            self.world.query_mut::<(hecs::Entity, &mut Position, &Twin)>().without::<&Velocity>();
        for (entity, position, twin) in enemies {
            match self.sim.view(twin.0) {
                Some(actor) => position.0 = actor.pose().at,
                None => commands.despawn(entity),
            }
        }
        commands.run_on(&mut self.world);
        Ok(())
    }
}

fn play() -> Result<Game, Box<dyn Error>> {
    let mut game = Game::new()?;
    (0..300).try_for_each(|_| game.frame())?;
    Ok(game)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut game = play()?;
    println!("stomped on {}", game.stomped);
    game.world
        .query_mut::<&Position>()
        .into_iter()
        .for_each(|position| println!("one is left at {:.2}", position.0));
    Ok(())
}

#[test]
fn two_are_stomped_on_and_the_wall_keeps_the_third_out() -> Result<(), Box<dyn Error>> {
    let mut game = play()?;
    let left = game.world.query_mut::<&Position>().without::<&Velocity>();
    let left: Vec<_> = left.into_iter().map(|position| position.0).collect();
    assert_eq!((game.stomped, left.len()), (2, 1));
    assert!(left[0].abs_diff_eq(Vec2::new(9.9, 2.0), 0.01), "{left:?}");
    Ok(())
}
