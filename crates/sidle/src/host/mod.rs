//! Where the engine meets the game around it.

pub(crate) mod catch_up;
pub(crate) mod custom;
