//! Builds trees over triangles, away from the frame.

use std::{ops::Range, sync::Mutex};

use glam::Affine3A;
use obvhs::triangle::Triangle;
use wgpu::util::DeviceExt;

use super::{
    Coverage, Cutout, Passage,
    trees::{Leaf, Row, Tree, most_rows, place_leaf},
};
use crate::{
    gpu::wgsl,
    task::side_by_side,
    world::{Bounds, Contents, Image, Link, meshes::StoredMesh},
};

const HAS_HOLES: u32 = wgsl!("scene/trace/traverse", HAS_HOLES) as u32;
const ONE_SIDED: u32 = wgsl!("scene/trace/traverse", ONE_SIDED) as u32;
const MIRRORED: u32 = wgsl!("scene/trace/traverse", MIRRORED) as u32;
/// As a triangle's mean opacity: it is animated, so rays ask the material.
const VARYING_OPACITY: f32 = -1.0;

/// An instance apart from its world. It shares the vertices, and so is quick to make.
pub(super) struct Source {
    slot: u32,
    mesh: StoredMesh,
    transform: Affine3A,
    passage: Passage,
    cutout: Cutout,
    image: Option<Image>,
}

/// Trees, one after another.
#[derive(Debug)]
pub(super) struct Batch {
    pub rows: Rows,
    pub trees: Vec<Built>,
}

#[derive(Debug)]
pub(super) enum Rows {
    Plain(Vec<Row>),
    /// In a buffer, so that the frame that takes them only orders a copy.
    Staged(wgpu::Buffer),
}

#[derive(Debug)]
pub(super) struct Built {
    pub rows: Range<u32>,
    pub bounds: Bounds,
    /// For a mesh that deforms: the tree, and the pose that it fits.
    pub refittable: Option<(Tree, u64)>,
}

impl Source {
    pub fn new(contents: &Contents, slot: u32, in_world_space: bool) -> Option<Self> {
        let instance = contents.instances.at(slot)?;
        let stored = &contents.materials[instance.material];
        let cutout = Cutout::of(&stored.material);
        Some(Self {
            slot,
            mesh: contents.meshes[instance.mesh].clone(),
            transform: if in_world_space { instance.transform } else { Affine3A::IDENTITY },
            passage: stored.passage,
            image: cutout.map.map(|map| contents.images[map.image].clone()),
            cutout,
        })
    }

    fn soup(&self) -> (Vec<Triangle>, Vec<Leaf>) {
        let Passage { one_sided, coverage } = self.passage;
        let is_mirrored = self.transform.matrix3.determinant() < 0.0;
        let flags = [(HAS_HOLES, coverage != Coverage::Solid), (ONE_SIDED, one_sided), (MIRRORED, is_mirrored)];
        let flags = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum();
        let leaf = |(points, [i, j, k]): (_, [u32; 3])| {
            let opacity = match coverage {
                Coverage::Solid => 1.0,
                Coverage::Varying => VARYING_OPACITY,
                Coverage::Mean(_) => self.cutout.mean(self.image.as_ref(), [i, j, k].map(|at| self.mesh.vertex(at))),
            };
            let mut leaf = [[0, 0, 0, flags], [0, 0, 0, opacity.to_bits()], [0; 4], [i, j, k, self.slot]];
            (place_leaf(&mut leaf, points), leaf)
        };
        self.mesh.triangles(self.transform).map(leaf).unzip()
    }
}

/// Builds one tree over each list of sources. With a `link`, it stages their rows.
pub(super) fn build(lists: &[Vec<Source>], link: Option<&Link>) -> Batch {
    let tree = |sources: &Vec<Source>| {
        let (triangles, leaves): (Vec<_>, Vec<_>) = on_all_cores(sources, Source::soup).into_iter().unzip();
        let pose = sources.first().filter(|source| source.mesh.deforms).map(|source| source.mesh.pose);
        let build = if pose.is_some() { Tree::refittable } else { Tree::rigid };
        (build(&joined(triangles), joined(leaves)), pose)
    };
    let (mut all, mut trees) = (Vec::<Row>::new(), Vec::new());
    for (tree, pose) in on_all_cores(lists, tree) {
        let start = all.len();
        all.resize(start + pose.map_or(tree.row_count(), |_| most_rows(tree.leaves.len())), [0; 4]);
        tree.write_rows(bytemuck::cast_slice_mut(&mut all[start..][..tree.row_count()]));
        let bounds = Bounds { min: tree.bvh.total_aabb.min.into(), max: tree.bvh.total_aabb.max.into() };
        trees.push(Built { rows: start as u32..all.len() as u32, bounds, refittable: pose.map(|pose| (tree, pose)) });
    }
    let contents: &[u8] = bytemuck::cast_slice(&all);
    let staged = link.filter(|link| contents.len() as u64 <= link.binding_limit()).map(|link| {
        let usage = wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC;
        link.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some("trees"), contents, usage })
    });
    Batch { rows: staged.map_or(Rows::Plain(all), Rows::Staged), trees }
}

/// Frees each part once it is copied.
fn joined<T>(parts: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    parts.into_iter().for_each(|part| all.extend(part));
    all
}

/// Maps items on threads of its own. In rayon's pool, a long build would keep a frame's refits waiting.
fn on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if let [only] = items {
        return vec![work(only)];
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(items.len());
    let waiting = Mutex::new(items.iter().enumerate());
    let next = || waiting.lock().ok()?.next();
    let share = |_| std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>();
    let mut done = joined(side_by_side(0..threads, share));
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
