//! A compressed wide BVH (Ylitie, Karras and Laine 2017) on the CPU, and its rows as the GPU reads them.

use glam::Vec3;
use obvhs::{BvhBuildParams, aabb::Aabb, cwbvh::CwBvh, triangle::Triangle};
use rayon::prelude::*;

use super::refit::refit;
use crate::{
    gpu::wgsl,
    world::{cwbvh, meshes::StoredMesh},
};

pub type Row = [u32; 4];
/// A triangle, or an instance in the top-level tree. `scene/trace/traverse.wgsl` gives the layouts.
pub type Leaf = [Row; 4];

const NODE_ROWS: usize = wgsl!("scene/trace/traverse", NODE_ROWS) as usize;
const LEAF_ROWS: usize = wgsl!("scene/trace/traverse", LEAF_ROWS) as usize;
/// Less work than this is not worth handing to another thread.
const LEAVES_PER_TASK: usize = 4096;
/// The tree of a deformed mesh is refitted until it is this many times as loose as when it was built.
const MOST_LOOSENING: f32 = 2.0;

/// The room that any tree over this many leaves fits in.
pub fn most_rows(leaves: usize) -> usize {
    (leaves.max(1) * (NODE_ROWS + LEAF_ROWS)).next_multiple_of(LEAF_ROWS)
}

/// Writes a corner and two edges into a leaf.
pub fn place_leaf(leaf: &mut Leaf, [a, b, c]: [Vec3; 3]) -> Triangle {
    for (row, vector) in leaf.iter_mut().zip([a, b - a, c - a]) {
        row[..3].copy_from_slice(&vector.to_array().map(f32::to_bits));
    }
    Triangle { v0: a.into(), v1: b.into(), v2: c.into() }
}

pub struct Tree {
    pub bvh: CwBvh,
    pub leaves: Vec<Leaf>,
    /// How loose refitting may make it.
    loosest: f32,
}

impl std::fmt::Debug for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Tree of {} leaves", self.leaves.len())
    }
}

impl Tree {
    pub fn new(bvh: CwBvh, leaves: Vec<Leaf>) -> Self {
        Self { bvh, leaves, loosest: 0.0 }
    }

    /// A tree that is quick to trace and slow to build.
    pub fn rigid(triangles: &[Triangle], leaves: Vec<Leaf>) -> Self {
        // Split triangles and a wide search take a fifth off a ray in Sponza. More reinsertion gains next to nothing.
        let params = BvhBuildParams {
            reinsertion_batch_ratio: 0.05,
            post_collapse_reinsertion_batch_ratio_multiplier: 0.0,
            ..BvhBuildParams::slow_build()
        };
        Self::new(cwbvh::of_split_triangles(triangles, params), leaves)
    }

    pub fn refittable(triangles: &[Triangle], leaves: Vec<Leaf>) -> Self {
        let boxes: Vec<Aabb> = triangles.iter().map(Triangle::aabb).collect();
        let mut bvh = cwbvh::of_boxes(&boxes);
        Self { loosest: MOST_LOOSENING * refit(&mut bvh, &boxes), bvh, leaves }
    }

    /// Moves the tree of a deformed mesh to the mesh's present vertices.
    pub fn follow(&mut self, mesh: &StoredMesh) {
        let moved = |leaf: &mut Leaf| {
            let [i, j, k, _] = leaf[3];
            place_leaf(leaf, [i, j, k].map(|index| mesh.vertex(index).position))
        };
        let leaves = self.leaves.par_iter_mut().with_min_len(LEAVES_PER_TASK);
        let boxes: Vec<Aabb> = leaves.map(|leaf| moved(leaf).aabb()).collect();
        let is_tight = refit(&mut self.bvh, &boxes) <= self.loosest;
        if !is_tight {
            let triangles: Vec<_> = self.leaves.iter_mut().map(moved).collect();
            *self = Self::refittable(&triangles, std::mem::take(&mut self.leaves));
        }
    }

    pub fn row_count(&self) -> usize {
        self.first_leaf() + self.bvh.primitive_indices.len() * LEAF_ROWS
    }

    /// Fills [`Tree::row_count`] rows: nodes, then leaves. Links count from their own node, so a tree can lie anywhere.
    pub fn write_rows(&self, bytes: &mut [u8]) {
        let first_leaf = self.first_leaf();
        let (nodes, leaves) = bytes.split_at_mut(first_leaf * size_of::<Row>());
        let (nodes, padding) = nodes.as_chunks_mut::<{ NODE_ROWS * size_of::<Row>() }>();
        padding.fill(0);
        for (index, bytes) in nodes.iter_mut().enumerate() {
            let mut node = self.bvh.nodes.get(index).filter(|_| !self.leaves.is_empty()).copied().unwrap_or_default();
            let own = (index * NODE_ROWS) as u32;
            node.child_base_idx = (node.child_base_idx * NODE_ROWS as u32).wrapping_sub(own);
            node.primitive_base_idx = first_leaf as u32 + node.primitive_base_idx * LEAF_ROWS as u32 - own;
            bytes.copy_from_slice(bytemuck::bytes_of(&node));
        }
        let leaves = leaves.par_chunks_mut(size_of::<Leaf>()).zip(&self.bvh.primitive_indices);
        leaves
            .with_min_len(LEAVES_PER_TASK)
            .for_each(|(bytes, &index)| bytes.copy_from_slice(bytemuck::bytes_of(&self.leaves[index as usize])));
    }

    /// Leaves start on a multiple of their size, so that none straddles two cache lines. An empty tree has one node.
    fn first_leaf(&self) -> usize {
        (self.bvh.nodes.len().max(1) * NODE_ROWS).next_multiple_of(LEAF_ROWS)
    }
}
