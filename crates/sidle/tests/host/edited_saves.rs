//! A save outlasts edits to its level, and updates of Sidle.

use std::fs;
use std::path::Path;

use sidle::format::MemoryFiles;
use sidle::{Focus, IVec2, Loader, Paused, RestoreError, SidleWorld, Sim, Snapshot, Tile};

use crate::saves::stored;
use crate::{BUSY, level_with, run, sim};

const EVERYTHING: &str = include_str!("../saves/everything.ron");

fn project(path: &str, text: &str, behaviours: &[(&str, &str)]) -> Sim {
    let files = behaviours.iter().fold(MemoryFiles::default(), |files, (name, text)| {
        files.with(format!("behaviours/{name}.ron"), *text)
    });
    Sim::new(Loader::new(files.with(path, text)).level(path).unwrap()).unwrap()
}

fn cast(sim: &Sim) -> Vec<String> {
    let describe = |actor: sidle::ActorView| {
        format!("{} {} {}", actor.name(), actor.state().name, actor.pose().at)
    };
    sim.actors().map(describe).collect()
}

#[test]
fn a_save_restores_after_any_edit_as_a_reload_would_carry_it() {
    let edits = [
        ("tiles:", "/* a comment */ tiles:"),
        ("speed: 7", "speed: 8"),
        ("tiles:", "seed: 1, tick_rate: 100, tiles:"),
        ("#.g..", "#..g."),
        ("#...p....W.....#", "#...p.###W.##..#"),
        (
            r#""walker": (tags: ["player"]"#,
            r#""walker": (tags: ["new", "player"], states: { "other": () }"#,
        ),
        ("map: [", r#"map: ["................","#),
    ];
    for (old, new) in edits {
        let (mut played, mut loaded) = (sim(BUSY), sim(&BUSY.replacen(old, new, 1)));
        run(&mut played, 77);
        for saved in [played.save(), stored(&played.save())] {
            played.reload(loaded.level().clone()).unwrap();
            assert_eq!(loaded.restore(&saved), Ok(()), "{new}");
            assert_eq!((loaded.run().tick(), loaded.hash()), (77, played.hash()), "{new}");
        }
        assert_eq!(run(&mut loaded, 30), run(&mut played, 30), "{new}");
    }
}

#[test]
fn states_and_params_go_by_name() {
    let level = r#"(map: ["i"], legend: { 'i': (behaviour: "imp") })"#;
    let before = r#"(params: { "a": 1, "b": 1 }, states: { "one": (enter: [Add("a", 1), Add("b", 5)], rules: [(when: Always, goto: "two")]), "two": () })"#;
    let after = r#"(params: { "c": 3, "b": 1, "a": 9 }, states: { "two": (), "new": (enter: [Add("c", 1)]), "one": () })"#;
    let mut first = project("a.ron", level, &[("imp", before)]);
    run(&mut first, 1);
    let mut second = project("a.ron", level, &[("imp", after)]);
    second.restore(&stored(&first.save())).unwrap();
    let imp = second.actor("imp").unwrap();
    let params: Vec<_> = imp.params().map(|(name, value)| (name, value.to_f64())).collect();
    assert_eq!((&*imp.state().name, params), ("two", vec![("c", 3.0), ("b", 6.0), ("a", 9.0)]));
}

#[test]
fn a_save_of_another_level_is_refused() {
    let tuned = BUSY.replace("speed: 7", "speed: 8");
    let own = [("unused", "()")];
    let saved = stored(&project("caves/1.ron", BUSY, &own).save());
    for (path, text) in
        [("caves/2.ron", &*tuned), ("woods/1.ron", &tuned), ("caves/1.ron", EVERYTHING)]
    {
        let mut other = project(path, text, &own);
        let before = other.hash();
        assert_eq!(
            (other.restore(&saved), other.hash()),
            (Err(RestoreError::OtherLevel), before),
            "{path}"
        );
    }
    assert_eq!(sidle::bevy_ecs::world::World::new().restore(&saved), Err(RestoreError::NoLevel));
    assert_eq!(project("moved.ron", &BUSY.replace('\n', "\r\n"), &own).restore(&saved), Ok(()));
    assert_eq!(project("elsewhere/1.ron", &tuned, &[]).restore(&saved), Ok(()));
}

#[test]
fn a_behaviour_that_the_host_added_may_change_but_not_go() {
    let with = |behaviours: &[_]| Sim::new(level_with(BUSY, behaviours)).unwrap();
    let mut first = with(&[("imp", r#"(states: { "a": (), "b": () })"#)]);
    let imp = first.library().actor("imp").unwrap().in_state("b").unwrap();
    first.spawn(imp).unwrap();
    let mut second = with(&[("imp", "()")]);
    second.restore(&first.save()).unwrap();
    assert_eq!(&*second.actor("imp").unwrap().state().name, "main");
    assert!(matches!(with(&[]).restore(&first.save()), Err(RestoreError::Behaviour(_))));
}

#[test]
fn a_later_version_is_refused_by_name() {
    let text = serde_json::to_string(&sim(BUSY).save()).unwrap();
    let error =
        serde_json::from_str::<Snapshot>(&text.replacen(r#""version":2"#, r#""version":3"#, 1))
            .unwrap_err();
    assert!(error.to_string().starts_with("this save is version 3"), "{error}");
}

/// Both were saved on tick 40.
#[test]
fn each_stored_form_opens_with_or_without_field_names() {
    let mut migrated = project("everything.ron", EVERYTHING, &[]);
    migrated
        .restore(&serde_json::from_str(include_str!("../saves/no_version.json")).unwrap())
        .unwrap();
    let current = serde_json::to_string(&migrated.save()).unwrap();
    let casts = [include_str!("../saves/no_version.json"), &current].map(|text| {
        let saved: Snapshot = serde_json::from_str(text).unwrap();
        let unnamed: Snapshot =
            postcard::from_bytes(&postcard::to_allocvec(&saved).unwrap()).unwrap();
        let [mut first, mut second] = [(); 2].map(|()| project("everything.ron", EVERYTHING, &[]));
        first.restore(&saved).unwrap();
        second.restore(&unnamed).unwrap();
        assert_eq!((first.run().tick(), first.hash()), (40, second.hash()));
        assert_eq!(first.world().shared("score"), Some(30.0));
        (cast(&first), first.hash())
    });
    assert_eq!(casts[0], casts[1]);
}

/// Players keep such files, so this one is never written again.
#[test]
fn a_stored_save_of_version_1_opens() {
    let mut sim = project("commanded.ron", include_str!("../saves/commanded.ron"), &[]);
    sim.restore(&serde_json::from_str(include_str!("../saves/version_1.json")).unwrap()).unwrap();
    let [orc, sleeper, post] = ["orc", "sleeper", "post"].map(|it| sim.actor(it).unwrap().entity());
    let x = |sim: &Sim, name| (sim.actor(name).unwrap().pose().at.x * 100.0).round() / 100.0;
    assert_eq!(sim.run().tick(), 30);
    assert_eq!(["orc", "box", "sleeper", "post"].map(|it| x(&sim, it)), [2.0, 2.6, 6.8, 7.0]);
    assert_eq!(sim.view(orc).unwrap().param("speed"), Some(10.0));
    assert!(
        sim.world().get(orc) == Some(&Focus(post)) && sim.world().get::<Paused>(sleeper).is_some()
    );
    assert_eq!(sim.library().map().tile(IVec2::new(4, 1)), Some(&Tile::FLOOR));

    // The stun has 30 ticks to go, and a knock was waiting.
    run(&mut sim, 29);
    assert_eq!((sim.shared_param("score"), x(&sim, "post")), (Some(0.0), 6.0));
    run(&mut sim, 16);
    assert_eq!(
        (sim.shared_param("score"), x(&sim, "orc"), x(&sim, "sleeper")),
        (Some(10.0), 5.0, 6.8)
    );
}

#[test]
fn the_saves_of_the_last_release_open() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/released/saves");
    if !folder.is_dir() {
        return eprintln!("skipped: there is no {}", folder.display());
    }
    let read =
        |name: &str, end: &str| fs::read_to_string(folder.join(format!("{name}.{end}"))).unwrap();
    let expected = |name: &str, tick: &str| {
        let all: serde_json::Value = serde_json::from_str(&read(name, "actors.json")).unwrap();
        let describe = |actor: &serde_json::Value| {
            let at: sidle::Vec2 = serde_json::from_value(actor["at"].clone()).unwrap();
            format!("{} {} {at}", actor["name"].as_str().unwrap(), actor["state"].as_str().unwrap())
        };
        Vec::from_iter(all[tick].as_array().unwrap().iter().map(describe))
    };
    // A copy of a built-in behaviour with new states, tags and params ahead of its own.
    let edited = |name: &str, body: &str| {
        let states = sim(&format!(r#"(map: ["x"], legend: {{ 'x': (behaviour: "{name}") }})"#));
        let states = &states.actors().next().unwrap().behaviour().states;
        let states =
            String::from_iter(states.iter().rev().map(|state| format!("{:?}: (), ", state.name)));
        format!(
            r#"(body: {body}, tags: ["new"], params: {{ "new": 1 }}, states: {{ "new": (), {states} }})"#
        )
    };
    let (wizard, archer) = (edited("wizard", "Cell"), edited("archer", "Upright"));
    for (name, other) in [("own", "built_in"), ("built_in", "own")] {
        let saved: Snapshot = serde_json::from_str(&read(name, "save.json")).unwrap();
        let (level, commented) =
            (read(name, "ron"), format!("// A comment.\n{}", read(name, "ron")));
        for (text, behaviours) in [
            (&level, &[][..]),
            (&commented, &[]),
            (&level, &[("wizard", &*wizard), ("archer", &archer)]),
        ] {
            let mut sim = project("level.ron", text, behaviours);
            sim.restore(&saved).unwrap();
            assert_eq!((sim.run().tick(), cast(&sim)), (137, expected(name, "137")));
            run(&mut sim, 100);
            assert!(name == "built_in" || cast(&sim) == expected(name, "237"));
        }
        assert_eq!(
            project("level.ron", &read(other, "ron"), &[]).restore(&saved),
            Err(RestoreError::OtherLevel)
        );
    }
}
