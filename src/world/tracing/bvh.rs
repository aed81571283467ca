//! The trees in one buffer of 16-byte rows, under a top level that is rebuilt when anything moves.
//!
//! No row is given to a second tree: when the buffer is full, the live trees move to a new one. So a view that has
//! been recorded still finds sound trees, whatever comes before it is submitted.

use std::{collections::BTreeMap, ops::Range};

use glam::Affine3A;
use obvhs::aabb::Aabb;
use rayon::prelude::*;

use super::{
    builds::{Batch, Built, Rows},
    plan::{Placing, TreeKey},
    trees::{Leaf, Row, Tree, most_rows},
};
use crate::{
    gpu::{wgsl, write_with},
    world::{Bounds, Contents, Link, WorldError, cwbvh, instances::rows},
};

/// As the instance of the merged tree, whose triangles name their own: all of them are there, or only some.
const MERGED: u32 = wgsl!("scene/trace/traverse", NONE) as u32;
const PARTLY_GONE: u32 = wgsl!("scene/trace/traverse", PARTLY_GONE) as u32;
/// Even a settled world's buffer has this many spare rows, for a top level and a few small trees.
const LEAST_SPARE_ROWS: u32 = 16_384;

#[derive(Debug)]
pub(super) struct Bvh {
    pub buffer: wgpu::Buffer,
    /// The row at which traversal starts: in the top level, or else in the merged tree.
    pub root: u32,
    pub has_top: bool,
    pub bounds: Bounds,
    pub trees: BTreeMap<TreeKey, Built>,
    merged: Option<Built>,
    top: Range<u32>,
    /// The rows before this one have been given out.
    end: u32,
}

fn bytes(rows: u32) -> u64 {
    u64::from(rows) * size_of::<Row>() as u64
}

impl Bvh {
    pub fn new(link: &Link) -> Self {
        let buffer = link.blank_buffer("bvh", 0, wgpu::BufferUsages::empty());
        let (trees, bounds) = (BTreeMap::new(), Bounds::EMPTY);
        Self { buffer, root: 0, has_top: false, bounds, trees, merged: None, top: 0..0, end: 0 }
    }

    pub fn set_merged(&mut self, batch: Batch, contents: &Contents, link: &Link) -> Result<(), WorldError> {
        self.merged = None;
        self.merged = self.place(batch, contents, link)?.pop();
        Ok(())
    }

    pub fn add(
        &mut self,
        keys: Vec<TreeKey>,
        batch: Batch,
        contents: &Contents,
        link: &Link,
    ) -> Result<(), WorldError> {
        let trees = self.place(batch, contents, link)?;
        self.trees.extend(keys.into_iter().zip(trees));
        Ok(())
    }

