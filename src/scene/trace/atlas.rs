//! All of a scene's images in one texture array, since WebGPU has no arrays of bindings for a ray hit to index.

use glam::{UVec2, UVec3, UVec4};

use crate::{
    asset::{Asset, Material, TextureUse},
    cvar::GiMode,
    gpu::pack,
    graph::TextureDesc,
    scene::{
        Scene,
        gloss::has_mirrors,
        images::mip_within,
        materials::GpuMaterial,
        upload::{create_buffer, create_texture, write_texels},
    },
};

/// How much of their textures rays see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureDetail {
    /// With mipmaps, from as fine a level as the scene's sharpest rays can show.
    Coarse,
    /// Up to 2048 texels a side, without mipmaps.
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
const MOST_IMAGE_SIDE: u32 = 2048;
/// Enough for bounced light and blurred reflections.
const BLURRED_IMAGE_SIDE: u32 = 128;
/// For the sake of mirrors and glass, the real-time atlas grows to at most this many pages.
const MOST_SHARP_PAGES: u32 = 2;

#[derive(Debug)]
pub(in crate::scene) struct Atlas {
    pub texture: wgpu::Texture,
    /// The materials, with their textures' places in the atlas.
    pub materials: wgpu::Buffer,
    /// It was made for a scene without mirrors.
    pub is_blurred: bool,
    images: Vec<Placed>,
}

/// An image's first level, with the smaller ones stacked on its right.
#[derive(Debug)]
struct Placed {
    corner: UVec3,
    size: UVec2,
    last_level: u32,
}

impl Atlas {
    pub fn new(scene: &Scene, detail: TextureDetail) -> Self {
        puffin::profile_function!();
        let (gpu, images) = (&scene.gpu, &scene.asset.images);
        let has_mips = detail == TextureDetail::Coarse;
        let is_blurred = has_mips && !has_mirrors(&scene.asset);
        let mut most_side = if is_blurred { BLURRED_IMAGE_SIDE } else { MOST_IMAGE_SIDE };
        let (mips, corners, extent) = loop {
            let mips: Vec<_> = images.iter().map(|image| mip_within(image, most_side)).collect();
            let room = |&(_, size): &(usize, UVec2)| size.with_x(size.x + if has_mips { size.x / 2 } else { 0 });
            let (corners, extent) = shelve(&mips.iter().map(room).collect::<Vec<_>>());
            let is_lavish = has_mips && most_side > BLURRED_IMAGE_SIDE && extent.z > MOST_SHARP_PAGES;
            if !is_lavish && extent.z <= gpu.device.limits().max_texture_array_layers {
                break (mips, corners, extent);
            }
            most_side /= 2;
        };
        let desc =
            TextureDesc { layers: extent.z, ..TextureDesc::new(extent.truncate(), wgpu::TextureFormat::Rgba8Unorm) };
        let texture = create_texture(gpu, "atlas", desc);
        let mut placed = Vec::new();
        for ((image, (first, size)), corner) in images.iter().zip(mips).zip(corners) {
            let last_level = if has_mips { size.min_element().ilog2() } else { 0 };
            for (level, texels) in (0..=last_level).zip(&image.levels[first..]) {
                let offset = level.checked_sub(1).map_or(UVec2::ZERO, |above| size.with_y(size.y - (size.y >> above)));
                write_texels(gpu, &texture, 0, corner + offset.extend(0), size >> level, texels);
            }
            placed.push(Placed { corner, size, last_level });
        }
        // The last stands for the stage's floor, so that a ray may ask any hit's material.
        let floor = Material::default();
        let materials: Vec<_> =
            scene.asset.materials.iter().chain([&floor]).map(|each| place(&placed, &scene.asset, each)).collect();
        let materials = create_buffer(gpu, "traced materials", &pack(&materials), wgpu::BufferUsages::empty());
        Self { texture, materials, is_blurred, images: placed }
    }

    /// A material as [`Atlas::materials`] holds it.
    pub fn placed(&self, asset: &Asset, material: &Material) -> GpuMaterial {
        place(&self.images, asset, material)
    }
}

fn place(images: &[Placed], asset: &Asset, material: &Material) -> GpuMaterial {
    let words = |map: TextureUse| {
        let (Placed { corner, size, last_level }, [wrap_u, wrap_v]) = (&images[map.image], map.sampler.wrap);
        let flags = wrap_u as u32
            | (wrap_v as u32) << 2
            | u32::from(map.sampler.nearest) << 4
            | u32::from(asset.images[map.image].srgb) << 5
            | last_level << 8;
        UVec4::new(corner.x | corner.y << 16, size.x | size.y << 16, corner.z, flags)
    };
    let mut placed = GpuMaterial::new(material);
    placed.atlas_places = material.textures.map(|map| map.map_or(UVec4::ZERO, words));
    placed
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
