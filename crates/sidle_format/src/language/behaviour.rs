//! A behaviour file, before `extends` is resolved.

use std::fmt;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Action, Body, CallId, Condition, Declared, Move, Param, Ref, Shared, StateId, Value};
use crate::text::{Renamed, Version, parse_with};
use crate::{Diagnostic, Number, Source, Table, TagSet};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename = "Behaviour", default, deny_unknown_fields)]
pub(crate) struct BehaviourFile {
    #[serde(rename = "version")]
    _version: Version,
    pub extends: Option<Parents>,
    pub start: Option<Ref<StateId>>,
    pub params: Table<Declared<Param>, Number>,
    pub shared: Table<Declared<Shared>, Number>,
    pub body: Option<Body>,
    pub tags: Option<Vec<Ref<TagSet>>>,
    pub blocked_by: Option<Vec<Ref<TagSet>>>,
    pub climb: Option<Value>,
    pub tail: Option<Value>,
    #[serde(rename = "move")]
    pub movement: Option<Move>,
    pub script: Option<Vec<StageFile>>,
    pub rules: Vec<RuleFile>,
    pub states: Table<Declared<StateId>, StateFile>,
    pub look: Option<Look>,
    pub custom: Vec<Declared<CallId>>,
}

impl BehaviourFile {
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        #[derive(Clone, Copy)]
        struct Spelt(&'static str);

        impl<'de> DeserializeSeed<'de> for Spelt {
            type Value = BehaviourFile;

            fn deserialize<D: Deserializer<'de>>(
                self,
                deserializer: D,
            ) -> Result<BehaviourFile, D::Error> {
                BehaviourFile::deserialize(Renamed(deserializer, self.0))
            }
        }

        parse_with(
            source,
            Spelt(if source.starts_with("Behavior") { "Behavior" } else { "Behaviour" }),
        )
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename = "State", default, deny_unknown_fields)]
pub(crate) struct StateFile {
    #[serde(rename = "move")]
    pub movement: Option<Move>,
    pub script: Option<Vec<StageFile>>,
    pub rules: Option<Vec<RuleFile>>,
    pub enter: Option<Vec<Action>>,
    pub limit: Option<Value>,
    pub tags: Option<Vec<Ref<TagSet>>>,
    pub blocked_by: Option<Vec<Ref<TagSet>>>,
    pub look: Option<Look>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename = "Stage", default, deny_unknown_fields)]
pub(crate) struct StageFile {
    #[serde(rename = "do")]
    pub actions: Vec<Action>,
    #[serde(rename = "move")]
    pub movement: Option<Move>,
    pub until: Option<Condition>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename = "Rule", deny_unknown_fields)]
pub(crate) struct RuleFile {
    pub when: Condition,
    #[serde(rename = "do", default)]
    pub actions: Vec<Action>,
    pub goto: Option<GotoFile>,
}

/// What follows `goto`.
#[derive(Clone, Debug)]
pub(crate) enum GotoFile {
    State(String),
    Previous,
}

#[derive(Deserialize)]
pub(crate) enum GotoWord {
    Previous,
}

impl<'de> Deserialize<'de> for GotoFile {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Asked for a value of any type, `ron` doesn't say which bare word it has met.
        let text = <&ron::value::RawValue>::deserialize(deserializer)?;
        let previous = |_| text.into_rust().map(|GotoWord::Previous| Self::Previous);
        let goto = text.into_rust().map(Self::State).or_else(previous);
        goto.map_err(|_| {
            D::Error::custom("expected a state's name in double quotes, or `Previous`")
        })
    }
}

/// What follows `extends`: one name, or a list of them.
#[derive(Clone, Debug)]
pub(crate) struct Parents(pub Vec<String>);

impl<'de> Deserialize<'de> for Parents {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Names;

        impl<'de> Visitor<'de> for Names {
            type Value = Parents;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a behaviour's name in double quotes, or a list of them,")
            }

            fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
                Ok(Parents(vec![name.to_owned()]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                let names = std::iter::from_fn(|| list.next_element().transpose());
                names.collect::<Result<_, _>>().map(Parents)
            }
        }

        deserializer.deserialize_any(Names)
    }
}

/// How viewers draw an actor. It has no effect on play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Look {
    /// Its character.
    pub glyph: Option<char>,
    /// Its colour.
    #[serde(alias = "colour")]
    pub color: Option<Color>,
    /// Whether to leave it out altogether, as suits a mere timer.
    pub hidden: Option<bool>,
}

impl Look {
    /// Whether viewers leave it out.
    pub fn is_hidden(self) -> bool {
        self.hidden == Some(true)
    }

    /// With what it leaves unsaid taken from another.
    pub(crate) fn or(self, usual: Self) -> Self {
        Self {
            glyph: self.glyph.or(usual.glyph),
            color: self.color.or(usual.color),
            hidden: self.hidden.or(usual.hidden),
        }
    }
}

/// Red, green and blue, typed as `"#c04040"` or `"#c44"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 3]);

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let digit = |c: char| c.to_digit(16).map(|digit| digit as u8);
        let digits: Option<Vec<u8>> =
            text.strip_prefix('#').and_then(|hex| hex.chars().map(digit).collect());
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r * 17, g * 17, b * 17])),
            Some(&[r, r2, g, g2, b, b2]) => Ok(Self([r * 16 + r2, g * 16 + g2, b * 16 + b2])),
            _ => Err(D::Error::custom(format!("\"{text}\" is not a color such as \"#c04040\""))),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
