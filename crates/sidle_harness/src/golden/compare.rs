//! Finds the first place where a run departs from a golden.

use std::path::PathBuf;

use super::Difference;
use super::digest::{Diagnosis, DigestLayout};
use super::history::History;
use super::series::{Digested, Series, describe};
use crate::trace::FIELDS;
use crate::words;

/// A difference in one field.
struct Mismatch<'a> {
    tick: u32,
    /// `None` for a field of the run, or where a digest can't tell.
    actor: Option<&'a str>,
    field: &'static str,
    expected: String,
    actual: String,
    /// A param starts at another value. What comes of that says more, so this is reported last.
    is_setting: bool,
}

/// A difference in one field of one actor.
struct ActorMismatch<'a> {
    tick: u32,
    actor: &'a str,
    field: usize,
    expected: String,
    /// It may have been another actor that differed on that tick.
    is_doubtful: bool,
}

pub(super) fn first_difference(
    golden: &History,
    run: &History,
    path: PathBuf,
) -> Option<Difference> {
    let last = golden.ticks.min(run.ticks);
    let of_run = |field, golden: &Series, run: &Series| {
        let (tick, expected) = golden.first_difference(run, last)?;
        let actual = describe(run.value_at(tick));
        let is_setting = field == "shared" && tick == 0;
        Some(Mismatch { tick, actor: None, field, expected, actual, is_setting })
    };
    let length = |of: &History| format!("a run of {}", words::count(of.ticks as usize, "tick"));
    let mismatches = [
        of_actors(golden, run, last),
        of_run("shared", &golden.shared, &run.shared).filter(|_| !golden.lacks_params),
        of_run("outcome", &golden.outcome, &run.outcome),
        (golden.ticks != run.ticks).then(|| Mismatch {
            tick: last,
            actor: None,
            field: "tick",
            expected: length(golden),
            actual: length(run),
            is_setting: false,
        }),
    ];
    let Mismatch { tick, actor, field, expected, actual, .. } =
        mismatches.into_iter().flatten().min_by_key(|it| (it.is_setting, it.tick))?;
    Some(Difference { path, tick, actor: actor.map(String::from), field, expected, actual })
}

fn of_actors<'a>(golden: &'a History, run: &'a History, last: u32) -> Option<Mismatch<'a>> {
    let missing = golden.actors.keys().filter(|name| !run.actors.contains_key(*name));
    let spelt_out = run.actors.keys().chain(missing).flat_map(|actor| {
        (0..golden.field_count()).filter_map(move |field| {
            let (tick, expected) =
                golden.series(actor, field).first_difference(run.series(actor, field), last)?;
            Some(ActorMismatch { tick, actor, field, expected, is_doubtful: false })
        })
    });
    let is_setting = |it: &ActorMismatch| {
        let series = golden.series(it.actor, it.field);
        FIELDS[it.field] == "params" && series.len() > 0 && series.tick(0) == it.tick
    };
    let first = spelt_out.chain(in_digest(golden, run, last)).min_by_key(|it| {
        let order = run.actors.get_index_of(it.actor).unwrap_or(usize::MAX);
        (is_setting(it), it.tick, it.is_doubtful, order, it.field)
    })?;
    let is_setting = is_setting(&first);
    let ActorMismatch { tick, actor, field, mut expected, is_doubtful } = first;
    let mut actual = describe(run.series(actor, field).value_at(tick));
    if is_doubtful {
        expected = format!(
            "other values for several actors, which the golden has no room to tell apart; for `{actor}`, perhaps {expected}"
        );
        actual += &format!(" for `{actor}`");
    }
    let actor = (!is_doubtful).then_some(actor);
    Some(Mismatch { tick, actor, field: FIELDS[field], expected, actual, is_setting })
}

/// A digested field, and what became of it in a run.
struct DigestedField<'a, 'r> {
    member: usize,
    actor: &'a str,
    field: usize,
    golden: &'a Digested,
    run: &'r Series,
}

fn in_digest<'a>(golden: &'a History, run: &History, last: u32) -> Option<ActorMismatch<'a>> {
    let layout = DigestLayout::of(golden);
    let digest = layout.digest(run, last);
    let ticks = golden.digest.range(..=last).chain(&digest).map(|(&tick, _)| tick);
    let wrong = ticks.filter(|tick| golden.digest.get(tick) != digest.get(tick)).min();
    let tick = wrong.unwrap_or(last);
    let Diagnosis { fields, member, is_alone } =
        layout.diagnose(golden.digest.get(&tick), digest.get(&tick));
    let member = member.filter(|_| wrong.is_some());

    let digested = layout.members.iter().enumerate().flat_map(|(member, it)| {
        (0..golden.field_count()).filter_map(move |field| {
            let golden = golden.series(it.name, field).digested()?;
            let run = run.series(it.name, field);
            Some(DigestedField { member, actor: it.name, field, golden, run })
        })
    });
    let has_wrong_sum = |it: &DigestedField| {
        last == golden.ticks && it.run.sum(it.golden.from..=last) as u32 != it.golden.sum
    };
    // The digest is about this tick alone, so it is trusted first. Samples and sums cover later ticks too.
    let candidates = digested.filter(|it| wrong.is_some() || has_wrong_sum(it));
    let culprit = candidates.min_by_key(|it| {
        let is_cleared = tick < it.golden.from || (last == golden.ticks && !has_wrong_sum(it));
        let shows =
            it.golden.samples.first_wrong(it.run, tick, last).map_or(u32::MAX, |(tick, _)| tick);
        let is_named = member == Some(it.member);
        (!is_named, is_cleared, !fields.contains(&it.field), if is_named { 0 } else { shows })
    })?;
    let is_doubtful = member != Some(culprit.member);
    let mut expected = culprit.golden.samples.expected(culprit.run, tick, last);
    if wrong.is_none() {
        expected += " (on this tick or an earlier one)";
    } else if !is_doubtful && !is_alone && fields.len() > 1 {
        expected += " (other actors differ too, so of this one it may be a later field instead)";
    }
    let is_doubtful = is_doubtful && wrong.is_some();
    Some(ActorMismatch { tick, actor: culprit.actor, field: culprit.field, expected, is_doubtful })
}
