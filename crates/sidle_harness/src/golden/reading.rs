//! A golden's text as a history. [`super::writing`] has the form.

use super::checksums::Checksums;
use super::digest::{DIGITS, Digest, DigestLayout};
use super::history::History;
use super::series::{Digested, Remainder, Series};
use super::{DIGEST, HEADER, OLDER_HEADERS, QUIET};
use crate::trace::FIELDS;

/// Repeats are followed only as far as tick `wanted`. An error is the number of the line at fault.
pub(super) fn parse(text: &str, wanted: u32) -> Result<History, usize> {
    let mut lines = text.lines().zip(1_usize..).peekable();
    let lacks_params = match lines.next() {
        Some((HEADER, _)) => false,
        Some((header, _)) if OLDER_HEADERS.contains(&header) => true,
        _ => return Err(1),
    };
    let ticks = lines.next().and_then(|(line, _)| line.strip_prefix("ticks ")?.parse().ok());
    let history = History { ticks: ticks.ok_or(2_usize)?, lacks_params, ..History::default() };
    let mut parser =
        GoldenParser { history, wanted, section: Section::Outcome, field: 0, is_cut: false };
    while let Some((line, number)) =
        lines.next_if(|(it, _)| *it != "end" && !it.starts_with(DIGEST))
    {
        line.split_ascii_whitespace().try_for_each(|word| parser.word(word)).ok_or(number)?;
    }
    let (width, mut history) = (DigestLayout::of(&parser.history).width(), parser.history);
    for (line, number) in lines.by_ref().take_while(|(line, _)| *line != "end") {
        digest_line(&mut history.digest, line, width).ok_or(number)?;
    }
    match text.trim_end().ends_with("\nend") && lines.all(|(line, _)| line.is_empty()) {
        true => Ok(history),
        false => Err(text.lines().count()),
    }
}

fn digest_line(digest: &mut Digest, line: &str, width: usize) -> Option<()> {
    let mut words = line.strip_prefix(DIGEST)?.split_ascii_whitespace();
    let first: u32 = words.next()?.parse().ok()?;
    for (word, tick) in words.zip(first..=u32::MAX).filter(|(word, _)| *word != QUIET) {
        let is_sound = word.len() == width && word.bytes().all(|digit| DIGITS.contains(&digit));
        (is_sound && digest.insert(tick, word.into()).is_none()).then_some(())?;
    }
    Some(())
}

/// What the words at hand are about.
#[derive(Clone, Copy)]
enum Section {
    Outcome,
    Shared,
    /// An index into [`History::actors`].
    Actor(usize),
}

struct GoldenParser {
    history: History,
    wanted: u32,
    section: Section,
    field: usize,
    /// A repeat in this field has gone past the ticks that are wanted.
    is_cut: bool,
}

impl GoldenParser {
    fn word(&mut self, word: &str) -> Option<()> {
        let fields = &FIELDS[..self.history.field_count()];
        if word.starts_with('"') {
            let entry = self.history.actors.entry(serde_json::from_str(word).ok()?);
            self.section = Section::Actor(entry.insert_entry(Default::default()).index());
            self.is_cut = false;
        } else if word == "shared" && !self.history.lacks_params {
            self.is_cut &= matches!(self.section, Section::Shared);
            self.section = Section::Shared;
        } else if let Some(field) = fields.iter().position(|name| *name == word) {
            (self.field, self.is_cut) = (field, self.is_cut && field == self.field);
        } else if word != "outcome" {
            let series = match self.section {
                Section::Outcome => &mut self.history.outcome,
                Section::Shared => &mut self.history.shared,
                Section::Actor(actor) => &mut self.history.actors[actor][self.field],
            };
            let (kind, value) = word.split_at(word.find([':', '=', '@', '~'])? + 1);
            match kind.split_at(kind.len() - 1) {
                // Even past the ticks that are wanted, it bears on the layout of the digest.
                ("digested", ":") if matches!(self.section, Section::Actor(_)) => {
                    digested(series, value)?
                }
                _ if self.is_cut => {}
                ("repeat", ":") => self.is_cut = repeat(series, value, self.wanted)?,
                ("sum", ":") => checksums(series)?.sum = u64::from_str_radix(value, 16).ok()?,
                (tick, "=") => change(series, tick.parse().ok()?, value)?,
                (tick, "@") => sample(series, tick.parse().ok()?, value)?,
                (tick, "~") => short_sums(series, tick.parse().ok()?, value)?,
                _ => return None,
            }
        }
        Some(())
    }
}

fn change(series: &mut Series, tick: u32, value: &str) -> Option<()> {
    let value = respaced(value)?;
    (Some(tick) > series.last_tick()).then(|| series.note(tick, value.as_bytes()))
}

fn digested(series: &mut Series, numbers: &str) -> Option<()> {
    let (from, sum) = numbers.split_once(':')?;
    let (from, sum) = (from.parse().ok()?, u32::from_str_radix(sum, 16).ok()?);
    let rest = Remainder::Digested(Digested { from, sum, samples: Default::default() });
    series.rest.replace(rest.into()).is_none().then_some(())
}

fn sample(series: &mut Series, tick: u32, value: &str) -> Option<()> {
    let (Remainder::Digested(Digested { samples, .. })
    | Remainder::Checksums(Checksums { samples, .. })) = series.rest.as_deref_mut()?;
    samples.0.push((tick, respaced(value)?.into()));
    Some(())
}

fn checksums(series: &mut Series) -> Option<&mut Checksums> {
    let Remainder::Checksums(checksums) = series.rest.as_deref_mut()? else { return None };
    Some(checksums)
}

fn short_sums(series: &mut Series, from: u32, short_sums: &str) -> Option<()> {
    series.rest.get_or_insert_with(|| {
        Remainder::Checksums(Checksums { from, ..Checksums::default() }).into()
    });
    let (checksums, (short_sums, [])) = (checksums(series)?, short_sums.as_bytes().as_chunks())
    else {
        return None;
    };
    let follows = checksums.from as usize + checksums.short_sums.len() == from as usize;
    (follows && !short_sums.is_empty()).then(|| checksums.short_sums.extend(short_sums))
}

/// Undoes [`unspaced`](super::encoding::unspaced). `None` if a value with names in it isn't JSON.
fn respaced(value: &str) -> Option<String> {
    const BACKSLASH: &str = r"\\";
    if !value.starts_with(['"', '{']) {
        return Some(value.into());
    }
    serde_json::from_str::<serde_json::Value>(value).ok()?;
    let parts = value.split(BACKSLASH).map(|part| part.replace(r"\u0020", " "));
    Some(Vec::from_iter(parts).join(BACKSLASH))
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
