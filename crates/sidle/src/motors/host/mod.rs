//! The host as a motor: whatever it writes to a pose is obeyed.

pub(crate) mod attach;
pub(crate) mod carried;
pub(crate) mod poses;
pub(crate) mod steps;
