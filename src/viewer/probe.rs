//! Reads the values under the cursor.

use glam::{UVec2, Vec2, Vec3};

use super::Side;
use crate::{gpu::Readback, graph::TextureDesc, renderer::Rendered};

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub pixel: UVec2,
    /// Radiance in cd/m², or the values of the buffer that is shown.
    pub value: Vec3,
    pub display: [u8; 3],
}

#[derive(Default)]
pub struct Probe {
    /// The side under the cursor, and the place in its picture from 0 to 1.
    pub target: Option<(Side, Vec2)>,
    pub reading: Option<Reading>,
    pending: Option<Pending>,
}

struct Pending {
    pixel: UVec2,
    pre_exposure: f32,
    value: Readback,
    display: Readback,
}

impl Probe {
    pub fn update(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, from: &Rendered, at: Vec2) {
        if let Some(reading) = self.pending.as_ref().and_then(Pending::reading) {
            (self.reading, self.pending) = (Some(reading), None);
        }
        self.pending.get_or_insert_with(|| Pending {
            pixel: texel_at(&from.picture, at),
            pre_exposure: from.pre_exposure,
            value: read_texel(device, encoder, &from.radiance, at),
            display: read_texel(device, encoder, &from.picture, at),
        });
    }
}

impl Pending {
    fn reading(&self) -> Option<Reading> {
        let value = self.value.pixels()?.to_floats()?.first()?.truncate() / self.pre_exposure;
        Some(Reading { pixel: self.pixel, value, display: *self.display.pixels()?.bytes.first_chunk()? })
    }
}

fn texel_at(texture: &wgpu::Texture, at: Vec2) -> UVec2 {
    let size = UVec2::new(texture.width(), texture.height());
    (at * size.as_vec2()).as_uvec2().min(size - 1)
}

fn read_texel(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, from: &wgpu::Texture, at: Vec2) -> Readback {
    let usage = wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC;
    let texel = TextureDesc::new(UVec2::ONE, from.format()).create(device, "probe", usage);
    let UVec2 { x, y } = texel_at(from, at);
    let source = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..from.as_image_copy() };
    encoder.copy_texture_to_texture(source, texel.as_image_copy(), texel.size());
    Readback::start(device, encoder, &texel)
}
