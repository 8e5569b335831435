//! One tick of free fall, in closed form.

/// How far something rises in a tick, and how far it then falls. Both are 0 or more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fall {
    pub up: f64,
    pub down: f64,
    /// At the tick's end. Downward is positive.
    pub speed: f32,
}

impl Fall {
    /// `gravity` is above 0.
    #[inline]
    pub fn of(speed: f32, gravity: f32, max_fall: f32, seconds: f64) -> Self {
        let (most, gravity) = (f64::from(max_fall), f64::from(gravity));
        let start = f64::from(speed).min(most);
        let end = start + gravity * seconds;
        if end <= 0.0 {
            return Self { up: -(start + end) / 2.0 * seconds, down: 0.0, speed: end as f32 };
        }
        let up = if start < 0.0 { start * start / (2.0 * gravity) } else { 0.0 };
        let net = match end <= most {
            true => (start + end) / 2.0 * seconds,
            false => most * seconds - (most - start) * (most - start) / (2.0 * gravity),
        };
        Self { up, down: (net + up).max(0.0), speed: end.min(most) as f32 }
    }
}
