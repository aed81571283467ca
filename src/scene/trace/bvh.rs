//! A two-level compressed wide BVH (Ylitie, Karras and Laine 2017) in one buffer of 16-byte rows.
//!
//! What never moves is merged into one tree in render space, which is much faster to trace than many overlapping
//! instances. Each other shape has a tree of its own under a top-level tree, so moving it rebuilds only the top.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use obvhs::{
    BvhBuildParams,
    aabb::Aabb,
    cwbvh::{
        CwBvh,
        builder::{build_cwbvh, build_cwbvh_from_tris},
    },
    triangle::Triangle,
};
use rayon::prelude::*;

use super::opacity::mean_opacity;
use crate::scene::{Scene, SceneError, materials::has_holes, state::rows, upload::create_buffer};

type Row = [u32; 4];
/// A triangle, or an instance in the top-level tree. `scene/trace/traverse.wgsl` gives the layouts.
type Leaf = [Row; 4];

const NODE_ROWS: usize = 5;
const LEAF_ROWS: usize = 4;
/// Copies of a static shape are merged too while they add fewer triangles than this.
const MOST_COPIED_TRIANGLES: usize = 500_000;
/// As an instance index: the triangles name their own instances.
const MERGED: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Bvh {
    pub buffer: wgpu::Buffer,
    /// The row at which traversal starts.
    pub root: u32,
    pub static_revision: u64,
    revision: Option<u64>,
    /// The merged tree's bounds. It starts at row 0.
    merged: Option<Aabb>,
    /// For each shape with a tree of its own: the tree's row, and the instances.
    separate: Vec<(u32, Vec<usize>)>,
}

impl Bvh {
    pub fn new(scene: &Scene) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let limit = u64::from(scene.gpu.device.limits().max_storage_buffer_binding_size);
        let fits =
            |what, bytes: u64| if bytes > limit { Err(SceneError::TooLarge { what, bytes, limit }) } else { Ok(()) };
        let (merged, separate) = partition(scene);
        let triangles =
            merged.iter().chain(separate.iter().map(|group| &group[0])).map(|&index| triangle_count(scene, index));
        fits("vertices", scene.geometry.vertices.size())?;
        fits("triangles", (triangles.sum::<usize>() * size_of::<Leaf>()) as u64)?;

        let build = |instances: &[usize], in_render_space| Tree::of_triangles(scene, instances, in_render_space);
        let (merged_tree, trees): (_, Vec<_>) = rayon::join(
            || build(&merged, true),
            || separate.par_iter().map(|group| build(&group[..1], false)).collect(),
        );
        let mut all = merged_tree.rows(0);
        let mut placed = Vec::new();
        for (tree, group) in trees.iter().zip(separate) {
            let start = all.len();
            all.extend(tree.rows(start as u32));
            if is_deformed(scene, group[0]) {
                all.resize(start + most_rows(tree.leaves.len()), [0; 4]);
            }
            placed.push((start as u32, group));
        }
        let top_leaves: usize = placed.iter().map(|(_, group)| group.len()).sum();
        let root = if placed.is_empty() { 0 } else { all.len() };
        if root > 0 {
            all.resize(root + most_rows(top_leaves + 1), [0; 4]);
        }
        fits("BVH nodes and triangles", size_of_val(all.as_slice()) as u64)?;
        Ok(Self {
            buffer: create_buffer(&scene.gpu, "bvh", bytemuck::cast_slice(&all), wgpu::BufferUsages::empty()),
            root: root as u32,
            static_revision: scene.static_revision(),
            revision: None,
            merged: (!merged.is_empty()).then_some(merged_tree.bvh.total_aabb),
            separate: placed,
        })
    }

    pub fn has_two_levels(&self) -> bool {
        !self.separate.is_empty()
    }

    /// Rebuilds the trees of deformed shapes and the top level, if anything has moved.
    pub fn update(&mut self, scene: &Scene) {
        if !self.has_two_levels() || self.revision.replace(scene.revision()) == Some(scene.revision()) {
            return;
        }
        puffin::profile_function!();
        let write = |start: u32, tree: Tree| {
            let offset = u64::from(start) * size_of::<Row>() as u64;
            scene.gpu.queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(&tree.rows(start)));
        };
        let deformed = self.separate.par_iter().filter(|(_, group)| is_deformed(scene, group[0]));
        deformed.for_each(|(start, group)| write(*start, Tree::of_triangles(scene, group, false)));

        let leaf = |inverse: Affine3A, start: u32, instance: u32| {
            let [x, y, z]: [Row; 3] = bytemuck::cast(rows(&inverse));
            [x, y, z, [start, instance, 0, 0]]
        };
        let placed = self.separate.iter().flat_map(|(start, group)| group.iter().map(move |&index| (*start, index)));
        let (boxes, leaves): (Vec<Aabb>, Vec<Leaf>) = placed
            .map(|(start, index)| (start, index, &scene.instances[index], scene.instances[index].transform.inverse()))
            .filter(|(.., inverse)| inverse.is_finite())
            .map(|(start, index, instance, inverse)| {
                (Aabb::new(instance.bounds.min.into(), instance.bounds.max.into()), leaf(inverse, start, index as u32))
            })
            .chain(self.merged.map(|bounds| (bounds, leaf(Affine3A::IDENTITY, 0, MERGED))))
            .unzip();
        write(
            self.root,
            Tree { bvh: build_cwbvh(&boxes, BvhBuildParams::fastest_build(), &mut Default::default()), leaves },
        );
    }
}

