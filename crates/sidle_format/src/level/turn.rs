//! The length of a level's turn.

use crate::{Diagnostic, Number, Place, limits};

/// The whole number of ticks in a turn of so many seconds.
pub(super) fn ticks(seconds: Number, tick_rate: u32, place: &Place) -> Result<u32, Diagnostic> {
    /// Lets `0.333333` stand for a third of a second.
    const SLACK: f64 = 0.001;
    let rate = f64::from(tick_rate);
    let exact = seconds.to_f64() * rate;
    if exact < 1.0 - SLACK || seconds.to_f64() > limits::TURN_SECONDS.into() {
        let error = place.error(format!(
            "{seconds} is out of range: a turn lasts from one tick to {} seconds",
            limits::TURN_SECONDS
        ));
        return Err(error.hint("it is in seconds, as in `turn: 0.2`; leave it out for real time"));
    }
    if (exact - exact.round()).abs() > SLACK {
        let [shorter, longer] = [exact.floor(), exact.ceil()]
            .map(|ticks| Number::from_f64(ticks / rate).unwrap_or_default());
        let error = place.error(format!(
            "a turn of {seconds} s is not a whole number of ticks, at {tick_rate} a second"
        ));
        return Err(error.hint(format!("write {shorter} or {longer}, or change `tick_rate`")));
    }
    Ok(exact.round() as u32)
}
