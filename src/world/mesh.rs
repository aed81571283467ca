//! A mesh as a host gives it, and its vertices as the GPU holds them.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::WorldError;
use crate::gpu::wgsl;

/// Less work than this is not worth handing to another thread.
pub(crate) const VERTICES_PER_TASK: usize = 4096;

/// All that a vertex can have, for [`Mesh::interleaved`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    /// Unit length. Zero for none: a triangle is then flat, and a line or point is drawn unlit.
    pub normal: Vec3,
    /// Unit direction and handedness. Meaningful only where the material has a normal map or anisotropy.
    pub tangent: Vec4,
    pub uv: [Vec2; 2],
    /// Linear colour and alpha.
    pub color: Vec4,
}

impl Default for Vertex {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            normal: Vec3::ZERO,
            tangent: Vec4::new(1.0, 0.0, 0.0, 1.0),
            uv: [Vec2::ZERO; 2],
            color: Vec4::ONE,
        }
    }
}

/// Indexed triangles, anticlockwise from the front.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mesh<'a> {
    interleaved: &'a [Vertex],
    positions: &'a [[f32; 3]],
    normals: &'a [[f32; 3]],
    tangents: &'a [[f32; 4]],
    uvs: [&'a [[f32; 2]]; 2],
    colors: &'a [[f32; 4]],
    pub(super) indices: &'a [u32],
    pub(super) deforms: bool,
}

impl<'a> Mesh<'a> {
    /// A flat-shaded mesh. Each attribute that is added has one value for each position, or none at all.
    pub fn new(positions: &'a [[f32; 3]], indices: &'a [u32]) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// A mesh of whole vertices, which takes no further attributes.
    pub fn interleaved(vertices: &'a [Vertex], indices: &'a [u32]) -> Self {
        Self { interleaved: vertices, indices, ..Self::default() }
    }

    pub fn with_normals(self, normals: &'a [[f32; 3]]) -> Self {
        Self { normals, ..self }
    }

    /// Direction and handedness, for normal maps and anisotropy.
    pub fn with_tangents(self, tangents: &'a [[f32; 4]]) -> Self {
        Self { tangents, ..self }
    }

    pub fn with_uvs(self, uvs: &'a [[f32; 2]]) -> Self {
        Self { uvs: [uvs, self.uvs[1]], ..self }
    }

    pub fn with_second_uvs(self, uvs: &'a [[f32; 2]]) -> Self {
        Self { uvs: [self.uvs[0], uvs], ..self }
    }

    /// Linear colour and alpha, which multiply the material's.
    pub fn with_colors(self, colors: &'a [[f32; 4]]) -> Self {
        Self { colors, ..self }
    }

    /// Says that its vertices will move, which saves building its tree twice.
    pub fn deforming(self, deforms: bool) -> Self {
        Self { deforms, ..self }
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.interleaved.len() + self.positions.len()
    }

    pub(super) fn check_indices(&self) -> Result<(), WorldError> {
        let vertices = self.vertex_count();
        if !self.indices.len().is_multiple_of(3) {
            return Err(WorldError::NotTriangles(self.indices.len()));
        }
        let beyond = self.indices.iter().position(|&index| index as usize >= vertices);
        beyond.map_or(Ok(()), |place| Err(WorldError::Index { place, index: self.indices[place], vertices }))
    }

    /// `before` is empty, or has the same vertices where they were in the last frame.
    pub(super) fn pack(&self, before: &[PackedVertex]) -> Result<Vec<PackedVertex>, WorldError> {
        let Self { interleaved, positions, normals, tangents, uvs, colors, .. } = *self;
        let counts = [normals.len(), tangents.len(), uvs[0].len(), uvs[1].len(), colors.len()];
        let mut named = ["normals", "tangents", "UVs", "second UVs", "colours"].into_iter().zip(counts);
        if let Some((attribute, count)) = named.find(|&(_, count)| count != 0 && count != positions.len()) {
            return Err(WorldError::Attribute { attribute, count, vertices: positions.len() });
        }
        let plain = PackedVertex::new(&Vertex::default());
        let gathered = |index: usize| PackedVertex {
            position: positions[index].into(),
            normal: normals.get(index).map_or(plain.normal, |&normal| pack_normal(normal.into())),
            uv: uvs.map(|set| set.get(index).map_or(Vec2::ZERO, |&uv| uv.into())),
            tangent: tangents.get(index).map_or(plain.tangent, |&tangent| pack_tangent(tangent.into())),
            color: colors.get(index).map_or(plain.color, |&color| pack_color(color.into())),
            ..plain
        };
        let one = |index: usize| {
            let mut packed = interleaved.get(index).map_or_else(|| gathered(index), PackedVertex::new);
            if let Some(before) = before.get(index) {
                packed.moved = (before.position - packed.position).extend(0.0).to_array().map(half::f16::from_f32);
            }
            packed
        };
        let all: Vec<_> = (0..self.vertex_count()).into_par_iter().with_min_len(VERTICES_PER_TASK).map(one).collect();
        all.iter().position(|vertex| !vertex.position.is_finite()).map_or(Ok(all), |at| Err(WorldError::Position(at)))
    }
}

/// `scene/vertex.wgsl` unpacks it.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct PackedVertex {
    pub position: Vec3,
    normal: u32,
    pub uv: [Vec2; 2],
    /// The lowest bit is set for a left-handed frame.
    tangent: u32,
    /// Square roots, which keep dark colours in 8 bits.
    color: [u8; 4],
    /// Last frame's position minus this frame's.
    moved: [half::f16; 4],
}

/// A value that [`octahedral`] never gives.
const NO_NORMAL: u32 = wgsl!("scene/vertex", NO_NORMAL) as u32;

pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<PackedVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Uint32x4, 1 => Uint32x4, 2 => Uint32x4],
};

impl PackedVertex {
    fn new(vertex: &Vertex) -> Self {
        Self {
            position: vertex.position,
            normal: pack_normal(vertex.normal),
            uv: vertex.uv,
            tangent: pack_tangent(vertex.tangent),
            color: pack_color(vertex.color),
            moved: Default::default(),
        }
    }

    pub fn alpha(&self) -> f32 {
        (f32::from(self.color[3]) / 255.0).powi(2)
    }
}

fn pack_normal(normal: Vec3) -> u32 {
    if normal == Vec3::ZERO { NO_NORMAL } else { octahedral(normal) }
}

fn pack_tangent(tangent: Vec4) -> u32 {
    octahedral(tangent.truncate()) & !1 | u32::from(tangent.w < 0.0)
}

fn pack_color(color: Vec4) -> [u8; 4] {
    color.to_array().map(|channel| (channel.sqrt() * 255.0 + 0.5) as u8)
}

/// A direction as two signed 16-bit numbers (Cigolle et al. 2014).
fn octahedral(direction: Vec3) -> u32 {
    let flat = direction / direction.abs().element_sum();
    let folded = if flat.z < 0.0 { (1.0 - flat.yx().abs()).copysign(flat.xy()) } else { flat.xy() };
    bytemuck::cast((folded * 32767.0).round().to_array().map(|part| part as i16))
}
