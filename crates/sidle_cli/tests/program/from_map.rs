//! A project that starts from a designer's own map.

use std::fs;
use std::path::Path;

use crate::Project;

const CAVE: &str = r#"<map orientation="orthogonal" width="4" height="3" tilewidth="8" tileheight="8">
    <tileset firstgid="1" tilewidth="8" tileheight="8"><tile id="0" type="wall"/><tile id="1" type="a &quot;b&#10;c"/></tileset>
    <group name="Cave"><layer name="Ground" width="4" height="3"><data encoding="csv">1,1,1,1,2,2,2,2,2,2,2,2</data></layer></group>
    <objectgroup name="Things"><object type="Watchman" x="4" y="12"/>
        <object type="Mob" x="28" y="12"><properties><property name="health" type="int" value="3"/></properties></object>
    </objectgroup></map>"#;

fn read(project: &Project, path: &str) -> String {
    fs::read_to_string(project.0.path().join(path)).unwrap()
}

#[test]
fn a_new_level_loads_the_map_and_lists_what_there_is_to_choose() {
    let project = Project::new();
    project.write("art/old.cave.tmx", CAVE);
    project.run("new game --from art/old.cave.tmx", 0);
    assert_eq!(project.run("check game --deny-warnings", 0).out, "checked 2 files: 0 errors\n");
    project.run("test game", 0);
    let (path, level) = ("game/levels/old_cave.ron", read(&project, "game/levels/old_cave.ron"));
    for line in [
        r#"  file: "../../art/old.cave.tmx","#,
        r#"// "Cave/Ground","#,
        r#"   "Cave/Ground:wall","#,
        r#"// "Cave/Ground:a \"b\nc","#,
        r#"   "Watchman": (behaviour: "watchman"),"#,
        "// 1 object; health",
    ] {
        assert!(level.contains(line), "{line}\n{level}");
    }
    project.write(path, &level.replace(r#"// "Mob""#, r#""Mob""#));
    let ran = project.run(&format!("run {path} --json --ticks 0"), 0).out;
    assert!(ran.contains(r#""name":"watchman""#) && ran.contains(r#""name":"hunter""#), "{ran}");
    assert!(project.run("new game --from art/old.cave.tmx", 2).err.contains("exists already"));
}

#[test]
fn a_guess_that_does_not_load_is_left_for_the_user_and_a_bad_map_writes_nothing() {
    let project = Project::new();
    project.write("cave.tmx", &CAVE.replace(r#"x="4" y="12""#, r#"x="4" y="4""#));
    project.run("new . --from cave.tmx", 0);
    assert!(read(&project, "levels/cave.ron").contains(r#"// "Watchman""#));
    project.run("check levels/cave.ron", 0);

    project.write("iso.tmx", &CAVE.replace("orthogonal", "isometric"));
    for (map, cause) in [("iso.tmx", "isometric"), ("gone.tmx", "can't read"), ("a.png", "no kind")]
    {
        assert!(project.run(&format!("new game --from {map}"), 2).err.contains(cause), "{map}");
        assert!(!project.0.path().join("game").exists());
    }
}

#[test]
fn an_enemy_that_loses_its_behaviour_fails_the_test_and_is_warned_of() {
    let project = Project::new();
    project.write("cave.tmx", CAVE);
    project.write("levels/cave.ron", r#"(import: (file: "../cave.tmx", ignore: ["Mob"]))"#);
    project.write("tests/cave.replay.ron", r#"(level: "../levels/cave.ron", ticks: 5)"#);
    project.run("test tests/cave.replay.ron", 0);

    let behaviours = project.0.path().join("behaviours");
    fs::rename(behaviours.join("watchman.ron"), behaviours.join("lookout.ron")).unwrap();
    let cause = "the class `Watchman` has no behaviour";
    for command in ["test", "test --accept"] {
        let ran = project.run(&format!("{command} tests/cave.replay.ron"), 1);
        assert!(ran.out.contains(cause) && ran.err.is_empty(), "{}{}", ran.out, ran.err);
    }
    for command in ["run", "check", "render -o cave.svg"] {
        let ran = project.run(&format!("{command} levels/cave.ron"), 0);
        assert_eq!(ran.err.matches(cause).count(), 1, "{command}");
    }
}

#[test]
fn a_hint_about_an_object_speaks_of_its_editor() {
    let project = Project::new();
    project.write("cave.tmx", &CAVE.replace("Mob", "Stealth Guard"));
    project.write("cave.ron", r#"(import: (file: "cave.tmx"))"#);
    let told = project.run("check cave.ron", 0).err;
    assert!(told.contains("has no route") && told.contains("in Tiled, draw a polyline"), "{told}");
}

#[test]
fn every_sample_map_starts_a_project_with_no_warnings() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/reference");
    let project = Project::new();
    for map in [
        "platformer/Typical_2D_platformer_example.ldtk",
        "ldtk/Typical_TopDown_example.ldtk",
        "ldtk/Entities.ldtk",
        "tiled/orthogonal-outside.tmx",
        "tiled/map-with-many-layers.tmj",
        "movingai/den312d.map",
    ] {
        if !samples.join(map).exists() {
            eprintln!("skipped: there is no {map} in {}", samples.display());
            continue;
        }
        let made = project.command("new game --from").arg(samples.join(map)).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        project.run("check game --deny-warnings", 0);
    }
}

#[test]
fn ldtks_platformer_gets_mobs_that_patrol_and_a_chaser_that_climbs_to_the_player() {
    let map = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../../shared/reference/platformer/Typical_2D_platformer_example.ldtk");
    if !map.exists() {
        return eprintln!("skipped: there is no {}", map.display());
    }
    let project = Project::new();
    assert!(project.command("new . --from").arg(map).output().unwrap().status.success());
    let level = read(&project, "levels/Typical_2D_platformer_example.ron");
    let level = level.replace(r#"// "Mob""#, r#""Mob""#).replace(r#"// "Player""#, r#""Player""#);
    let chaser =
        r#"actors: [(behaviour: "platformer/chaser", name: "chaser", at: (22, 17))], tiles:"#;
    project.write("levels/a.ron", &level.replace("tiles:", chaser));
    project.write(
        "a.replay.ron",
        r#"(level: "levels/a.ron", ticks: 1000, expect: [
            (actor: "platformer/patroller", eventually: Within(range: 0.5, of: Cell(30, 9))),
            (actor: "platformer/patroller#2", eventually: Within(range: 0.5, of: Cell(25, 17))),
            (actor: "chaser", eventually: InBox(x: 0.5, y: 0.5, of: Cell(25, 13))),
            (actor: "chaser", eventually: Touches("player")),
        ])"#,
    );
    project.run("test a.replay.ron", 0);
}
