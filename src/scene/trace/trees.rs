//! Builds the trees over a scene's triangles, on the CPU.
//!
//! What never moves is merged into one tree in render space, which is much faster to trace than many overlapping
//! instances. Each other shape has a tree of its own.

use std::{collections::BTreeMap, thread::JoinHandle};

use glam::{Affine3A, Vec3};
use obvhs::{
    BvhBuildParams,
    aabb::Aabb,
    cwbvh::{CwBvh, builder::build_cwbvh_from_tris},
    triangle::Triangle,
};
use rayon::prelude::*;

use super::{opacity::mean_opacity, refit::refit};
use crate::scene::{
    Layout, SceneError,
    materials::{has_holes, is_solid_glass},
    shapes::Shape,
};

pub type Row = [u32; 4];
/// A triangle, or an instance in the top-level tree. `scene/trace/traverse.wgsl` gives the layouts.
pub type Leaf = [Row; 4];

const NODE_ROWS: usize = 5;
const LEAF_ROWS: usize = 4;
/// Less work than this is not worth handing to another thread.
const LEAVES_PER_TASK: usize = 4096;
/// Copies of a static shape are merged too while they add fewer triangles than this.
const MOST_COPIED_TRIANGLES: usize = 500_000;
/// The tree of a deformed shape is refitted until it is this many times as loose as when it was built.
const MOST_LOOSENING: f32 = 2.0;

/// As a triangle's mean opacity: it is animated, so rays ask the material.
const VARYING_OPACITY: f32 = -1.0;

/// The merged tree, and each other with the instances that share it.
pub type Trees = (Tree, Vec<(Tree, Vec<usize>)>);

/// Trees that another thread is building.
#[derive(Debug)]
pub struct PendingTrees {
    pub tree_revision: u64,
    /// What their triangles alone take.
    least_bytes: u64,
    thread: JoinHandle<Trees>,
}

impl PendingTrees {
    /// Fails if the triangles alone take more than `limit` bytes.
    pub fn begin(scene: &Layout, limit: u64) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let (merged, separate) = partition(scene);
        let built = merged.iter().chain(separate.iter().map(|group| &group[0]));
        let least_bytes = (built.map(|&index| triangle_count(scene, index)).sum::<usize>() * size_of::<Leaf>()) as u64;
        SceneError::check_size("triangles", least_bytes, limit)?;

