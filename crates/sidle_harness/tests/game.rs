//! Playing in real time, and recording it.

use std::fs;
use std::time::Duration;

use sidle::format::Stream;
use sidle::{Compass, Input, Level, Loader};
use sidle_harness::{Game, Pace, Recording, Session, verify_file};
use tempfile::TempDir;

const FIELD: &str = r#"(
    map: ["W........", ".........", ".........", "........."],
    legend: { 'W': (behaviour: "worm") },
    actors: [(behaviour: "food", count: 9), (name: "odd \"one\"", behaviour: "worm", at: (8, 3))],
)"#;
const TICK: Duration = Duration::from_millis(20);

fn project() -> (TempDir, Level) {
    let folder = TempDir::new().unwrap();
    for inside in ["my levels", "tests"] {
        fs::create_dir(folder.path().join(inside)).unwrap();
    }
    let path = folder.path().join("my levels/field.ron");
    fs::write(&path, FIELD).unwrap();
    (folder, Loader::default().with_seed(Some(7)).level(path).unwrap())
}

#[test]
fn a_game_waits_for_the_player_and_then_keeps_time_at_any_frame_rate() {
    for frame in [1, 16, 125] {
        let mut game = Game::new(project().1, None).unwrap();
        game.advance(Duration::from_secs(5));
        assert_eq!((game.pace(), game.session().now()), (Pace::Ready, 0));
        game.send(Input::West);
        (0..2000 / frame).for_each(|_| game.advance(Duration::from_millis(frame)));
        // Ticks that a busy machine had no time for are still owed.
        (0..20).for_each(|_| game.advance(Duration::ZERO));
        assert_eq!(game.session().now(), 100);
    }
}

#[test]
fn a_paused_game_moves_only_by_steps_and_a_stall_is_not_made_up_for() {
    let mut game = Game::new(project().1, None).unwrap();
    game.step();
    game.advance(TICK * 10);
    assert_eq!((game.pace(), game.session().now()), (Pace::Paused, 1));
    game.toggle_pause();
    game.advance(Duration::from_secs(3600));
    assert!((2..=14).contains(&game.session().now()));
}

#[test]
fn whatever_is_played_replays_to_the_same_bits() {
    let (folder, level) = project();
    let path = folder.path().join("tests/mine.replay.ron");
    for seed in 0..10 {
        let mut game = Game::new(level.clone(), Recording::new(&path, &level).ok()).unwrap();
        for turn in 0..300 {
            match Stream::new(seed, &turn.to_string(), 0).bits() % 100 {
                0 => game.restart(),
                1 => game.reload(Ok(level.clone())),
                2 => game.send(Input::Press("action".into())),
                3 => game.send(Input::Release),
                draw @ 4..20 => game.send(Compass::ALL[draw as usize % 8].into()),
                _ => game.step(),
            }
        }
        game.recording().unwrap().save(game.session()).unwrap();

        let verdict = verify_file(&Loader::default(), &path).unwrap();
        assert!(verdict.failures.is_empty(), "{}", verdict.failures[0]);
        let replay = Loader::default().replay(&path).unwrap();
        let mut again = Session::replaying(&replay).unwrap();
        (0..replay.ticks).for_each(|_| _ = again.tick().unwrap());
        assert_eq!(again.sim().hash(), game.session().sim().hash());
    }
    assert!(fs::read_to_string(&path).unwrap().contains(r#"level: "../my levels/field.ron""#));
    assert_eq!(fs::read_dir(folder.path().join("tests")).unwrap().count(), 1);
}

#[test]
fn a_reload_restarts_only_a_game_that_is_being_recorded() {
    let (folder, level) = project();
    let recording = Recording::new(&folder.path().join("mine.replay.ron"), &level).unwrap();
    for (recording, tick) in [(None, 1), (Some(recording), 0)] {
        let mut game = Game::new(level.clone(), recording).unwrap();
        game.step();
        game.reload(Loader::default().level(folder.path().join("missing.ron")));
        assert_eq!((game.errors().is_some(), game.session().now()), (true, 1));
        game.reload(Ok(level.clone()));
        assert_eq!((game.errors().is_some(), game.session().now()), (false, tick));
    }
}

#[test]
fn a_recording_that_cannot_be_saved_is_refused_before_the_game() {
    let (folder, level) = project();
    let cases = [
        ("tests/../my levels/field.ron", "would overwrite"),
        ("my levels/field.ron/mine.replay.ron", "can't write"),
        ("tests", "it is a folder"),
    ];
    for (path, cause) in cases {
        let error = Recording::new(&folder.path().join(path), &level).err().unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
}
