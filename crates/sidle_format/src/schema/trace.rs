//! Works out the schema, by probing each part of the types that read files.

use std::any::TypeId;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;

use super::probe::{Finding, Probe, Request, Step};
use super::{Field, Form, NameKind, Role, Shape, Variant};
use crate::language::{
    BehaviourFile, Counted, Declared, GotoFile, GotoWord, LevelPath, ParentName, Shared,
};
use crate::level::LevelFile;
use crate::replay::ReplayFile;
use crate::{
    ActorName, BehaviourId, ButtonId, CallId, Formula, Number, Param, Quantity, Ref, RouteId,
    SignalId, StandIn, StateId, TagSet, Target, Value, Word,
};

pub(super) struct Schema {
    /// By [`Shape`].
    pub forms: Vec<Form>,
    pub behaviour: Shape,
    pub level: Shape,
    pub replay: Shape,
    pub formula: Shape,
}

impl Schema {
    pub fn trace() -> Self {
        let mut tracer = Tracer { forms: vec![Form::Unknown], known: FxHashMap::default() };
        tracer.describe_names();
        tracer.describe_values();
        Self {
            behaviour: tracer.shape_of::<BehaviourFile>(),
            level: tracer.shape_of::<LevelFile>(),
            replay: tracer.shape_of::<ReplayFile>(),
            formula: tracer.formula(),
            forms: tracer.forms,
        }
    }
}

struct Tracer {
    forms: Vec<Form>,
    known: FxHashMap<TypeId, Shape>,
}

/// A part of a type.
#[derive(Clone)]
struct Path {
    read: fn(Probe) -> Option<Finding>,
    steps: Vec<Step>,
}

impl Path {
    fn then(&self, step: Step) -> Self {
        Self { read: self.read, steps: [&self.steps[..], &[step]].concat() }
    }

    fn probe(&self) -> Option<Finding> {
        (self.read)(Probe::Along(&self.steps))
    }
}

impl Tracer {
    /// A name's type says what it is the name of.
    fn describe_names(&mut self) {
        self.name::<BehaviourId>(NameKind::Behaviour);
        self.name::<StateId>(NameKind::State);
        self.name::<Param>(NameKind::Param);
        self.name::<TagSet>(NameKind::Tag);
        self.name::<SignalId>(NameKind::Signal);
        self.name::<ButtonId>(NameKind::Button);
        self.name::<ActorName>(NameKind::Actor);
        self.name::<RouteId>(NameKind::Route);
        self.name::<CallId>(NameKind::Custom);
        self.name::<LevelPath>(NameKind::Level);
        self.describe::<Declared<Shared>>(Form::Name(Role::Shares));
        self.describe::<Ref<ParentName>>(Form::Name(Role::Extends));
    }

