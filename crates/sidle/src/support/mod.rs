//! Plumbing that knows nothing of actors.

pub(crate) mod counting_sort;
pub(crate) mod mixer;
pub(crate) mod scalar;
pub(crate) mod simd;
pub(crate) mod system_state;
pub(crate) mod threads;
