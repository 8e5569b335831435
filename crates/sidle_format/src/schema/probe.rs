//! A deserializer that reads no text. It leads a type's `Deserialize` to one of its parts, and
//! stops it there to see what it asks for.

use std::any::TypeId;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

type Names = &'static [&'static str];

/// From a value to one of its parts.
#[derive(Clone)]
pub(super) enum Step {
    Field(&'static str),
    /// To the arguments of a word.
    Variant(&'static str),
    Item(usize),
    Key,
    Value,
    /// Gives these fields a value each, and no others.
    Only(Vec<&'static str>),
    /// Gives a tuple so many items, and no more.
    Items(usize),
}

/// What a type has asked for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Request {
    Struct(&'static str, Names),
    Enum(&'static str, Names),
    Tuple(usize),
    /// A word has no arguments.
    Unit,
    Seq,
    Map,
    Text,
    Number,
    Bool,
    Char,
    /// It would tell by what it is given.
    Any,
}

/// Why a probe has stopped.
#[derive(Debug)]
pub(super) enum Finding {
    /// It has arrived, at a value of the first of these types. Each of the others wraps the one before.
    Asked(Request, Vec<TypeId>),
    Missing(&'static str),
    Duplicate(&'static str),
    Refused,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Finding {}

impl de::Error for Finding {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Refused
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Duplicate(field)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Probe<'a> {
    /// Follows these steps.
    Along(&'a [Step]),
    /// Gives the simplest value, for a part that comes before the one that is wanted.
    Filling,
}

impl<'a> Probe<'a> {
    fn answer<'de, V: Visitor<'de>>(
        self,
        request: Request,
        visitor: V,
    ) -> Result<V::Value, Finding> {
        let Self::Along(steps) = self else { return Self::fill(request, visitor) };
        let Some((step, rest)) = steps.split_first() else {
            return Err(Finding::Asked(request, vec![typeid::of::<V::Value>()]));
        };
        let (filled, next) = (Self::Filling, Self::Along(rest));
        match step {
            Step::Field(name) => visitor.visit_map(Parts::new([(Some(*name), next)])),
            Step::Only(names) => {
                visitor.visit_map(Parts::new(names.iter().map(|name| (Some(*name), filled))))
            }
            Step::Key => visitor.visit_map(Parts::unnamed(0, [next])),
            Step::Value => visitor.visit_map(Parts::unnamed(1, [next])),
            Step::Item(index) => visitor.visit_seq(Parts::unnamed(*index, [next])),
            Step::Items(count) => visitor.visit_seq(Parts::unnamed(*count, [])),
            Step::Variant(name) => visitor.visit_enum(Chosen(name, next)),
        }
    }

    fn fill<'de, V: Visitor<'de>>(request: Request, visitor: V) -> Result<V::Value, Finding> {
        match request {
            Request::Struct(..) | Request::Map => visitor.visit_map(Parts::new([])),
            Request::Enum(_, names) => {
                visitor.visit_enum(Chosen(names.first().unwrap_or(&""), Self::Filling))
            }
            Request::Tuple(length) => visitor.visit_seq(Parts::unnamed(length, [])),
            Request::Seq => visitor.visit_seq(Parts::new([])),
            Request::Text => visitor.visit_borrowed_str("1"),
            Request::Number | Request::Any => visitor.visit_u64(1),
            Request::Bool => visitor.visit_bool(false),
            Request::Char => visitor.visit_char('.'),
            Request::Unit => visitor.visit_unit(),
        }
    }

    /// Has a type read itself from here, and notes it if this is where the probe stops.
    pub fn read<T>(self, read: impl FnOnce(Self) -> Result<T, Finding>) -> Result<T, Finding> {
        let mut result = read(self);
        if let (Self::Along([]), Err(Finding::Asked(_, types))) = (self, &mut result) {
            types.push(typeid::of::<T>());
        }
        result
    }
}

macro_rules! requests {
    ($($($method:ident)+ ($($argument:ident: $type:ty),*) => $request:expr;)*) => {
        $(requests!(@ $($method)+; ($($argument: $type),*) => $request);)*
    };
    (@; $($rest:tt)*) => {};
    (@ $method:ident $($others:ident)*; ($($argument:ident: $type:ty),*) => $request:expr) => {
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Finding> {
            self.answer($request, visitor)
        }
        requests!(@ $($others)*; ($($argument: $type),*) => $request);
    };
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Finding;

    requests! {
        deserialize_struct(name: &'static str, fields: Names) => Request::Struct(name, fields);
        deserialize_enum(name: &'static str, variants: Names) => Request::Enum(name, variants);
        deserialize_tuple(length: usize) => Request::Tuple(length);
        deserialize_tuple_struct(_name: &'static str, length: usize) => Request::Tuple(length);
        deserialize_seq() => Request::Seq;
        deserialize_map() => Request::Map;
        deserialize_str deserialize_string() => Request::Text;
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64() => Request::Number;
        deserialize_bool() => Request::Bool;
        deserialize_char() => Request::Char;
        deserialize_any() => Request::Any;
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Finding> {
        match self {
            Self::Along(_) => self.read(|probe| visitor.visit_some(probe)),
            Self::Filling => visitor.visit_none(),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Finding> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! { bytes byte_buf unit unit_struct identifier ignored_any }
}

/// The parts that a value is given, each perhaps with a field's name. In a table they are keys and values by turns.
struct Parts<'a>(std::collections::VecDeque<(Option<&'static str>, Probe<'a>)>);

impl<'a> Parts<'a> {
    fn new(parts: impl IntoIterator<Item = (Option<&'static str>, Probe<'a>)>) -> Self {
        Self(parts.into_iter().collect())
    }

    fn unnamed(filled: usize, then: impl IntoIterator<Item = Probe<'a>>) -> Self {
        Self::new(std::iter::repeat_n(Probe::Filling, filled).chain(then).map(|part| (None, part)))
    }
}

impl<'de> SeqAccess<'de> for Parts<'_> {
    type Error = Finding;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Finding> {
        self.0.pop_front().map(|(_, part)| part.read(|part| seed.deserialize(part))).transpose()
    }
}

impl<'de> MapAccess<'de> for Parts<'_> {
    type Error = Finding;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Finding> {
        match self.0.front() {
            Some((Some(name), _)) => seed.deserialize(StrDeserializer::new(name)).map(Some),
            _ => self.next_element_seed(seed),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Finding> {
        self.next_element_seed(seed)?.ok_or(Finding::Refused)
    }
}

/// A word, and where to go among its arguments.
struct Chosen<'a>(&'static str, Probe<'a>);

impl<'de, 'a> EnumAccess<'de> for Chosen<'a> {
    type Error = Finding;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Probe<'a>), Finding> {
        Ok((seed.deserialize(StrDeserializer::new(self.0))?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Finding;

    fn unit_variant(self) -> Result<(), Finding> {
        match self {
            Self::Along(_) => Err(Finding::Asked(Request::Unit, Vec::new())),
            Self::Filling => Ok(()),
        }
    }

    /// As a tuple of one.
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Finding> {
        match self {
            Self::Along([]) => Err(Finding::Asked(Request::Tuple(1), Vec::new())),
            Self::Along([Step::Item(0), rest @ ..]) => {
                Self::Along(rest).read(|probe| seed.deserialize(probe))
            }
            Self::Along(_) => Err(Finding::Refused),
            Self::Filling => seed.deserialize(self),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Finding> {
        self.answer(Request::Tuple(length), visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Finding> {
        let request = Request::Struct("", fields);
        let Self::Along([]) = self else { return self.answer(request, visitor) };
        // A visitor that is left unused would be tried again, for a word without its brackets.
        _ = Self::fill(request, visitor);
        Err(Finding::Asked(request, Vec::new()))
    }
}
