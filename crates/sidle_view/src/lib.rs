//! A Sidle world as plain shapes, for anything that draws. It knows nothing of the rules.
//!
//! A [`Scene`] is what lies in a [`Viewport`] at one moment, with the paths that [`Trails`]
//! gathered on the way. A [`TextPicture`] is a scene in characters. [`paint()`] draws one on any
//! [`Canvas`], and a [`Sheet`] makes SVG, PNG and GIF of it that way.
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
mod crowd;
mod export;
mod ground;
mod looks;
mod paint;
mod projection;
mod scene;
mod text;
mod trails;
mod viewport;

pub use camera::Camera;
pub use crowd::Speck;
pub use export::{Animation, Caption, Sheet};
pub use ground::Ground;
pub use looks::Appearance;
pub use paint::{BACKDROP, Bitmap, Canvas, Ink, paint};
pub use projection::Projection;
pub use scene::{Figure, Path, PathKind, Scene, Selection, Shape};
pub use text::{CellWidth, TextCell, TextPicture};
pub use trails::Trails;
pub use viewport::Viewport;
