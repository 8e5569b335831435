//! Sidle's three kinds of file: behaviours, levels and replays.
//!
//! A [`Loader`] reads a file and all that it uses, checks them, and gives either a [`Level`] or a
//! [`Replay`] that is ready to run, or [`Diagnostics`] that say where and why not.
//! This crate knows nothing of the ECS.

mod compass;
mod diagnostic;
mod input;
mod language;
mod level;
pub mod limits;
mod link;
mod loader;
mod map;
mod mobility;
mod number;
mod outline;
mod random;
mod recovery;
mod replay;
pub mod schema;
mod stand_ins;
mod tags;
mod text;

pub use compass::Compass;
pub use diagnostic::{Diagnostic, Diagnostics, Fix, Position, Severity, printable, suggestion};
pub use input::Input;
pub use language::{
    Access, Action, ActorName, BehaviourId, Body, ButtonId, Call, CallId, CallKind, Color,
    Condition, Edge, EdgeId, Effects, Ends, Formula, Heading, HeldDraw, Look, Measure, Motor, Move,
    Node, Only, Param, Quantity, Range, Ref, Route, RouteId, SignalId, Slot, Span, StateId, StemId,
    Target, TemplateId, Turn, Value, Variable, Varies, Word, sin_cos_degrees,
};
#[cfg(feature = "import")]
pub use level::{ClassContents, LayerContents, MapContents};
pub use level::{Editor, Level, MapObject, Point, Property, Start, Template};
pub use link::{
    Behaviour, Catalog, Goto, Observed, ParamSpec, Probe, Rule, Stage, State, Uses, Watch,
};
pub use loader::{Loader, OtherBuiltIns};
pub use map::{Map, Tile, cell_of, cells_covered, cells_under};
pub use mobility::Mobility;
pub use number::Number;
pub use outline::Outline;
pub use random::Stream;
pub use replay::{Claim, Expectation, Outcome, Replay, When};
pub use stand_ins::{StandIn, StandIns};
pub use tags::TagSet;
pub use text::{Disk, FileKind, Files, MemoryFiles, Place, Source, Table, syntax};
