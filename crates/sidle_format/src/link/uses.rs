//! What a behaviour needs from the engine, derived from its words' effects.

use crate::{
    Access, Action, Call, Condition, Effects, Formula, Node, Param, SignalId, TagSet, Target,
    Value, Variable,
};

/// What a behaviour, or a probe, needs from the engine. An actor pays for nothing else.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// All that its words read and write.
    pub effects: Effects,
    /// The names that it lists under `custom`: a host's words, and what else only a host provides or uses.
    pub custom: Vec<String>,
    /// It keeps something from tick to tick: a clock, a draw, a place, a press.
    pub memory: bool,
    /// It counts the time or the steps that it spends in a state.
    pub timed: bool,
    /// The seconds of each `After`.
    pub afters: Vec<Value>,
    /// The seconds of each `Every`.
    pub everys: Vec<Value>,
    /// The count of each `Steps`.
    pub steps: Vec<Value>,
    /// A word other than those three reads its clock, so no two times can be taken for the same.
    pub other_timers: bool,
    /// It draws from its random stream.
    pub draws: bool,
    /// How many draws it makes once for each entry into a state or a stage.
    pub held_draws: u32,
    /// The formulas of its body and its `climb` that are worked out once a tick.
    pub sampled: Vec<Formula>,
    /// The tags that its `touches` count.
    pub counts: TagSet,
    /// It reads the stick.
    pub stick: bool,
    /// It has `Steer`.
    pub steers: bool,
    /// It has `Cleared`.
    pub late: bool,
    /// It has `goto: Previous`.
    pub returns: bool,
    /// The places of the params of its own that it changes.
    pub written_params: Vec<usize>,
    /// The tags whose touches it asks about, in any way.
    pub feels: TagSet,
    /// The tags that its `Toucher`s ask about.
    pub touchers: TagSet,
    /// The tags that its `TailTouches` ask about.
    pub tail_feels: TagSet,
    /// The signals that it hears.
    pub signals: Vec<SignalId>,
    /// It has `Parent`.
    pub parent: bool,
    /// Its `Becomes` conditions, inner ones first, in the order of [`EdgeId`](crate::EdgeId).
    pub watches: Vec<Watch>,
    /// Its `Custom` calls, in the order of [`CallId`](crate::CallId).
    pub calls: Vec<Call>,
}

impl Uses {
    /// Whether it lists this name under `custom`.
    pub fn is_custom(&self, name: &str) -> bool {
        self.custom.iter().any(|listed| listed == name)
    }

    /// Adds one linked node, without its children.
    pub(super) fn add(&mut self, node: Node) {
        let own = node.own_effects();
        self.effects |= own;
        self.memory |= own.reads(Access::CLOCK | Access::DRAWS | Access::EDGES | Access::STEERING)
            || own.writes(Access::PARAMS | Access::REMEMBERED | Access::ROUTE);
        self.memory |= own.reads(Access::AGE | Access::HELD_DRAWS);
        self.timed |= own.reads(Access::CLOCK | Access::HELD_DRAWS);
        self.draws |= own.reads(Access::DRAWS | Access::HELD_DRAWS);
        self.stick |= own.reads(Access::STICK);
        self.steers |= own.reads(Access::STEERING);
        self.late |= own.reads(Access::CLEARED);
        if own.reads(Access::TOUCHES) {
            self.feels |= own.tags;
        }
        match node {
            Node::Condition(Condition::After(seconds)) => self.afters.push(seconds.clone()),
            Node::Condition(Condition::Every(seconds)) => self.everys.push(seconds.clone()),
            Node::Condition(Condition::Steps(count)) => self.steps.push(count.clone()),
            Node::Variable(Variable::Touches(tag)) => {
                self.counts |= tag.id;
                self.memory = true;
            }
            Node::Condition(Condition::TailTouches(tag)) => self.tail_feels |= tag.id,
            Node::Target(Target::Toucher(tag)) => self.touchers |= tag.id,
            Node::Condition(Condition::Signal(signal)) | Node::Target(Target::Sender(signal)) => {
                self.signals.push(signal.id);
            }
            Node::Target(Target::Parent) => self.parent = true,
            Node::Action(Action::Set(param, _) | Action::Add(param, _)) => {
                if let Param::Own(index) = param.id
                    && !self.written_params.contains(&index)
                {
                    self.written_params.push(index);
                }
            }
            _ => self.other_timers |= own.reads(Access::CLOCK),
        }
    }
}

/// The inside of a `Becomes`. It is read on every tick, whether or not its rule is reached.
#[derive(Clone, Debug)]
pub struct Watch {
    /// What is watched.
    pub condition: Condition,
    /// It uses `Cleared`.
    pub late: bool,
    /// It counts time or steps, which start again with each state.
    pub timed: bool,
    /// It uses `Finished`, and so is read after the stage's `until`.
    pub finished: bool,
    /// It is part of an `until`, and so counts from the start of the stage.
    pub in_until: bool,
}