    fn name<Id: 'static>(&mut self, kind: NameKind) {
        self.describe::<Ref<Id>>(Form::Name(Role::Uses(kind)));
        self.describe::<Declared<Id>>(Form::Name(Role::Declares(kind)));
    }

    /// These take a value of any type and then look at it, which leaves a probe none the wiser.
    fn describe_values(&mut self) {
        use crate::language::Parents;
        use crate::{Point, Route};

        let value = self.describe::<Value>(Form::Value);
        self.describe::<Number>(Form::Number);
        self.describe::<u64>(Form::Number);
        let counted = self.shape_of::<Counted>();
        self.describe::<Quantity>(Form::Either(value, counted));
        self.either::<Option<GotoFile>, Ref<StateId>, GotoWord>();
        self.either::<Parents, Ref<ParentName>, Vec<Ref<ParentName>>>();
        self.either::<Route<Point>, Ref<RouteId>, Vec<Point>>();
        self.either::<Route<(Value, Value)>, Ref<RouteId>, Vec<(Value, Value)>>();
        let plain = Form::Either(self.add(Form::Bool), self.shape_of::<Number>());
        let one = Form::Either(self.add(plain), self.shape_of::<(Number, Number)>());
        self.describe::<StandIn>(one);
        self.either::<crate::stand_ins::Values, StandIn, Vec<(u32, StandIn)>>();
    }

    fn either<T: 'static, First: DeserializeOwned, Second: DeserializeOwned>(&mut self) {
        let form = Form::Either(self.shape_of::<First>(), self.shape_of::<Second>());
        self.describe::<T>(form);
    }

    fn describe<T: 'static>(&mut self, form: Form) -> Shape {
        let shape = self.add(form);
        self.known.insert(TypeId::of::<T>(), shape);
        shape
    }

    fn add(&mut self, form: Form) -> Shape {
        self.forms.push(form);
        Shape(self.forms.len() - 1)
    }

    fn shape_of<T: DeserializeOwned>(&mut self) -> Shape {
        self.shape(&Path { read: |probe| probe.read(T::deserialize).err(), steps: Vec::new() })
    }

    fn shape(&mut self, path: &Path) -> Shape {
        let Some(Finding::Asked(request, types)) = path.probe() else { return Shape::UNKNOWN };
        if let Some(&shape) = types.iter().rev().find_map(|id| self.known.get(id)) {
            return shape;
        }
        // It is known before its parts are traced, since they may lead back to it.
        let shape = self.add(Form::Unknown);
        self.known.extend(types.first().map(|&id| (id, shape)));
        self.forms[shape.0] = self.form(request, path);
        shape
    }

    fn form(&mut self, request: Request, path: &Path) -> Form {
        match request {
            Request::Struct(name, fields) => Form::Fields(name, self.fields(fields, path)),
            Request::Enum(kind, names) => {
                Form::Words(kind, names.iter().map(|name| self.variant(kind, name, path)).collect())
            }
            Request::Tuple(length) => Form::Tuple(self.items(length, path)),
            Request::Seq => Form::List(self.shape(&path.then(Step::Item(0)))),
            Request::Map => {
                Form::Table(self.shape(&path.then(Step::Key)), self.shape(&path.then(Step::Value)))
            }
            Request::Text => Form::Text,
            Request::Number => Form::Number,
            Request::Bool => Form::Bool,
            Request::Char => Form::Char,
            Request::Unit | Request::Any => Form::Unknown,
        }
    }

    fn fields(&mut self, names: &[&'static str], path: &Path) -> Vec<Field> {
        let mut required = Vec::new();
        while let Some(Finding::Missing(name)) = path.then(Step::Only(required.clone())).probe()
            && names.contains(&name)
            && !required.contains(&name)
        {
            required.push(name);
        }
        let field = |&name: &&'static str| Field {
            name,
            shape: self.shape(&path.then(Step::Field(name))),
            is_required: required.contains(&name),
            // A field that is given twice is refused under its usual name.
            alias_of: match path.then(Step::Only(vec![name, name])).probe() {
                Some(Finding::Duplicate(usual)) if usual != name => Some(usual),
                _ => None,
            },
        };
        names.iter().map(field).collect()
    }

    fn items(&mut self, length: usize, path: &Path) -> Vec<Field> {
        let item = |index| Field {
            name: "",
            shape: self.shape(&path.then(Step::Item(index))),
            is_required: matches!(path.then(Step::Items(index)).probe(), Some(Finding::Refused)),
            alias_of: None,
        };
        (0..length).map(item).collect()
    }

    fn variant(&mut self, kind: &str, name: &'static str, path: &Path) -> Variant {
        let path = path.then(Step::Variant(name));
        let arguments = match path.probe() {
            Some(Finding::Asked(Request::Struct(_, fields), _)) => {
                Some(Form::Fields(name, self.fields(fields, &path)))
            }
            Some(Finding::Asked(Request::Tuple(length), _)) => {
                Some(Form::Tuple(self.items(length, &path)))
            }
            _ => None,
        };
        let words = Word::BY_KIND.iter().filter(|(known, _)| *known == kind);
        let word = words.flat_map(|(_, words)| *words).find(|word| word.name == name);
        Variant { name, word, arguments: arguments.map(|form| self.add(form)) }
    }

    /// A function's signature shows what it takes.
    fn formula(&mut self) -> Shape {
        let formula = self.add(Form::Unknown);
        let (target, tag) = (self.shape_of::<Target>(), self.shape_of::<Ref<TagSet>>());
        let asked = self.add(Form::Name(Role::Asks));
        let custom = self.shape_of::<Ref<CallId>>();
        let argument = |(position, written)| {
            let shape = match written {
                "Player" => target,
                "'tag'" => tag,
                // After a target, it is one of that actor's params.
                "'name'" if position > 0 => asked,
                "'name'" => custom,
                _ => formula,
            };
            Field { name: "", shape, is_required: true, alias_of: None }
        };
        let variant = |word: &'static Word| {
            let mut arguments =
                Vec::from_iter(word.arguments().into_iter().enumerate().map(argument));
            // Numbers may be followed by more, as those of `min` are.
            if arguments.iter().all(|argument| argument.shape == formula) {
                let arguments = arguments.pop().map(|_| formula);
                return Variant { name: word.name, word: Some(word), arguments };
            }
            let arguments = Some(self.add(Form::Tuple(arguments)));
            Variant { name: word.name, word: Some(word), arguments }
        };
        let variants = Formula::WORDS.iter().map(variant).collect();
        self.forms[formula.0] = Form::Formula(variants);
        formula
    }
}
