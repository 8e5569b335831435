//! The level that `sidle new --from` writes: every layer, part and class, with a first guess at the walls.

use std::path::Path;

use sidle::format::{ClassContents, LayerContents, MapContents, Source, printable};
use sidle::{Diagnostics, Loader};
use sidle_harness::words;

const SOLID: [&str; 6] = ["wall", "collision", "collid", "solid", "obstacle", "block"];
const SCENERY: [&str; 7] = ["shadow", "top", "bg", "background", "decor", "texture", "paper"];
const PASSABLE: [&str; 5] = ["ladder", "water", "way", "platform", "spike"];

/// The text of a level at `level` that loads. It gives the map as `way`.
pub fn level_text(map: &Path, way: &str, level: &Path) -> Result<String, Diagnostics> {
    let loader = Loader::default();
    let contents = loader.map_contents(map, level)?;
    // The way there may lead through folders that aren't made yet.
    let whole_path = std::path::absolute(map).unwrap_or(map.to_owned());
    let load = |draft: &Draft| {
        loader.level_from(&Source::new(level, draft.text(&whole_path.to_string_lossy()))).map(drop)
    };
    // An actor may stand in what was guessed to be a wall, or have a property that doesn't suit it.
    let mut draft = Draft { contents: &contents, has_walls: true, has_actors: true };
    for (has_walls, has_actors) in [(true, false), (false, false)] {
        if load(&draft).is_ok() {
            return Ok(draft.text(way));
        }
        draft = Draft { has_walls, has_actors, ..draft };
    }
    load(&draft).map(|()| draft.text(way))
}

struct Draft<'a> {
    contents: &'a MapContents,
    has_walls: bool,
    has_actors: bool,
}

/// A line of a list, which is commented out unless it is chosen.
struct Choice {
    entry: String,
    is_chosen: bool,
    note: String,
}

impl Draft<'_> {
    fn text(&self, file: &str) -> String {
        let MapContents { levels, layers, classes } = self.contents;
        let mut import = vec![format!("file: {file:?},")];
        if levels.len() > 1 {
            import.push("// The project's levels. It is the first, unless you pick one.".into());
            import.extend(levels.iter().map(|name| format!("// level: {name:?},")));
        }
        let ladders = Vec::from_iter(self.ladders().map(|name| format!("{name:?}: 'H'")));
        if !layers.is_empty() {
            import.push(
                "// The map's layers and their parts. The walls are a guess from their names."
                    .into(),
            );
            list(&mut import, "walls: [", layers.iter().flat_map(|it| self.walls(it)), "],");
            import
                .push("// Any of them may be another tile instead, such as `\"Mud\": '~'`.".into());
            import.push(match ladders.is_empty() {
                true => "layers: {},".into(),
                false => format!("layers: {{ {} }},", ladders.join(", ")),
            });
        }
        if !classes.is_empty() {
            import.push("// The map's classes. Give each enemy a built-in behaviour, or one from `behaviours/`.".into());
            list(
                &mut import,
                "objects: {",
                classes.iter().map(|it| self.object(it, !ladders.is_empty())),
                "},",
            );
            import.push(
                "// The rest are left out. Name them here instead, to be warned of new ones."
                    .into(),
            );
            import.push("ignore: [\"*\"],".into());
        }
        let import: String = import.iter().map(|line| format!("        {line}\n")).collect();
        let ladder = if ladders.is_empty() { "" } else { ", 'H': (ladder: true)" };
        format!(
            "// The map is read where it is, and never changed. Take the `//` off the lines that you want.\n\
             (\n    import: (\n{import}    ),\n    tiles: {{ '~': (speed: 0.5){ladder} }},\n)\n"
        )
    }

    /// The layers and parts that sound like ladders, which mean a view from the side.
    fn ladders(&self) -> impl Iterator<Item = String> {
        self.contents.layers.iter().flat_map(|layer| {
            let is_ladder = |name: &str| says(name, &["ladder"]);
            let parts = layer.parts.iter().filter(|(part, _)| is_ladder(part));
            match is_ladder(&layer.path) {
                true => vec![layer.path.clone()],
                false => parts.map(|(part, _)| format!("{}:{part}", layer.path)).collect(),
            }
        })
    }

    fn walls(&self, layer: &LayerContents) -> Vec<Choice> {
        let is_solid = |name: &str| says(name, &SOLID) && !says(name, &SCENERY);
        let has_part = |test: &dyn Fn(&str) -> bool| layer.parts.iter().any(|(part, _)| test(part));
        let is_wall: Option<&dyn Fn(&str) -> bool> = if layer.holds_objects {
            None
        } else if has_part(&is_solid) {
            Some(&is_solid)
        } else if has_part(&|part| part == "shapes") {
            Some(&|part| part == "shapes")
        } else if is_solid(&layer.path) && has_part(&|part| says(part, &PASSABLE)) {
            Some(&|part| !says(part, &PASSABLE))
        } else {
            None
        };
        let unit = if layer.holds_objects { "object" } else { "cell" };
        let choice = |name: &str, count, is_chosen| Choice {
            entry: format!("{name:?}"),
            is_chosen: is_chosen && self.has_walls,
            note: words::count(count, unit),
        };
        let whole = choice(&layer.path, layer.count, is_wall.is_none() && is_solid(&layer.path));
        let parts = layer.parts.iter().map(|(part, count)| {
            let is_chosen = is_wall.is_some_and(|is_wall| is_wall(part));
            choice(&format!("{}:{part}", layer.path), *count, is_chosen)
        });
        [whole].into_iter().chain(parts).collect()
    }

    fn object(&self, class: &ClassContents, is_side_view: bool) -> Choice {
        let examples = if says(&class.name, &["player", "hero"]) {
            ["hero", "platformer/runner"]
        } else if class.routes > 0 {
            ["stealth_guard", "platformer/patroller"]
        } else {
            ["hunter", "platformer/chaser"]
        };
        let example = examples[usize::from(is_side_view)];
        let mut note = words::count(class.count, "object");
        if class.routes > 0 {
            note += &format!(", {} with a route", class.routes);
        }
        if !class.properties.is_empty() {
            note += &format!("; {}", printable(&class.properties.join(", ")));
        }
        let behaviour = class.behaviour.as_deref().unwrap_or(example);
        Choice {
            entry: format!("{:?}: (behaviour: {behaviour:?})", class.name),
            is_chosen: class.behaviour.is_some() && self.has_actors,
            note,
        }
    }
}

fn says(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}

/// Adds a list's lines, with their notes in a column.
fn list(lines: &mut Vec<String>, open: &str, choices: impl Iterator<Item = Choice>, close: &str) {
    let line = |Choice { entry, is_chosen, note }| {
        (format!("    {}{entry},", if is_chosen { "" } else { "// " }), note)
    };
    let choices = Vec::from_iter(choices.map(line));
    let width = choices.iter().map(|(line, _)| line.chars().count()).max().unwrap_or(0).min(80);
    lines.push(open.into());
    lines.extend(choices.iter().map(|(line, note)| format!("{line:width$}  // {note}")));
    lines.push(close.into());
}
