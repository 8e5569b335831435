//! The behaviour files that are built into Sidle.

/// Each behaviour's name, such as `"classics/blinky"`, and its RON text, sorted by name.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
