//! Host programs written on Sidle's public API. They are in `examples/`, each with its tests:
//!
//! ```sh
//! cargo run -p sidle_examples --example tour
//! ```

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/manual.rs"));
