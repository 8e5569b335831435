//! The areas that an editor draws, in pixels.
//!
//! Invariant: a shape holds its top and left edges and not the others, so two that meet share no point.

use glam::DVec2;

#[derive(Clone)]
pub(super) enum Shape {
    Polygon(Vec<DVec2>),
    /// By its centre and two of its radii.
    Ellipse {
        centre: DVec2,
        radii: [DVec2; 2],
    },
}

impl Shape {
    pub fn rectangle(min: DVec2, max: DVec2) -> Self {
        Self::Polygon(vec![min, min.with_x(max.x), max, min.with_y(max.y)])
    }

    /// The one that fills a rectangle.
    pub fn ellipse(min: DVec2, max: DVec2) -> Self {
        let half = (max - min) / 2.0;
        Self::Ellipse { centre: min + half, radii: [half.with_y(0.0), half.with_x(0.0)] }
    }

    /// Moved, turned or scaled.
    pub fn mapped(&self, map: impl Fn(DVec2) -> DVec2) -> Self {
        match self {
            Self::Polygon(corners) => Self::Polygon(corners.iter().copied().map(map).collect()),
            Self::Ellipse { centre, radii } => Self::Ellipse {
                centre: map(*centre),
                radii: radii.map(|radius| map(centre + radius) - map(*centre)),
            },
        }
    }

    /// How many points define it.
    pub fn points(&self) -> usize {
        match self {
            Self::Polygon(corners) => corners.len(),
            Self::Ellipse { .. } => 3,
        }
    }

    /// The top left and bottom right of its bounding box.
    pub fn bounds(&self) -> (DVec2, DVec2) {
        match self {
            Self::Polygon(corners) => {
                let boxes = corners.iter().map(|&corner| (corner, corner));
                boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
            }
            Self::Ellipse { centre, radii: [a, b] } => {
                let reach = (a * a + b * b).map(f64::sqrt);
                (centre - reach, centre + reach)
            }
        }
    }

    /// Where a horizontal line goes in and out of it, from left to right.
    pub fn spans(&self, y: f64) -> Vec<[f64; 2]> {
        match self {
            Self::Polygon(corners) => {
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                let crossed = edges.filter(|(a, b)| (a.y <= y) != (b.y <= y));
                let mut crossings = Vec::from_iter(
                    crossed.map(|(a, b)| a.x + (y - a.y) * (b.x - a.x) / (b.y - a.y)),
                );
                crossings.sort_by(f64::total_cmp);
                crossings.as_chunks().0.to_vec()
            }
            Self::Ellipse { centre, radii: [a, b] } => {
                let (down, reach_squared) = (y - centre.y, a.y * a.y + b.y * b.y);
                let middle = centre.x + down * (a.x * a.y + b.x * b.y) / reach_squared;
                let half =
                    a.perp_dot(*b).abs() * (reach_squared - down * down).sqrt() / reach_squared;
                Vec::from_iter((half > 0.0).then_some([middle - half, middle + half]))
            }
        }
    }

    /// Whether a point is inside it or on any of its edges, as the middle of a slope is.
    pub fn touches(&self, point: DVec2) -> bool {
        const HAIR: f64 = 1e-6;
        let near = |[from, to]: &[f64; 2]| *from <= point.x + HAIR && point.x - HAIR <= *to;
        [-HAIR, HAIR].into_iter().any(|nudge| self.spans(point.y + nudge).iter().any(near))
    }
}
