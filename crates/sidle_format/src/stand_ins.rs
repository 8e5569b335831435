//! What custom words come to when a tool runs a level without the game that defines them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

use crate::text::parse;
use crate::{Call, CallKind, Catalog, Diagnostic, Place, Source};

/// One value for a custom word.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
pub enum StandIn {
    /// For a condition. For any other word, `false` is no direction, or a missing target or number.
    Holds(bool),
    /// For a number.
    Number(f32),
    /// A heading's direction, or a target's place.
    Point(f32, f32),
}

/// A value, or each with the tick from which it holds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(
    untagged,
    expecting = "expected `true`, `false`, a number, `(x, y)`, or a list of `(tick, value)`"
)]
pub(crate) enum Values {
    Always(StandIn),
    From(Vec<(u32, StandIn)>),
}

/// Values by the names of words. With none, a condition doesn't hold, a heading has no direction, a
/// target is missing and a number is 0. An action does nothing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct StandIns(BTreeMap<String, Values>);

impl StandIns {
    /// The value that a word has on a tick.
    pub fn at(&self, name: &str, tick: u32) -> Option<StandIn> {
        match self.0.get(name)? {
            Values::Always(value) => Some(*value),
            Values::From(values) => {
                let begun = values.iter().filter(|(from, _)| *from <= tick);
                begun.max_by_key(|(from, _)| from).map(|&(_, value)| value)
            }
        }
    }

    /// The last tick on which any value changes.
    pub fn last_change(&self) -> u32 {
        let last = |values: &Values| match values {
            Values::Always(_) => None,
            Values::From(values) => values.iter().map(|&(from, _)| from).max(),
        };
        self.0.values().filter_map(last).max().unwrap_or(0)
    }

    /// These, with the values of `other` in place of any for the same words.
    pub fn and(mut self, other: &Self) -> Self {
        self.0.extend(other.0.clone());
        self
    }

    /// A sentence that says what each of a level's custom words comes to, if it has any.
    pub fn summary(&self, catalog: &Catalog) -> Option<String> {
        let describe = |call: &Call| {
            let name = call.name.escape_debug();
            match (call.kind, self.0.get(&*call.name)) {
                (CallKind::Action, _) => format!("`{name}` does nothing"),
                (_, Some(values)) => format!("`{name}` is {values}"),
                (CallKind::Condition, None) => format!("`{name}` is false"),
                (CallKind::Heading, None) => format!("`{name}` has no direction"),
                (CallKind::Target, None) => format!("`{name}` is missing"),
                (CallKind::Number, None) => format!("`{name}` is 0"),
            }
        };
        let words = std::collections::BTreeSet::from_iter(calls(catalog).map(describe));
        let words = Vec::from_iter(words).join(", ");
        (!words.is_empty()).then(|| format!("custom words have stand-ins: {words}"))
    }

    /// Refuses a name that the level doesn't call, and a value of the wrong kind.
    pub(crate) fn check(&self, catalog: &Catalog, place: &Place) -> Result<(), Diagnostic> {
        for (name, values) in &self.0 {
            let asked = || calls(catalog).filter(|call| call.kind != CallKind::Action);
            let mut uses = asked().filter(|call| *call.name == **name).peekable();
            if uses.peek().is_none() {
                let error = place.error(format!("nothing in the level asks a custom `{name}`"));
                return Err(error.suggest(name, asked().map(|call| &*call.name)));
            }
            if let Some(call) = uses.find(|call| !values.suit(call.kind)) {
                let wanted = match call.kind {
                    CallKind::Condition => "`true` or `false`",
                    CallKind::Number => "a number",
                    CallKind::Heading | CallKind::Target | CallKind::Action => "`(x, y)`",
                };
                let error =
                    place.error(format!("the custom {} `{name}` can't be {values}", call.kind));
                return Err(error.hint(format!("give it {wanted}")));
            }
        }
        Ok(())
    }
}

fn calls(catalog: &Catalog) -> impl Iterator<Item = &Call> {
    catalog.behaviours().flat_map(|(_, behaviour)| &behaviour.uses.calls)
}

impl Values {
    fn suit(&self, kind: CallKind) -> bool {
        let suits = |value: StandIn| match value {
            StandIn::Holds(holds) => !holds || kind == CallKind::Condition,
            StandIn::Number(number) => kind == CallKind::Number && number.is_finite(),
            StandIn::Point(x, y) => {
                matches!(kind, CallKind::Heading | CallKind::Target) && (x + y).is_finite()
            }
        };
        match self {
            Self::Always(value) => suits(*value),
            Self::From(values) => values.iter().all(|&(_, value)| suits(value)),
        }
    }
}

/// Reads one word's `name=value`, as a command line gives it.
impl FromStr for StandIns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as hurt=true")?;
        let values = parse(&Source::new("", value)).map_err(|error| error.message)?;
        Ok(Self([(name.trim().into(), values)].into()))
    }
}

/// As a replay's `custom` has them.
impl fmt::Display for StandIns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let entries = self.0.iter().map(|(name, values)| format!("{name:?}: {values}"));
        match Vec::from_iter(entries).join(", ") {
            entries if entries.is_empty() => f.write_str("{}"),
            entries => write!(f, "{{ {entries} }}"),
        }
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Always(value) => value.fmt(f),
            Self::From(values) => {
                let values = values.iter().map(|(tick, value)| format!("({tick}, {value})"));
                write!(f, "[{}]", Vec::from_iter(values).join(", "))
            }
        }
    }
}

impl fmt::Display for StandIn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Holds(holds) => holds.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Point(x, y) => write!(f, "({x}, {y})"),
        }
    }
}
