use sidle::{Asker, HostSpace, Pose, SidleWorld, Tags, Vec2};

use crate::{Game, level_with};

/// A fence along x = 3.5, with a gate at y = 4 if it is open.
struct Fence {
    is_open: bool,
}

fn is_across(asker: Asker, point: Vec2) -> bool {
    (asker.pose.at.x < 3.5) != (point.x < 3.5)
}

impl HostSpace for Fence {
    fn is_clear(&self, asker: Asker, target: Vec2) -> bool {
        self.is_open || !is_across(asker, target)
    }

    fn is_free(&self, asker: Asker, place: Vec2) -> bool {
        self.is_clear(asker, place)
    }

    fn way(&self, asker: Asker, goal: Vec2) -> Option<Vec2> {
        match is_across(asker, goal) {
            true => self.is_open.then_some(Vec2::new(4.0, 4.0)),
            false => Some(goal),
        }
    }
}

fn yard(behaviour: &str) -> Game {
    let text = r#"(map: ["........", "........", "........", "........", "........"])"#;
    let mut game = Game::new(level_with(text, &[("dog", behaviour)]));
    game.world.set_space(Fence { is_open: false }).spawn((Pose::at(6.0, 0.0), Tags::PLAYER));
    game.spawn("dog", 3.0, 0.0);
    game
}

#[test]
fn conditions_ask_the_hosts_space() {
    for condition in ["Sees(range: 9)", "InLine(range: 9)", "Free(East)", "CanReach(Player)"] {
        let mut game = yard(&format!(
            r#"(states: {{ "no": (rules: [(when: {condition}, goto: "yes")]), "yes": () }})"#
        ));
        game.run(2);
        assert_eq!(game.state("dog"), "no", "{condition}");
        game.world.space_mut::<Fence>().unwrap().is_open = true;
        game.run(1);
        assert_eq!(game.state("dog"), "yes", "{condition}");
    }
}

#[test]
fn path_goes_by_the_hosts_way() {
    for dog in [
        "(move: Step(speed: 10, heading: Path(Player)))",
        "(body: Upright, move: Velocity(speed: 10, heading: Path(Player)))",
    ] {
        let mut game = yard(dog);
        game.run(5);
        assert_eq!(game.at("dog"), Vec2::new(3.0, 0.0));
        game.world.space_mut::<Fence>().unwrap().is_open = true;
        let farthest = (0..80).map(|_| (game.run(1), game.at("dog").y).1).fold(0.0, f32::max);
        assert!(farthest > 1.9 && game.at("dog").distance(Vec2::new(6.0, 0.0)) < 1.0, "{dog}");
    }
}
