//! Names in files, and the indexes that they come to stand for.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Number;

/// A name as typed, with what it stands for once it is linked.
/// Two are equal when their text is, so that they compare across reloads.
#[derive(Clone, Debug, Default)]
pub struct Ref<Id> {
    /// As typed.
    pub text: Box<str>,
    /// What it stands for.
    pub id: Id,
}

impl<Id: Default> From<&str> for Ref<Id> {
    fn from(text: &str) -> Self {
        Self { text: text.into(), id: Id::default() }
    }
}

impl<'de, Id: Default> Deserialize<'de> for Ref<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(NameVisitor(PhantomData))
    }
}

/// Reads a name straight into its type, by which the [schema](crate::schema) knows what it names.
struct NameVisitor<T>(PhantomData<T>);

impl<T: for<'a> From<&'a str>> Visitor<'_> for NameVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<T, E> {
        Ok(name.into())
    }
}

impl<Id> PartialEq for Ref<Id> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl<Id> Eq for Ref<Id> {}

impl<Id> Hash for Ref<Id> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl<Id> fmt::Display for Ref<Id> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// A name where a file declares it. `Id` is that of a [`Ref`] to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Declared<Id>(Box<str>, PhantomData<Id>);

impl<Id> From<&str> for Declared<Id> {
    fn from(text: &str) -> Self {
        Self(text.into(), PhantomData)
    }
}

impl<'de, Id> Deserialize<'de> for Declared<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(NameVisitor(PhantomData))
    }
}

impl<Id> Deref for Declared<Id> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<Id> fmt::Display for Declared<Id> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Marks the name of a shared param.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shared;

/// Marks the name of a behaviour that another `extends`.
#[derive(Default)]
pub(crate) struct ParentName;

/// Marks the path of a level.
#[derive(Default)]
pub(crate) struct LevelPath;

/// Reads the text of a [`Ref`], for a field that keeps no more than that.
pub(crate) fn text_of<'de, Id: Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Box<str>, D::Error> {
    Ref::<Id>::deserialize(deserializer).map(|name| name.text)
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u32);

        impl $name {
            /// The id with this index.
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// One of a catalog's behaviours.
    BehaviourId,
    /// One of a behaviour's states.
    StateId,
    /// One of a behaviour's `Becomes` conditions.
    EdgeId,
    /// One of a behaviour's `Custom` calls.
    CallId,
    /// One of a catalog's signals.
    SignalId,
    /// One of a catalog's buttons.
    ButtonId,
    /// The part of an actor's name before its `#`.
    StemId,
    /// One of a level's templates.
    TemplateId,
    /// One of a level's `routes`.
    RouteId,
}

/// Where a param's value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    /// With each actor, by its place in the behaviour's `params`.
    Own(usize),
    /// With the level, by its place in the catalog's shared params.
    Shared(usize),
}

impl Param {
    /// Its value, given an actor's own params and the level's shared ones.
    #[inline]
    pub fn among(self, own: &[Number], shared: &[Number]) -> Number {
        let value = match self {
            Self::Own(index) => own.get(index),
            Self::Shared(index) => shared.get(index),
        };
        value.copied().unwrap_or_default()
    }
}

impl Default for Param {
    fn default() -> Self {
        Self::Own(0)
    }
}

/// An actor's name: `zombie` is the first of its stem, and `zombie#2` the second.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ActorName {
    /// The part before the `#`.
    pub stem: StemId,
    /// Counted from 1.
    pub ordinal: u32,
}

impl ActorName {
    /// Splits a name into its stem and its ordinal.
    pub fn split(name: &str) -> (&str, u32) {
        let numbered = name.rsplit_once('#').and_then(|(stem, digits)| {
            let ordinal = digits.parse().ok().filter(|&n| (2..1 << 30).contains(&n))?;
            (!digits.starts_with(['0', '+'])).then_some((stem, ordinal))
        });
        numbered.unwrap_or((name, 1))
    }
}
