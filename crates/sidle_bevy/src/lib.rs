//! Runs Sidle's enemies in a Bevy app.
//!
//! [`SidlePlugin`] runs a tick in each fixed step, and gives every actor a `Transform` that moves
//! smoothly between ticks and between cells. All else is [`sidle`]'s own API.
//!
//! ```
//! use bevy_app::{App, Startup};
//! use bevy_ecs::prelude::*;
//! use bevy_transform::prelude::*;
//! use sidle::{Library, Tags};
//! use sidle_bevy::{FollowTransform, Frame, SidlePlugin};
//!
//! fn populate(mut commands: Commands, mut library: ResMut<Library>) -> Result {
//!     commands.spawn((Tags::PLAYER, FollowTransform, Transform::from_xyz(320.0, 0.0, 0.0)));
//!     commands.spawn((library.actor("zombie")?, Transform::from_xyz(32.0, -64.0, 0.0)));
//!     Ok(())
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, SidlePlugin::new(Frame::xy(32.0))));
//! app.add_systems(Startup, populate).update();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Say where cells are in your world | [`Frame`] |
//! | Have actors chase your player | [`FollowTransform`] and [`sidle::Tags`] |
//! | Lift a mesh, layer a sprite or keep it upright | [`Mount`] |
//! | Run on your own tile map | [`sidle::SidleWorld::set_map`] |
//! | Run your physics within the tick | [`SidlePlugin::in_schedules`] |
//! | Keep your own fixed timestep | [`SidlePlugin::keep_timestep`] |
//! | Load levels and behaviours as assets that hot-reload | `ActiveLevel`, with the feature `assets` |

#[cfg(feature = "assets")]
mod assets;
mod clock;
mod frame;
mod plugin;
mod transforms;

#[cfg(feature = "assets")]
pub use assets::{ActiveLevel, LevelAsset, LevelFault, LevelLoaded};
pub use frame::{Frame, Plane};
pub use plugin::SidlePlugin;
pub use sidle;
pub use transforms::{FollowTransform, Mount};

/// [`sidle::prelude`], and what this crate adds.
pub mod prelude {
    #[doc(no_inline)]
    pub use sidle::prelude::*;

    #[cfg(feature = "assets")]
    #[doc(no_inline)]
    pub use crate::{ActiveLevel, LevelFault, LevelLoaded};
    #[doc(no_inline)]
    pub use crate::{FollowTransform, Frame, Mount, SidlePlugin};
}
