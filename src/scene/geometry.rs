//! Every primitive's vertices and indices, in one pair of buffers.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::{Layout, SceneError, shapes::Shape, upload::create_buffer};
use crate::{
    asset::{Primitive, VERTICES_PER_TASK, Vertex},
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

/// The size of the larger of the two buffers.
pub(super) fn buffer_bytes(vertices: usize, indices: usize) -> u64 {
    (vertices as u64 * VERTEX_LAYOUT.array_stride).max(indices as u64 * 4)
}

#[derive(Debug)]
pub(super) struct Geometry {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

impl Geometry {
    /// Uploads the layout's shapes, undeformed.
    pub fn new(gpu: &Gpu, layout: &Layout) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let sources: Vec<&Primitive> = layout.shapes.iter().map(|shape| shape.source(&layout.asset)).collect();
        let count = |length: fn(&&Primitive) -> usize| sources.iter().map(length).sum();
        let bytes = buffer_bytes(count(|source| source.vertices.len()), count(|source| source.indices.len()));
        SceneError::check_size("vertices", bytes, gpu.device.limits().max_buffer_size)?;

        let vertices: Vec<PackedVertex> = (sources.par_iter())
            .flat_map_iter(|source| source.vertices.iter().map(|vertex| PackedVertex::new(vertex, vertex.position)))
            .collect();
        let indices: Vec<u32> = sources.iter().flat_map(|source| &source.indices).copied().collect();
        Ok(Self {
            vertices: create_buffer(gpu, "vertices", bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            indices: create_buffer(gpu, "indices", bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX),
        })
    }

    /// Replaces a shape's vertices. `before` is where they were in the last frame.
    pub fn replace(&self, gpu: &Gpu, shape: &Shape, vertices: &[Vertex], before: Option<&[Vec3]>) {
        let pack = |(index, vertex): (usize, &Vertex)| {
            PackedVertex::new(vertex, before.map_or(vertex.position, |before| before[index]))
        };
        let packed: Vec<_> = vertices.par_iter().with_min_len(VERTICES_PER_TASK).enumerate().map(pack).collect();
        let offset = u64::from(shape.first_vertex) * VERTEX_LAYOUT.array_stride;
        gpu.queue.write_buffer(&self.vertices, offset, bytemuck::cast_slice(&packed));
    }
}
