//! Params, and whether a value suits every use that a behaviour makes of one.

use super::Faults;
use crate::{Number, Param, Place, Range};

/// A named number.
#[derive(Clone, Debug)]
pub struct ParamSpec {
    /// As files ask for it.
    pub name: Box<str>,
    /// Its value unless overridden.
    pub value: Number,
    /// Whether it stands for a number anywhere. A mere score doesn't.
    pub is_read: bool,
    /// Whether a `Set` or an `Add` changes it.
    pub is_written: bool,
    /// Where that value is written.
    pub place: Place,
    /// The range of each use; empty if nothing reads it.
    pub ranges: Vec<Range>,
}

impl ParamSpec {
    pub(crate) fn new(name: &str, value: Number, place: Place) -> Self {
        Self {
            name: name.into(),
            value,
            place,
            is_read: false,
            is_written: false,
            ranges: Vec::new(),
        }
    }

    pub(crate) fn use_as(&mut self, range: Range) {
        if !self.ranges.contains(&range) {
            self.ranges.push(range);
        }
    }

    /// Why `value` won't do for this param, if it won't.
    pub fn refusal(&self, value: Number, tick_rate: u32) -> Option<String> {
        let demand = self.ranges.iter().find_map(|range| range.demand(value, tick_rate))?;
        Some(format!("param `{}` is out of range: it is {value}, and must be {demand}", self.name))
    }

    pub(crate) fn check(&self, value: Number, place: &Place, tick_rate: u32, faults: &mut Faults) {
        if let Some(refusal) = self.refusal(value, tick_rate) {
            faults.add(|| place.error(refusal));
        }
    }
}

/// A value that an actor's entry or a `Spawn` gives to one of a behaviour's own params.
#[derive(Clone, Copy)]
pub(crate) struct Override {
    pub param: Param,
    /// `None` where it comes from another param, and so is known only in play.
    pub value: Option<Number>,
}
