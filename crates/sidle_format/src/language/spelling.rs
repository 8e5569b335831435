//! Writes a word out again, for messages.

use std::fmt;

use super::{Node, Quantity, Slot, Value, Variable};

/// Its words, numbers and names, spelt as a file would. Flags such as `diagonal` are left out.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = match *self {
            Self::Value(Value::Number(number), _) => return number.fmt(f),
            Self::Quantity(Quantity::Value(value)) => {
                return Node::Value(value, super::Range::Any).fmt(f);
            }
            Self::Quantity(Quantity::Count(tag)) => return write!(f, "Count({:?})", tag.text),
            Self::Value(Value::Param(name, _), _) | Self::Assigned(name) => &name.text,
            Self::Value(Value::Formula(formula), _) => &formula.text,
            Self::Variable(variable) => return variable.fmt(f),
            Self::Tag(name) => &name.text,
            Self::Signal(name) => &name.text,
            Self::Button(name) => &name.text,
            Self::State(name) => &name.text,
            Self::Actor(name) => &name.text,
            Self::Spawned(name) => &name.text,
            Self::Body(_)
            | Self::Move(_)
            | Self::Heading(_)
            | Self::Target(_)
            | Self::Condition(_)
            | Self::Action(_) => {
                return self.spell_word(f);
            }
        };
        write!(f, "{name:?}")
    }
}

/// As a formula would have it.
impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |target| Node::Target(target).to_string().replace('"', "'");
        match self {
            Self::Param(param) => param.fmt(f),
            Self::Time(_) => f.write_str("time"),
            Self::Age => f.write_str("age"),
            Self::Index => f.write_str("index"),
            Self::Draw(_) => f.write_str("random(0, 1)"),
            Self::Measure(measure, target) => write!(f, "{}({})", measure.name(), quoted(target)),
            Self::ParamOf(target, name) => write!(f, "param({}, '{name}')", quoted(target)),
            Self::Count(tag) => write!(f, "count('{tag}')"),
            Self::Touches(tag) => write!(f, "touches('{tag}')"),
            Self::Custom(name, args) => {
                let spelt = |arg| Node::Value(arg, super::Range::Any).to_string().replace('"', "");
                let args = String::from_iter(args.iter().map(|arg| format!(", {}", spelt(arg))));
                write!(f, "custom('{name}'{args})")
            }
        }
    }
}

impl Node<'_> {
    fn spell_word(self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = Vec::new();
        let mut is_list = false;
        self.for_each_child(|slot, child| {
            // Most have none.
            if slot == Slot::Field("width") && child.to_string() == "0" {
                return;
            }
            is_list |= matches!(slot, Slot::Item(_) | Slot::Half(..));
            parts.push(match slot {
                Slot::Field(name) => format!("{name}: {child}"),
                Slot::Half(_, 0) => format!("({child}"),
                Slot::Half(..) => format!("{child})"),
                _ => child.to_string(),
            });
        });
        f.write_str(self.word().map_or("", |word| word.name))?;
        match parts.join(", ") {
            parts if parts.is_empty() => Ok(()),
            parts if is_list => write!(f, "([{parts}])"),
            parts => write!(f, "({parts})"),
        }
    }
}
