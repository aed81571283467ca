//! All of a world's images in one texture array, since WebGPU has no arrays of bindings for a ray hit to index.

use std::collections::{BTreeMap, BTreeSet};

use glam::{UVec2, UVec3, UVec4};

use crate::{
    cvar::GiMode,
    gpu::{pack, wgsl},
    graph::TextureDesc,
    world::{Contents, GpuMaterial, Link, Material, TextureUse},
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

const NEAREST: u32 = wgsl!("scene/trace/atlas", ATLAS_NEAREST) as u32;
const SRGB: u32 = wgsl!("scene/trace/atlas", ATLAS_SRGB) as u32;
const LAST_LEVEL_SHIFT: u32 = wgsl!("scene/trace/atlas", LAST_LEVEL_SHIFT) as u32;

const MOST_PAGE_SIDE: u32 = 4096;
const MOST_IMAGE_SIDE: u32 = 2048;
/// Enough for bounced light and blurred reflections.
const BLURRED_IMAGE_SIDE: u32 = 128;
/// For the sake of mirrors and glass, the real-time atlas grows to at most this many pages.
const MOST_SHARP_PAGES: u32 = 2;

#[derive(Debug)]
pub(crate) struct Atlas {
    pub texture: wgpu::Texture,
    /// The materials, with their textures' places in the atlas.
    pub materials: wgpu::Buffer,
    /// It was made for a scene without mirrors.
    is_blurred: bool,
    /// By slot.
    images: BTreeMap<u32, Placed>,
}

/// An image's first level, with the smaller ones stacked on its right.
#[derive(Debug)]
struct Placed {
    corner: UVec3,
    size: UVec2,
    last_level: u32,
}

impl Atlas {
    pub(super) fn new(contents: &Contents, link: &Link, detail: TextureDetail) -> Self {
        puffin::profile_function!();
        let images = &contents.images;
        let has_mips = detail == TextureDetail::Coarse;
        let is_blurred = has_mips && !contents.has_mirrors();
        let mut most_side = if is_blurred { BLURRED_IMAGE_SIDE } else { MOST_IMAGE_SIDE };
        let (mips, corners, extent) = loop {
            let mips: Vec<_> = images.iter().map(|(_, image)| image.mip_within(most_side)).collect();
            let room = |&(_, size): &(usize, UVec2)| size.with_x(size.x + if has_mips { size.x / 2 } else { 0 });
            let (corners, extent) = shelve(&mips.iter().map(room).collect::<Vec<_>>());
            let is_lavish = has_mips && most_side > BLURRED_IMAGE_SIDE && extent.z > MOST_SHARP_PAGES;
            if !is_lavish && extent.z <= link.limits.max_texture_array_layers {
                break (mips, corners, extent);
            }
            most_side /= 2;
        };
        let desc =
            TextureDesc { layers: extent.z, ..TextureDesc::new(extent.truncate(), wgpu::TextureFormat::Rgba8Unorm) };
        let texture = link.create_texture("atlas", desc);
        let mut placed = BTreeMap::new();
        for (((slot, image), (first, size)), corner) in images.iter().zip(mips).zip(corners) {
            let last_level = if has_mips { size.min_element().ilog2() } else { 0 };
            for (level, texels) in (0..=last_level).zip(&image.levels[first..]) {
                let offset = level.checked_sub(1).map_or(UVec2::ZERO, |above| size.with_y(size.y - (size.y >> above)));
                link.write_texels(&texture, 0, corner + offset.extend(0), size >> level, texels);
            }
            placed.insert(slot, Placed { corner, size, last_level });
        }
        let materials = all_materials(&placed, contents, link);
        Self { texture, materials, is_blurred, images: placed }
    }

    /// Whether it is sharp enough for the world's mirrors.
    pub(super) fn suits(&self, contents: &Contents) -> bool {
        !(self.is_blurred && !self.images.is_empty() && contents.has_mirrors())
    }

    /// Takes in that the materials in these slots are new or changed.
    pub(super) fn follow(&mut self, contents: &Contents, link: &Link, slots: &BTreeSet<u32>) {
        let stride = pack::<GpuMaterial>(&[]).len() as u64;
        if self.materials.size() < stride * u64::from(contents.materials.end() + 1) {
            self.materials = all_materials(&self.images, contents, link);
            return;
        }
        for slot in slots.iter().copied().chain([contents.materials.end()]) {
            let bytes = pack(&[material_at(&self.images, contents, slot)]);
            link.queue.write_buffer(&self.materials, u64::from(slot) * stride, &bytes);
        }
    }
}

/// One more than the world has: it stands for the renderer's floor, so that a ray may ask any hit's material.
fn all_materials(images: &BTreeMap<u32, Placed>, contents: &Contents, link: &Link) -> wgpu::Buffer {
    let all: Vec<_> = (0..=contents.materials.end()).map(|slot| material_at(images, contents, slot)).collect();
    let bytes = pack(&all);
    let size = contents.roomy(bytes.len() as u64, link);
    let buffer = link.blank_buffer("traced materials", size, wgpu::BufferUsages::empty());
    link.queue.write_buffer(&buffer, 0, &bytes);
    buffer
}

fn material_at(images: &BTreeMap<u32, Placed>, contents: &Contents, slot: u32) -> GpuMaterial {
    let Some(stored) = contents.materials.at(slot) else { return GpuMaterial::new(&<Material>::default()) };
    let words = |map: TextureUse| {
        let (Placed { corner, size, last_level }, [wrap_u, wrap_v]) = (&images[&map.image.slot], map.sampler.wrap);
        let flags = wrap_u as u32
            | (wrap_v as u32) << 2
            | (NEAREST * u32::from(map.sampler.nearest))
            | (SRGB * u32::from(contents.images[map.image].srgb))
            | last_level << LAST_LEVEL_SHIFT;
        UVec4::new(corner.x | corner.y << 16, size.x | size.y << 16, corner.z, flags)
    };
    let mut placed = GpuMaterial::new(&stored.material);
    placed.atlas_places = stored.material.textures.map(|map| map.map_or(UVec4::ZERO, words));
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
