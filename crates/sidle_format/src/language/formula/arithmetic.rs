//! What each operator and function gives.
//!
//! Invariant: only `+ - * /` and `sqrt` are used, so the bits are the same everywhere, and finite
//! numbers give finite numbers. Whatever compares or cuts a number takes it to nine places, so that
//! `0.1 * 3 == 0.3` and `floor(0.3 / 0.1)` is 3. There are no branches, so that loops vectorise.

use crate::Number;

/// Half of the ninth place. Numbers that are nearer than this are equal.
const SLACK: f64 = 0.5e-9;
/// Products and quotients are held to this, so that no sum of them overflows.
const LARGEST: f64 = 1e100;
/// Adding this to a number under [`WHOLE`] rounds off its fraction.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
const WHOLE: f64 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Function {
    Negate,
    Abs,
    Floor,
    Round,
    Sqrt,
    Sin,
    Cos,
}

impl Operator {
    /// Replaces each of `left` with the result for it and the next of `right`.
    #[inline(always)]
    pub fn apply(self, left: &mut [f64], right: impl Iterator<Item = f64>) {
        #[inline(always)]
        fn each(left: &mut [f64], right: impl Iterator<Item = f64>, of: impl Fn(f64, f64) -> f64) {
            left.iter_mut().zip(right).for_each(|(a, b)| *a = of(*a, b));
        }
        match self {
            Self::Add => each(left, right, |a, b| a + b),
            Self::Subtract => each(left, right, |a, b| a - b),
            Self::Multiply => each(left, right, |a, b| within(a * b, LARGEST)),
            Self::Divide => each(left, right, divide),
            Self::Remainder => each(left, right, remainder),
            Self::Less => each(left, right, |a, b| truth(a - b <= -SLACK)),
            Self::AtMost => each(left, right, |a, b| truth(a - b < SLACK)),
            Self::Greater => each(left, right, |a, b| truth(a - b >= SLACK)),
            Self::AtLeast => each(left, right, |a, b| truth(a - b > -SLACK)),
            Self::Equal => each(left, right, |a, b| truth((a - b).abs() < SLACK)),
            Self::Unequal => each(left, right, |a, b| truth((a - b).abs() >= SLACK)),
            Self::Min => each(left, right, min),
            Self::Max => each(left, right, max),
        }
    }
}

impl Function {
    /// Replaces each number with the result for it.
    #[inline(always)]
    pub fn apply(self, numbers: &mut [f64]) {
        #[inline(always)]
        fn each(numbers: &mut [f64], of: impl Fn(f64) -> f64) {
            numbers.iter_mut().for_each(|number| *number = of(*number));
        }
        match self {
            Self::Negate => each(numbers, |a| -a),
            Self::Abs => each(numbers, f64::abs),
            Self::Floor => each(numbers, |a| floor(a + SLACK)),
            Self::Round => each(numbers, |a| floor(a.abs() + (0.5 + SLACK)).copysign(a)),
            Self::Sqrt => each(numbers, |a| max(a, 0.0).sqrt()),
            Self::Sin => each(numbers, sin),
            Self::Cos => each(numbers, cos),
        }
    }
}

/// `random`, or `roll` if it is `whole`. `share` is from 0 up to 1.
#[inline]
pub(super) fn between(whole: bool, a: f64, b: f64, share: f64) -> f64 {
    if !whole {
        return a + (b - a) * share;
    }
    let least = -floor(SLACK - min(a, b));
    let most = floor(max(a, b) + SLACK);
    least + floor((most - least + 1.0) * share)
}

/// The nearest [`Number`] from `least` to `most`, which are two such.
#[inline(always)]
pub(super) fn to_number(value: f64, least: f64, most: f64) -> Number {
    // Scaled apart from its fraction, a large whole part loses no digits.
    let value = min(max(value, least), most);
    let integer = |rounded: f64| rounded.to_bits() as i64 - ROUNDER.to_bits() as i64;
    let whole = value + ROUNDER;
    let fraction = (value - (whole - ROUNDER)) * Number::UNIT as f64 + ROUNDER;
    Number::of_billionths_in_range(integer(whole) * Number::UNIT + integer(fraction))
}

/// The sine and the cosine of an angle in degrees. They are exact at each quarter turn.
#[inline]
pub fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    (sin(degrees), cos(degrees))
}

#[inline(always)]
fn sin(degrees: f64) -> f64 {
    let degrees = within_a_half_turn(degrees);
    sin_of_acute(min(degrees.abs(), 180.0 - degrees.abs()).copysign(degrees))
}

#[inline(always)]
fn cos(degrees: f64) -> f64 {
    sin_of_acute(90.0 - within_a_half_turn(degrees).abs())
}

#[inline(always)]
fn within_a_half_turn(degrees: f64) -> f64 {
    let degrees = within(degrees, WHOLE);
    degrees - 360.0 * nearest_whole(degrees * (1.0 / 360.0))
}

/// By Taylor's series, which is good to 13 places from -90 to 90 degrees.
#[inline(always)]
fn sin_of_acute(degrees: f64) -> f64 {
    const TERMS: [f64; 9] = {
        let mut terms = [1.0; 9];
        let mut index = 1;
        while index < terms.len() {
            terms[index] = -terms[index - 1] / (2 * index * (2 * index + 1)) as f64;
            index += 1;
        }
        terms
    };
    let radians = degrees * (std::f64::consts::PI / 180.0);
    let squared = radians * radians;
    // At a right angle the series comes to a shade over 1.
    within(radians * TERMS.iter().rfold(0.0, |sum, term| sum * squared + term), 1.0)
}

#[inline(always)]
fn divide(a: f64, b: f64) -> f64 {
    let quotient = within(a / b, LARGEST);
    if b.abs() < SLACK { 0.0 } else { quotient }
}

/// It has the sign of `b`, so that angles and indexes wrap round.
#[inline(always)]
fn remainder(a: f64, b: f64) -> f64 {
    let rest = a - b * floor((a + SLACK.copysign(b)) / b);
    if b.abs() < SLACK { 0.0 } else { rest }
}

#[inline(always)]
fn floor(a: f64) -> f64 {
    let nearest = nearest_whole(a);
    if a.abs() < WHOLE { nearest - truth(nearest > a) } else { a }
}

#[inline(always)]
fn nearest_whole(a: f64) -> f64 {
    a + ROUNDER - ROUNDER
}

#[inline(always)]
fn within(a: f64, limit: f64) -> f64 {
    min(max(a, -limit), limit)
}

#[inline(always)]
fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn truth(holds: bool) -> f64 {
    if holds { 1.0 } else { 0.0 }
}
