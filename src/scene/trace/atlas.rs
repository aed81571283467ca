//! All of a scene's images in one texture array, since WebGPU has no arrays of bindings for a ray hit to index.

use glam::{UVec2, UVec3, UVec4};

use crate::{
    asset::{Material, TextureUse},
    cvar::GiMode,
    gpu::pack,
    graph::TextureDesc,
    scene::{
        Scene,
        images::mip_within,
        materials::GpuMaterial,
        upload::{create_buffer, create_texture, write_texels},
    },
};

/// How much of their textures rays see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureDetail {
    /// Up to 128 texels a side: enough for bounced light, and kind to the GPU's caches.
    Coarse,
    /// Up to 2048 texels a side.
    Full,
}

impl TextureDetail {
    /// `None` for a mode that traces no geometry.
    pub fn of_mode(mode: GiMode) -> Option<Self> {
        match mode {
            GiMode::Hybrid => Some(Self::Coarse),
            GiMode::Reference => Some(Self::Full),
            _ => None,
        }
    }
}

const MOST_PAGE_SIDE: u32 = 4096;

#[derive(Debug)]
pub(super) struct Atlas {
    pub texture: wgpu::Texture,
    /// The materials, with their textures' places in the atlas.
    pub materials: wgpu::Buffer,
}

impl Atlas {
    pub fn new(scene: &Scene, detail: TextureDetail) -> Self {
        puffin::profile_function!();
        let (gpu, images) = (&scene.gpu, &scene.asset.images);
        let mut most_side = if detail == TextureDetail::Coarse { 128 } else { 2048 };
        let (mips, places, extent) = loop {
            let mips: Vec<_> = images.iter().map(|image| mip_within(image, most_side)).collect();
            let (places, extent) = shelve(&mips.iter().map(|&(_, size)| size).collect::<Vec<_>>());
            if extent.z <= gpu.device.limits().max_texture_array_layers {
                break (mips, places, extent);
            }
            most_side /= 2;
        };
        let desc =
            TextureDesc { layers: extent.z, ..TextureDesc::new(extent.truncate(), wgpu::TextureFormat::Rgba8Unorm) };
        let texture = create_texture(gpu, "atlas", desc);
        for ((image, &(mip, size)), &place) in images.iter().zip(&mips).zip(&places) {
            write_texels(gpu, &texture, 0, place, size, &image.levels[mip]);
        }

        let place = |map: TextureUse| {
            let (place, size, [wrap_u, wrap_v]) = (places[map.image], mips[map.image].1, map.sampler.wrap);
            let flags = wrap_u as u32
                | (wrap_v as u32) << 2
                | u32::from(map.sampler.nearest) << 4
                | u32::from(images[map.image].srgb) << 5;
            UVec4::new(place.x | place.y << 16, size.x | size.y << 16, place.z, flags)
        };
        let placed = |material: &Material| {
            let mut placed = GpuMaterial::new(material);
            placed.atlas_places = material.textures.map(|map| map.map_or(UVec4::ZERO, place));
            placed
        };
        let materials: Vec<_> = scene.asset.materials.iter().map(placed).collect();
        Self {
            texture,
            materials: create_buffer(gpu, "traced materials", &pack(&materials), wgpu::BufferUsages::empty()),
        }
    }
}

/// Lays rectangles on shelves, tallest first. Returns each one's corner and page, and the extent of all.
fn shelve(sizes: &[UVec2]) -> (Vec<UVec3>, UVec3) {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(sizes[index].y));
    let mut places = vec![UVec3::ZERO; sizes.len()];
    let (mut next, mut shelf_height, mut extent) = (UVec3::ZERO, 0, UVec3::ONE);
    for index in order {
        let size = sizes[index];
        if next.x + size.x > MOST_PAGE_SIDE {
            (next, shelf_height) = (UVec3::new(0, next.y + shelf_height, next.z), 0);
        }
        if next.y + size.y > MOST_PAGE_SIDE {
            next = UVec3::new(0, 0, next.z + 1);
        }
        places[index] = next;
        extent = extent.max(next + size.extend(1));
        (next.x, shelf_height) = (next.x + size.x, shelf_height.max(size.y));
    }
    (places, extent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shelved_rectangles_stay_on_their_pages_and_apart() {
        let sizes: Vec<_> = (0..60).map(|i| UVec2::new(1 + i * 677 % 2048, 1 + i * 1291 % 2048)).collect();
        let (places, extent) = shelve(&sizes);
        assert!(extent.truncate().max_element() <= MOST_PAGE_SIDE && extent.z > 1);
        let boxes: Vec<_> = places.iter().zip(&sizes).map(|(&place, size)| (place, place + size.extend(1))).collect();
        for (index, a) in boxes.iter().enumerate() {
            assert!(a.1.cmple(extent).all());
            assert!(boxes[..index].iter().all(|b| a.1.cmple(b.0).any() || b.1.cmple(a.0).any()));
        }
    }
}
