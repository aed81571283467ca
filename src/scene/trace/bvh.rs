//! A two-level compressed wide BVH (Ylitie, Karras and Laine 2017) in one buffer of 16-byte rows.
//!
//! What can move lies under a top-level tree, so moving it rebuilds only the top.

use glam::Affine3A;
use obvhs::{BvhBuildParams, aabb::Aabb, cwbvh::builder::build_cwbvh};
use rayon::prelude::*;

use super::trees::{Leaf, PendingTrees, Row, Tree, is_deformed, most_rows};
use crate::scene::{Scene, SceneError, state::rows, upload::create_buffer};

/// As an instance index: the triangles name their own instances.
const MERGED: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Bvh {
    pub buffer: wgpu::Buffer,
    /// The row at which traversal starts.
    pub root: u32,
    pub tree_revision: u64,
    revision: Option<u64>,
    /// The merged tree's bounds. It starts at row 0.
    merged: Option<Aabb>,
    /// For each shape with a tree of its own: the tree's row, and the instances.
    separate: Vec<(u32, Vec<usize>)>,
    /// For each of those that is deformed: its index, and the tree with its row.
    deformed: Vec<(usize, u32, Tree)>,
}

impl Bvh {
    /// Of the `pending` trees, or else of new ones.
    pub fn new(scene: &Scene, pending: Option<PendingTrees>) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let limit = u64::from(scene.gpu.device.limits().max_storage_buffer_binding_size);
        SceneError::check_size("vertices", scene.geometry.vertices.size(), limit)?;
        let pending = pending.map_or_else(|| PendingTrees::begin(scene, limit), Ok)?;
        let tree_revision = pending.tree_revision;
        let (merged, separate) = pending.finish(limit)?;

        let mut all = Vec::new();
        append(&mut all, &merged);
        let (mut placed, mut deformed) = (Vec::new(), Vec::new());
        for (tree, group) in separate {
            let start = all.len();
            append(&mut all, &tree);
            if is_deformed(scene, group[0]) {
                all.resize(start + most_rows(tree.leaves.len()), [0; 4]);
                deformed.push((scene.instances[group[0]].shape, start as u32, tree));
            }
            placed.push((start as u32, group));
        }
        let top_leaves: usize = placed.iter().map(|(_, group)| group.len()).sum();
        let root = if placed.is_empty() { 0 } else { all.len() };
        if root > 0 {
            all.resize(root + most_rows(top_leaves + 1), [0; 4]);
        }
        SceneError::check_size("BVH nodes and triangles", size_of_val(all.as_slice()) as u64, limit)?;
        Ok(Self {
            buffer: create_buffer(&scene.gpu, "bvh", bytemuck::cast_slice(&all), wgpu::BufferUsages::empty()),
            root: root as u32,
            tree_revision,
            revision: None,
            merged: (!merged.leaves.is_empty()).then_some(merged.bvh.total_aabb),
            separate: placed,
            deformed,
        })
    }

    pub fn has_two_levels(&self) -> bool {
        !self.separate.is_empty()
    }

    /// Refits the trees of deformed shapes and rebuilds the top level, if anything has moved.
    pub fn update(&mut self, scene: &Scene) {
        if !self.has_two_levels() || self.revision.replace(scene.revision()) == Some(scene.revision()) {
            return;
        }
        puffin::profile_function!();
        let write = |start: u32, tree: &Tree| {
            let offset = u64::from(start) * size_of::<Row>() as u64;
            let mut rows = vec![0; tree.row_count(start) * size_of::<Row>()];
            tree.write_rows(start, &mut rows);
            scene.gpu.queue.write_buffer(&self.buffer, offset, &rows);
        };
        self.deformed.par_iter_mut().for_each(|(shape, start, tree)| {
            tree.follow(&scene.shapes[*shape]);
            write(*start, tree);
        });

        let leaf = |inverse: Affine3A, start: u32, instance: u32| {
            let [x, y, z]: [Row; 3] = bytemuck::cast(rows(&inverse));
            [x, y, z, [start, instance, 0, 0]]
        };
        let placed = self.separate.iter().flat_map(|(start, group)| group.iter().map(move |&index| (*start, index)));
        let (boxes, leaves): (Vec<Aabb>, Vec<Leaf>) = placed
            .map(|(start, index)| (start, index, &scene.instances[index], scene.instances[index].transform.inverse()))
            .filter(|(.., instance, inverse)| !instance.hidden && inverse.is_finite())
            .map(|(start, index, instance, inverse)| {
                (Aabb::new(instance.bounds.min.into(), instance.bounds.max.into()), leaf(inverse, start, index as u32))
            })
            .chain(self.merged.map(|bounds| (bounds, leaf(Affine3A::IDENTITY, 0, MERGED))))
            .unzip();
        let top = build_cwbvh(&boxes, BvhBuildParams::fastest_build(), &mut Default::default());
        write(self.root, &Tree::new(top, leaves));
    }
}

fn append(rows: &mut Vec<Row>, tree: &Tree) {
    let start = rows.len();
    rows.resize(start + tree.row_count(start as u32), [0; 4]);
    tree.write_rows(start as u32, bytemuck::cast_slice_mut(&mut rows[start..]));
}
