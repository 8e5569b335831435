//! A data-driven enemy-movement engine.

mod motion;
mod space;
