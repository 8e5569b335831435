//! Numbers as files give them.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

/// A decimal with nine places, so that `0.15` is exactly what was typed and
/// adding `0.1` three times gives exactly `0.3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number(i64);

impl Number {
    /// The billionths in one.
    pub const UNIT: i64 = 1_000_000_000;
    /// Zero.
    pub const ZERO: Self = Self(0);
    /// One.
    pub const ONE: Self = Self(Self::UNIT);
    /// The largest number, nine billion. The smallest is its negative.
    pub const MAX: Self = Self(9 * Self::UNIT * Self::UNIT);

    /// The number of this many billionths, held to the range.
    #[inline]
    pub fn from_billionths(billionths: i64) -> Self {
        Self(billionths.clamp(-Self::MAX.0, Self::MAX.0))
    }

    #[inline]
    pub(crate) const fn of_billionths_in_range(billionths: i64) -> Self {
        Self(billionths)
    }

    /// A whole number.
    pub const fn whole(value: i32) -> Self {
        Self(value as i64 * Self::UNIT)
    }

    /// The nearest number, or `None` for NaN and values out of range.
    pub fn from_f64(value: f64) -> Option<Self> {
        // The whole part is scaled as an integer, where it loses no digits.
        (value.abs() <= Self::MAX.to_f64()).then(|| {
            let fraction = (value.fract() * Self::UNIT as f64).round() as i64;
            Self::from_billionths(value as i64 * Self::UNIT + fraction)
        })
    }

    /// The exact value, in billionths.
    pub const fn billionths(self) -> i64 {
        self.0
    }

    /// The nearest `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::UNIT as f64
    }

    /// The nearest `f32`.
    #[inline]
    pub fn to_f32(self) -> f32 {
        self.to_f64() as f32
    }

    /// The value without its fraction.
    pub const fn truncated(self) -> i64 {
        self.0 / Self::UNIT
    }

    /// Whether it has no fraction.
    pub const fn is_whole(self) -> bool {
        self.0 % Self::UNIT == 0
    }

    /// These seconds in billionths of a tick, where time is exact. Within a thousandth of a tick of
    /// a whole number of ticks, they are that many.
    ///
    /// Seconds with more than six places may be a rounded fraction, such as `60 / 130`. They count as
    /// the least that rounds to them, so that no multiple of the fraction falls a tick late.
    #[inline]
    pub fn in_ticks(self, tick_rate: u32) -> u64 {
        const TICK: u64 = Number::UNIT as u64;
        let exact = (self.0.max(0) as u64).saturating_mul(tick_rate.into());
        let whole = exact.saturating_add(TICK / 2) / TICK * TICK;
        if whole > 0 && whole.abs_diff(exact) <= TICK / 1000 {
            whole
        } else if self.0 > 0 && self.0 % 1000 != 0 {
            exact - u64::from(tick_rate / 2)
        } else {
            exact
        }
    }

    pub(crate) fn out_of_range() -> String {
        format!("out of range: numbers lie within ±{}", Self::MAX)
    }

    /// The sum, held to the range.
    pub fn saturating_add(self, other: Self) -> Self {
        Self::from_billionths(self.0.saturating_add(other.0))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_f64().fmt(f)
    }
}

impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.to_f64())
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor)
    }
}

pub(crate) struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Number, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Number, E> {
        self.visit_f64(value as f64)
    }

    fn visit_str<E: de::Error>(self, formula: &str) -> Result<Number, E> {
        crate::language::work_out(formula).map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Number, E> {
        Number::from_f64(value).ok_or_else(|| match value.is_nan() {
            true => E::custom("NaN is not a number"),
            false => E::custom(Number::out_of_range()),
        })
    }
}