    /// Refits the trees of deformed meshes, and rebuilds the top level.
    pub fn follow(
        &mut self,
        contents: &Contents,
        placing: &Placing,
        has_merged: bool,
        link: &Link,
    ) -> Result<(), WorldError> {
        puffin::profile_function!();
        let merged = self.merged.as_ref().filter(|_| has_merged).map(|merged| (merged.rows.start, merged.bounds));
        self.has_top = true;
        if let Some((root, bounds)) = merged.filter(|_| placing.separate.is_empty() && placing.gone.is_empty()) {
            (self.root, self.bounds, self.has_top) = (root, bounds, false);
            return Ok(());
        }
        if self.top.len() < most_rows(placing.separate.len() + 1) {
            self.top = 0..0;
            self.top = self.take(most_rows((placing.separate.len() + 1).next_power_of_two()) as u32, contents, link)?;
        }

        let placed =
            || placing.separate.iter().filter_map(|&(slot, key)| Some((slot, contents.instances.at(slot)?, key)));
        let deformed: BTreeMap<_, _> =
            placed().filter(|(.., key)| key.deforms).map(|(_, each, key)| (key, &contents.meshes[each.mesh])).collect();
        let moved = self.trees.iter_mut().filter_map(|(key, built)| {
            let (mesh, (tree, pose)) = (*deformed.get(key)?, built.refittable.as_mut()?);
            (std::mem::replace(pose, mesh.pose) != mesh.pose).then_some((built.rows.start, tree, mesh))
        });
        let moved: Vec<_> = moved.collect();
        let write = |start: u32, tree: &Tree| {
            let size = bytes(tree.row_count() as u32);
            write_with(&link.queue, &self.buffer, bytes(start), size, |bytes| tree.write_rows(bytes));
        };
        moved.into_par_iter().for_each(|(start, tree, mesh)| {
            tree.follow(mesh);
            write(start, tree);
        });

        let leaf = |inverse: Affine3A, start: u32, instance: u32| {
            let [x, y, z]: [Row; 3] = bytemuck::cast(rows(&inverse));
            [x, y, z, [start, instance, 0, 0]]
        };
        let shown = placed().filter(|(_, instance, _)| !instance.hidden).map(|(slot, instance, key)| {
            let bounds = contents.meshes[instance.mesh].bounds.transformed(&instance.transform);
            (bounds, instance.transform.inverse(), self.trees[&key].rows.start, slot)
        });
        let whose = if placing.gone.is_empty() { MERGED } else { PARTLY_GONE };
        let merged = self.merged.iter().filter(|_| has_merged);
        let (boxes, leaves): (Vec<Aabb>, Vec<Leaf>) = shown
            .chain(merged.map(|merged| (merged.bounds, Affine3A::IDENTITY, merged.rows.start, whose)))
            .filter(|(bounds, inverse, ..)| inverse.is_finite() && bounds.radius().is_finite())
            .map(|(Bounds { min, max }, inverse, start, slot)| {
                (Aabb::new(min.into(), max.into()), leaf(inverse, start, slot))
            })
            .unzip();
        write(self.top.start, &Tree::new(cwbvh::of_boxes(&boxes), leaves));
        self.bounds = Bounds::around(boxes.iter().flat_map(|each| [each.min.into(), each.max.into()]));
        self.root = self.top.start;
        Ok(())
    }

    fn place(
        &mut self,
        Batch { rows, mut trees }: Batch,
        contents: &Contents,
        link: &Link,
    ) -> Result<Vec<Built>, WorldError> {
        let start = self.take(trees.last().map_or(0, |last| last.rows.end), contents, link)?.start;
        match rows {
            Rows::Plain(rows) => link.queue.write_buffer(&self.buffer, bytes(start), bytemuck::cast_slice(&rows)),
            Rows::Staged(staged) => link.copy(&staged, &self.buffer, [(0..staged.size(), bytes(start))]),
        }
        trees.iter_mut().for_each(|tree| tree.rows = start + tree.rows.start..start + tree.rows.end);
        Ok(trees)
    }

    /// Gives out rows. It may move every tree.
    fn take(&mut self, count: u32, contents: &Contents, link: &Link) -> Result<Range<u32>, WorldError> {
        if bytes(self.end) + bytes(count) > self.buffer.size() {
            let trees = self.trees.values_mut().chain(&mut self.merged).map(|built| &mut built.rows);
            let mut live: Vec<_> = trees.chain([&mut self.top]).filter(|rows| rows.start < rows.end).collect();
            let needed = live.iter().map(|rows| bytes(rows.end - rows.start)).sum::<u64>() + bytes(count);
            WorldError::check_size("BVH nodes and triangles", needed, link.binding_limit())?;
            let size = (contents.roomy(needed, link) + bytes(LEAST_SPARE_ROWS)).min(link.binding_limit());
            let old = std::mem::replace(&mut self.buffer, link.blank_buffer("bvh", size, wgpu::BufferUsages::empty()));

            live.sort_by_key(|rows| rows.start);
            let mut copies: Vec<(Range<u64>, u64)> = Vec::new();
            self.end = 0;
            for rows in live {
                match copies.last_mut().filter(|(last, _)| last.end == bytes(rows.start)) {
                    Some((last, _)) => last.end = bytes(rows.end),
                    None => copies.push((bytes(rows.start)..bytes(rows.end), bytes(self.end))),
                }
                *rows = self.end..self.end + (rows.end - rows.start);
                self.end = rows.end;
            }
            if !copies.is_empty() {
                link.copy(&old, &self.buffer, copies);
            }
        }
        self.end += count;
        Ok(self.end - count..self.end)
    }
}
