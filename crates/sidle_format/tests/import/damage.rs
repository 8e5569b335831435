//! Files that are cut short or garbled load or are refused. None panics.

use sidle_format::Stream;

use crate::tiled::{OLD_JSON, TEMPLATE, TILESET, TMJ, tmx, zlib};
use crate::{classes, ldtk, load, movingai, parts};

#[test]
fn no_damage_to_a_file_panics() {
    const SPLINTERS: [&str; 12] =
        ["", "0", "-1", "4294967295", "1e999", "\"", "é", "<", "/>", "[", "}", "null"];
    let packed = |how, text| {
        format!(
            r#"<layer name="W" width="4" height="2"><data encoding="base64" compression="{how}">{text}</data></layer>"#
        )
    };
    let object = r#"<objectgroup><object type="zombie" x="5" y="5" rotation="3"><polygon points="0,0 9,9"/></object></objectgroup>"#;
    let xml =
        tmx(&[packed("zlib", &*zlib(&[0; 32])), packed("zstd", "KLUv/SAgAwEAAA=="), object.into()]
            .concat());
    let (project, walls) = (ldtk::project(), r#"walls: ["W"]"#);
    let mut random = Stream::new(0, "damage", 0);
    for (files, rest) in [
        (vec![("a.tmx", &*xml)], walls),
        (vec![("a.tmj", TMJ), ("sets/things.tsx", TILESET), ("rat.tj", TEMPLATE)], walls),
        (vec![("a.ldtk", &*project)], r#"walls: ["Fine", "Coarse"]"#),
        (vec![("a.json", OLD_JSON)], r#"walls: ["W:shapes"]"#),
        (vec![("a.json", ldtk::DEFINED)], r#"walls: ["Ground:solid", "Things:Gate"]"#),
        (vec![("a.tmx", &*parts::tiles())], r#"walls: ["G:shapes", "O:shapes"]"#),
        (vec![("a.tmx", &*xml), ("a.tiled-project", classes::PROJECT)], ""),
        (vec![("a.map", movingai::MAP)], ""),
    ] {
        load(&files, rest).unwrap();
        for (index, (_, text)) in files.iter().enumerate() {
            let load_with = |text: &str| {
                let mut files = files.clone();
                files[index].1 = text;
                load(&files, rest).map_err(|errors| errors.to_string())
            };
            for at in 0..text.trim_end().len() {
                assert!(load_with(&text[..at]).is_err(), "half a file loaded:\n{}", &text[..at]);
                let splinter = SPLINTERS[random.below(SPLINTERS.len())];
                drop(load_with(&[&text[..at], splinter, &text[at + 1..]].concat()));
            }
        }
    }
}
