//! The behaviour language, word for word as files spell it.
//!
//! Linking fills in each name's index in place, so the engine runs these same types.
//! A word is described once: its signature and manual beside its variant, its children in
//! `walk.rs`, and what it reads and writes in `effects.rs`.

mod action;
mod behaviour;
mod condition;
mod effects;
mod formula;
mod heading;
mod motor;
mod moves;
mod name;
mod route;
mod spelling;
mod value;
mod walk;
mod word;

pub use action::{Action, Turn};
pub(crate) use behaviour::{
    BehaviourFile, GotoFile, GotoWord, Parents, RuleFile, StageFile, StateFile,
};
pub use behaviour::{Color, Look};
pub(crate) use condition::Counted;
pub use condition::{Condition, Edge, Quantity};
pub use effects::{Access, Effects, Varies};
pub use formula::{Formula, HeldDraw, Measure, Span, Variable, sin_cos_degrees};
pub(crate) use formula::{Names, parse as parse_formula, work_out};
pub use heading::{Call, CallKind, Heading, Target};
pub use motor::Motor;
pub use moves::{Body, Move};
pub use name::*;
pub use route::{Ends, Route};
pub use value::{Range, Value};
pub(crate) use walk::NodeMut;
pub use walk::{Node, Slot};
use word::words;
pub use word::{Only, Word};

/// Reads an enum as one term of the language. Goes with `#[serde(remote = "Self")]`.
macro_rules! term {
    ($name:ident) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                crate::text::one_deeper(|| $name::deserialize(crate::text::Bare(deserializer)))
            }
        }
    };
}
use term;