fn triangle_count(scene: &Scene, instance: usize) -> usize {
    let source = scene.geometry.shapes[scene.instances[instance].shape].source(&scene.asset);
    if source.topology == crate::asset::Topology::Triangles { source.indices.len() / 3 } else { 0 }
}

fn is_deformed(scene: &Scene, instance: usize) -> bool {
    scene.geometry.shapes[scene.instances[instance].shape].deformed_by.is_some()
}

/// The room that any tree over this many leaves fits in.
fn most_rows(leaves: usize) -> usize {
    leaves.max(1) * (NODE_ROWS + LEAF_ROWS) + LEAF_ROWS
}

/// The instances to merge, and the others grouped by shape.
fn partition(scene: &Scene) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut by_shape: BTreeMap<(usize, bool), Vec<usize>> = BTreeMap::new();
    for (index, instance) in scene.instances.iter().enumerate().filter(|&(index, _)| triangle_count(scene, index) > 0) {
        by_shape.entry((instance.shape, instance.movable)).or_default().push(index);
    }
    let copied = |group: &Vec<usize>| (group.len() - 1) * triangle_count(scene, group[0]);
    let mut groups: Vec<Vec<usize>> = by_shape.into_values().collect();
    groups.sort_by_key(copied);
    let mut total = 0;
    let (merged, separate): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| {
        !scene.instances[group[0]].movable && {
            total += copied(group);
            total <= MOST_COPIED_TRIANGLES
        }
    });
    (merged.concat(), separate)
}

struct Tree {
    bvh: CwBvh,
    leaves: Vec<Leaf>,
}

impl Tree {
    fn of_triangles(scene: &Scene, instances: &[usize], in_render_space: bool) -> Self {
        let of_instance = |&index: &usize| {
            let instance = &scene.instances[index];
            let transform = if in_render_space { instance.transform } else { Affine3A::IDENTITY };
            let shape = &scene.geometry.shapes[instance.shape];
            let vertices = &shape.source(&scene.asset).vertices;
            let material = &scene.asset.materials[instance.material];
            let flags = u32::from(has_holes(material))
                | u32::from(!material.double_sided) << 1
                | u32::from(transform.matrix3.determinant() < 0.0) << 2;
            scene.triangles(index, transform).map(move |([a, b, c], [i, j, k])| {
                let corners = [i, j, k].map(|index| &vertices[(index - shape.first_vertex) as usize]);
                let opacity = mean_opacity(&scene.asset, material, corners);
                let row = |point: Vec3, last: u32| [point.x.to_bits(), point.y.to_bits(), point.z.to_bits(), last];
                let leaf = [row(a, flags), row(b - a, opacity.to_bits()), row(c - a, 0), [i, j, k, index as u32]];
                (Triangle { v0: a.into(), v1: b.into(), v2: c.into() }, leaf)
            })
        };
        let (triangles, leaves): (Vec<Triangle>, Vec<Leaf>) = instances.par_iter().flat_map_iter(of_instance).unzip();
        let params = if instances.iter().any(|&index| is_deformed(scene, index)) {
            BvhBuildParams::fastest_build()
        } else {
            // Split triangles and a wide search take a fifth off a ray in Sponza. More reinsertion gains next to nothing.
            BvhBuildParams {
                reinsertion_batch_ratio: 0.05,
                post_collapse_reinsertion_batch_ratio_multiplier: 0.0,
                ..BvhBuildParams::slow_build()
            }
        };
        Self { bvh: build_cwbvh_from_tris(&triangles, params, &mut Default::default()), leaves }
    }

    /// The tree as it lies in the buffer from row `start`: nodes, then leaves, linked by row.
    fn rows(&self, start: u32) -> Vec<Row> {
        let nodes = if self.leaves.is_empty() { &[Default::default()] } else { self.bvh.nodes.as_slice() };
        // Leaves start on a multiple of their size, so that none straddles two cache lines.
        let first_leaf = (start as usize + nodes.len() * NODE_ROWS).next_multiple_of(LEAF_ROWS);
        let mut rows: Vec<Row> = Vec::new();
        for &(mut node) in nodes {
            node.child_base_idx = start + node.child_base_idx * NODE_ROWS as u32;
            node.primitive_base_idx = first_leaf as u32 + node.primitive_base_idx * LEAF_ROWS as u32;
            rows.extend(bytemuck::cast::<_, [Row; NODE_ROWS]>(node));
        }
        rows.resize(first_leaf - start as usize, [0; 4]);
        rows.extend(self.bvh.primitive_indices.iter().flat_map(|&index| self.leaves[index as usize]));
        rows
    }
}
