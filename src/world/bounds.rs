//! Axis-aligned boxes.

use glam::{Affine3A, Mat3A, Mat4, Vec3, Vec4};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The least box around some points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The least box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// This box, or a unit one if it has no extent, so that sizes derived from it are positive.
    pub fn or_unit(self) -> Self {
        if (self.max - self.min).max_element() > 0.0 { self } else { Self { min: Vec3::NEG_ONE, max: Vec3::ONE } }
    }

    pub fn centre(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Half the diagonal.
    pub fn radius(&self) -> f32 {
        self.min.distance(self.max) / 2.0
    }

    /// Bits 0, 1 and 2 of a corner's index say whether it is at the greater X, Y and Z.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|corner| Vec3::select([1, 2, 4].map(|bit| corner & bit != 0).into(), self.max, self.min))
    }

    /// The least box around this one after a transform.
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let centre = transform.transform_point3(self.centre());
        let reach = Mat3A::abs(&transform.matrix3) * (self.max - self.min) / 2.0;
        Self { min: centre - reach, max: centre + reach }
    }

    /// False only if the box lies wholly outside one of the planes.
    pub(crate) fn touches(&self, planes: &[Vec4]) -> bool {
        planes.iter().all(|plane| {
            plane.dot(Vec3::select(plane.truncate().cmpgt(Vec3::ZERO), self.max, self.min).extend(1.0)) >= 0.0
        })
    }
}

/// The planes of a projection's frustum, facing inwards (Gribb and Hartmann 2001).
pub(crate) fn frustum_planes(clip_from_world: &Mat4) -> [Vec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
    [w + x, w - x, w + y, w - y, z, w - z]
}
