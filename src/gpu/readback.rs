//! Brings a texture back to the CPU without stalling the frame.

use std::sync::{Arc, OnceLock};

use glam::{UVec2, Vec4};
use wgpu::TextureFormat;

use super::version;

/// A texture on its way to the CPU.
#[derive(Debug)]
pub struct Readback {
    /// Bands of rows, each within the device's largest buffer, and whether each has been mapped.
    bands: Vec<(wgpu::Buffer, Arc<OnceLock<bool>>)>,
    size: UVec2,
    format: TextureFormat,
    row_bytes: usize,
}

/// A texture's texels: rows from the top, without padding.
#[derive(Clone, Debug, PartialEq)]
pub struct Pixels {
    pub size: UVec2,
    pub format: TextureFormat,
    pub bytes: Vec<u8>,
}

impl Readback {
    /// Records a copy of the texture's first mip. It arrives some time after `encoder` is submitted.
    pub fn start(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Self {
        let size = UVec2::new(texture.width(), texture.height());
        let row_bytes = size.x * texture.format().block_copy_size(None).unwrap_or(4);
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band_rows = (device.limits().max_buffer_size / u64::from(pitch)).min(size.y.into()) as u32;
        let band = |top: u32| {
            let rows = band_rows.min(size.y - top);
            let buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("readback"),
                size: u64::from(pitch) * u64::from(rows),
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: top, z: 0 }, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                wgpu::Extent3d { width: size.x, height: rows, depth_or_array_layers: 1 },
            );
            let mapped = Arc::new(OnceLock::new());
            let signal = mapped.clone();
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
                signal.get_or_init(|| result.is_ok());
            });
            (buffer, mapped)
        };
        let bands = (0..size.y).step_by(band_rows as usize).map(band).collect();
        Self { bands, size, format: texture.format(), row_bytes: row_bytes as usize }
    }

    /// The texels, once they have arrived. Submitting to the device, or polling it, lets them arrive.
    pub fn pixels(&self) -> Option<Pixels> {
        if !self.bands.iter().all(|(_, mapped)| mapped.get() == Some(&true)) {
            return None;
        }
        let pitch = self.row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let mut bytes = Vec::with_capacity(self.row_bytes * self.size.y as usize);
        for (buffer, _) in &self.bands {
            version::mapped(buffer)?.chunks(pitch).for_each(|row| bytes.extend_from_slice(&row[..self.row_bytes]));
        }
        Some(Pixels { size: self.size, format: self.format, bytes })
    }
}

impl Pixels {
    /// The texels of an RGBA texture of 8-bit, half or float channels. `None` for any other format.
    pub fn to_floats(&self) -> Option<Vec<Vec4>> {
        let (width, channel): (usize, fn(&[u8]) -> f32) = match self.format {
            TextureFormat::Rgba8Unorm => (1, |bytes| f32::from(bytes[0]) / 255.0),
            TextureFormat::Rgba16Float => (2, |bytes| bytemuck::pod_read_unaligned::<half::f16>(bytes).to_f32()),
            TextureFormat::Rgba32Float => (4, bytemuck::pod_read_unaligned),
            _ => return None,
        };
        let texel = |bytes: &[u8]| Vec4::from_array(std::array::from_fn(|i| channel(&bytes[i * width..][..width])));
        Some(self.bytes.chunks_exact(4 * width).map(texel).collect())
    }
}

/// For a finished picture, which is RGBA8 with premultiplied alpha.
#[cfg(feature = "app")]
impl Pixels {
    pub(crate) fn is_opaque(&self) -> bool {
        self.bytes.as_chunks::<4>().0.iter().all(|&[.., alpha]| alpha == u8::MAX)
    }

    pub(crate) fn to_png(&self, with_alpha: bool) -> image::ImageResult<Vec<u8>> {
        let straight = |&[r, g, b, alpha]: &[u8; 4]| {
            let [r, g, b] = [r, g, b].map(|value| (255.0 * f32::from(value) / f32::from(alpha.max(1))).round() as u8);
            [r, g, b, alpha]
        };
        let texels = self.bytes.as_chunks::<4>().0.iter();
        let (colors, color): (Vec<u8>, _) = if with_alpha {
            (texels.flat_map(straight).collect(), image::ColorType::Rgba8)
        } else {
            (texels.flat_map(|&[r, g, b, _]| [r, g, b]).collect(), image::ColorType::Rgb8)
        };
        let mut png = std::io::Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut png, &colors, self.size.x, self.size.y, color, image::ImageFormat::Png)?;
        Ok(png.into_inner())
    }
}
