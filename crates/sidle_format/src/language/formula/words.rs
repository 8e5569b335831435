//! The functions and the built-in names of formulas, each with its line of the manual.

use super::Formula;
use crate::Word;

const fn word(signature: &'static str, doc: &'static str) -> Word {
    let mut length = 0;
    while length < signature.len() && signature.as_bytes()[length] != b'(' {
        length += 1;
    }
    Word { name: signature.split_at(length).0, signature, only: None, doc }
}

impl Formula {
    /// What a formula knows besides params, in the manual's order.
    pub const WORDS: &[Word] = {
        const EXTREME: &str = "The least and the greatest of two or more.";
        const TRIGONOMETRY: &str = "Of an angle in degrees.";
        const PLACE: &str = "A [target's](#targets) column and row.";
        &[
            word("min(a, b)", EXTREME),
            word("max(a, b)", EXTREME),
            word("abs(a)", "Without its sign."),
            word("clamp(a, least, most)", "Held between the two."),
            word("floor(a)", "Rounded down to a whole number."),
            word("round(a)", "The nearest whole number."),
            word("sqrt(a)", "The square root. That of a negative number is 0."),
            word("sin(degrees)", TRIGONOMETRY),
            word("cos(degrees)", TRIGONOMETRY),
            word("random(a, b)", "A number from `a` up to `b`, from the actor's own stream."),
            word("roll(a, b)", "A whole number from `a` to `b` inclusive, from that stream."),
            word(
                "time",
                "Seconds in this state, or inside a `script`, in this stage. The present tick \
                 counts, so it starts at `dt`. In `enter` it is 0.",
            ),
            word("age", "Seconds since the actor appeared."),
            word("dt", "Seconds in one tick."),
            word("index", "Within a `Spawn`: which of its `count` this is, from 0."),
            word("x(Player)", PLACE),
            word("y(Player)", PLACE),
            word("distance(Player)", "How far off a target is."),
            word(
                "speed(Player)",
                "A target's speed. A Cell actor's is that of its steps, while it keeps stepping. \
                 A place, or a host's own entity, has 0.",
            ),
            word("angle(Player)", "A target's bearing, from 0 up to 360, clockwise from North."),
            word(
                "param(Player, 'name')",
                "A target's param, or 0 if it has none. Another actor's is as it was before this \
                 tick's actions.",
            ),
            word("count('tag')", "How many such actors and segments there are."),
            word(
                "touches('tag')",
                "How many such actors it touched this tick. Tiles and segments together are one touch.",
            ),
            word(
                "custom('name')",
                "A host program's own number, with any arguments after the name, which must be listed \
                 under `custom`.",
            ),
        ]
    };

    /// The words that take arguments.
    pub(crate) fn functions() -> impl DoubleEndedIterator<Item = &'static Word> {
        Self::WORDS.iter().filter(|word| word.name != word.signature)
    }

    /// The words that take none.
    pub(crate) fn names() -> impl DoubleEndedIterator<Item = &'static str> {
        Self::WORDS.iter().filter(|word| word.name == word.signature).map(|word| word.name)
    }
}
