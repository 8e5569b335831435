//! Test results in the XML that CI servers read.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use sidle::format::printable;

/// How one replay went.
pub struct Case {
    /// Its path.
    pub name: String,
    /// How long it took.
    pub time: Duration,
    /// What went wrong, if anything did.
    pub problem: Option<Problem>,
}

/// Why a replay didn't pass, in full. The first line sums it up.
pub enum Problem {
    /// It ran, and wasn't as expected.
    Failure(String),
    /// It couldn't be run.
    Error(String),
}

/// A JUnit report of one suite.
pub fn junit(cases: &[Case]) -> io::Result<Vec<u8>> {
    let problems = cases.iter().filter_map(|case| case.problem.as_ref());
    let errors = problems.clone().filter(|problem| matches!(problem, Problem::Error(_))).count();
    let totals = [
        ("name", "sidle".into()),
        ("tests", cases.len().to_string()),
        ("failures", (problems.count() - errors).to_string()),
        ("errors", errors.to_string()),
        ("time", seconds(cases.iter().map(|case| case.time).sum())),
    ];
    let totals = totals.each_ref().map(|(name, value)| (*name, value.as_str()));
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.write_inner_content(|xml| cases.iter().try_for_each(|it| case(xml, it))).map(drop)
    })?;
    Ok([xml.into_inner(), vec![b'\n']].concat())
}

fn case(xml: &mut Writer<Vec<u8>>, case: &Case) -> io::Result<()> {
    let (name, time) = (legal(&case.name), seconds(case.time));
    let element = xml.create_element("testcase");
    let element =
        element.with_attributes([("name", &*name), ("classname", "sidle"), ("time", &time)]);
    let (kind, text) = match &case.problem {
        None => return element.write_empty().map(drop),
        Some(Problem::Failure(text)) => ("failure", text),
        Some(Problem::Error(text)) => ("error", text),
    };
    let lines: Vec<_> = text.lines().map(legal).collect();
    let report = |xml: &mut Writer<_>| {
        let message = ("message", lines.first().map_or("", String::as_str));
        let element = xml.create_element(kind).with_attribute(message);
        element.write_text_content(BytesText::new(&lines.join("\n"))).map(drop)
    };
    element.write_inner_content(report).map(drop)
}

/// XML can't hold control characters, or the last two of the first plane, even escaped.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
