//! What Cell actors keep on the heap, and whether a steady tick allocates.

use allocation_counter::measure;

use crate::levels;
use crate::table::MarkdownTable;
use crate::timing::Workload;

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "patrols",
        "heap",
        "bytes an actor",
        "without the map",
        "allocations in 50 ticks",
    ]);
    for count in [1_000, 100_000, 1_000_000] {
        let arena = levels::patrol_arena(count);
        // A few actors, rather than none, so that the fixed costs of having any are counted out.
        let [(fixed, _), (all, allocations)] = [12, count].map(|count| {
            let mut sim = None;
            let kept = measure(|| sim.insert(levels::patrols(&arena, count, 50)).run_ticks(50));
            let steady = measure(|| sim.iter_mut().for_each(|sim| sim.run_ticks(50)));
            (kept.bytes_current as f64, steady.count_total)
        });
        table.row([
            count.to_string(),
            format!("{:.2} MB", all / 1e6),
            format!("{:.0}", all / count as f64),
            format!("{:.0}", (all - fixed) / (count - 12) as f64),
            allocations.to_string(),
        ]);
    }
    table
}
