//! What a rule can ask.

use ron::value::RawValue;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{
    ButtonId, CallId, EdgeId, Heading, Only, Ref, SignalId, StateId, Target, Value, term, words,
};
use crate::TagSet;

words! {
    /// Holds or doesn't, for one actor on one tick. One about a missing target doesn't.
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
    #[serde(remote = "Self", deny_unknown_fields)]
    pub enum Condition {
        /// It tried to move this tick, and its position shows that it didn't. For a body: it made
        /// under a tenth of the way that it would have made unhindered, measured along that way.
        #[word("Blocked")]
        Blocked,
        /// Move changed its position this tick. A blocked body that only settles, by under a
        /// thousandth of its way, hasn't moved.
        #[word("Moved")]
        Moved,
        /// The map's edge held it this tick, at any angle, even if it slid along that or bounced
        /// off. A Cell actor tried a direction that leads off the map.
        #[word("AtEdge")]
        AtEdge,
        /// It stands on the ground, or on top of a Cell actor. A box may stand on any actor, and a Cell
        /// actor is always grounded.
        #[word("Grounded")]
        Grounded,
        /// It is in the cell of its heading's first target, or a body has that target within its
        /// radius. Under `If(Arrived, …)`, that is the target that it has until it arrives.
        #[word("Arrived")]
        Arrived,
        /// It shares a cell with such an actor, swapped cells with it, or one was `Blocked` by the
        /// other this tick. Bodies touch if they met at any time in the tick. A tile that it bumps
        /// counts too. Never itself or its own tail.
        #[word(r#"Touches("tag")"#)]
        Touches(Ref<TagSet>),
        /// One of its segments touches another actor, or another's segment, with that tag.
        #[word(r#"TailTouches("tag")"#)]
        TailTouches(Ref<TagSet>),
        /// It has been in this state for `s` seconds or more.
        #[word("After(s)")]
        After(Value),
        /// Its time in this state has just reached a multiple of `s` seconds.
        #[word("Every(s)")]
        Every(Value),
        /// It has spent `n` steps or more in this state, blocked ones too.
        #[word("Steps(n)", Only::Cell { instead: "`After`" })]
        Steps(Value),
        /// It is in one of these states.
        #[word(r#"InState(["name", …])"#)]
        InState(Vec<Ref<StateId>>),
        /// Its script's last stage has just ended.
        #[word("Finished")]
        Finished,
        /// The straight distance along the ground is at most `range`.
        #[word("Within(range:, of: Player)")]
        Within {
            range: Value,
            #[serde(default)]
            of: Target,
        },
        /// The distance on each axis is at most that.
        #[word("InBox(x:, y:, of: Player)")]
        InBox {
            x: Value,
            y: Value,
            #[serde(default)]
            of: Target,
        },
        /// Within range and arc (the full angle), with no `"wall"` tile or actor between, and no
        /// ground above the line from head to head. Sight grazes one corner, but doesn't pass
        /// between two. With a `width`, a disc that wide could fly straight there.
        #[word("Sees(range:, arc: 360, of: Player, width: 0)")]
        Sees {
            range: Value,
            #[serde(default = "Value::thousandths::<360_000>")]
            arc: Value,
            #[serde(default)]
            of: Target,
            #[serde(default)]
            width: Value,
        },
        /// Within range in its own row or column, and in sight.
        #[word("InLine(range:, of: Player)")]
        InLine {
            range: Value,
            #[serde(default)]
            of: Target,
        },
        /// It lies in the half plane that the target faces, and not exactly to its side.
        #[word("FacedBy(target)")]
        FacedBy(Target),
        /// A step that way would be let in, so a diagonal needs both cells beside it free too.
        #[word("Free(heading)")]
        Free(Heading),
        /// The cell ahead is lower. For a box: it is grounded, and the ground ends at its leading edge.
        #[word("Ledge")]
        Ledge,
        /// The tile under it has that tag.
        #[word(r#"OnTile("tag")"#)]
        OnTile(Ref<TagSet>),
        /// `Path` has a way all the way there, which it fits through.
        #[word("CanReach(target)")]
        CanReach(Target),
        /// A draw succeeds. Each actor has its own random stream, from the level's seed and its
        /// name.
        #[word("Chance(p)")]
        Chance(Value),
        /// Someone emitted it, or told it to this actor, in the last tick.
        #[word(r#"Signal("name")"#)]
        Signal(Ref<SignalId>),
        /// The player pressed it in this tick.
        #[word(r#"Pressed("button")"#)]
        Pressed(Ref<ButtonId>),
        /// The player has it down: from a `Hold` until a `LetGo`, or for the tick of a `Press`.
        #[word(r#"Held("button")"#)]
        Held(Ref<ButtonId>),
        /// There have been such actors, and none is left. Rules that use it are judged once the
        /// tick's other actions have taken effect, so the last bite wins at once. If one has a
        /// `goto`, a later rule's `goto` waits for it.
        #[word(r#"Cleared("tag")"#)]
        Cleared(Ref<TagSet>),
        /// `a` ≥ `b`. Each is a number, a formula, or `Count("tag")` of actors and segments.
        #[word("AtLeast(a, b)")]
        AtLeast(Quantity, Quantity),
        /// The formula's value isn't 0.
        #[word(r#"Is("formula")"#)]
        Is(Value),
        /// On every tick.
        #[word("Always")]
        Always,
        /// All hold. They are read left to right, stopping early.
        #[word("All([condition, …])")]
        All(Vec<Condition>),
        /// One holds. They are read left to right, stopping early.
        #[word("Any([condition, …])")]
        Any(Vec<Condition>),
        /// `c` doesn't hold.
        #[word("Not(c)")]
        Not(Box<Condition>),
        /// `c` has started to hold on this tick. It is watched on every tick, in every state.
        #[word("Becomes(c)")]
        Becomes(Edge),
        /// A host program's own condition. Its name must be listed under `custom`.
        #[word("Custom(name:, args: [])")]
        Custom {
            name: Ref<CallId>,
            #[serde(default)]
            args: Vec<Value>,
        },
    }
}
term!(Condition);

/// The inside of a `Becomes`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(transparent)]
pub struct Edge {
    /// What is watched.
    pub condition: Box<Condition>,
    /// Where each actor notes whether it held.
    #[serde(skip)]
    pub id: EdgeId,
}

/// One side of `AtLeast`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    /// A number, a param or a formula.
    Value(Value),
    /// How many actors and segments have this tag.
    Count(Ref<TagSet>),
}

#[derive(Deserialize)]
pub(crate) enum Counted {
    Count(Ref<TagSet>),
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // `ron` drops a variant's name unless it is told to expect one, so this looks twice.
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        let counted = raw.into_rust().map(|Counted::Count(tag)| Self::Count(tag));
        counted.or_else(|_| raw.into_rust().map(Self::Value)).map_err(|_| {
            D::Error::custom(
                "expected a number in range, a param or a formula in quotes, or `Count(\"tag\")`",
            )
        })
    }
}
