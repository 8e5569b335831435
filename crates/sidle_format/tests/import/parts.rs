//! Parts of Tiled's layers, and object layers as walls.

use sidle_format::Stream;

use crate::tiled::{layer, tmx};
use crate::{actors, load, refuses, rows, warns};

/// A tile of each sort, and the first again flipped.
pub fn tiles() -> String {
    let shaped = |id, shape| {
        format!(r#"<tile id="{id}"><objectgroup><object {shape}</object></objectgroup></tile>"#)
    };
    let flag = |id, value| {
        format!(
            r#"<tile id="{id}"><properties><property name="collides" type="bool" value="{value}"/></properties></tile>"#
        )
    };
    let tiles = [
        r#"<tile id="0" class="Deep Water"/>"#.into(),
        flag(1, true),
        flag(2, false),
        shaped(3, r#"x="1" y="1" width="8" height="8">"#),
        shaped(4, r#"width="4" height="10">"#),
        shaped(5, r#"y="10"><polygon points="0,0 10,-10 10,0"/>"#),
        shaped(6, r#"width="10" height="5">"#),
    ];
    tmx(&format!(
        r#"<tileset firstgid="11" tilewidth="10" tileheight="10">{}</tileset>{}
        <objectgroup name="O"><object gid="15" y="10" width="20" height="10"/><object gid="2147483663" y="20" width="40" height="10"/></objectgroup>"#,
        tiles.concat(),
        layer("G", "11,12,13,14, 15,16,17,2147483659")
    ))
}

#[test]
fn tiles_are_picked_by_class_property_or_collision_shape() {
    let walls = |name: &str| load(&[("a.tmx", &tiles())], &format!("walls: [{name:?}]"));
    for (name, expected) in [
        ("G:deep_water", ["#...", "...#"]),
        ("G:collides", [".#..", "...."]),
        // A slope and a slab have the centre on their edge.
        ("G:shapes", ["...#", ".##."]),
        ("O", ["##..", "####"]),
        // Stretched, and the second is flipped.
        ("O:shapes", ["#...", "..##"]),
    ] {
        assert_eq!(rows(&walls(name).unwrap()), expected, "{name}");
    }
    refuses(walls("G:colides"), &["a.ron:1:42", "did you mean `collides`?"]);
    refuses(walls("H:shapes"), &["unknown layer `H`"]);
}

#[test]
fn a_layer_with_no_parts_says_what_to_do_in_tiled() {
    let map = tmx(&layer("a:b", "1,0,0,0,0,0,0,0"));
    let walls = |name: &str| load(&[("a.tmx", &map)], &format!("walls: [{name:?}]"));
    assert_eq!(rows(&walls("a:b").unwrap())[0], "#...");
    refuses(walls("a:b:wall"), &["in Tiled, open the tileset"]);
    refuses(walls("a:b:shapes"), &["Tile Collision Editor"]);
}

#[test]
fn a_tall_tile_is_solid_if_its_shape_covers_its_cell() {
    let tree = r#"<tileset firstgid="1" tilewidth="10" tileheight="30"><tile id="0"><objectgroup>
        <object x="3" y="22" width="4" height="8"/></objectgroup></tile></tileset>"#;
    let map = tmx(&format!("{tree}{}", layer("G", "0,0,0,0,0,1,0,0")));
    assert_eq!(
        rows(&load(&[("a.tmx", &map)], r#"walls: ["G:shapes"]"#).unwrap()),
        ["....", ".#.."]
    );
}

fn with_shapes(objects: &str, rest: &str) -> sidle_format::Level {
    let map = tmx(&format!(r#"<objectgroup name="O">{objects}</objectgroup>"#));
    load(&[("a.tmx", &map)], rest).unwrap()
}

#[test]
fn shapes_cover_the_cells_whose_centres_they_hold() {
    for (object, expected) in [
        (r#"width="40" height="10">"#, ["####", "...."]),
        (r#"x="5" y="5" width="10" height="10">"#, ["#...", "...."]),
        (r#"x="-90" y="6" width="106" height="90">"#, ["....", "##.."]),
        (r#"x="20" width="20" height="10" rotation="90">"#, [".#..", ".#.."]),
        (r#"y="-5" width="40" height="21"><ellipse/>"#, ["####", ".##."]),
        (r#"x="2" width="36" height="20"><ellipse/>"#, ["####", "####"]),
        (r#"x="4" width="32" height="20"><ellipse/>"#, [".##.", ".##."]),
        (r#"x="4" width="36" height="20"><capsule/>"#, [".###", ".###"]),
        (r#"><polygon points="0,0 40,0 40,20 30,20 30,10 10,10 10,20 0,20"/>"#, ["####", "#..#"]),
        (r#"><polyline points="0,0 24,0 0,24 0,0"/>"#, ["##..", "#..."]),
    ] {
        let level = with_shapes(&format!("<object {object}</object>"), r#"walls: ["O"]"#);
        assert_eq!(rows(&level), expected, "{object}");
    }
    let lines = r#"<object><polyline points="0,0 40,0 40,20"/></object><object width="40" height="20"><text>Hi</text></object>"#;
    let level = with_shapes(lines, r#"walls: ["O"]"#);
    assert_eq!(rows(&level), ["....", "...."]);
    warns(&level, &["hold no cell's centre", "in Tiled"]);
}

#[test]
fn turned_rectangles_and_ellipses_agree_with_a_test_of_each_centre() {
    let mut random = Stream::new(0, "shapes", 0);
    for _ in 0..300 {
        let [x, y, width, height, degrees] =
            [120, 120, 80, 80, 360].map(|most| random.below(most * 10) as f64 / 10.0 + 0.037);
        let is_round = random.below(2) == 0;
        let map = format!(
            r#"<map width="12" height="12" tilewidth="10" tileheight="10"><objectgroup name="O">
            <object x="{x}" y="{y}" width="{width}" height="{height}" rotation="{degrees}">{}</object></objectgroup></map>"#,
            if is_round { "<ellipse/>" } else { "" }
        );
        let (sin, cos) = libm::sincos(degrees.to_radians());
        let glyph = |column: i32, row: i32| {
            let (dx, dy) = (f64::from(column * 10 + 5) - x, f64::from(row * 10 + 5) - y);
            let u = (dx * cos + dy * sin) / width * 2.0 - 1.0;
            let v = (dy * cos - dx * sin) / height * 2.0 - 1.0;
            let reach = if is_round { u * u + v * v } else { u.abs().max(v.abs()) };
            if reach < 1.0 { '#' } else { '.' }
        };
        let row = |row| String::from_iter((0..12).map(|column| glyph(column, row)));
        let level = load(&[("a.tmx", &map)], r#"walls: ["O"]"#).unwrap();
        assert_eq!(rows(&level), Vec::from_iter((0..12).map(row)), "{map}");
    }
}

#[test]
fn an_object_is_ground_or_an_actor_and_not_both() {
    let objects = r#"<object type="Solid" width="10" height="10"/><object type="boulder" x="10" width="10" height="10"/>
        <object type="food" x="20" y="10" width="20" height="10"/>"#;
    let rest =
        r#"walls: ["O:Solid"], layers: { "O:food": 'o' }), legend: { 'o': (behaviour: "food") }"#;
    let level = with_shapes(objects, rest);
    assert_eq!(rows(&level), ["#...", "...."]);
    assert_eq!(actors(&level), ["boulder (1, 0)", "food (2, 1)", "food#2 (3, 1)"]);
    warns(&level, &[]);

    let level = with_shapes(objects, r#"walls: ["O"]"#);
    assert_eq!(rows(&level), ["#...", "...."]);
    assert_eq!(actors(&level), ["boulder (1, 0)", "food (3, 1)"]);
    warns(&level, &[]);
}

#[test]
fn a_group_means_its_objects_only_if_it_has_no_tiles() {
    let objects = r#"<objectgroup name="O"><object x="10" width="10" height="10"/></objectgroup>"#;
    let tiles = layer("W", "1,0,0,0,0,0,0,0");
    for (inside, row) in [(format!("{tiles}{objects}"), "#..."), (objects.into(), ".#..")] {
        let map = tmx(&format!(r#"<group name="G">{inside}</group>"#));
        assert_eq!(rows(&load(&[("a.tmx", &map)], r#"walls: ["G"]"#).unwrap())[0], row);
    }
}

#[test]
fn an_infinite_map_holds_the_shapes_that_are_used_within_the_limits() {
    let map = |shapes: &str| {
        let map = tmx(&format!(r#"<objectgroup name="O">{shapes}</objectgroup>"#));
        load(&[("a.tmx", &map.replace("<map", r#"<map infinite="1""#))], r#"walls: ["O"]"#)
    };
    let two = r#"<object x="-20" y="-10" width="20" height="10"/><object width="10" height="10"/>"#;
    assert_eq!(rows(&map(two).unwrap()), ["##.", "..#"]);
    refuses(map(&r#"<object width="40000" height="40000"/>"#.repeat(20)), &["too many shapes"]);
}
