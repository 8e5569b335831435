use crate::{actors, load, refuses, rows};

pub const MAP: &str = "type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.GS@\r\nOTW.\r\n\r\n";

#[test]
fn terrain_is_floor_or_wall_unless_the_level_says_otherwise() {
    assert_eq!(rows(&load(&[("a.map", MAP)], "").unwrap()), ["...#", "###."]);
    let rest = r#"), tiles: { 'S': (speed: 0.5) }, legend: { 'G': (behaviour: "food") }"#;
    let level = load(&[("a.map", MAP)], rest).unwrap();
    assert_eq!(rows(&level), ["..S#", "###."]);
    assert_eq!(actors(&level), ["food (1, 0)"]);
}

#[test]
fn a_map_that_disagrees_with_its_header_is_refused() {
    let changed = |from, to| load(&[("a.map", &MAP.replace(from, to))], "");
    refuses(changed("height 2", "height 3"), &["a.map:7:1", "0 cells long"]);
    refuses(changed("height 2", "height 1"), &["a.map:6:1", "one too many"]);
    refuses(changed("OTW.\r\n\r\n", ""), &["ends after 1 of its 2 rows"]);
    refuses(changed("width 4", "width 99999999999"), &["limit is 4096"]);
    refuses(changed("T", "?"), &["a.map:6:2", "unknown map character '?'"]);
    refuses(changed("width", "wide"), &["a.map:3:1", "header"]);
    refuses(load(&[("a.map", MAP)], r#"walls: ["x"]"#), &["no layers"]);
}
