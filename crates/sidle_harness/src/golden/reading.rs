//! A golden's text as a history. [`super::writing`] has the form.

use super::HEADER;
use super::history::History;
use super::series::{Checks, Series};
use crate::trace::FIELDS;

/// Repeats are followed only as far as tick `wanted`. An error is the number of the line at fault.
pub(super) fn parse(text: &str, wanted: u32) -> Result<History, usize> {
    let mut lines = text.lines().zip(1_usize..);
    lines.next().filter(|(line, _)| *line == HEADER).ok_or(1_usize)?;
    let ticks = lines.next().and_then(|(line, _)| line.strip_prefix("ticks ")?.parse().ok());
    let history = History { ticks: ticks.ok_or(2_usize)?, ..History::default() };
    let mut reader = Reader { history, wanted, actor: None, field: 0, is_cut: false };
    for (line, number) in lines.by_ref().take_while(|(line, _)| *line != "end") {
        line.split_ascii_whitespace().try_for_each(|word| reader.word(word)).ok_or(number)?;
    }
    match text.trim_end().ends_with("\nend") && lines.all(|(line, _)| line.is_empty()) {
        true => Ok(reader.history),
        false => Err(text.lines().count()),
    }
}

struct Reader {
    history: History,
    wanted: u32,
    /// `None` for the outcome, which comes first.
    actor: Option<usize>,
    field: usize,
    /// A repeat in this field has gone past the ticks that are wanted.
    is_cut: bool,
}

impl Reader {
    fn word(&mut self, word: &str) -> Option<()> {
        if word.starts_with('"') {
            let entry = self.history.actors.entry(serde_json::from_str(word).ok()?);
            (self.actor, self.is_cut) =
                (Some(entry.insert_entry(Default::default()).index()), false);
        } else if let Some(field) = FIELDS.iter().position(|(name, _)| *name == word) {
            (self.field, self.is_cut) = (field, self.is_cut && field == self.field);
        } else if word != "outcome" && !self.is_cut {
            let series = match self.actor {
                Some(actor) => &mut self.history.actors[actor][self.field],
                None => &mut self.history.outcome,
            };
            match word.strip_prefix("repeat:") {
                Some(numbers) => self.is_cut = repeat(series, numbers, self.wanted)?,
                None => change(series, word)?,
            }
        }
        Some(())
    }
}

fn change(series: &mut Series, word: &str) -> Option<()> {
    if let Some(sum) = word.strip_prefix("sum:") {
        series.checks.as_mut()?.sum = u64::from_str_radix(sum, 16).ok()?;
    } else if let Some((tick, value)) = word.split_once('=') {
        let tick = tick.parse().ok().filter(|&tick| Some(tick) > series.last_tick())?;
        series.note(tick, respaced(value)?.as_bytes());
    } else {
        let (tick, marks) = word.split_once('~')?;
        let from: u32 = tick.parse().ok()?;
        let checks =
            series.checks.get_or_insert_with(|| Checks { from, ..Checks::default() }.into());
        let (marks, []) = marks.as_bytes().as_chunks() else { return None };
        let follows = checks.from as usize + checks.marks.len() == from as usize;
        (follows && !marks.is_empty()).then(|| checks.marks.extend(marks))?;
    }
    Some(())
}

fn respaced(value: &str) -> Option<String> {
    match value.starts_with('"') {
        true => serde_json::to_string(&serde_json::from_str::<String>(value).ok()?).ok(),
        false => Some(value.into()),
    }
}

/// Says whether it stopped short, past tick `wanted`.
fn repeat(series: &mut Series, numbers: &str, wanted: u32) -> Option<bool> {
    let (period, count) = numbers.split_once(':')?;
    let first = series.len().checked_sub(period.parse().ok()?)?;
    for earlier in (first..).take(count.parse().ok()?) {
        let wait =
            (earlier < series.len()).then(|| series.wait(earlier)).filter(|&wait| wait > 0)?;
        let (tick, value) =
            (series.last_tick()?.checked_add(wait)?, series.value(earlier).to_vec());
        if tick > wanted {
            return Some(true);
        }
        series.note(tick, &value);
    }
    Some(false)
}
