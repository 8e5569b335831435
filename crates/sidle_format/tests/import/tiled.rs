use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use sidle_format::{Compass, Diagnostics, Level};

use crate::{actors, load, refuses, routes, rows, warns};

/// Four cells by two, of ten pixels each.
pub fn tmx(inside: &str) -> String {
    format!(
        "<map orientation=\"orthogonal\" width=\"4\" height=\"2\" tilewidth=\"10\" tileheight=\"10\">\n{inside}\n</map>"
    )
}

pub fn layer(name: &str, cells: &str) -> String {
    format!(
        r#"<layer name="{name}" width="4" height="2"><data encoding="csv">{cells}</data></layer>"#
    )
}

pub fn with_objects(objects: &str, rest: &str) -> Result<Level, Diagnostics> {
    let walls = layer("W", "0,0,0,1,0,0,0,0");
    let map = tmx(&format!("{walls}<objectgroup name=\"O\">\n{objects}</objectgroup>"));
    load(&[("a.tmx", &map)], &format!(r#"walls: ["W"], {rest}"#))
}

pub fn zlib(bytes: &[u8]) -> String {
    let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    BASE64_STANDARD.encode(packer.finish().unwrap())
}

pub const TMJ: &str = r#"{"type": "map", "infinite": true, "tilewidth": 10, "tileheight": 10,
    "tilesets": [{"firstgid": 5, "source": "sets/things.tsx"}],
    "layers": [
        {"type": "tilelayer", "name": "Floor", "chunks": [{"x": -4, "y": -2, "width": 2, "height": 2, "data": [0, 0, 0, 1]}]},
        {"type": "group", "name": "G", "offsetx": 10, "layers": [
            {"type": "tilelayer", "name": "W", "chunks": [{"x": -2, "y": 0, "width": 2, "height": 1, "data": [2147483649, 0]}]}]},
        {"type": "objectgroup", "name": "O", "objects": [
            {"gid": 6, "x": -20, "y": 0},
            {"template": "rat.tj", "x": 0, "y": 10, "properties": [{"name": "facing", "type": "string", "value": "north"}]}]}]}"#;
pub const TILESET: &str = r#"<tileset tilewidth="10" tileheight="10"><image source="gone.png"/>
    <tile id="1" type="ping_pong"><properties><property name="speed" type="int" value="3"/></properties></tile></tileset>"#;
pub const TEMPLATE: &str = r#"{"type": "template", "tileset": {"firstgid": 1, "source": "sets/things.tsx"},
    "object": {"gid": 2, "name": "rat", "properties": [{"name": "speed", "type": "float", "value": 1.5}]}}"#;

