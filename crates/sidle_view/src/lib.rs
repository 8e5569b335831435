//! A Sidle world as plain shapes, for anything that draws. It knows nothing of the rules.
//!
//! A [`Scene`] is what lies in a [`Viewport`] at one moment, with the paths that [`Trails`]
//! gathered on the way. A [`TextPicture`] is a scene in characters.
//!
//! ```
//! use sidle::format::{Loader, MemoryFiles};
//! use sidle_view::{CellWidth, Scene, TextPicture, Viewport};
//!
//! let text = r##"(map: ["#p..#"], legend: { 'p': (behaviour: "ping_pong") })"##;
//! let sim = sidle::Sim::new(Loader::new(MemoryFiles::default().with("hall.ron", text)).level("hall.ron")?)?;
//! let scene = Scene::of(sim.world(), Viewport::whole(sim.level().map()));
//! assert_eq!(TextPicture::of(&scene, CellWidth::Square).to_string(), "##P→    ##\n");
//! # Ok::<(), sidle::Diagnostics>(())
//! ```

mod camera;
mod looks;
mod scene;
mod text;
mod trails;
mod viewport;

pub use camera::Camera;
pub use looks::Appearance;
pub use scene::{Figure, Patch, Path, Scene, Shape};
pub use text::{CellWidth, Mark, TextPicture};
pub use trails::Trails;
pub use viewport::Viewport;
