//! Buffers and textures that last as long as their scene.

use glam::{UVec2, UVec3};

use crate::{gpu::Gpu, graph::TextureDesc};

pub(super) fn create_buffer(gpu: &Gpu, label: &str, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    // A binding holds at least one element, even for an empty scene.
    const LEAST_BYTES: u64 = 2048;
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: (contents.len() as u64).max(LEAST_BYTES),
        usage: usage | wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    gpu.queue.write_buffer(&buffer, 0, contents);
    buffer
}

pub(super) fn create_texture(gpu: &Gpu, label: &str, desc: TextureDesc) -> wgpu::Texture {
    desc.create(&gpu.device, label, wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST)
}

/// Fills a rectangle of one mip from tightly packed rows of texels or blocks. `origin.z` is the layer.
pub(super) fn write_texels(gpu: &Gpu, texture: &wgpu::Texture, mip: u32, origin: UVec3, size: UVec2, bytes: &[u8]) {
    let origin = wgpu::Origin3d { x: origin.x, y: origin.y, z: origin.z };
    let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let extent = extent.physical_size(texture.format());
    let rows = extent.height / texture.format().block_dimensions().1;
    gpu.queue.write_texture(
        wgpu::TexelCopyTextureInfo { mip_level: mip, origin, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes.len() as u32 / rows), rows_per_image: None },
        extent,
    );
}
