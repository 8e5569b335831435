//! Components, ids and the state of a run: plain data.

mod blackboard;
mod body;
mod clock;
mod components;
mod contacts;
mod controls;
mod directions;
mod facts;
mod ids;
mod journal;
mod row_mask;
mod run;
mod signals;
mod stride;
mod tail;

pub(crate) use self::blackboard::{Blackboard, EdgeState, Elapsed, SpawnInfo};
pub(crate) use self::body::Unhindered;
pub use self::body::{Body, Form, Intent, Momentum, Physique};
pub(crate) use self::clock::{Clock, Rate};
pub(crate) use self::components::Location;
pub use self::components::{HostMotor, Pose, PreviousPose, Radius, Tags};
pub(crate) use self::contacts::{Among, Bump, Contact, Touches};
pub use self::contacts::{Contacts, Touch};
pub(crate) use self::controls::{Controls, Turns};
pub use self::directions::Directions;
pub(crate) use self::directions::{fixed_directions, straight, toward};
pub use self::facts::Facts;
pub(crate) use self::ids::{ActorId, ModeId};
pub use self::journal::{Journal, Note, Obstacle};
pub(crate) use self::row_mask::{RowMask, chunks, mark_some, unmarked};
pub use self::run::Run;
pub(crate) use self::run::note_ordinal;
pub(crate) use self::signals::{Emission, Signals};
pub use self::stride::Stride;
pub(crate) use self::stride::{CodeSet, PackedCell};
pub use self::tail::{Segment, Tail};
