//! A number, or the param or the formula that stands in its place.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use super::{Formula, Node, Param, Ref, Variable, Varies};
use crate::number::NumberVisitor;
use crate::{Number, limits};

/// `4`, `"speed"` or `"2 * speed"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// Typed in place.
    Number(Number),
    /// A param, and the range that this use holds it to.
    Param(Ref<Param>, Range),
    /// A formula that reads something. Until it is linked, every string is a `Param`.
    Formula(Box<Formula>),
}

impl Value {
    /// What it is now, given an actor's own params and the level's shared ones.
    #[inline]
    pub fn get(&self, own: &[Number], shared: &[Number]) -> Number {
        self.given(|param| param.among(own, shared))
    }

    /// What it is, given each param. That is exact unless it [varies](Self::varies) from tick to
    /// tick: then it takes each draw to fall in the middle, and all else that it reads to be 0.
    #[inline]
    pub fn given(&self, value_of: impl Fn(Param) -> Number) -> Number {
        match self {
            Self::Number(number) => *number,
            Self::Param(param, range) => range.hold(value_of(param.id)),
            Self::Formula(formula) => formula.evaluate_one(|variable| match variable {
                Variable::Param(param) => value_of(param.id).to_f64(),
                Variable::Draw(_) => 0.5,
                _ => 0.0,
            }),
        }
    }

    /// The formula, if it is one.
    #[inline]
    pub fn formula(&self) -> Option<&Formula> {
        if let Self::Formula(formula) = self { Some(formula) } else { None }
    }

    /// The number, if it is the same for every actor and for ever.
    #[inline]
    pub fn constant(&self) -> Option<Number> {
        (self.varies() == Varies::Never).then(|| self.get(&[], &[]))
    }

    /// Whether it depends on this param.
    pub fn reads_param(&self, param: Param) -> bool {
        Node::Value(self, Range::Any).any(&|node| node.param() == Some(param))
    }

    pub(crate) fn thousandths<const N: i64>() -> Self {
        Self::Number(Number::from_billionths(N * 1_000_000))
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::Number(Number::ZERO)
    }
}

/// The values that make sense for one use of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Range {
    /// Any number.
    Any,
    /// 0 or more.
    NotNegative,
    /// Above 0.
    Positive,
    /// 0 to 1.
    Share,
    /// 0 to 360.
    Degrees,
    /// A body's radius.
    Radius,
    /// A box's width or height.
    Side,
    /// A Cell actor's size.
    Size,
    /// Any whole number.
    Whole,
    /// A whole number, 0 or more.
    Count,
    /// A whole number, 1 or more.
    Length,
    /// Steps a second: at most one a tick.
    StepSpeed,
    /// Seconds a step: at least one tick.
    StepTime,
}

impl Range {
    #[inline]
    pub(super) fn bounds(self) -> (Number, Number) {
        let billionths = Number::from_billionths;
        match self {
            Self::Any | Self::Whole => (billionths(i64::MIN), Number::MAX),
            Self::NotNegative | Self::Count | Self::StepSpeed => (Number::ZERO, Number::MAX),
            Self::Positive | Self::StepTime => (billionths(1), Number::MAX),
            Self::Share => (Number::ZERO, Number::ONE),
            Self::Degrees => (Number::ZERO, Number::whole(360)),
            Self::Radius => (billionths(1_000_000), Number::whole(limits::RADIUS)),
            Self::Side => (billionths(10_000_000), Number::whole(2 * limits::RADIUS)),
            Self::Size => (Number::ONE, Number::whole(limits::CELL_SIZE.into())),
            Self::Length => (Number::ONE, Number::MAX),
        }
    }

    /// The nearest number inside the range.
    #[inline]
    pub fn hold(self, number: Number) -> Number {
        let (least, most) = self.bounds();
        number.clamp(least, most)
    }

    /// What the number should be instead, if it is outside the range at this tick rate.
    pub(crate) fn demand(self, number: Number, tick_rate: u32) -> Option<String> {
        let needs_whole = matches!(self, Self::Whole | Self::Count | Self::Length | Self::Size);
        if self.hold(number) != number || (needs_whole && !number.is_whole()) {
            return Some(match self {
                Self::Any | Self::Whole => "a whole number".into(),
                Self::NotNegative | Self::StepSpeed => "0 or more".into(),
                Self::Positive | Self::StepTime => "above 0".into(),
                Self::Count => "a whole number, 0 or more".into(),
                Self::Length => "a whole number, 1 or more".into(),
                Self::Size => format!("a whole number from 1 to {}", limits::CELL_SIZE),
                Self::Share | Self::Degrees | Self::Radius | Self::Side => {
                    format!("from {} to {}", self.bounds().0, self.bounds().1)
                }
            });
        }
        let why = "since an actor takes at most one step a tick, and tick_rate is";
        let tick = Number::from_billionths(Number::UNIT / i64::from(tick_rate));
        match self {
            Self::StepSpeed if number > Number::whole(tick_rate as i32) => {
                Some(format!("at most {tick_rate}, {why} {tick_rate}"))
            }
            Self::StepTime if number < tick && number.in_ticks(tick_rate) < Number::UNIT as u64 => {
                Some(format!("at least {tick}, {why} {tick_rate}"))
            }
            _ => None,
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl Visitor<'_> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, or a param or a formula in quotes,")
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        NumberVisitor.visit_i64(value).map(Value::Number)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        NumberVisitor.visit_u64(value).map(Value::Number)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        NumberVisitor.visit_f64(value).map(Value::Number)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Value, E> {
        Ok(Value::Param(name.into(), Range::Any))
    }
}
