//! The colours and characters of things whose files don't say.

use sidle::format::{Behaviour, Catalog, Color, State, Tile};
use sidle::{ActorView, TagSet};

pub(crate) const FLOOR: Color = Color([36, 36, 42]);
pub(crate) const WHITE: Color = Color([255; 3]);
pub(crate) const BLACK: Color = Color([0; 3]);
const WALL: Color = Color([78, 80, 120]);
const SKY: Color = Color([24, 34, 56]);
const EARTH: Color = Color([98, 76, 62]);
pub(crate) const TURF: Color = Color([104, 160, 84]);
pub(crate) const TIMBER: Color = Color([196, 156, 96]);
const HIGH: Color = Color([150, 150, 150]);
const PLAYER: Color = Color([95, 215, 95]);
const ENEMIES: [Color; 8] = [
    Color([255, 95, 95]),
    Color([95, 175, 255]),
    Color([255, 175, 95]),
    Color([215, 135, 255]),
    Color([95, 215, 215]),
    Color([255, 135, 175]),
    Color([175, 175, 255]),
    Color([215, 175, 135]),
];
const OTHERS: [Color; 3] = [Color([255, 215, 0]), Color([255, 255, 175]), Color([215, 215, 95])];
const GROUNDS: [Color; 5] = [
    Color([0, 55, 95]),
    Color([95, 55, 0]),
    Color([0, 85, 40]),
    Color([85, 0, 85]),
    Color([0, 95, 95]),
];

/// How to draw an actor: its `look`, with what that leaves out chosen by its tags and its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Appearance {
    /// Its character.
    pub glyph: char,
    /// Its colour.
    pub color: Color,
}

impl Appearance {
    /// How an actor looks in the state that it is in.
    pub fn of(actor: ActorView, catalog: &Catalog) -> Self {
        Self::in_state(actor.behaviour(), actor.state(), catalog)
    }

    /// How the actors of the named behaviour look as they start, if the level has it.
    pub fn of_behaviour(name: &str, catalog: &Catalog) -> Option<Self> {
        let behaviour = &catalog[catalog.behaviour_named(name)?];
        Some(Self::in_state(behaviour, behaviour.states.first()?, catalog))
    }

    fn in_state(behaviour: &Behaviour, state: &State, catalog: &Catalog) -> Self {
        let index = catalog.behaviour_named(&behaviour.name).unwrap_or_default().index();
        let initial = behaviour.name.rsplit('/').next().and_then(|name| name.chars().next());
        let initial = initial.unwrap_or('?');
        let (glyph, color) = if state.tags.meets(TagSet::PLAYER) {
            ('@', PLAYER)
        } else if state.tags.meets(TagSet::ENEMY) {
            (initial.to_ascii_uppercase(), ENEMIES[index % ENEMIES.len()])
        } else {
            (if behaviour.has_a_front() { initial } else { '*' }, OTHERS[index % OTHERS.len()])
        };
        Self { glyph: state.look.glyph.unwrap_or(glyph), color: state.look.color.unwrap_or(color) }
    }
}

/// Tags give a tile its hue, and it is paler the higher it is.
pub(crate) fn tile_color(tile: &Tile) -> Color {
    let own_tag = tile.tags.without(TagSet::WALL).indexes().next();
    let ground = match own_tag {
        Some(tag) if tile.tags.meets(TagSet::WALL) => mix(WALL, ENEMIES[tag % ENEMIES.len()], 0.3),
        Some(tag) => GROUNDS[tag % GROUNDS.len()],
        None if tile.tags.meets(TagSet::WALL) => WALL,
        None if tile.speed != Tile::FLOOR.speed => GROUNDS[1],
        None => FLOOR,
    };
    let share = tile.height.abs() / (tile.height.abs() + 2.0);
    mix(ground, if tile.height < 0.0 { BLACK } else { HIGH }, share)
}

/// From the side, open floor is sky, which shows round a ladder and under a platform too.
pub(crate) fn side_color(tile: &Tile) -> Color {
    match tile_color(tile) {
        _ if tile.ladder || tile.one_way => SKY,
        FLOOR => SKY,
        WALL => EARTH,
        other => other,
    }
}

/// `share` of the way from one colour to another.
pub(crate) fn mix(from: Color, to: Color, share: f32) -> Color {
    let channel =
        |index: usize| f32::from(from.0[index]) * (1.0 - share) + f32::from(to.0[index]) * share;
    Color([0, 1, 2].map(|index| channel(index).round() as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn walls_with_other_tags_look_unlike_one_another() {
        let walls = [TagSet::NONE, TagSet::bit(4), TagSet::bit(5)]
            .map(|tag| Tile { tags: TagSet::WALL | tag, ..Tile::WALL });
        for color in [tile_color, side_color] {
            let [plain, brick, stone] = walls.each_ref().map(color);
            assert!(plain != brick && brick != stone && stone != plain);
        }
    }
}
