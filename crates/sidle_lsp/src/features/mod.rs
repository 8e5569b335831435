//! What the server can tell of a file. Places here are byte offsets: the protocol is `server`'s.

pub mod completion;
mod cursor;
pub mod hover;
mod names;
pub mod navigation;
pub mod problems;
pub mod rename;
#[cfg(test)]
mod shipped;
mod wording;
