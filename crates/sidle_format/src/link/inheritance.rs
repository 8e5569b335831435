//! A behaviour and those that it `extends`, and the names that they have between them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::behaviour::NameIndex;
use super::resolver::{Definition, Resolver};
use super::{Behaviour, ParamSpec, State, Uses};
use crate::language::{BehaviourFile, Declared, GotoFile};
use crate::{Body, Diagnostic, Look, Number, Place, Table, TagSet, Value, limits};

const MAIN: &str = "main";

/// A behaviour and all that it extends, each once, and each before its own parents.
#[derive(Clone)]
pub(crate) struct Inheritance(pub(super) Vec<Layer>);

#[derive(Clone)]
pub(super) struct Layer {
    name: Box<str>,
    pub file: Arc<BehaviourFile>,
    pub place: Place,
}

/// A depth-first search, last parent first. Its post-order is the order of the layers, reversed.
struct Search<'a> {
    resolver: &'a mut Resolver,
    /// From the behaviour that was asked for to the one at hand.
    path: Vec<Box<str>>,
    finished: Vec<Layer>,
}

impl Search<'_> {
    fn visit(&mut self, name: &str, asked: &Place) -> Result<(), Diagnostic> {
        if self.finished.iter().any(|layer| *layer.name == *name) {
            return Ok(());
        }
        if self.path.iter().any(|child| **child == *name) {
            let path = self.path.join(" → ");
            let error = asked.error(format!("a cycle of `extends`: {path} → {name}"));
            return Err(error.hint("a behaviour needs a name that none of its parents has"));
        }
        if self.path.len() + self.finished.len() > limits::NESTING {
            let error = asked.error(crate::text::too_deep());
            return Err(error.hint("that counts all that a behaviour extends, through lists too"));
        }
        let Definition { file, place } = self.resolver.find(name, asked)?;
        self.path.push(name.into());
        if let Some(parents) = &file.extends {
            let list = place.field("extends");
            for (index, parent) in parents.0.iter().enumerate().rev() {
                self.visit(parent, &list.item(index))?;
            }
        }
        self.path.pop();
        self.finished.push(Layer { name: name.into(), file, place });
        Ok(())
    }
}

impl Inheritance {
    pub fn find(resolver: &mut Resolver, name: &str, asked: &Place) -> Result<Self, Diagnostic> {
        let mut search = Search { resolver, path: Vec::new(), finished: Vec::new() };
        search.visit(name, asked)?;
        search.finished.reverse();
        Ok(Self(search.finished))
    }

    fn merged<Id>(
        &self,
        name: &'static str,
        table: impl Fn(&BehaviourFile) -> &Table<Declared<Id>, Number>,
    ) -> Vec<ParamSpec> {
        let mut merged = indexmap::IndexMap::new();
        for layer in self.0.iter().rev() {
            for (index, (key, value)) in table(&layer.file).iter().enumerate() {
                merged.insert(
                    &**key,
                    ParamSpec::new(key, *value, layer.place.field(name).item(index)),
                );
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
        let kept = |(name, value): &&(Declared<_>, Number)| merged.get(&**name) == Some(value);
        let written = self.0[1..].iter().flat_map(|layer| layer.file.shared.iter());
        written
            .filter(|entry| !kept(entry))
            .map(|(name, value)| (Box::from(&**name), *value))
            .collect()
    }

    pub fn custom(&self) -> Vec<String> {
        self.0.iter().flat_map(|layer| layer.file.custom.iter().map(Declared::to_string)).collect()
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
            limit: None,
            enter: Vec::new(),
            rules: Vec::new(),
            stages: Vec::new(),
        };
        let parent = |layer: &Layer| (layer.name.clone(), layer.place.clone());
        let (params, states) = (self.merged("params", |file| &file.params), self.state_names());
        let index = NameIndex {
            states: states.iter().map(|&name| name.into()).collect(),
            params: params.iter().map(|param| param.name.clone()).collect(),
        };
        Behaviour {
            name: name.into(),
            parents: self.0[1..].iter().map(parent).collect(),
            params,
            body: Body::default(),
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

    /// The start comes first.
    fn state_names(&self) -> indexmap::IndexSet<&str> {
        let files = || self.0.iter().rev().map(|layer| &*layer.file);
        let states = || files().flat_map(|file| file.states.iter());
        let mut names: indexmap::IndexSet<&str> = states().map(|(name, _)| &**name).collect();
        // A parent without states has "main". It stays the start only for a child that speaks of it.
        let in_states = states().flat_map(|(_, state)| state.rules.iter().flatten());
        let mut gotos =
            files().flat_map(|file| &file.rules).chain(in_states).flat_map(|rule| &rule.goto);
        let spoken_of = names.contains(MAIN)
            || gotos.any(|goto| matches!(goto, GotoFile::State(name) if name == MAIN));
        if names.is_empty()
            || (spoken_of && files().next().is_some_and(|root| root.states.is_empty()))
        {
            names.shift_insert(0, MAIN);
        }
        let has_main = files().any(|file| file.states.is_empty());
        if let Some(start) = files().rev().find_map(|file| Some(&*file.start.as_ref()?.text))
            && (names.contains(start) || (start == MAIN && has_main))
        {
            names.shift_insert(0, start);
        }
        names
    }
}