        let merged = Soup::new(scene, &merged, true);
        let separate: Vec<_> =
            separate.into_par_iter().map(|group| (Soup::new(scene, &group[..1], false), group)).collect();
        let build_separate = || separate.into_par_iter().map(|(soup, group)| (soup.build(), group)).collect();
        // The merged tree takes one thread for long, so it stays out of the pool that the uploads use.
        let thread = std::thread::spawn(|| {
            std::thread::scope(|scope| {
                let separate = scope.spawn(build_separate);
                (merged.build(), separate.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        });
        Ok(Self { tree_revision: scene.tree_revision, least_bytes, thread })
    }

    pub fn is_busy(&self) -> bool {
        !self.thread.is_finished()
    }

    /// Waits for the trees, unless their triangles alone take more than `limit` bytes.
    pub fn finish(self, limit: u64) -> Result<Trees, SceneError> {
        puffin::profile_function!();
        SceneError::check_size("triangles", self.least_bytes, limit)?;
        Ok(self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

fn triangle_count(scene: &Layout, instance: usize) -> usize {
    let source = scene.shapes[scene.instances[instance].shape].source(&scene.asset);
    if source.topology == crate::asset::Topology::Triangles { source.indices.len() / 3 } else { 0 }
}

pub fn is_deformed(scene: &Layout, instance: usize) -> bool {
    scene.shapes[scene.instances[instance].shape].deformed_by.is_some()
}

/// The room that any tree over this many leaves fits in.
pub fn most_rows(leaves: usize) -> usize {
    leaves.max(1) * (NODE_ROWS + LEAF_ROWS) + LEAF_ROWS
}

/// The instances to merge, and the others grouped by shape.
fn partition(scene: &Layout) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut by_shape: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
    for (index, instance) in scene.instances.iter().enumerate().filter(|&(index, _)| triangle_count(scene, index) > 0) {
        if !(instance.is_fixed() && instance.hidden) {
            by_shape.entry((instance.shape, !instance.is_fixed())).or_default().push(index);
        }
    }
    let copied = |group: &Vec<usize>| (group.len() - 1) * triangle_count(scene, group[0]);
    let mut groups: Vec<Vec<usize>> = by_shape.into_values().collect();
    groups.sort_by_key(copied);
    let mut total = 0;
    let (merged, separate): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| {
        scene.instances[group[0]].is_fixed() && {
            total += copied(group);
            total <= MOST_COPIED_TRIANGLES
        }
    });
    (merged.concat(), separate)
}

/// Writes a corner and two edges into a leaf.
fn place_leaf(leaf: &mut Leaf, [a, b, c]: [Vec3; 3]) -> Triangle {
    for (row, vector) in leaf.iter_mut().zip([a, b - a, c - a]) {
        row[..3].copy_from_slice(&vector.to_array().map(f32::to_bits));
    }
    Triangle { v0: a.into(), v1: b.into(), v2: c.into() }
}

/// The triangles of some instances, apart from their scene.
struct Soup {
    triangles: Vec<Triangle>,
    leaves: Vec<Leaf>,
    deforms: bool,
}

impl Soup {
    fn new(scene: &Layout, instances: &[usize], in_render_space: bool) -> Self {
        let of_instance = |&index: &usize| {
            let instance = &scene.instances[index];
            let transform = if in_render_space { instance.transform } else { Affine3A::IDENTITY };
            let shape = &scene.shapes[instance.shape];
            let vertices = &shape.source(&scene.asset).vertices;
            let material = &scene.asset.materials[instance.material];
            let flags = u32::from(has_holes(material))
                | u32::from(!material.double_sided && !is_solid_glass(material)) << 1
                | u32::from(transform.matrix3.determinant() < 0.0) << 2;
            scene.triangles(index, transform).map(move |(points, [i, j, k])| {
                let corners = [i, j, k].map(|index| &vertices[(index - shape.first_vertex) as usize]);
                let opacity = if scene.fading[instance.material] {
                    VARYING_OPACITY
                } else {
                    mean_opacity(&scene.asset, material, corners)
                };
                let mut leaf = [[0, 0, 0, flags], [0, 0, 0, opacity.to_bits()], [0; 4], [i, j, k, index as u32]];
                (place_leaf(&mut leaf, points), leaf)
            })
        };
        let (triangles, leaves) = instances.par_iter().flat_map_iter(of_instance).unzip();
        Self { triangles, leaves, deforms: instances.iter().any(|&index| is_deformed(scene, index)) }
    }

    fn build(self) -> Tree {
        if self.deforms {
            return Tree::refittable(&self.triangles, self.leaves);
        }
        // Split triangles and a wide search take a fifth off a ray in Sponza. More reinsertion gains next to nothing.
        let params = BvhBuildParams {
            reinsertion_batch_ratio: 0.05,
            post_collapse_reinsertion_batch_ratio_multiplier: 0.0,
            ..BvhBuildParams::slow_build()
        };
        Tree::new(build_cwbvh_from_tris(&self.triangles, params, &mut Default::default()), self.leaves)
    }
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

    fn refittable(triangles: &[Triangle], leaves: Vec<Leaf>) -> Self {
        let mut bvh = build_cwbvh_from_tris(triangles, BvhBuildParams::fastest_build(), &mut Default::default());
        let boxes: Vec<Aabb> = triangles.iter().map(Triangle::aabb).collect();
        Self { loosest: MOST_LOOSENING * refit(&mut bvh, &boxes), bvh, leaves }
    }

    /// Moves the tree of a deformed shape to the shape's present vertices.
    pub fn follow(&mut self, shape: &Shape) {
        let Some((positions, _)) = &shape.deformed else { return };
        let moved = |leaf: &mut Leaf| {
            let [i, j, k, _] = leaf[3];
            place_leaf(leaf, [i, j, k].map(|index| positions[(index - shape.first_vertex) as usize]))
        };
        let leaves = self.leaves.par_iter_mut().with_min_len(LEAVES_PER_TASK);
        let boxes: Vec<Aabb> = leaves.map(|leaf| moved(leaf).aabb()).collect();
        let is_tight = refit(&mut self.bvh, &boxes) <= self.loosest;
        if !is_tight {
            let triangles: Vec<_> = self.leaves.iter_mut().map(moved).collect();
            *self = Self::refittable(&triangles, std::mem::take(&mut self.leaves));
        }
    }

    /// The rows that it takes in the buffer from row `start`.
    pub fn row_count(&self, start: u32) -> usize {
        self.first_leaf(start) - start as usize + self.bvh.primitive_indices.len() * LEAF_ROWS
    }

    /// Fills [`Tree::row_count`] rows as they lie in the buffer from row `start`: nodes, then leaves, linked by row.
    pub fn write_rows(&self, start: u32, bytes: &mut [u8]) {
        let first_leaf = self.first_leaf(start);
        let (nodes, leaves) = bytes.split_at_mut((first_leaf - start as usize) * size_of::<Row>());
        let (nodes, padding) = nodes.as_chunks_mut::<{ NODE_ROWS * size_of::<Row>() }>();
        padding.fill(0);
        for (index, bytes) in nodes.iter_mut().enumerate() {
            let mut node = self.bvh.nodes.get(index).filter(|_| !self.leaves.is_empty()).copied().unwrap_or_default();
            node.child_base_idx = start + node.child_base_idx * NODE_ROWS as u32;
            node.primitive_base_idx = first_leaf as u32 + node.primitive_base_idx * LEAF_ROWS as u32;
            bytes.copy_from_slice(bytemuck::bytes_of(&node));
        }
        let leaves = leaves.par_chunks_mut(size_of::<Leaf>()).zip(&self.bvh.primitive_indices);
        leaves
            .with_min_len(LEAVES_PER_TASK)
            .for_each(|(bytes, &index)| bytes.copy_from_slice(bytemuck::bytes_of(&self.leaves[index as usize])));
    }

    /// Leaves start on a multiple of their size, so that none straddles two cache lines. An empty tree has one node.
    fn first_leaf(&self, start: u32) -> usize {
        (start as usize + self.bvh.nodes.len().max(1) * NODE_ROWS).next_multiple_of(LEAF_ROWS)
    }
}
