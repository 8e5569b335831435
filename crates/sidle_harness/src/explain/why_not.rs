//! Follows the rules on one line of a file through a run.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::Path;
use std::str::FromStr;

use sidle::Sim;
use sidle::format::{Behaviour, Diagnostic, Node, Place, Rule};

use super::remarks::{Remark, remark};
use super::verdicts::{Fate, Inquiry};
use crate::quotes::{Quote, Quotes};
use crate::words;

/// `12`, or `guard.ron:12` where the behaviour is written in several files.
#[derive(Clone, Debug)]
pub struct RuleLine {
    file: Option<String>,
    line: usize,
}

impl FromStr for RuleLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (file, line) =
            text.rsplit_once(':').map_or((None, text), |(file, line)| (Some(file), line));
        let line: NonZeroUsize =
            line.parse().map_err(|_| "expected a line, such as `12` or `guard.ron:12`")?;
        // A place that is copied from a message has a column too.
        match file.filter(|file| file.contains(':')).and_then(|place| place.parse().ok()) {
            Some(without_column) => Ok(without_column),
            None => Ok(Self { file: file.map(String::from), line: line.get() }),
        }
    }
}

impl fmt::Display for RuleLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        self.file.iter().try_for_each(|file| write!(f, " of {file}"))
    }
}

impl RuleLine {
    /// The rules that are written there, in the behaviour's own file or else its nearest parent's.
    fn rules<'a>(&self, behaviour: &'a Behaviour) -> Result<Vec<&'a Rule>, Diagnostic> {
        let parents = behaviour.parents.iter().map(|(_, place)| place);
        let files = [&behaviour.place].into_iter().chain(parents);
        for file in files.filter(|file| self.is_in(file.source().path())) {
            let rules = behaviour.all_rules().filter(|rule| rule.place.is_inside(file));
            let (starting, earlier): (Vec<_>, Vec<_>) = rules
                .filter(|rule| line_of(&rule.place) <= self.line && self.line <= last_line(rule))
                .partition(|rule| line_of(&rule.place) == self.line);
            if let Some(found) = [starting, earlier].into_iter().find(|rules| !rules.is_empty()) {
                return Ok(found);
            }
        }
        let mut lines =
            Vec::from_iter(behaviour.all_rules().map(|rule| Quote::of(&rule.place).line));
        lines.dedup();
        let message = format!("`{}` has no rule on {self}", behaviour.name);
        let error = Diagnostic::about(behaviour.place.source().path(), message);
        Err(error.hint(match (lines.is_empty(), behaviour.parents.is_empty()) {
            (true, _) => "it has no rules".into(),
            (false, true) => format!("its rules are at {}", lines.join(", ")),
            (false, false) => format!(
                "its rules are at {}; a state's `rules` replace those that it would inherit",
                lines.join(", ")
            ),
        }))
    }

    fn is_in(&self, path: &Path) -> bool {
        self.file.as_ref().is_none_or(|file| {
            let is_same = || {
                path.canonicalize().is_ok_and(|it| Path::new(file).canonicalize().ok() == Some(it))
            };
            path.ends_with(file) || path.with_extension("").ends_with(file) || is_same()
        })
    }
}

fn line_of(place: &Place) -> usize {
    place.position().line
}

/// That of its last word.
fn last_line(rule: &Rule) -> usize {
    let list = rule.place.field("do");
    let actions = rule.actions.iter().enumerate();
    let actions =
        actions.flat_map(|(index, action)| Node::Action(action).subtree(list.item(index)));
    let words =
        Node::Condition(&rule.when).subtree(rule.place.field("when")).into_iter().chain(actions);
    let places = words.map(|(_, place)| place).chain([list.clone(), rule.place.field("goto")]);
    places.map(|place| line_of(&place)).max().unwrap_or_default()
}

pub(super) struct WhyNot {
    /// Each rule, with how often it has fired.
    rules: Vec<(Rule, Quote, usize)>,
    others: Quotes,
    inquiry: Option<Inquiry>,
    ticks: usize,
}

impl WhyNot {
    pub fn new(behaviour: &Behaviour, line: &RuleLine) -> Result<Self, Diagnostic> {
        let quoted = |rule: &Rule| (rule.clone(), Quote::of(&rule.place), 0);
        let rules = line.rules(behaviour)?.into_iter().map(quoted).collect();
        Ok(Self { rules, others: Quotes::default(), inquiry: None, ticks: 0 })
    }

    /// What became of the rules on the latest tick, if it was asked about. It asks about the next.
    pub fn remarks(&mut self, sim: &mut Sim, name: &str) -> Vec<Remark> {
        let mut remarks = Vec::new();
        if let Some(findings) = self.inquiry.take().and_then(|inquiry| inquiry.close(sim)) {
            self.ticks += 1;
            let is_shared_line = self.rules.len() > 1;
            for (rule, quote, firings) in &mut self.rules {
                let line_of = |other: &Rule| self.others.of(&other.place).0.line.clone();
                let verdict = findings.verdict(rule, quote, line_of);
                *firings += usize::from(verdict.fate == Fate::Fired);
                let which =
                    if is_shared_line { format!("{}: ", verdict.place) } else { String::new() };
                let readings = Some(verdict.readings).filter(|readings| !readings.is_empty());
                remarks.push(Remark { readings, ..remark(which + &verdict.reason, "") });
            }
        }
        self.inquiry = Inquiry::open(sim, name);
        if self.inquiry.is_none() && !remarks.is_empty() {
            remarks.push(remark("the actor is gone", ""));
        }
        remarks
    }

    /// A line for each rule, with how often it has fired.
    pub fn tally(&self) -> impl Iterator<Item = String> {
        self.rules.iter().map(|(_, Quote { at, text, .. }, firings)| {
            let ticks = words::count(self.ticks, "tick");
            format!("The rule at {at} fired on {firings} of {ticks}:  {text}")
        })
    }
}
