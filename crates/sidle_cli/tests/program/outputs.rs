//! What commands may write, and where.

use std::fs;
use std::path::PathBuf;

use super::Project;

/// Each command that takes a file to write, with a name that suits it, and how that file starts.
const WRITERS: [(&str, &str, &[u8]); 6] = [
    ("solve levels/cave.ron -o", "out.replay.ron", b"(\n    level:"),
    ("fuzz tests/cave.replay.ron --runs 20 -o", "bug.replay.ron", b"(\n    level:"),
    ("test tests/cave.replay.ron --junit", "out.xml", b"<?xml"),
    ("render levels/cave.ron --ticks 2 --width 64 -o", "out.svg", b"<svg"),
    ("render levels/cave.ron --ticks 2 --width 64 -o", "out.png", b"\x89PNG"),
    ("render levels/cave.ron --ticks 2 --width 64 -o", "out.gif", b"GIF89a"),
];

/// All that those commands read, but for the replay.
const CAVE: [(&str, &str); 4] = [
    (
        "levels/cave.ron",
        r#"(import: (file: "cave.tmx"), actors: [(behaviour: "caver", at: (0, 0))])"#,
    ),
    (
        "levels/cave.tmx",
        r#"<map width="3" height="1" tilewidth="8" tileheight="8">
            <tileset firstgid="1" source="rock.tsx"/>
            <layer name="ground" width="3" height="1"><data encoding="csv">1,1,1</data></layer>
        </map>"#,
    ),
    ("levels/rock.tsx", r#"<tileset tilewidth="8" tileheight="8"/>"#),
    ("behaviours/caver.ron", r#"(extends: "hero", rules: [(when: Blocked, do: [Win])])"#),
];
const REPLAY: &str =
    r#"(level: "../levels/cave.ron", ticks: 50, expect: [(actor: "caver", never: Blocked)])"#;

impl Project {
    fn cave() -> Self {
        let project = Self::new();
        for (path, text) in CAVE {
            project.write(path, text);
        }
        project.write("tests/cave.replay.ron", REPLAY);
        project
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    #[track_caller]
    fn writes(&self, command: &str, output: &str) -> super::Ran {
        self.run(&format!("{command} {output}"), i32::from(command.starts_with("fuzz")))
    }

    /// The command must do none of its work, and leave the file as it is.
    #[track_caller]
    fn refuses(&self, command: &str, output: &str, file: &str) -> String {
        let before = self.read(file);
        let ran = self.run(&format!("{command} {output}"), 2);
        assert_eq!((self.read(file), &*ran.out), (before, ""), "{command} {output}");
        ran.err
    }
}

#[test]
fn no_command_replaces_a_file_that_it_read() {
    let project = Project::cave();
    for (command, name, _) in WRITERS {
        for (file, _) in CAVE {
            project.refuses(command, file, file);
            project.refuses(command, &format!("nowhere/../{file}"), file);
            fs::hard_link(project.path(file), project.path(name)).unwrap();
            assert!(project.refuses(command, name, file).contains("would overwrite"));
            fs::remove_file(project.path(name)).unwrap();
        }
    }
    assert!(!project.path("nowhere").exists());
    let error = project.refuses("play levels/cave.ron --record", CAVE[1].0, CAVE[1].0);
    assert!(error.contains("`levels/cave.tmx`, which this command reads"), "{error}");
}

#[test]
fn a_replay_that_was_read_is_kept_though_it_is_of_the_right_kind() {
    let (project, replay) = (Project::cave(), "tests/cave.replay.ron");
    fs::hard_link(project.path(replay), project.path("twin.replay.ron")).unwrap();
    for output in [replay, "./levels/../tests/cave.replay.ron", "twin.replay.ron"] {
        project.refuses(WRITERS[1].0, output, replay);
    }
}

#[test]
fn an_empty_input_or_a_built_in_behaviours_place_is_no_output() {
    let project = Project::cave();
    project.run("solve levels/cave.ron -o behaviours/hero.ron", 2);
    assert!(!project.path("behaviours/hero.ron").exists());
    project.write("levels/cave.tmx", "");
    project.refuses(WRITERS[2].0, "levels/cave.tmx", "levels/cave.tmx");
}

#[test]
fn a_file_is_replaced_only_by_one_of_its_own_kind() {
    let project = Project::cave();
    let mut others = Vec::from_iter(CAVE.map(|(_, text)| text.as_bytes().to_vec()));
    others.push(b"sidle golden 1\n".into());
    for (command, name, _) in WRITERS {
        project.writes(command, name);
        others.push(project.read(name));
    }
    for (command, name, start) in WRITERS {
        for other in others.iter().chain([&Vec::new()]) {
            fs::write(project.path(name), other).unwrap();
            if other.is_empty() || other.starts_with(start) {
                project.writes(command, name);
                assert!(project.read(name).starts_with(start));
            } else {
                assert!(project.refuses(command, name, name).contains("of another kind"));
            }
        }
    }
}

#[test]
fn unknown_text_is_replaced_only_under_a_name_of_sidles_own() {
    let project = Project::cave();
    for text in ["level design notes", "(level: 3, gold: 20)", "<<<<<<< ours\n>>>>>>> theirs"] {
        for (writer, name) in [(0, "notes.ron"), (1, "notes"), (2, "notes.xml"), (4, "notes.png")] {
            project.write(name, text);
            project.refuses(WRITERS[writer].0, name, name);
        }
        project.write("old.replay.ron", text);
        project.write("old.replay.golden", text);
        project.writes(WRITERS[0].0, "old.replay.ron");
        assert!(project.run("test --accept old.replay.ron", 0).out.contains("1 golden written"));
    }
}

#[test]
fn missing_folders_are_made_only_for_a_file_that_is_written() {
    let project = Project::cave();
    project.run("solve levels/hall.ron -o new/deep/lost.replay.ron", 1);
    project.run("solve levels/cave.ron -o new/", 2);
    assert!(!project.path("new").exists());
    for (number, (command, name, start)) in WRITERS.into_iter().enumerate() {
        let output = format!("new/{number}/{name}");
        assert_eq!(project.writes(command, &output).err, "");
        assert!(project.read(&output).starts_with(start));
    }
    project.run("test new/0", 0);
}

#[test]
fn a_replay_that_test_would_miss_is_written_with_a_warning() {
    let project = Project::cave();
    for (command, _, start) in &WRITERS[..2] {
        for output in ["tests/a.ron", "tests/.a.replay.ron", "target/a.replay.ron"] {
            assert!(project.writes(command, output).err.contains("`sidle test` won't find"));
            assert!(project.read(output).starts_with(start));
        }
    }
    assert!(project.run("test", 0).out.ends_with("2 passed, 0 failed\n"));
}

#[test]
fn each_path_given_to_test_needs_a_replay() {
    let project = Project::new();
    project.run("test . tests tests/yard.replay.ron", 0);
    let ran = project.run("test tests levels", 2);
    assert!(ran.err.contains("levels: error: found no `*.replay.ron`"), "{}", ran.err);
    assert!(ran.out.contains("1 passed"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;
    use std::thread::{self, JoinHandle};

    use super::*;

    impl Project {
        /// Makes a named pipe, and reads it to its end.
        fn pipe(&self, name: &str) -> JoinHandle<Vec<u8>> {
            let path = self.path(name);
            assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
            thread::spawn(move || fs::read(path).unwrap())
        }
    }

    #[test]
    fn a_link_to_an_input_is_refused() {
        let project = Project::cave();
        for (command, name, _) in WRITERS {
            symlink("levels/rock.tsx", project.path(name)).unwrap();
            project.refuses(command, name, "levels/rock.tsx");
        }
        project.write("notes", "precious");
        for file in ["notes", "levels/cave.ron"] {
            let (golden, before) = (project.path("tests/cave.replay.golden"), project.read(file));
            symlink(project.path(file), &golden).unwrap();
            assert!(project.run("test --accept", 2).err.contains("a golden would overwrite"));
            assert_eq!(project.read(file), before);
            fs::remove_file(golden).unwrap();
        }
    }

    #[test]
    fn a_link_is_followed_even_to_nothing_and_the_mode_is_kept() {
        let project = Project::cave();
        for (command, name, start) in WRITERS {
            let real = format!("far/away/{name}");
            symlink(&real, project.path(name)).unwrap();
            project.writes(command, name);
            fs::set_permissions(project.path(&real), fs::Permissions::from_mode(0o640)).unwrap();
            project.writes(command, name);
            assert!(project.path(name).is_symlink() && project.read(&real).starts_with(start));
            assert_eq!(project.path(&real).metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
        project.run("test out.replay.ron", 0);
        project.run("test far/away/out.replay.ron", 0);
    }

    #[test]
    fn links_in_a_circle_are_an_error() {
        let project = Project::cave();
        for (link, target) in [("one", "one"), ("two", "nowhere/../two")] {
            symlink(target, project.path(link)).unwrap();
            let ran = project.run(&format!("solve levels/cave.ron -o {link}"), 2);
            assert!(ran.err.contains("can't write this file"), "{}", ran.err);
        }
    }

    #[test]
    fn a_pipe_is_written_into_and_stays_a_pipe() {
        let project = Project::cave();
        for (command, name, start) in WRITERS {
            let reader = project.pipe("pipe");
            symlink("pipe", project.path(name)).unwrap();
            assert_eq!(project.writes(command, name).err, "");
            assert!(project.path(name).metadata().unwrap().file_type().is_fifo());
            assert!(reader.join().unwrap().starts_with(start));
            fs::remove_file(project.path("pipe")).unwrap();
        }
        let reader = project.pipe("pipe");
        project.run("solve levels/hall.ron -o pipe", 1);
        assert_eq!(reader.join().unwrap(), b"");
    }

    #[test]
    fn a_replay_on_standard_output_is_alone_there_and_passes_anywhere() {
        let project = Project::cave();
        let reader = project.pipe("pipe");
        let out = fs::File::options().write(true).open(project.path("pipe")).unwrap();
        let ran = project.command("solve levels/cave.ron -o pipe").stdout(out).output().unwrap();
        assert!(ran.status.success() && ran.stderr.starts_with(b"won in "));
        fs::write(project.path("tests/kept.replay.ron"), reader.join().unwrap()).unwrap();
        project.run("test tests/kept.replay.ron", 0);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn play_records_nothing_until_a_tick_is_played() {
    use std::io::{Read, Write};

    use rustix::pty::{self, OpenptFlags};

    let project = Project::cave();
    let play = |keys: &[u8]| {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let mut outside = fs::File::from(pty::openpt(flags).unwrap());
        pty::unlockpt(&outside).unwrap();
        let inside = fs::File::from(pty::ioctl_tiocgptpeer(&outside, flags).unwrap());
        let mut command = project.command("play levels/cave.ron --record tests/cave.replay.ron");
        let child = command.stdin(inside.try_clone().unwrap()).stdout(inside).spawn().unwrap();
        drop(command);
        outside.read_exact(&mut [0]).unwrap();
        outside.write_all(keys).unwrap();
        // Once nobody has it open, a terminal ends in an error.
        outside.read_to_end(&mut Vec::new()).ok();
        let ran = child.wait_with_output().unwrap();
        assert!(ran.status.success());
        String::from_utf8(ran.stderr).unwrap()
    };
    for keys in [&b"q"[..], b"nnrq"] {
        assert!(play(keys).contains("nothing was written"));
        assert_eq!(project.read("tests/cave.replay.ron"), REPLAY.as_bytes());
    }
    assert!(play(b"nnq").contains("recorded 2 ticks"));
    assert!(project.run("test tests/cave.replay.ron", 0).out.contains("(2 ticks"));
}
