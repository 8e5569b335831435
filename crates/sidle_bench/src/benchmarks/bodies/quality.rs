//! How well an engine keeps bodies apart and still, judged from their positions alone.

use sidle::Form;

use super::{Chaser, Engine};

/// All in cells.
#[derive(Default)]
pub struct Quality {
    /// Of any two bodies on any tick.
    pub worst_overlap: f32,
    /// All the overlaps of a tick added up, for each body.
    pub mean_overlap: f32,
    /// How much a body's displacement differs from one tick to the next, on average.
    pub jitter: f32,
    /// How far a body goes in a tick, on average.
    pub motion: f32,
}

impl Quality {
    /// Runs the engine on, and watches it for this many ticks.
    pub fn of(engine: &mut dyn Engine, ticks: usize) -> Self {
        let frames = Vec::from_iter((0..ticks + 2).map(|_| {
            engine.tick();
            engine.chasers()
        }));
        let (mut quality, samples) = (Self::default(), (ticks * frames[0].len()) as f32);
        for [first, second, third] in frames.array_windows() {
            let depths = overlaps(third);
            quality.worst_overlap = depths.iter().copied().fold(quality.worst_overlap, f32::max);
            quality.mean_overlap += depths.iter().sum::<f32>() / samples;
            let ways = (0..first.len())
                .map(|i| [second[i].centre - first[i].centre, third[i].centre - second[i].centre]);
            quality.jitter +=
                ways.clone().map(|[last, next]| last.distance(next)).sum::<f32>() / samples;
            quality.motion += ways.map(|[_, next]| next.length()).sum::<f32>() / samples;
        }
        quality
    }
}

fn overlaps(chasers: &[Chaser]) -> Vec<f32> {
    let mut sorted = chasers.to_vec();
    sorted.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
    let widest = chasers.iter().map(|chaser| chaser.radius).fold(0.0, f32::max);
    let depths = sorted.iter().enumerate().flat_map(|(index, one)| {
        let within_reach = |other: &&Chaser| other.centre.x - one.centre.x < 2.0 * widest;
        sorted[index + 1..].iter().take_while(within_reach).map(|other| overlap(one, other))
    });
    depths.filter(|&depth| depth > 0.0).collect()
}

/// In three dimensions, so that a body which has climbed onto another isn't counted as inside it.
fn overlap(one: &Chaser, other: &Chaser) -> f32 {
    let half_spine =
        |body: &Chaser| if body.form == Form::Upright { 0.5 - body.radius } else { 0.0 };
    let apart = other.centre - one.centre;
    let above = (apart.y.abs() - half_spine(one) - half_spine(other)).max(0.0);
    one.radius + other.radius - apart.with_y(above).length()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_overlap_and_one_on_top_does_not() {
        let ball = |x, y| Chaser { form: Form::Ball, radius: 0.5, centre: [x, y, 0.0].into() };
        assert_eq!(
            overlaps(&[ball(0.75, 0.5), ball(5.0, 0.5), ball(0.0, 0.5), ball(0.0, 1.5)]),
            [0.25]
        );
    }
}
