//! Rectangles, spans and the cells that they cover, as the platform motor and its planner both measure them.

use std::ops::Range;

use glam::{DVec2, Vec2};
use sidle_format::Outline;

/// Things this close are touching, and things that overlap by no more are only touching. So no box catches on a seam.
pub(crate) const SKIN: f64 = 1.0 / 1024.0;
/// Far less than any move, and far more than rounding.
pub(crate) const EXACT: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Axis {
    X,
    Y,
}

impl Axis {
    #[inline(always)]
    pub fn of(self, vector: DVec2) -> f64 {
        match self {
            Self::X => vector.x,
            Self::Y => vector.y,
        }
    }

    #[inline(always)]
    pub fn other(self) -> Self {
        match self {
            Self::X => Self::Y,
            Self::Y => Self::X,
        }
    }

    #[inline(always)]
    pub fn vector(self, amount: f64) -> DVec2 {
        match self {
            Self::X => DVec2::new(amount, 0.0),
            Self::Y => DVec2::new(0.0, amount),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub min: DVec2,
    pub max: DVec2,
}

impl Rect {
    /// A box whose position is `at`.
    #[inline]
    pub fn of_box(at: DVec2, size: Vec2) -> Self {
        let (half_width, feet) = (f64::from(size.x) / 2.0, at.y + 0.5);
        Self {
            min: DVec2::new(at.x - half_width, feet - f64::from(size.y)),
            max: DVec2::new(at.x + half_width, feet),
        }
    }

    /// The least that holds an actor.
    #[inline]
    pub fn around(outline: Outline, at: DVec2) -> Self {
        if let Outline::Box(size) = outline {
            return Self::of_box(at, size);
        }
        let centre = at + outline.offset().as_dvec2();
        let half = (outline.half_sides() + outline.radius()).as_dvec2();
        Self { min: centre - half, max: centre + half }
    }

    #[inline]
    pub fn moved(self, by: DVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// With all that it passes over on its way.
    #[inline]
    pub fn swept(self, by: DVec2) -> Self {
        let is_back = by.cmplt(DVec2::ZERO);
        Self {
            min: self.min + DVec2::select(is_back, by, DVec2::ZERO),
            max: self.max + DVec2::select(is_back, DVec2::ZERO, by),
        }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn middle(self) -> DVec2 {
        (self.min + self.max) / 2.0
    }

    /// The side that leads when it moves by `amount`.
    #[inline(always)]
    pub fn face(self, axis: Axis, amount: f64) -> f64 {
        axis.of(if amount < 0.0 { self.min } else { self.max })
    }

    /// The columns or the rows that it overlaps.
    #[inline(always)]
    pub fn lines(self, axis: Axis) -> Range<i32> {
        -last_line(-axis.of(self.min))..last_line(axis.of(self.max)) + 1
    }
}

/// `f64::floor` is a library call on baseline x86-64.
#[inline(always)]
pub(crate) fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub(i32::from(f64::from(whole) > value))
}

/// The nearest whole number, up to a billion. Adding this leaves that in the low bits, where a cast would check its range.
#[inline(always)]
pub(crate) fn nearest(value: f64) -> i32 {
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    (value.clamp(-1e9, 1e9) + ROUNDER).to_bits() as i32
}

/// The last column or row that something overlaps if it ends at `face`.
#[inline(always)]
fn last_line(face: f64) -> i32 {
    nearest(face - SKIN)
}

/// The columns or rows that a face comes up against as it moves by `amount`, nearest first. Each has
/// how far the face goes to meet it, which is backward if it overlaps that by a graze.
#[inline(always)]
pub(crate) fn lines_met(face: f64, amount: f64) -> impl Iterator<Item = (i32, f64)> {
    let sign = if amount < 0.0 { -1 } else { 1 };
    let (face, distance) = (face * f64::from(sign), amount.abs() + EXACT);
    let mut line = last_line(face);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            line += 1;
            let gap = f64::from(line) - 0.5 - face;
            (gap <= distance && amount != 0.0).then(|| (line * sign, gap * f64::from(sign)))
        },
    )
}

/// The places from one x to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn point(x: f64) -> Self {
        Self { low: x, high: x }
    }

    /// From the left side of one column to the right side of another.
    pub fn of_columns(first: i32, last: i32) -> Self {
        Self { low: f64::from(first) - 0.5, high: f64::from(last) + 0.5 }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    /// Down to its middle at the most.
    pub fn shrunk(self, by: f64) -> Self {
        self.grown(-by.min((self.high - self.low) / 2.0))
    }

    pub fn contains(self, x: f64) -> bool {
        self.low <= x && x <= self.high
    }

    pub fn clamp(self, x: f64) -> f64 {
        x.min(self.high).max(self.low)
    }

    /// What the two have in common, which may be one point.
    pub fn common(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high + EXACT).then_some(Self { low, high: high.max(low) })
    }

    /// The part of it that is in `other`, or else the end of that which is nearest.
    pub fn within(self, other: Self) -> Self {
        Self { low: other.clamp(self.low), high: other.clamp(self.high) }
    }
}
