//! Arithmetic that stands in a number's place.

mod arithmetic;
mod evaluate;
mod parser;
mod tokens;
mod words;

use std::hash::{Hash, Hasher};

use self::arithmetic::{Function, Operator};
use super::{CallId, Effects, Param, Range, Ref, Target, Value};
use crate::{Number, TagSet};

pub use self::arithmetic::sin_cos_degrees;
pub(crate) use self::parser::{Names, parse, work_out};

/// A formula, parsed and with its constant parts worked out. Two are equal when their text is.
#[derive(Clone, Debug)]
pub struct Formula {
    /// As typed.
    pub text: Box<str>,
    /// The range that this use holds it to.
    pub range: Range,
    /// Where each actor keeps its value, if it is worked out once a tick and then read from there.
    pub sample: Option<usize>,
    /// All that it reads, each with its place in the text: for a function, that of its argument.
    pub(crate) variables: Vec<(usize, Variable)>,
    /// Those of all its variables, once they are linked.
    pub(crate) effects: Effects,
    root: Expression,
}

/// Something that a formula reads.
#[derive(Clone, Debug)]
pub enum Variable {
    /// One of the actor's params, or a shared one.
    Param(Ref<Param>),
    /// `time`: the seconds spent in the state or the stage.
    Time(Span),
    /// `age`: the seconds since the actor appeared.
    Age,
    /// `index`: which of a `Spawn`'s `count` this is.
    Index,
    /// A number from 0 up to 1, for `random` and `roll`. Unless it is held, each read makes a new one.
    Draw(Option<HeldDraw>),
    /// `x(T)` and the like.
    Measure(Measure, Target),
    /// `param(T, 'name')`, with the name's place in [`Catalog::asked_params`](crate::Catalog::asked_params).
    ParamOf(Target, Ref<usize>),
    /// `count('tag')`.
    Count(Ref<TagSet>),
    /// `touches('tag')`.
    Touches(Ref<TagSet>),
    /// `custom('name', …)`: a host program's own number, with its arguments.
    Custom(Ref<CallId>, Vec<Value>),
}

/// What a formula's `time` counts from, and what its draws last for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// The actor's stay in its state.
    State,
    /// Its stay in the stage of a script.
    Stage,
}

/// A draw that is made once for each entry into a state or a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeldDraw {
    /// Which of the two.
    pub span: Span,
    /// Tells it from the behaviour's other draws.
    pub ordinal: u32,
}

/// What a formula can ask about a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Its column.
    X,
    /// Its row.
    Y,
    /// How far off it is.
    Distance,
    /// How fast it goes, in cells a second.
    Speed,
    /// Its bearing, in degrees clockwise from North.
    Angle,
}

impl Measure {
    const ALL: [Self; 5] = [Self::X, Self::Y, Self::Distance, Self::Speed, Self::Angle];

    /// As formulas spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::X => "x",
            Self::Y => "y",
            Self::Distance => "distance",
            Self::Speed => "speed",
            Self::Angle => "angle",
        }
    }
}

#[derive(Clone, Debug)]
enum Expression {
    Constant(f64),
    /// By its place among the formula's.
    Variable(usize),
    Call(Function, Box<Self>),
    /// Worked out from left to right. It is flat, so that a long sum isn't a deep tree.
    Chain(Box<Self>, Vec<(Operator, Self)>),
    /// `random`, or `roll` if it is `whole`, of two bounds and a [`Variable::Draw`].
    Between {
        whole: bool,
        parts: Box<[Self; 3]>,
    },
}

impl Formula {
    /// The [`Self::sample`] of a `Step`'s `speed` or `every`.
    pub const PACE: usize = 0;

    /// Its value, if it reads nothing. `Err` holds one that is too large for a [`Number`].
    pub(crate) fn constant(&self) -> Option<Result<Number, f64>> {
        let Expression::Constant(value) = self.root else { return None };
        Some(Number::from_f64(value).ok_or(value))
    }

    /// The param that is all there is to it.
    pub(crate) fn lone_param(&self) -> Option<&Ref<Param>> {
        match (&self.root, &self.variables[..]) {
            (Expression::Variable(_), [(_, Variable::Param(param))]) => Some(param),
            _ => None,
        }
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Formula {}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}
