//! Saves that were edited, and given the right checksum again. `SIDLE_EDITS=100000` tries more of them.

use serde_json::{Value, json};
use sidle_format::{Input, Loader, MemoryFiles, Stream};

use crate::host::sim::Sim;
use crate::persist::legacy::OldSnapshot;
use crate::persist::snapshot::{Snapshot, restore_content};
use crate::persist::stored::Content;

const LEVEL: &str = include_str!("../../tests/saves/everything.ron");
const OLD_SAVE: &str = include_str!("../../tests/saves/no_version.json");

/// The way to every value inside one.
fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(index, item)| pointers(item, format!("{here}/{index}"), all)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| pointers(field, format!("{here}/{key}"), all))
        }
        _ => {}
    }
    all.push(here);
}

fn edit(save: &mut Value, stream: &mut Stream) {
    let mut all = Vec::new();
    pointers(save, String::new(), &mut all);
    let pointer = &all[stream.below(all.len() - 1)];
    // What stands under the same key elsewhere is of the right type.
    let alike: Vec<_> =
        all.iter().filter(|other| other.rsplit('/').next() == pointer.rsplit('/').next()).collect();
    let other = save.pointer(alike[stream.below(alike.len())]).unwrap().clone();
    let floats = [
        0.0, -0.5, 0.4999, -1.0, 7.3, 1e-40, 4096.5, -32768.0, 65536.0, 1e9, -1e9, 1e12, 3e38,
        -3e38,
    ];
    let integers =
        [0, 1, 2, 3, 7, 64, 1001, 65535, 1 << 31, u32::MAX.into(), -1, 1 << 60, i64::MAX, i64::MIN];
    let words =
        ["", "tail", "mote", "mote#2", "zombie", "snake", "../x", "busy", "NorthWest", "Won"];
    match save.pointer_mut(pointer).unwrap() {
        value if stream.below(4) == 0 => *value = other,
        Value::Number(number) if number.is_f64() => {
            *number = json!(floats[stream.below(floats.len())]).as_number().unwrap().clone()
        }
        Value::Number(number) => *number = integers[stream.below(integers.len())].into(),
        Value::String(word) => *word = words[stream.below(words.len())].into(),
        Value::Bool(flag) => *flag = !*flag,
        Value::Array(items) if !items.is_empty() => {
            match (stream.below(3), stream.below(items.len())) {
                (0, index) => drop(items.remove(index)),
                (1, index) => items.push(items[index].clone()),
                (_, index) => items.swap(0, index),
            }
        }
        value => *value = Value::Null,
    }
}

fn content(mut save: Value) -> serde_json::Result<Content> {
    fn take<T: serde::de::DeserializeOwned>(save: &mut Value, key: &str) -> serde_json::Result<T> {
        serde_json::from_value(save[key].take())
    }
    let save = &mut save;
    Ok(match save.get("version") {
        Some(_) => Content::Current(take(save, "saved_in")?, take(save, "game")?),
        None => Content::Old(OldSnapshot {
            level: take(save, "level")?,
            additions: take(save, "additions")?,
            state: take(save, "state")?,
        }),
    })
}

#[test]
fn whatever_a_save_holds_it_is_restored_or_refused() {
    let level = Loader::new(MemoryFiles::default().with("everything.ron", LEVEL))
        .level("everything.ron")
        .unwrap();
    let mut migrated = Sim::new(level.clone()).unwrap();
    migrated.restore(&serde_json::from_str(OLD_SAVE).unwrap()).unwrap();
    migrated.tick().unwrap();
    let saves =
        [serde_json::to_value(migrated.save()).unwrap(), serde_json::from_str(OLD_SAVE).unwrap()];
    let (mut restored, mut refused) = (0, 0);
    for seed in 0..std::env::var("SIDLE_EDITS").map_or(1200, |count| count.parse().unwrap()) {
        let mut stream = Stream::new(seed, "saves", 1);
        let mut save = saves[usize::from(seed % 4 == 0)].clone();
        (0..=stream.below(3)).for_each(|_| edit(&mut save, &mut stream));
        let Ok(content) = content(save) else { continue };
        println!("seed {seed}");
        let mut sim = Sim::new(level.clone()).unwrap();
        let before = sim.hash();
        if restore_content(sim.world_mut(), &content).is_err() {
            assert_eq!(sim.hash(), before);
            refused += 1;
            continue;
        }
        restored += 1;
        let saved = sim.save();
        sim.send(Input::SouthEast);
        for _ in 0..12 {
            sim.tick().unwrap();
            assert!(sim.actors().all(|actor| actor.smooth_pose(0.5).is_finite()), "seed {seed}");
        }
        serde_json::from_str::<Snapshot>(&serde_json::to_string(&sim.save()).unwrap()).unwrap();
        sim.restore(&saved).unwrap();
        sim.reload(level.clone()).unwrap();
    }
    println!("{restored} restored, {refused} refused");
    assert!(restored > 100 && refused > 10, "{restored} restored, {refused} refused");
}
