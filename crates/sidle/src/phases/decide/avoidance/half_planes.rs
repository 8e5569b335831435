//! The allowed velocity that is nearest to a wanted one, by incremental linear programming.

use glam::Vec2;

use crate::support::scalar::{larger, smaller};

/// Allows speeds up to `limit` along `normal`. That is never below 0, so standing still is always allowed.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub limit: f32,
}

#[inline(always)]
pub(super) fn nearest_allowed(wanted: Vec2, planes: &[HalfPlane]) -> Vec2 {
    const PARALLEL: f32 = 1e-4;
    let mut best = wanted;
    for (index, &HalfPlane { normal, limit }) in planes.iter().enumerate() {
        if best.dot(normal) <= limit {
            continue;
        }
        // The answer so far is on this one's edge, in the stretch that the earlier ones leave.
        let edge = normal.perp();
        let (mut least, mut most) = (f32::MIN, f32::MAX);
        for earlier in &planes[..index] {
            let slope = earlier.normal.dot(edge);
            let crossing = (earlier.limit - limit * earlier.normal.dot(normal)) / slope;
            most = smaller(if slope > PARALLEL { crossing } else { most }, most);
            least = larger(if slope < -PARALLEL { crossing } else { least }, least);
        }
        best = normal * limit + edge * larger(smaller(wanted.dot(edge), most), least);
    }
    best
}

/// As much of a velocity as is allowed, in its own direction.
pub(super) fn shortened(wanted: Vec2, planes: &[HalfPlane]) -> Vec2 {
    let beyond = planes.iter().filter(|plane| wanted.dot(plane.normal) > plane.limit);
    wanted * beyond.map(|plane| plane.limit / wanted.dot(plane.normal)).fold(1.0, smaller)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_velocity_slides_along_one_plane_and_stops_in_the_corner_of_two() {
        let east = HalfPlane { normal: Vec2::X, limit: 1.0 };
        let south = HalfPlane { normal: Vec2::Y, limit: 0.0 };
        let nearest = |x, y| nearest_allowed(Vec2::new(x, y), &[east, south]).to_array();
        assert_eq!(nearest(0.5, -3.0), [0.5, -3.0]);
        assert_eq!(nearest(4.0, -3.0), [1.0, -3.0]);
        assert_eq!(nearest(4.0, 3.0), [1.0, 0.0]);
    }
}
