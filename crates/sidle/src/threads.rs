//! Shares a large job among rayon's threads: those of the pool that the tick runs in, or else the global one.
//!
//! Invariant: no result depends on how many shares a job is cut into, or on who takes which.

/// How many shares to cut so many items into, given that fewer than `least` aren't worth a thread's waking.
/// A job too small to share doesn't start the pool.
#[inline]
pub(crate) fn shares(items: usize, least: usize) -> usize {
    match items / least {
        #[cfg(feature = "threads")]
        most @ 2.. => most.min(rayon::current_num_threads()),
        _ => 1,
    }
}

/// Does every share, side by side if there are several.
#[inline]
pub(crate) fn for_each<T: Send>(shares: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    #[cfg(feature = "threads")]
    if shares.len() > 1 {
        use rayon::prelude::*;
        return shares.par_iter_mut().for_each(work);
    }
    shares.iter_mut().for_each(work);
}
