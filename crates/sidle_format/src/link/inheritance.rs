//! A behaviour and those that it `extends`, and the names that they have between them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::behaviour::NameIndex;
use super::resolver::{Definition, Resolver};
use super::{Behaviour, ParamSpec, State, Uses};
use crate::language::BehaviourFile;
use crate::{Body, Diagnostic, Look, Number, Place, Table, TagSet, Value, limits};

const MAIN: &str = "main";

/// A behaviour, then its parent, and so on.
#[derive(Clone)]
pub(crate) struct Inheritance(pub(super) Vec<Definition>);

impl Inheritance {
    pub fn find(resolver: &mut Resolver, name: &str, asked: &Place) -> Result<Self, Diagnostic> {
        let mut names = vec![name.to_owned()];
        let mut layers = vec![resolver.find(name, asked)?];
        while let Some((parent, child)) =
            layers.last().and_then(|last| Some((last.file.extends.clone()?, last)))
        {
            let place = child.place.field("extends");
            if names.contains(&parent) {
                let error =
                    place.error(format!("a cycle of `extends`: {} → {parent}", names.join(" → ")));
                return Err(error.hint("a behaviour needs a name that none of its parents has"));
            }
            if layers.len() > limits::NESTING {
                return Err(place.error(crate::text::too_deep()));
            }
            layers.push(resolver.find(&parent, &place)?);
            names.push(parent);
        }
        Ok(Self(layers))
    }

    fn merged(
        &self,
        name: &'static str,
        table: impl Fn(&BehaviourFile) -> &Table<String, Number>,
    ) -> Vec<ParamSpec> {
        let mut merged = indexmap::IndexMap::new();
        for layer in self.0.iter().rev() {
            for (index, (key, value)) in table(&layer.file).iter().enumerate() {
                merged
                    .insert(key, ParamSpec::new(key, *value, layer.place.field(name).item(index)));
            }
        }
        merged.into_values().collect()
    }

    pub fn shared(&self) -> Vec<ParamSpec> {
        self.merged("shared", |file| &file.shared)
    }

    /// The values of shared params that a nearer layer replaces with others.
    pub fn superseded(&self) -> Vec<(Box<str>, Number)> {
        let merged = FxHashMap::from_iter(self.shared().into_iter().map(|it| (it.name, it.value)));
        let kept = |(name, value): &&(String, Number)| merged.get(name.as_str()) == Some(value);
        let written = self.0[1..].iter().flat_map(|layer| layer.file.shared.iter());
        written
            .filter(|entry| !kept(entry))
            .map(|(name, value)| (name.as_str().into(), *value))
            .collect()
    }

    pub fn custom(&self) -> Vec<String> {
        self.0.iter().flat_map(|layer| layer.file.custom.iter().cloned()).collect()
    }

    /// The names of its params and states, which is all that others need in order to refer to it.
    pub fn outline(&self, name: &str) -> Behaviour {
        let place = self.0[0].place.clone();
        let blank = |name: &str| State {
            name: name.into(),
            place: place.clone(),
            tags: TagSet::ENEMY,
            blocked_by: TagSet::WALL | TagSet::ENEMY | TagSet::TAIL,
            blocked_by_place: None,
            look: Look::default(),
            enter: Vec::new(),
            rules: Vec::new(),
            stages: Vec::new(),
        };
        let parent = |(child, parent): (&Definition, &Definition)| {
            Some((child.file.extends.as_deref()?.into(), parent.place.clone()))
        };
        let (params, states) = (self.merged("params", |file| &file.params), self.state_names());
        let index = NameIndex {
            states: states.iter().map(|&name| name.into()).collect(),
            params: params.iter().map(|param| param.name.clone()).collect(),
        };
        Behaviour {
            name: name.into(),
            parents: self.0.iter().zip(&self.0[1..]).filter_map(parent).collect(),
            params,
            body: Body::Cell,
            climb: Value::default(),
            tail: Value::default(),
            rules: Vec::new(),
            states: states.into_iter().map(blank).collect(),
            uses: Uses::default(),
            observed: Default::default(),
            index: Arc::new(index),
            place,
        }
    }

    fn state_names(&self) -> indexmap::IndexSet<&str> {
        let files = || self.0.iter().rev().map(|layer| &*layer.file);
        let states = || files().flat_map(|file| file.states.iter());
        let mut names: indexmap::IndexSet<&str> = states().map(|(name, _)| name.as_str()).collect();
        // A parent without states has "main". It stays the start only for a child that speaks of it.
        let in_states = states().flat_map(|(_, state)| state.rules.iter().flatten());
        let mut gotos =
            files().flat_map(|file| &file.rules).chain(in_states).flat_map(|rule| &rule.goto);
        let spoken_of = names.contains(MAIN) || gotos.any(|state| &*state.text == MAIN);
        if names.is_empty()
            || (spoken_of && files().next().is_some_and(|root| root.states.is_empty()))
        {
            names.shift_insert(0, MAIN);
        }
        names
    }
}
