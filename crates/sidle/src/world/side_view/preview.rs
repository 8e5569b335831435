//! The way that a box on `Path` has ahead of it, for a viewer to draw.

use glam::{DVec2, Vec2};

use super::geometry::floor;
use super::goals::Quarry;
use super::graph::Way;
use super::navigator::{Errand, Navigator, Stance, Traveller};
use crate::model::{Footing, Trajectory};

/// No more links than this are followed.
const LONGEST: usize = 4096;

impl Navigator<'_> {
    /// Points along it, a cell or less apart. `trajectory` is the rest of the flight that it is on.
    pub fn preview(&mut self, mut me: Stance, quarry: Quarry, trajectory: Trajectory) -> Vec<Vec2> {
        let graph = self.graph;
        let mut points = vec![me.at.as_vec2()];
        if me.footing == Footing::Air {
            points.extend(trajectory.legs.iter().map(|leg| leg.to));
        }
        let start = points[points.len() - 1].as_dvec2();
        let here = graph.surfaces.either_side(start.x, start.y).next().map(|(_, node)| node);
        let here = here.or_else(|| graph.surfaces.node(floor(start.y + 0.5), start.x));
        let Some((mut node, goal)) = here.zip(self.goal(Errand::Chase, here, quarry)) else {
            return points;
        };
        let row = |node| f64::from(graph.surfaces.of_node(node).row);
        let mut traveller: Traveller = self.traveller(me, Some((Errand::Chase, goal.node)));
        for _ in 0..LONGEST {
            let Some(link) = traveller.next(node) else { break };
            me.at =
                DVec2::new(link.x, row(if let Way::Fly(..) = link.way { node } else { link.to }));
            points.push(me.at.as_vec2());
            if let Way::Fly(launch, aim) = link.way {
                traveller.me = me;
                let plan = traveller.plan(launch, aim, link.to).unwrap_or_default();
                points.extend(plan.legs.iter().map(|leg| leg.to));
            }
            node = link.to;
        }
        points.push(DVec2::new(goal.x, row(node)).as_vec2());
        points.dedup();
        points
    }
}
