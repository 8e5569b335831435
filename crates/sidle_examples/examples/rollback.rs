//! Rewinding: the checker, a mistake that it catches, and a saved game.

use std::error::Error;

use sidle::bevy_ecs::world::World;
use sidle::{Desync, Entity, Loader, Pose, Rollback, Sim, Tags, check_rollback};

struct Game {
    sim: Sim,
    player: Entity,
    /// The state of the game's own random numbers.
    dice: u32,
    saves_dice: bool,
}

impl Game {
    fn new(saves_dice: bool) -> Result<Self, sidle::Diagnostics> {
        let mut sim = Sim::new(Loader::default().empty_level(".", 50))?;
        let player = sim.spawn((Pose::default(), Tags::PLAYER))?;
        let boulder = sim.library().actor("boulder")?;
        sim.spawn(boulder.at(8.0, 0.0))?;
        Ok(Self { sim, player, dice: 1, saves_dice })
    }
}

impl Rollback for Game {
    type Own = u32;

    fn world(&mut self) -> &mut World {
        self.sim.world_mut()
    }

    /// Every 25 ticks the player blinks to a random row.
    fn advance(&mut self) {
        if self.sim.run().tick() % 25 == 24 {
            self.dice = self.dice * 7 % 11;
        }
        self.sim.set_pose(self.player, Pose::at(0.0, self.dice as f32));
        self.sim.tick().expect("nothing here spawns or grows");
    }

    fn save_own(&mut self) -> u32 {
        self.dice
    }

    fn restore_own(&mut self, dice: &u32) {
        if self.saves_dice {
            self.dice = *dice;
        }
    }
}

fn check(saves_dice: bool) -> Result<Option<Desync>, sidle::Diagnostics> {
    Ok(check_rollback(&mut Game::new(saves_dice)?, 200, 1).err())
}

/// Plays, saves as JSON and loads that into a new game. Gives both, once they have played on.
fn save_and_load() -> Result<[Game; 2], Box<dyn Error>> {
    let (mut game, mut loaded) = (Game::new(true)?, Game::new(true)?);
    (0..60).for_each(|_| game.advance());
    let file = serde_json::to_string(&(game.sim.save(), game.dice))?;

    let (snapshot, dice) = serde_json::from_str(&file)?;
    loaded.sim.restore(&snapshot)?;
    loaded.dice = dice;
    Ok([game, loaded].map(|mut game| {
        (0..60).for_each(|_| game.advance());
        game
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    for saves_dice in [true, false] {
        let verdict =
            check(saves_dice)?.map_or("it rewinds well".to_owned(), |desync| desync.to_string());
        println!("if it saves its dice: {saves_dice}\n  {verdict}");
    }
    let [game, loaded] = save_and_load()?;
    println!("played on: {}\nloaded and played on: {}", game.sim.hash(), loaded.sim.hash());
    Ok(())
}

#[test]
fn the_checker_names_the_tick_on_which_the_dice_are_first_thrown() {
    assert_eq!(check(true).unwrap(), None);
    assert!(matches!(check(false).unwrap(), Some(Desync::Differs { tick: 25, .. })));
}

#[test]
fn a_loaded_game_goes_on_as_the_saved_one_did() {
    let [game, loaded] = save_and_load().unwrap();
    assert_eq!((loaded.sim.run().tick(), loaded.sim.hash()), (120, game.sim.hash()));
}
