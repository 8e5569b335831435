//! A `{ key: value }` map that keeps its order and refuses a key given twice.

use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashSet;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};

/// A map's entries, as they stand in the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = [(K, V)];

    fn deref(&self) -> &[(K, V)] {
        &self.0
    }
}

impl<K, V> DerefMut for Table<K, V> {
    fn deref_mut(&mut self) -> &mut [(K, V)] {
        &mut self.0
    }
}

impl<'de, K, V> Deserialize<'de> for Table<K, V>
where
    K: Deserialize<'de> + Clone + Eq + Hash + fmt::Display,
    V: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(PhantomData))
    }
}

struct Entries<K, V>(PhantomData<(K, V)>);

impl<'de, K, V> Visitor<'de> for Entries<K, V>
where
    K: Deserialize<'de> + Clone + Eq + Hash + fmt::Display,
    V: Deserialize<'de>,
{
    type Value = Table<K, V>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        /// Most tables are no longer than this, and a level may have one for each actor.
        const SEARCHED: usize = 8;
        let (mut entries, mut later) = (Vec::<(K, V)>::with_capacity(1), FxHashSet::default());
        while let Some(key) = map.next_key::<K>()? {
            if entries.iter().take(SEARCHED).any(|(known, _)| *known == key)
                || (entries.len() >= SEARCHED && !later.insert(key.clone()))
            {
                return Err(de::Error::custom(format!("duplicate key `{key}`")));
            }
            entries.push((key, map.next_value()?));
        }
        Ok(Table(entries))
    }
}
