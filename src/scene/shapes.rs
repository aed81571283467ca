//! Gives each primitive that a node draws its place among all indices.

use std::{
    borrow::Cow,
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use glam::Vec3;

use super::{Bounds, SceneError};
use crate::{
    asset::{Asset, Primitive, Vertex},
    world::WorldError,
};

/// One primitive's place in the buffers. Nodes share it, unless they deform it.
#[derive(Debug)]
pub(super) struct Shape {
    pub mesh: usize,
    pub primitive: usize,
    pub indices: Range<u32>,
    /// In its node's space.
    pub bounds: Bounds,
    /// The node that skins or morphs it.
    pub deformed_by: Option<usize>,
    /// The positions after deforming.
    deformed: Option<Vec<Vec3>>,
}

impl Shape {
    pub fn source<'a>(&self, asset: &'a Asset) -> &'a Primitive {
        &asset.meshes[self.mesh].primitives[self.primitive]
    }

    /// The vertices' present positions, in its node's space.
    pub fn positions<'a>(&'a self, asset: &Asset) -> Cow<'a, [Vec3]> {
        match &self.deformed {
            Some(positions) => positions.into(),
            None => self.source(asset).vertices.iter().map(|vertex| vertex.position).collect(),
        }
    }

    /// Takes on new vertices. Returns whether any has moved.
    pub fn deform(&mut self, vertices: &[Vertex]) -> bool {
        let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
        self.bounds = Bounds::around(positions.iter().copied());
        self.deformed.replace(positions) != self.deformed
    }
}

/// A node, and a shape that it draws.
pub(super) type Placed = (usize, usize);

/// The shapes, and where each is drawn. Nodes that are `never_shown` draw none.
pub(super) fn shapes(asset: &Asset, never_shown: &[bool]) -> Result<(Vec<Shape>, Vec<Placed>), SceneError> {
    let (mut shapes, mut placed) = (Vec::new(), Vec::new());
    let mut known = HashMap::new();
    let shown = asset.nodes.iter().enumerate().filter(|&(index, _)| !never_shown[index]);
    for (node, mesh) in shown.filter_map(|(index, node)| Some((index, node.mesh?))) {
        for (primitive, source) in asset.meshes[mesh].primitives.iter().enumerate() {
            let key = (mesh, primitive, asset.deforms(node, source).then_some(node));
            let shape = match known.entry(key) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(append(&mut shapes, asset, key)?),
            };
            placed.push((node, shape));
        }
    }
    Ok((shapes, placed))
}

/// Gives a mesh's primitive, as a node deforms it if any does, the place after all others. Returns its index.
pub(super) fn append(
    shapes: &mut Vec<Shape>,
    asset: &Asset,
    (mesh, primitive, deformed_by): (usize, usize, Option<usize>),
) -> Result<usize, SceneError> {
    let first_index = shapes.last().map_or(0, |last| last.indices.end);
    let source = &asset.meshes[mesh].primitives[primitive];
    let index_count = first_index as usize + source.indices.len();
    WorldError::check_size("indices", 4 * index_count as u64, u32::MAX.into())?;
    let bounds = Bounds::around(source.vertices.iter().map(|vertex| vertex.position));
    let indices = first_index..index_count as u32;
    shapes.push(Shape { mesh, primitive, indices, bounds, deformed_by, deformed: None });
    Ok(shapes.len() - 1)
}
