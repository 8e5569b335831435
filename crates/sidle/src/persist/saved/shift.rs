//! Finds where rows and columns were added to a map, or taken out, so that a game can move with them.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashSet;
use sidle_format::{Level, Map, cell_of};

use super::form::*;

impl MapOutline {
    pub fn of(map: &Map) -> Self {
        let glyphs: Vec<_> = map.kinds().iter().map(|tile| u32::from(tile.glyph)).collect();
        let mix = |sum: u32, kind: u16| {
            sum.wrapping_mul(0x0100_0193).wrapping_add(glyphs[usize::from(kind)])
        };
        let mut columns = vec![0; map.size().x as usize];
        let mut rows = Vec::new();
        for row in map.cells().chunks(columns.len().max(1)) {
            columns.iter_mut().zip(row).for_each(|(sum, &kind)| *sum = mix(*sum, kind));
            rows.push(row.iter().copied().fold(0, mix));
        }
        Self { columns, rows }
    }

    pub fn size(&self) -> IVec2 {
        IVec2::new(self.columns.len() as i32, self.rows.len() as i32)
    }
}

/// For columns, and for rows.
pub(super) struct Shift([AxisShift; 2]);

/// The lines from `first` on have moved `by` so many.
#[derive(Clone, Copy)]
struct AxisShift {
    first: i32,
    by: i32,
}

/// Something to know a line by: its tiles, or a behaviour that starts on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Landmark<'a> {
    Tiles(u32),
    Start(&'a str),
}

type Landmarks<'a> = FxHashSet<(Landmark<'a>, i32)>;

fn landmarks<'a>(
    map: &MapOutline,
    starts: impl Iterator<Item = (&'a str, Vec2)>,
    axis: usize,
) -> Landmarks<'a> {
    let tiles =
        [&map.columns, &map.rows][axis].iter().map(|&checksum| Landmark::Tiles(checksum)).zip(0..);
    tiles
        .chain(starts.map(|(behaviour, at)| (Landmark::Start(behaviour), cell_of(at)[axis])))
        .collect()
}

impl Shift {
    pub const NONE: Self = Self([AxisShift::NONE; 2]);

    pub fn between(saved: &SavedGame, level: &Level) -> Self {
        let (before, after) = (saved.map.size(), level.map().size());
        // A host that gives a map keeps its own coordinates.
        if before == after || before == IVec2::ZERO || level.has_other_map() {
            return Self::NONE;
        }
        let old = saved.actors.iter().filter_map(|actor| match actor.origin {
            Origin::Placed { entry, scattered: false } => {
                Some((&*saved.entries[entry as usize].behaviour, actor.home))
            }
            _ => None,
        });
        let new = level
            .starts()
            .iter()
            .map(|start| (&*level.catalog()[level.behaviour_of(start)].name, start.at));
        let map = MapOutline::of(level.map());
        Self([0, 1].map(|axis| {
            let (old, new) =
                (landmarks(&saved.map, old.clone(), axis), landmarks(&map, new.clone(), axis));
            AxisShift::likeliest(&old, &new, before[axis], after[axis] - before[axis])
        }))
    }

    pub fn apply(&self, mut point: Vec2) -> Vec2 {
        for (axis, AxisShift { first, by }) in self.0.into_iter().enumerate() {
            if by != 0 && cell_of(point)[axis] >= first {
                point[axis] += by as f32;
            }
        }
        point
    }
}

impl AxisShift {
    const NONE: Self = Self { first: i32::MIN, by: 0 };
    /// A border that is added on both sides is looked for up to this thick.
    const THICKEST: i32 = 64;

    /// The one that puts the most landmarks where they now are, given that there were so many `lines`.
    fn likeliest(old: &Landmarks, new: &Landmarks, lines: i32, growth: i32) -> Self {
        let found_on_each_line = |by: i32| {
            let mut found = vec![0_usize; lines as usize];
            for &(landmark, line) in old.iter().filter(|(_, line)| (0..lines).contains(line)) {
                found[line as usize] += usize::from(new.contains(&(landmark, line + by)));
            }
            found
        };
        let (stayed, moved) = (found_on_each_line(0), found_on_each_line(growth));
        let mut best = (stayed.iter().sum(), Self::NONE);
        let mut consider =
            |score: usize, shift: Self| best = if score > best.0 { (score, shift) } else { best };
        // Everything by the same, perhaps with a border on both sides.
        for by in
            (1..growth.abs().min(Self::THICKEST)).map(|by| by * growth.signum()).chain([growth])
        {
            consider(found_on_each_line(by).iter().sum(), Self { by, ..Self::NONE });
        }
        // All in one place. Lines that were taken out are found nowhere.
        let gone = (-growth).max(0) as usize;
        let mut score: usize = stayed.iter().rev().skip(gone).sum();
        for line in (gone..lines as usize).rev() {
            score = score + moved[line] - stayed[line - gone];
            consider(score, Self { first: line as i32, by: growth });
        }
        best.1
    }
}
