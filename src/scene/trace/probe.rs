//! Single rays on the CPU, for placing cameras.

use glam::DVec3;
use obvhs::{aabb::Aabb, ray::Ray, triangle::Triangle};
use rayon::prelude::*;

use crate::scene::Layout;

impl Layout {
    /// How far a ray from a point of the file's world space goes before it meets a triangle. It needs no BVH, and
    /// takes milliseconds.
    pub fn distance_along(&self, from: DVec3, direction: DVec3) -> Option<f32> {
        let ray = Ray::new_inf((from - self.origin()).as_vec3().into(), direction.normalize().as_vec3().into());
        let crossed = self.instances.par_iter().enumerate().filter(|(_, instance)| {
            !instance.hidden
                && Aabb::new(instance.bounds.min.into(), instance.bounds.max.into()).intersect_ray(&ray).is_finite()
        });
        let distances = crossed.flat_map_iter(|(index, instance)| {
            self.triangles(index, instance.transform)
                .map(|([a, b, c], _)| Triangle { v0: a.into(), v1: b.into(), v2: c.into() }.intersect(&ray))
        });
        distances.filter(|distance| distance.is_finite()).min_by(f32::total_cmp)
    }
}
