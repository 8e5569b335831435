//! The headline benchmarks: enemies on a level like a game's, against the same game written by hand.

mod by_hand;
pub mod guards;
mod level;
pub mod patrols;
