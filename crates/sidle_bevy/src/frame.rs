//! Where the map lies in the host's world.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use glam::{Quat, Vec2, Vec3};
use sidle::Pose;

/// Turns cells into world units, and back. Seen from above, the map looks as it does in its file,
/// so clockwise stays clockwise.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// Where the centre of cell `(0, 0)` is, on plain floor.
    pub origin: Vec3,
    /// The side of a cell, above 0.
    pub cell_size: f32,
    /// The plane of the floor.
    pub plane: Plane,
}

/// Which two axes the floor lies along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// For 2D. North is +Y, height is +Z, and an actor faces along its own +X.
    XY,
    /// For 3D. North is -Z, height is +Y, and an actor faces along its own -Z, Bevy's forward.
    XZ,
}

impl Default for Frame {
    fn default() -> Self {
        Self::xy(1.0)
    }
}

impl Frame {
    /// For 2D, from the world's origin.
    pub fn xy(cell_size: f32) -> Self {
        Self { origin: Vec3::ZERO, cell_size, plane: Plane::XY }
    }

    /// For 3D, from the world's origin.
    pub fn xz(cell_size: f32) -> Self {
        Self { plane: Plane::XZ, ..Self::xy(cell_size) }
    }

    /// The same, with cell `(0, 0)` somewhere else.
    pub fn with_origin(self, origin: Vec3) -> Self {
        Self { origin, ..self }
    }

    /// Where a point of the map is in the world.
    pub fn point(&self, at: Vec2, height: f32) -> Vec3 {
        self.origin + self.vector(at, height)
    }

    /// A velocity or an offset on the map, in the world.
    pub fn vector(&self, along: Vec2, up: f32) -> Vec3 {
        self.cell_size
            * match self.plane {
                Plane::XY => Vec3::new(along.x, -along.y, up),
                Plane::XZ => Vec3::new(along.x, up, along.y),
            }
    }

    /// The transform of something with this pose.
    pub fn transform(&self, pose: Pose) -> Transform {
        let placed = Transform::from_translation(self.point(pose.at, pose.height));
        let facing = self.vector(pose.facing, 0.0).normalize_or(Vec3::X);
        match self.plane {
            Plane::XY => {
                placed.with_rotation(Quat::from_rotation_arc_2d(Vec2::X, facing.truncate()))
            }
            Plane::XZ => placed.looking_to(facing, Vec3::Y),
        }
    }

    /// The pose of something with this transform. In 2D its z is a layer, so it stands on plain floor.
    pub fn pose(&self, transform: &Transform) -> Pose {
        let place = (transform.translation - self.origin) / self.cell_size;
        let (at, height, facing) = match self.plane {
            Plane::XY => {
                let ahead = transform.rotation * Vec3::X;
                (Vec2::new(place.x, -place.y), 0.0, Vec2::new(ahead.x, -ahead.y))
            }
            Plane::XZ => {
                let ahead = transform.rotation * Vec3::NEG_Z;
                (Vec2::new(place.x, place.z), place.y, Vec2::new(ahead.x, ahead.z))
            }
        };
        Pose { at, height, facing: facing.normalize_or(Vec2::X) }
    }
}

#[cfg(test)]
mod tests {
    use sidle::Compass;

    use super::*;

    #[test]
    fn a_pose_comes_back_from_its_transform() {
        for frame in [Frame::xy(32.0), Frame::xz(0.5).with_origin(Vec3::new(1.0, 2.0, 3.0))] {
            for facing in Compass::ALL.map(Compass::unit) {
                let pose = frame.pose(&frame.transform(Pose { facing, ..Pose::at(3.0, 2.0) }));
                assert_eq!((pose.at, pose.height), (Vec2::new(3.0, 2.0), 0.0));
                assert!(pose.facing.abs_diff_eq(facing, 1e-5), "{facing} {pose:?}");
            }
        }
    }

    #[test]
    fn east_to_south_is_clockwise_from_above() {
        for frame in [Frame::xy(2.0), Frame::xz(2.0)] {
            let [east, south] =
                [Compass::East, Compass::South].map(|way| frame.vector(way.unit(), 0.0));
            assert!(east.cross(south).dot(frame.vector(Vec2::ZERO, 1.0)) < 0.0);
        }
    }
}
