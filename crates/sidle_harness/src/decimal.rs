//! Numbers as JSON has them, for millions a second.
//!
//! Invariant: the text is just what `Display` gives, since goldens store it.

use std::io::Write;

/// The fewest digits that read back as the same `f32`. A whole number, `-0` too, is an integer.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, value: f32) {
    let whole = value as i16;
    if f32::from(whole) == value {
        sign(out, value);
        integer(out, whole.unsigned_abs().into());
    } else {
        fraction(out, value);
    }
}

#[inline]
fn sign(out: &mut Vec<u8>, value: f32) {
    if value < 0.0 {
        out.push(b'-');
    }
}

#[inline]
pub(crate) fn integer(out: &mut Vec<u8>, value: u32) {
    match u8::try_from(value) {
        Ok(digit @ 0..10) => out.push(b'0' + digit),
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

/// The sizes that [`fraction`] can do in 64 bits, and has been compared with `Display` on.
const QUICK: std::ops::Range<f32> = 1.0 / 1024.0..32768.0;

/// Steele and White's method: digits, until they are nearer to this `f32` than to either neighbour.
fn fraction(out: &mut Vec<u8>, value: f32) {
    if !value.is_finite() {
        return out.extend_from_slice(b"null");
    } else if !QUICK.contains(&value.abs()) {
        return write!(out, "{value}").unwrap_or_default();
    }
    // In quarters of the gap between neighbours, which is half as wide just below a power of two.
    let (bits, unit) = (value.abs().to_bits(), 1 << 23);
    let (shift, size) = (152 - (bits >> 23), u64::from(bits % unit + unit) * 4);
    let (one, mut above, mut below) = (1_u64 << shift, 2, if bits % unit == 0 { 1 } else { 2 });
    sign(out, value);
    integer(out, (size >> shift) as u32);
    out.push(b'.');
    let mut rest = size % one;
    loop {
        (rest, above, below) = (rest * 10, above * 10, below * 10);
        let digit = b'0' + (rest >> shift) as u8;
        rest %= one;
        let (down_will_do, up_will_do) = (rest < below, one - rest < above);
        out.push(digit + u8::from(up_will_do && (!down_will_do || rest * 2 >= one)));
        if down_will_do || up_will_do {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(value: f32) -> String {
        let mut text = Vec::new();
        write(&mut text, value);
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn numbers_are_as_short_as_they_can_be() {
        let values = [2.0, -0.0, -32768.0, 0.1, -2.5, 4e4, 1e-5, f32::NAN];
        assert_eq!(
            values.map(text),
            ["2", "0", "-32768", "0.1", "-2.5", "40000", "0.00001", "null"]
        );
    }

    /// `SIDLE_STRIDE=1` tries every one.
    #[test]
    fn fractions_are_as_display_has_them() {
        let stride = std::env::var("SIDLE_STRIDE").map_or(1009, |stride| stride.parse().unwrap());
        let all = || QUICK.start.to_bits()..=QUICK.end.to_bits();
        // Round ones have the ties, and the powers of two.
        for bits in all().step_by(stride).chain(all().step_by(1 << 12)) {
            assert_eq!(text(f32::from_bits(bits)), f32::from_bits(bits).to_string());
        }
    }
}
