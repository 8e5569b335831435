//! Deserializers that accept what designers type and `ron` alone would refuse.

use std::cell::Cell;
use std::fmt;

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeSeed, Deserializer, EnumAccess, MapAccess, VariantAccess, Visitor};
use serde::forward_to_deserialize_any;

type Words = &'static [&'static str];

/// Reads an enum whose struct variants may leave out their `()`: `Ball` for `Ball()`.
pub(crate) struct Bare<T>(pub T);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Bare<D> {
    type Error = D::Error;

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Words,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_enum(name, variants, Bare(visitor))
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Bare<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(Bare(access))
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Bare<A> {
    type Error = A::Error;
    type Variant = Bare<A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        self.0.variant_seed(seed).map(|(name, variant)| (name, Bare(variant)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Bare<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.0.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.0.newtype_variant_seed(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        self.0.tuple_variant(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: Words,
        visitor: V,
    ) -> Result<V::Value, A::Error> {
        // With no `(`, `ron` fails before it calls the visitor, which is then still here to use.
        let visitor = Cell::new(Some(visitor));
        self.0.struct_variant(fields, BorrowedVisitor(&visitor)).or_else(|error| {
            match visitor.take() {
                Some(unused) => {
                    let no_fields = MapDeserializer::new(std::iter::empty::<(&str, ())>());
                    unused.visit_map(no_fields).map_err(|_: A::Error| error)
                }
                None => Err(error),
            }
        })
    }
}

struct BorrowedVisitor<'a, V>(&'a Cell<Option<V>>);

impl<'de, V: Visitor<'de>> Visitor<'de> for BorrowedVisitor<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("fields")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<V::Value, A::Error> {
        self.0
            .take()
            .ok_or_else(|| serde::de::Error::custom("fields were read twice"))?
            .visit_map(fields)
    }
}

/// Reads a struct under another spelling of its type's name.
pub(crate) struct Renamed<D>(pub D, pub &'static str);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Renamed<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Words,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct(self.1, fields, visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
