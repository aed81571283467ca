//! The scene's triangles, for a few hundred rays on the CPU.
//!
//! A tree over every triangle would take longer to build than the rays take. This one is over runs of consecutive
//! triangles, which exporters keep close together.

use std::{borrow::Cow, ops::Range};

use glam::{Affine3A, DAffine3, Vec3};
use obvhs::{
    aabb::Aabb,
    cwbvh::CwBvh,
    ray::{Ray, RayHit},
    triangle::Triangle,
};
use rayon::prelude::*;

use crate::{
    asset::Topology,
    scene::{Bounds, Layout},
};

const LEAST_RUN: usize = 128;
const MOST_RUNS: usize = 1 << 14;
/// A ray leaves a surface from this share of the distance that it was seen from.
const LIFT: f32 = 1e-3;

/// A point that a camera sees.
#[derive(Clone, Copy)]
pub struct Hit {
    /// Just off the surface.
    pub place: Vec3,
    /// Of the side that is seen.
    pub normal: Vec3,
    pub distance: f32,
    pub material: usize,
}

pub struct Obstacles<'a> {
    /// Of all that is shown.
    pub bounds: Bounds,
    layout: &'a Layout,
    /// By shape.
    positions: Vec<Cow<'a, [Vec3]>>,
    /// By instance.
    transforms: Vec<Affine3A>,
    /// An instance, and some of its triangles.
    runs: Vec<(usize, Range<usize>)>,
    tree: CwBvh,
}

impl<'a> Obstacles<'a> {
    /// `world` and `hidden` are by node.
    pub fn new(layout: &'a Layout, world: &[DAffine3], hidden: &[bool]) -> Self {
        let mut all = Self {
            bounds: Bounds::EMPTY,
            layout,
            positions: layout.shapes.par_iter().map(|shape| shape.positions(&layout.asset)).collect(),
            transforms: layout.instances.iter().map(|instance| layout.transform_of(instance, world)).collect(),
            runs: Vec::new(),
            tree: CwBvh::default(),
        };
        let length = (layout.triangle_count() as usize / MOST_RUNS).max(LEAST_RUN);
        // Each shape's runs are bounded once, however many instances it has.
        let bound = |shape: usize| {
            let around = |run: &[[u32; 3]]| {
                Bounds::around(run.as_flattened().iter().map(|&at| all.positions[shape][at as usize]))
            };
            all.corners(shape).chunks(length).map(around).collect()
        };
        let local: Vec<Vec<Bounds>> = (0..layout.shapes.len()).into_par_iter().map(bound).collect();
        let mut boxes = Vec::new();
        for (index, instance) in layout.instances.iter().enumerate().filter(|(_, each)| !hidden[each.node]) {
            let count = all.corners(instance.shape).len();
            for (first, bounds) in (0..).step_by(length).zip(&local[instance.shape]) {
                let bounds = bounds.transformed(&all.transforms[index]);
                if bounds.radius().is_finite() {
                    all.runs.push((index, first..count.min(first + length)));
                    all.bounds = all.bounds.union(bounds);
                    boxes.push(Aabb::new(bounds.min.into(), bounds.max.into()));
                }
            }
        }
        let tree = crate::world::cwbvh::of_boxes(&boxes);
        Self { tree, bounds: all.bounds.or_unit(), ..all }
    }

    fn corners(&self, shape: usize) -> &'a [[u32; 3]] {
        let source = self.layout.shapes[shape].source(&self.layout.asset);
        if source.topology == Topology::Triangles { source.indices.as_chunks().0 } else { &[] }
    }

    /// Some of an instance's triangles in render space, counter-clockwise from the front.
    pub fn triangles(&self, instance: usize, range: Option<Range<usize>>) -> impl Iterator<Item = [Vec3; 3]> {
        let (shape, transform) = (self.layout.instances[instance].shape, self.transforms[instance]);
        let (corners, is_mirrored) = (self.corners(shape), transform.matrix3.determinant() < 0.0);
        range.map_or(corners, |range| &corners[range]).iter().map(move |&[a, b, c]| {
            let order = if is_mirrored { [a, c, b] } else { [a, b, c] };
            order.map(|at| transform.transform_point3(self.positions[shape][at as usize]))
        })
    }

    /// What a camera's ray meets. It passes the backs of one-sided triangles, as the rasteriser does.
    pub fn seen(&self, from: Vec3, along: Vec3) -> Option<Hit> {
        let materials = &self.layout.asset.materials;
        let is_drawn = |material: usize, front: Vec3| materials[material].double_sided || front.dot(along) < 0.0;
        let (distance, front, material) = self.closest(from, along, f32::INFINITY, is_drawn)?;
        let normal = front.normalize_or(-along) * -front.dot(along).signum();
        Some(Hit { place: from + along * distance + normal * distance * LIFT, normal, distance, material })
    }

    /// How far light goes before something solid stops it, if that is within `reach`.
    pub fn distance(&self, from: Vec3, along: Vec3, reach: f32) -> Option<f32> {
        let is_solid = |index: usize, _| {
            let material = &self.layout.asset.materials[index];
            !material.has_holes() && !material.is_glass()
        };
        self.closest(from, along, reach, is_solid).map(|(distance, ..)| distance)
    }

    /// The distance, unscaled front normal and material of the nearest triangle that `counts`.
    fn closest(
        &self,
        from: Vec3,
        along: Vec3,
        reach: f32,
        counts: impl Fn(usize, Vec3) -> bool,
    ) -> Option<(f32, Vec3, usize)> {
        if self.runs.is_empty() || !(from.is_finite() && along.is_finite()) {
            return None;
        }
        // The tree would put a component of -0 on the wrong side.
        let (along, mut nearest, mut reach) = (along + 0.0, None, reach);
        self.tree.ray_traverse(Ray::new(from.into(), along.into(), 0.0, reach), &mut RayHit::none(), |ray, at| {
            let (instance, range) = self.runs[self.tree.primitive_indices[at] as usize].clone();
            let material = self.layout.instances[instance].material;
            for [a, b, c] in self.triangles(instance, Some(range)) {
                let distance = Triangle { v0: a.into(), v1: b.into(), v2: c.into() }.intersect(ray);
                if distance < reach && counts(material, (b - a).cross(c - a)) {
                    (nearest, reach) = (Some((distance, (b - a).cross(c - a), material)), distance);
                }
            }
            reach
        });
        nearest
    }
}
