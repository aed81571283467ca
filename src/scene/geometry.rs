//! Every primitive's vertices and indices, in one pair of buffers.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{Bounds, SceneError, upload::create_buffer};
use crate::{
    asset::{Asset, Primitive, Vertex},
    gpu::Gpu,
};

/// `scene/vertex.wgsl` unpacks it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct PackedVertex {
    position: Vec3,
    normal: u32,
    uv: [Vec2; 2],
    /// The lowest bit is set for a left-handed frame.
    tangent: u32,
    /// Square roots, which keep dark colours in 8 bits.
    color: [u8; 4],
    /// Last frame's position minus this frame's.
    moved: [half::f16; 4],
}

/// A value that [`octahedral`] never gives.
const NO_NORMAL: u32 = 0x8000_8000;

pub(super) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<PackedVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Uint32x4, 1 => Uint32x4, 2 => Uint32x4],
};

impl PackedVertex {
    fn new(vertex: &Vertex, previous: Vec3) -> Self {
        Self {
            position: vertex.position,
            normal: if vertex.normal == Vec3::ZERO { NO_NORMAL } else { octahedral(vertex.normal) },
            uv: vertex.uv,
            tangent: octahedral(vertex.tangent.truncate()) & !1 | u32::from(vertex.tangent.w < 0.0),
            color: vertex.color.to_array().map(|channel| (channel.sqrt() * 255.0 + 0.5) as u8),
            moved: (previous - vertex.position).extend(0.0).to_array().map(half::f16::from_f32),
        }
    }
}

/// A direction as two signed 16-bit numbers (Cigolle et al. 2014).
fn octahedral(direction: Vec3) -> u32 {
    let flat = direction / direction.abs().element_sum();
    let folded = if flat.z < 0.0 { (1.0 - flat.yx().abs()).copysign(flat.xy()) } else { flat.xy() };
    bytemuck::cast((folded * 32767.0).round().to_array().map(|part| part as i16))
}

/// One primitive's place in the buffers. Nodes share it, unless they deform it.
#[derive(Debug)]
pub(super) struct Shape {
    pub mesh: usize,
    pub primitive: usize,
    pub first_vertex: u32,
    pub indices: Range<u32>,
    /// In its node's space.
    pub bounds: Bounds,
    /// The node that skins or morphs it.
    pub deformed_by: Option<usize>,
    /// The positions after deforming, and whether they differ from the frame before.
    pub deformed: Option<(Vec<Vec3>, bool)>,
}

impl Shape {
    pub fn source<'a>(&self, asset: &'a Asset) -> &'a Primitive {
        &asset.meshes[self.mesh].primitives[self.primitive]
    }

    /// The vertices' present positions, in its node's space.
    pub fn positions<'a>(&'a self, asset: &Asset) -> Cow<'a, [Vec3]> {
        match &self.deformed {
            Some((positions, _)) => positions.into(),
            None => self.source(asset).vertices.iter().map(|vertex| vertex.position).collect(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Geometry {
    pub shapes: Vec<Shape>,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

impl Geometry {
    /// Uploads the asset's primitives. Also returns a `(node, shape)` pair for each one that a node draws.
    pub fn new(gpu: &Gpu, asset: &Asset) -> Result<(Self, Vec<(usize, usize)>), SceneError> {
        let (mut shapes, mut placed) = (Vec::new(), Vec::new());
        let mut known = HashMap::new();
        let (mut vertex_count, mut index_count) = (0_u64, 0_u64);
        for (node, mesh) in asset.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.mesh?))) {
            for (primitive, source) in asset.meshes[mesh].primitives.iter().enumerate() {
                let deformed_by = asset.deforms(node, source).then_some(node);
                let shape = *known.entry((mesh, primitive, deformed_by)).or_insert_with(|| {
                    let (first_vertex, first_index) = (vertex_count as u32, index_count as u32);
                    vertex_count += source.vertices.len() as u64;
                    index_count += source.indices.len() as u64;
                    let bounds = Bounds::around(source.vertices.iter().map(|vertex| vertex.position));
                    let indices = first_index..index_count as u32;
                    shapes.push(Shape { mesh, primitive, first_vertex, indices, bounds, deformed_by, deformed: None });
                    shapes.len() - 1
                });
                placed.push((node, shape));
                let (bytes, limit) = (
                    (vertex_count * VERTEX_LAYOUT.array_stride).max(index_count * 4),
                    gpu.device.limits().max_buffer_size,
                );
                if bytes > limit.min(u32::MAX.into()) {
                    return Err(SceneError::TooLarge { what: "vertices", bytes, limit });
                }
            }
        }

        let sources: Vec<&Primitive> = shapes.iter().map(|shape| shape.source(asset)).collect();
        let vertices: Vec<PackedVertex> = (sources.par_iter())
            .flat_map_iter(|source| source.vertices.iter().map(|vertex| PackedVertex::new(vertex, vertex.position)))
            .collect();
        let indices: Vec<u32> = sources.iter().flat_map(|source| &source.indices).copied().collect();
        let vertices = create_buffer(gpu, "vertices", bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX);
        let indices = create_buffer(gpu, "indices", bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX);
        Ok((Self { shapes, vertices, indices }, placed))
    }

    /// Replaces a shape's vertices, remembering where they were unless this is a cut.
    pub fn deform(&mut self, gpu: &Gpu, shape: usize, vertices: &[Vertex], cut: bool) {
        let shape = &mut self.shapes[shape];
        let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
        let before = shape.deformed.as_ref().map(|(before, _)| before);
        let previous = before.filter(|_| !cut).unwrap_or(&positions);
        let packed: Vec<_> =
            vertices.par_iter().zip(previous).map(|(vertex, &previous)| PackedVertex::new(vertex, previous)).collect();
        let offset = u64::from(shape.first_vertex) * VERTEX_LAYOUT.array_stride;
        gpu.queue.write_buffer(&self.vertices, offset, bytemuck::cast_slice(&packed));
        shape.bounds = Bounds::around(positions.iter().copied());
        let changed = before != Some(&positions);
        shape.deformed = Some((positions, changed));
    }
}
