//! Fits a tree's boxes to triangles that have moved, which takes a fraction of the time of building it anew.

use glam::{UVec3, Vec3A};
use obvhs::{
    aabb::Aabb,
    cwbvh::{BRANCHING, CwBvh, node::CwBvhNode},
};
use rayon::prelude::*;

/// Less work than this is not worth handing to another thread.
const NODES_PER_TASK: usize = 512;
/// A child's box is given in this many steps across its parent's.
const STEPS: f32 = 255.0;
const LEAST_EXTENT: f32 = 1e-20;
const MANTISSA_BITS: u32 = 23;

/// `boxes` are the triangles'. Returns how loose the tree now is: the area of its nodes over that of those boxes. No
/// triangle is split.
pub fn refit(bvh: &mut CwBvh, boxes: &[Aabb]) -> f32 {
    let union = |all: Aabb, each: Aabb| all.union(&each);
    let held = |node: &CwBvhNode, slot: usize| {
        let (first, count) = node.child_primitives(slot);
        bvh.primitive_indices[first as usize..][..count as usize].iter().map(|&index| boxes[index as usize])
    };
    let slots = |node: CwBvhNode, leaves: bool| {
        (0..BRANCHING).filter(move |&slot| !node.is_child_empty(slot) && node.is_leaf(slot) == leaves)
    };
    let of_leaves = |node: &CwBvhNode| {
        let all = slots(*node, true).flat_map(|slot| held(node, slot));
        all.fold((Aabb::empty(), 0.0), |(all, area), each| (union(all, each), area + each.half_area()))
    };
    let (mut bounds, areas): (Vec<Aabb>, Vec<f32>) =
        bvh.nodes.par_iter().with_min_len(NODES_PER_TASK).map(of_leaves).unzip();
    // Only this step needs an order: children lie after their parents.
    for (index, node) in bvh.nodes.iter().enumerate().rev() {
        let inner = slots(*node, false).map(|slot| bounds[node.child_node_index(slot) as usize]);
        bounds[index] = inner.fold(bounds[index], union);
    }
    bvh.nodes.par_iter_mut().zip(&bounds).with_min_len(NODES_PER_TASK).for_each(|(node, whole)| {
        let before = *node;
        let leaves = slots(before, true).map(|slot| (slot, held(&before, slot).fold(Aabb::empty(), union)));
        let inner = slots(before, false).map(|slot| (slot, bounds[before.child_node_index(slot) as usize]));
        enclose(node, whole, leaves.chain(inner));
    });
    bvh.total_aabb = bounds.first().copied().unwrap_or_default();
    bounds.iter().map(Aabb::half_area).sum::<f32>() / areas.iter().sum::<f32>()
}

/// Stores each slot's box in a node, rounded outwards. `whole` is their union.
fn enclose(node: &mut CwBvhNode, whole: &Aabb, children: impl Iterator<Item = (usize, Aabb)>) {
    // A step is a power of two, stored as a float's exponent.
    let least_step = whole.diagonal().max(Vec3A::splat(LEAST_EXTENT)) / STEPS;
    let exponents = least_step.to_array().map(|step| step.to_bits().div_ceil(1 << MANTISSA_BITS));
    (node.p, node.e) = (whole.min.into(), exponents.map(|exponent| exponent as u8));
    let per_step = node.compute_extent().recip();
    let bytes = |steps: Vec3A| steps.as_uvec3().min(UVec3::splat(STEPS as u32)).to_array().map(|step| step as u8);
    for (slot, child) in children {
        let [low, high] = [child.min, child.max].map(|corner| (corner - whole.min) * per_step);
        [node.child_min_x[slot], node.child_min_y[slot], node.child_min_z[slot]] = bytes(low);
        [node.child_max_x[slot], node.child_max_y[slot], node.child_max_z[slot]] = bytes(high.ceil());
    }
}

#[cfg(test)]
mod tests {
    use obvhs::{
        BvhBuildParams,
        cwbvh::builder::build_cwbvh_from_tris,
        ray::{Ray, RayHit},
        triangle::Triangle,
    };

    use super::*;

    /// A grid of 32x32 small triangles, each where `place` puts its cell.
    fn grid(place: impl Fn(u32) -> Vec3A) -> Vec<Triangle> {
        (0..1024).map(place).map(|v0| Triangle { v0, v1: v0 + Vec3A::X * 0.5, v2: v0 + Vec3A::Y * 0.5 }).collect()
    }

    fn flat(cell: u32) -> Vec3A {
        Vec3A::new((cell % 32) as f32, (cell / 32) as f32, 0.0)
    }

    #[test]
    fn a_refitted_tree_finds_every_triangle_and_is_loose_only_if_neighbours_part() {
        let mut bvh = build_cwbvh_from_tris(&grid(flat), BvhBuildParams::fastest_build(), &mut Default::default());
        let boxes = |triangles: &[Triangle]| triangles.iter().map(Triangle::aabb).collect::<Vec<_>>();
        let fresh = refit(&mut bvh, &boxes(&grid(flat)));
        let bent = grid(|cell| flat(cell) + Vec3A::new(-70.0, 3.0, (flat(cell).x * 0.1).sin()));
        let shuffled = grid(|cell| flat(cell * 389 % 1024));
        for (triangles, is_loose) in [(bent, false), (shuffled, true)] {
            assert_eq!(refit(&mut bvh, &boxes(&triangles)) > 2.0 * fresh, is_loose);
            for (index, triangle) in (0..).zip(&triangles) {
                let (ray, mut hit) =
                    (Ray::new_inf(triangle.v0 + Vec3A::new(0.1, 0.1, 9.0), Vec3A::NEG_Z), RayHit::none());
                bvh.ray_traverse(ray, &mut hit, |ray, at| triangles[bvh.primitive_indices[at] as usize].intersect(ray));
                assert_eq!(bvh.primitive_indices.get(hit.primitive_id as usize), Some(&index));
            }
        }
    }
}
