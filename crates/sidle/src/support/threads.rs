//! Shares a large job among rayon's threads: those of the pool that the tick runs in, or else the global one.
//!
//! Invariant: no result depends on how many shares a job is cut into, or on who takes which.

#[cfg(feature = "threads")]
use rayon::join;

/// How many shares to cut `items` into. Fewer than `least` aren't worth waking a thread for.
/// A job too small to share doesn't start the pool.
#[inline]
pub(crate) fn shares(items: usize, least: usize) -> usize {
    match items / least {
        #[cfg(feature = "threads")]
        most @ 2.. => most.min(rayon::current_num_threads()),
        _ => 1,
    }
}

/// Columns of one table, which can be cut between two rows.
pub(crate) trait Columns: Send + Sized {
    fn cut(self, row: usize) -> (Self, Self);
}

/// A column that a table lacks is empty.
impl<T: Sync> Columns for &[T] {
    fn cut(self, row: usize) -> (Self, Self) {
        self.split_at(row.min(self.len()))
    }
}

impl<T: Send> Columns for &mut [T] {
    fn cut(self, row: usize) -> (Self, Self) {
        self.split_at_mut(row.min(self.len()))
    }
}

/// Makes a struct of columns one that can be cut.
macro_rules! columns {
    ($name:ident { $($column:ident),* }) => {
        impl $crate::support::threads::Columns for $name<'_> {
            fn cut(self, row: usize) -> (Self, Self) {
                $(let $column = self.$column.cut(row);)*
                (Self { $($column: $column.0),* }, Self { $($column: $column.1),* })
            }
        }
    };
}
pub(crate) use columns;

/// Cuts `rows` rows into `shares`. Each piece is worked on with a result of its own.
#[inline]
pub(crate) fn share_rows<C: Columns, R: Default + Send>(
    (columns, rows): (C, usize),
    shares: usize,
    results: &mut Vec<R>,
    work: impl Fn(C, &mut R) + Send + Sync,
) {
    // Several to a thread, since some rows cost more than others and some threads wake late.
    let pieces = if shares > 1 { 4 * shares } else { 1 };
    if results.len() < pieces {
        results.resize_with(pieces, R::default);
    }
    if pieces == 1 {
        return work(columns, &mut results[0]);
    }
    halve(columns, rows.div_ceil(pieces), &mut results[..pieces], &work);
}

/// Gives `size` rows to each of the `results`, in order.
fn halve<C: Columns, R: Send>(
    columns: C,
    size: usize,
    results: &mut [R],
    work: &(impl Fn(C, &mut R) + Sync),
) {
    if let [result] = results {
        return work(columns, result);
    }
    let (early, late) = results.split_at_mut(results.len() / 2);
    let (top, bottom) = columns.cut(early.len() * size);
    join(|| halve(top, size, early, work), || halve(bottom, size, late, work));
}

#[cfg(not(feature = "threads"))]
fn join(first: impl FnOnce(), second: impl FnOnce()) {
    first();
    second();
}
