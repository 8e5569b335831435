//! Finds what each box met in a tick, by the true shapes, from where everything was and where it is.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::{DVec2, Vec2};
use sidle_format::{Outline, TagSet};

use super::broad_phase::BroadPhase;
use super::figures::{Figure, Figures};
use super::vicinity::Vicinity;
use crate::compile::Library;
use crate::model::{Contact, Contacts};
use crate::world::side_view::geometry::SKIN;

#[derive(SystemParam)]
pub(crate) struct BoxTouches<'w, 's> {
    library: Res<'w, Library>,
    contacts: ResMut<'w, Contacts>,
    figures: Figures<'w, 's>,
    scratch: Local<'s, Scratch>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    figures: Vec<Figure>,
    others: Vec<Figure>,
    broad_phase: BroadPhase,
}

impl BoxTouches<'_, '_> {
    pub fn find(mut self) {
        let Scratch { figures, others, broad_phase } = &mut *self.scratch;
        figures.clear();
        self.figures.boxes(&self.library, figures);
        if !figures.is_sorted_by_key(|figure| figure.id) {
            figures.sort_unstable_by_key(|figure| figure.id);
        }
        let boxes = figures.len() as u32;
        let tags: TagSet = figures.iter().map(|figure| figure.tags).collect();
        let partners: TagSet = figures.iter().map(|figure| figure.partners).collect();
        let wanted = |theirs: TagSet, _, their_partners: TagSet| {
            theirs.meets(partners) || their_partners.meets(tags)
        };
        let near = || Some(Vicinity::of(figures.iter().map(|it| it.swept().grown(0.5))));
        others.clear();
        self.figures.others(&self.library, wanted, near, others);
        figures.append(others);
        // The others' meetings with one another are their own motors' to find.
        let concerns = |(figure, index): (&Figure, u32)| {
            (figure.tags, if index < boxes { figure.partners } else { figure.partners & tags })
        };
        if !broad_phase.sort(figures.iter().zip(0..).map(concerns)) {
            return;
        }
        broad_phase.pairs(figures.iter().map(|it| it.swept().grown(SKIN)), |one, other| {
            let [a, b] = [one, other].map(|index| &figures[index as usize]);
            if one.min(other) < boxes && have_met(a, b) {
                self.contacts.found.push(Contact::Pair(a.part, b.part));
            }
        });
    }
}

/// Those that block one another touch while they rest together. Others have to overlap.
fn have_met(a: &Figure, b: &Figure) -> bool {
    let (start, end) = (a.from - b.from, a.to - b.to);
    let gap =
        |offset: DVec2| f64::from(a.outline.separation(offset.as_vec2(), b.outline, Vec2::ZERO));
    let blocks = a.blocked_by.meets(b.tags) || b.blocked_by.meets(a.tags);
    // Positions are rounded to less than the motor knows them by.
    let rounding = f64::from(f32::EPSILON) * a.to.abs().max_element();
    (blocks && gap(end) <= SKIN + rounding)
        || least_gap(a.outline, b.outline, start, end, gap) < -SKIN - rounding
}

/// The gap is convex along a straight way, and least at an end, level with a middle, or abreast of a corner.
fn least_gap(a: Outline, b: Outline, start: DVec2, end: DVec2, gap: impl Fn(DVec2) -> f64) -> f64 {
    let way = end - start;
    if way == DVec2::ZERO {
        return gap(end);
    }
    let from = start + (a.offset() - b.offset()).as_dvec2();
    let half = (a.half_sides() + b.half_sides()).as_dvec2();
    let signs = [DVec2::ONE, DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0)];
    let abreast = signs.map(|sign| (sign * half - from).dot(way) / way.length_squared());
    // Within the rectangle it is least where the way crosses a middle line, or the diagonal from a corner.
    let diagonals = signs.map(|sign| (sign * half - from).perp_dot(sign) / way.perp_dot(sign));
    let times =
        [0.0, 1.0, -from.x / way.x, -from.y / way.y].into_iter().chain(abreast).chain(diagonals);
    times
        .filter(|time| (0.0..=1.0).contains(time))
        .map(|time| gap(start + way * time))
        .fold(f64::MAX, f64::min)
}