#[test]
fn an_infinite_map_is_cut_to_its_tiles_and_actors_which_inherit_from_templates_and_tiles() {
    let files = [("a.tmj", TMJ), ("sets/things.tsx", TILESET), ("rat.tj", TEMPLATE)];
    let level = load(&files, r#"walls: ["W"]"#).unwrap();
    assert_eq!(rows(&level), ["....", "..#."]);
    assert_eq!(actors(&level), ["ping_pong (1, 0) speed=3", "rat (3, 1) speed=1.5"]);
    assert_eq!(level.templates()[1].facing, Compass::North);
    refuses(load(&files[..2], ""), &["a.tmj:9:13", "template", "rat.tj"]);
    refuses(load(&files[..1], ""), &["a.tmj:2:18", "tileset", "things.tsx"]);
}

#[test]
fn walls_are_named_by_layer_group_or_path() {
    let (one, two) = (layer("A", "1,0,0,0,0,0,0,0"), layer("A", "0,1,0,0,0,0,0,0"));
    let old = r#"<layer name="R &amp; D" width="4" height="2"><data><tile/><tile/><tile gid="3"/><tile/><tile/><tile/><tile/><tile/></data></layer>"#;
    let map = tmx(&format!(
        r#"{one}<group name="G">{two}{old}</group><objectgroup name="O"/><imagelayer name="I"/>"#
    ));
    let walls = |list: &str| load(&[("a.tmx", &map)], &format!("walls: [{list:?}]"));
    for (name, row) in [("A", "##.."), ("G", ".##."), ("G/A", ".#.."), ("R & D", "..#.")] {
        assert_eq!(rows(&walls(name).unwrap())[0], row, "{name}");
    }
    refuses(
        walls("B"),
        &["a.ron:1:42", "unknown layer `B`", "`A`, `G` (a group), `A`, `R & D`, `O` (objects)"],
    );
    refuses(walls("I"), &["holds an image"]);
}

#[test]
fn other_layers_may_be_tiles_or_actors_of_the_level() {
    let layers =
        [("W", "1,0,0,0,0,0,0,0"), ("Mud", "1,1,0,0,0,0,0,0"), ("Dots", "0,0,0,0,1,1,0,0")];
    let map = tmx(&layers.map(|(name, cells)| layer(name, cells)).concat());
    let rest = r#"walls: ["W"], layers: { "Mud": '~', "Dots": 'o' }), wrap: true,
        tiles: { '~': (speed: 0.5) }, legend: { 'o': (behaviour: "food") }"#;
    let level = load(&[("a.tmx", &map)], rest).unwrap();
    assert_eq!(rows(&level), ["#~..", "...."]);
    assert_eq!(actors(&level), ["food (0, 1)", "food#2 (1, 1)"]);
    assert!(level.map().wraps());
    refuses(load(&[("a.tmx", &map)], r#"layers: { "Mud": '~' }"#), &["unknown map character '~'"]);
}

#[test]
fn an_object_stands_at_the_middle_of_its_shape() {
    for (object, expected) in [
        (r#"type="food" x="10" y="10" width="10" height="10">"#, "food (1, 1)"),
        (r#"class="Food" x="29" y="1"><point/>"#, "food (2, 0)"),
        (r#"type="food" gid="1" x="10" y="10" width="10" height="10">"#, "food (1, 0)"),
        (
            r#"type="food" gid="1" x="10" y="10" width="10" height="10" rotation="90">"#,
            "food (1, 1)",
        ),
        (r#"type="zombie" x="10" y="7.5" width="5" height="5"><ellipse/>"#, "zombie (0.75, 0.5)"),
        (r#"type="food" x="0" y="0"><polyline points="15,5 25,15"/>"#, "food (1, 0)"),
    ] {
        let level = with_objects(&format!("<object {object}</object>"), "").unwrap();
        assert_eq!(actors(&level), [expected], "{object}");
    }
}

#[test]
fn objects_come_after_listed_actors_and_copies_are_numbered() {
    let copy = |x| format!(r#"<object name="pip" type="food" x="{x}" y="5"/>"#);
    let objects = [copy(5), r#"<object type="Sign" x="-99"/><object/>"#.into(), copy(15)].concat();
    let level = with_objects(&objects, r#"), actors: [(behaviour: "snake", at: (0, 1))]"#).unwrap();
    assert_eq!(actors(&level), ["snake (0, 1)", "pip (0, 0)", "pip#2 (1, 0)"]);
}

#[test]
fn an_object_is_checked_as_a_listed_actor_is() {
    let rat = |at: &str, property: &str| {
        with_objects(
            &format!(
                r#"<object id="7" name="rat" type="ping_pong" {at}><properties><property {property}/></properties></object>"#
            ),
            "",
        )
    };
    let (note, place) = (r#"name="note" value="hi""#, "a.tmx:3:1: error: object `rat` (id 7): ");
    assert_eq!(actors(&rat("", r#"name="speed" value=" 2 ""#).unwrap()), ["rat (0, 0) speed=2"]);
    refuses(rat(r#"x="35""#, note), &[place, "starts in the wall at (3, 0)", "move it in Tiled"]);
    refuses(rat(r#"x="45""#, note), &[place, "outside the map", "in Tiled"]);
    refuses(rat(r#"x="1e300""#, note), &[place, "outside the map"]);
    refuses(rat("", r#"name="speed" type="int" value="99""#), &[place, "out of range"]);
    refuses(rat("", r#"name="speed" value="fast""#), &[place, "must be a number"]);
    refuses(rat("", r#"name="speed" type="float" value="NaN""#), &[place, "must be a number"]);
    refuses(rat("", r#"name="state" value="lost""#), &[place, "unknown state `lost`"]);
    refuses(rat("", r#"name="facing" value="Nort""#), &[place, "did you mean `North`?"]);
}

#[test]
fn what_is_not_a_square_grid_within_the_limits_is_refused_by_name() {
    let map = |text: String| load(&[("a.tmx", &text)], "");
    refuses(map(tmx("").replace("orthogonal", "staggered")), &["staggered"]);
    refuses(map(tmx("").replace("\"4\"", "\"5000\"")), &["5000 × 2", "limit is 4096"]);
    refuses(map(tmx(&layer("W", "1,1"))), &["layer `W`", "has 2 cells"]);
    refuses(map(tmx(&"<group>".repeat(100_000))), &["deeper than the limit"]);
    let packed =
        layer("W", &zlib(&vec![0; 1 << 20])).replace("\"csv\"", r#""base64" compression="zlib""#);
    refuses(map(tmx(&packed)), &["more than the 8 cells"]);
    let far = TMJ.replace("\"x\": -4", "\"x\": -2147483648");
    refuses(
        load(&[("a.tmj", &far), ("sets/things.tsx", TILESET), ("rat.tj", TEMPLATE)], ""),
        &["limit is 4096"],
    );
}

#[test]
fn a_property_that_is_written_as_text_keeps_its_escaped_characters() {
    let rat = |name: &str, text: &str| {
        let property =
            format!(r#"<properties><property name="{name}">{text}</property></properties>"#);
        with_objects(&format!(r#"<object type="ping_pong">{property}</object>"#), "")
    };
    assert_eq!(actors(&rat("speed", "1&#46;5").unwrap()), ["ping_pong (0, 0) speed=1.5"]);
    refuses(rat("state", "a &amp; b&odd;"), &["unknown state `a & b&odd;`"]);
}

#[test]
fn an_infinite_map_holds_a_route_that_leaves_its_tiles() {
    let guard =
        r#"<object type="stealth_guard" x="5" y="5"><polyline points="0,0 20,0 -10,10"/></object>"#;
    let map =
        tmx(&format!("<objectgroup>{guard}</objectgroup>")).replace("<map", r#"<map infinite="1""#);
    let level = load(&[("a.tmx", &map)], "").unwrap();
    assert_eq!(rows(&level), ["....", "...."]);
    let route = level.templates()[0].route.iter().map(ToString::to_string);
    assert_eq!(Vec::from_iter(route), ["(1, 0)", "(3, 0)", "(0, 1)"]);
}

#[test]
fn objects_cannot_multiply_a_template_beyond_the_size_of_a_file() {
    let note = format!(r#"<property name="note" value="{}"/>"#, "x".repeat(1 << 20));
    let template = format!("<template><object><properties>{note}</properties></object></template>");
    let objects = "<object template=\"big.tx\"/>\n".repeat(300);
    let map = tmx(&format!("<objectgroup>\n{objects}</objectgroup>"));
    // The first is on line 3, and the 256th is one too many.
    refuses(
        load(&[("a.tmx", &map), ("big.tx", &template)], ""),
        &["a.tmx:258:1", "limit is 256 MB"],
    );
}

#[test]
fn a_sprite_stands_where_its_feet_are_drawn() {
    for (tileset, object, expected) in [
        (r#"tileheight="30">"#, r#"x="10" y="20" width="10" height="30""#, "food (1, 1)"),
        (r#"tileheight="30">"#, r#"x="10" y="20""#, "food (1, 1)"),
        (r#"tileheight="30" objectalignment="top">"#, r#"x="15" y="-10""#, "food (1, 1)"),
        // Lying down, it is no taller than a tile.
        (r#"tileheight="30">"#, r#"x="0" y="0" rotation="90""#, "food (1, 0)"),
        (r#"tileheight="10"><tileoffset x="-10" y="10"/>"#, r#"x="30" y="10""#, "food (2, 1)"),
        // The offset grows with the sprite.
        (
            r#"tileheight="10"><tileoffset x="-5" y="5"/>"#,
            r#"x="25" y="10" width="20" height="20""#,
            "food (2, 1)",
        ),
        (
            r#"tileheight="90"><tile id="0"><image width="30" height="10"/></tile>"#,
            r#"y="10""#,
            "food (1, 0)",
        ),
    ] {
        let map = tmx(&format!(
            r#"<tileset firstgid="1" tilewidth="10" {tileset}</tileset>
            <objectgroup><object type="food" gid="1" {object}/></objectgroup>"#
        ));
        assert_eq!(
            actors(&load(&[("a.tmx", &map)], "").unwrap()),
            [expected],
            "{tileset} {object}"
        );
    }
    let area = r#"<object type="food" y="-10" width="10" height="30"/>"#;
    assert_eq!(actors(&with_objects(area, "").unwrap()), ["food (0, 0)"]);
}

#[test]
fn a_route_is_the_line_that_a_property_refers_to() {
    let guard = |properties: &[&str]| {
        let properties: String = properties.iter().map(|it| format!("<property {it}/>")).collect();
        let objects = format!(
            r#"<object type="stealth_guard" x="5" y="5"><properties>{properties}</properties></object>
            <object id="2" name="beat" x="5" y="15"><polyline points="0,0 20,0"/></object>
            <object id="3" x="15" y="5"><polygon points="0,0 10,0 10,10"/></object><object id="4"/>"#
        );
        with_objects(&objects, r#"), routes: { "far": [(3, 1)] }"#).unwrap()
    };
    let [two, three, door] = [("beat", 2), ("Route", 3), ("door", 4)]
        .map(|(name, id)| format!(r#"name="{name}" type="object" value="{id}""#));
    for (properties, route, warning) in [
        (&[&*two, &door][..], "(0, 1) (2, 1)", &[][..]),
        (&[&two, &three], "(1, 0) (2, 0) (2, 1)", &[]),
        (&[r#"name="route" value="beat""#], "(0, 1) (2, 1)", &[]),
        (&[r#"name="route" value="far""#], "(3, 1)", &[]),
        (&[&two, &three.replace("Route", "way")], "", &["both `beat` and `way`", "in Tiled"]),
        (&[&door.replace("door", "route")], "", &["object 4", "no such line"]),
    ] {
        let level = guard(properties);
        assert_eq!(actors(&level), ["stealth_guard (0, 0)"]);
        assert_eq!(routes(&level), [route], "{properties:?}");
        warns(&level, warning);
    }
}

pub const OLD_JSON: &str = r#"{"version": 1, "width": 3, "height": 1, "tilewidth": 10, "tileheight": 10, "properties": {},
    "tilesets": [{"firstgid": 1, "tilewidth": 10, "tileheight": 10,
        "tileproperties": {"0": {"collides": true}}, "tilepropertytypes": {"0": {"collides": "bool"}},
        "tiles": {"1": {"type": "bush", "objectgroup": {"objects": [{"width": 10, "height": 10, "ellipse": true}]}}}}],
    "layers": [
        {"type": "tilelayer", "name": "W", "x": 0, "y": 0, "width": 3, "height": 1, "data": [1, 2, 3]},
        {"type": "objectgroup", "objects": [{"type": "ping_pong", "x": 25, "y": 5,
            "properties": {"speed": 2, "facing": "West"}, "propertytypes": {"speed": "int", "facing": "string"}}]}]}"#;

#[test]
fn json_from_before_tiled_1_2_loads() {
    let untyped = OLD_JSON.replace("types\"", "notes\"");
    let all_text = untyped
        .replace("{\"collides\": true", "{\"collides\": \"true\"")
        .replace(": 2,", ": \"2\",");
    for text in [OLD_JSON, &untyped, &all_text] {
        for (part, row) in [("collides", "#.."), ("bush", ".#."), ("shapes", ".#.")] {
            let level = load(&[("a.json", text)], &format!(r#"walls: ["W:{part}"]"#)).unwrap();
            assert_eq!(rows(&level), [row]);
            assert_eq!(actors(&level), ["ping_pong (2, 0) speed=2"]);
            assert_eq!(level.templates()[0].facing, Compass::West);
        }
    }
}

#[test]
fn a_box_stands_on_the_bottom_of_its_object() {
    for (object, expected) in [
        (r#"x="10" y="14" width="10" height="6""#, "(1, 1)"),
        (r#"x="10" y="-5" width="10" height="25""#, "(1, 1)"),
        (r#"gid="1" x="10" y="21" width="10" height="10""#, "(1, 1)"),
        (r#"gid="1" x="10" y="15" width="10" height="10""#, "(1, 0.5)"),
        (r#"x="15" y="20""#, "(1, 1)"),
        (r#"x="15" y="17""#, "(1, 1)"),
    ] {
        let level =
            with_objects(&format!(r#"<object name="w" type="platformer/walker" {object}/>"#), "");
        assert_eq!(actors(&level.unwrap()), [format!("w {expected}")], "{object}");
    }
}
