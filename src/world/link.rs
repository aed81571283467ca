//! Buffers and textures that last as long as their world.

use std::ops::Range;

use glam::{UVec2, UVec3};
use wgpu::BufferUsages as Usage;

use crate::graph::TextureDesc;

/// The way to a device.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
}

impl Link {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), limits: device.limits() }
    }

    pub fn binding_limit(&self) -> u64 {
        crate::gpu::binding_limit(&self.limits)
    }

    /// A storage buffer of zeros.
    pub fn blank_buffer(&self, label: &str, size: u64, usage: Usage) -> wgpu::Buffer {
        // A binding holds at least one element, even for an empty scene.
        const LEAST_BYTES: u64 = 2048;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: size.max(LEAST_BYTES) & !15,
            usage: usage | Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC,
            mapped_at_creation: false,
        })
    }

    pub fn create_buffer(&self, label: &str, contents: &[u8], usage: Usage) -> wgpu::Buffer {
        let buffer = self.blank_buffer(label, contents.len().next_multiple_of(16) as u64, usage);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// Copies each range of bytes to its offset. It submits them at once, so that they fall between the queue's
    /// earlier and later writes.
    pub fn copy(&self, from: &wgpu::Buffer, to: &wgpu::Buffer, parts: impl IntoIterator<Item = (Range<u64>, u64)>) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (range, offset) in parts {
            encoder.copy_buffer_to_buffer(from, range.start, to, offset, range.end - range.start);
        }
        self.queue.submit([encoder.finish()]);
    }

    pub fn create_texture(&self, label: &str, desc: TextureDesc) -> wgpu::Texture {
        desc.create(&self.device, label, wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST)
    }

    /// Fills a rectangle of one mip from tightly packed rows of texels or blocks. `origin.z` is the layer.
    pub fn write_texels(&self, texture: &wgpu::Texture, mip: u32, origin: UVec3, size: UVec2, bytes: &[u8]) {
        let origin = wgpu::Origin3d { x: origin.x, y: origin.y, z: origin.z };
        let extent = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
        let extent = extent.physical_size(texture.format());
        let bytes_per_row = Some(bytes.len() as u32 / (extent.height / texture.format().block_dimensions().1));
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level: mip, origin, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            extent,
        );
    }
}
