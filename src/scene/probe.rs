//! Single rays on the CPU, for placing cameras and picking.

use glam::{DVec3, Vec3};
use obvhs::{aabb::Aabb, ray::Ray, triangle::Triangle};
use rayon::prelude::*;

use super::Layout;
use crate::asset::Topology;

/// What a ray meets first.
#[derive(Clone, Copy, Debug)]
pub struct Pick {
    pub distance: f32,
    pub node: usize,
    pub material: usize,
}

#[doc(hidden)]
impl Layout {
    /// How far a ray from a point of the file's world space goes before it meets a triangle. It needs no BVH, and
    /// takes milliseconds.
    pub fn distance_along(&self, from: DVec3, direction: DVec3) -> Option<f32> {
        self.first_hit(from, direction, true).map(|pick| pick.distance)
    }

    /// The same for the triangles that a camera there would see, which leaves out the backs of one-sided ones.
    pub fn pick(&self, from: DVec3, direction: DVec3) -> Option<Pick> {
        self.first_hit(from, direction, false)
    }

    /// An instance's triangles in render space.
    fn triangles(&self, instance: usize) -> impl Iterator<Item = [Vec3; 3]> {
        let (shape, transform) = (&self.shapes[self.instances[instance].shape], self.instances[instance].transform);
        let source = shape.source(&self.asset);
        let positions: Vec<_> =
            shape.positions(&self.asset).iter().map(|&point| transform.transform_point3(point)).collect();
        let indices = if source.topology == Topology::Triangles { source.indices.as_chunks().0 } else { &[] };
        indices.iter().map(move |corners: &[u32; 3]| corners.map(|index| positions[index as usize]))
    }

    fn first_hit(&self, from: DVec3, direction: DVec3, with_backs: bool) -> Option<Pick> {
        let along = direction.normalize().as_vec3();
        let ray = Ray::new_inf((from - self.origin()).as_vec3().into(), along.into());
        let crossed = self.instances.par_iter().enumerate().filter(|(_, instance)| {
            !instance.hidden
                && Aabb::new(instance.bounds.min.into(), instance.bounds.max.into()).intersect_ray(&ray).is_finite()
        });
        let hits = crossed.flat_map_iter(|(index, instance)| {
            let has_backs = with_backs || self.asset.materials[instance.material].double_sided;
            let front = -along * instance.transform.matrix3.determinant().signum();
            let is_met = move |[a, b, c]: &[Vec3; 3]| has_backs || (b - a).cross(c - a).dot(front) > 0.0;
            let corners = self.triangles(index).filter(is_met);
            corners.map(|[a, b, c]| Pick {
                distance: Triangle { v0: a.into(), v1: b.into(), v2: c.into() }.intersect(&ray),
                node: instance.node,
                material: instance.material,
            })
        });
        hits.filter(|pick| pick.distance.is_finite()).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
