//! A material's references to textures: image, sampler, UV set and transform.

use glam::Affine2;
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::{NormalTexture, OcclusionTexture};
use gltf::json::texture::{self, Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use serde::Deserialize;

use super::document::{Document, lookup};
use super::extensions;
use super::repair::NO_INDEX;
use crate::asset::error::{Result, bail, ensure};
use crate::asset::{Sampler, TextureUse, Wrap};

/// How a warning about a broken texture ends.
pub const LEFT_OUT: &str = "the texture is left out";

/// The `n` of the `TEXCOORD_n` in each of a vertex's UV slots.
pub type UvSets = [u32; 2];

/// What the crate's three types of texture reference have in common.
pub struct Reference {
    pub texture: usize,
    pub uv_set: u32,
    transform: TextureTransform,
}

impl Reference {
    pub fn plain(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|all| all.texture_transform.clone());
        Self::new(info.index.value(), info.tex_coord, transform)
    }

    /// The crate leaves a normal map's transform as JSON.
    pub fn normal_map(info: &NormalTexture) -> Result<Self> {
        let transform = extensions::read(info.extensions.as_ref().map(|all| &all.others), "KHR_texture_transform")?;
        Ok(Self::new(info.index.value(), info.tex_coord, transform))
    }

    /// And an occlusion map's.
    pub fn occlusion_map(info: &OcclusionTexture) -> Result<Self> {
        let transform = extensions::read(info.extensions.as_ref().map(|all| &all.others), "KHR_texture_transform")?;
        Ok(Self::new(info.index.value(), info.tex_coord, transform))
    }

    pub fn transform(&self) -> Result<Affine2> {
        let json = &self.transform;
        // The angle is counter-clockwise in the image, where v points down.
        let transform =
            Affine2::from_scale_angle_translation(json.scale.0.into(), -json.rotation.0, json.offset.0.into());
        ensure!(transform.is_finite(), "its transform is not finite");
        Ok(transform)
    }

    fn new(texture: usize, uv_set: u32, transform: Option<TextureTransform>) -> Self {
        let transform = transform.unwrap_or_default();
        Self { texture, uv_set: transform.tex_coord.unwrap_or(uv_set), transform }
    }
}

/// `EXT_texture_webp` and `KHR_texture_basisu`.
#[derive(Deserialize)]
struct Alternative {
    source: Option<usize>,
}

/// The first two different sets of `wanted`. Sets 0 and 1 keep their own slots, and fill any that is spare.
pub fn assign_uv_sets(wanted: Vec<u32>) -> UvSets {
    let first = wanted.first().copied().unwrap_or(0);
    let second = wanted.into_iter().find(|&set| set != first).unwrap_or(u32::from(first == 0));
    if first == 1 || second == 0 { [second, first] } else { [first, second] }
}

/// `number_image` turns the file's index of the image into the loaded one.
pub fn read(
    document: &Document,
    info: &Reference,
    uv_sets: UvSets,
    number_image: impl FnOnce(usize) -> usize,
) -> Result<TextureUse> {
    let root = document.root;
    let texture = lookup(&root.textures, info.texture, "texture")?;
    let image = source(texture)?;
    lookup(&root.images, image, "image")?;
    let sampler = texture.sampler.map(|index| lookup(&root.samplers, index.value(), "sampler")).transpose()?;
    let Some(slot) = uv_sets.iter().position(|&set| set == info.uv_set) else {
        bail!("TEXCOORD_{} would be a third UV set on one primitive", info.uv_set)
    };
    let transform = info.transform()?;
    let sampler = sampler.map(read_sampler).unwrap_or_default();
    Ok(TextureUse { image: number_image(image), uv_set: slot as u8, transform, sampler })
}

fn source(json: &texture::Texture) -> Result<usize> {
    for name in ["EXT_texture_webp", "KHR_texture_basisu"] {
        let alternative = extensions::read(json.extensions.as_ref().map(|all| &all.others), name)?;
        if let Some(Alternative { source: Some(image) }) = alternative {
            return Ok(image);
        }
    }
    ensure!(json.source.value() != NO_INDEX, "it has no image in a supported format");
    Ok(json.source.value())
}

fn read_sampler(json: &texture::Sampler) -> Sampler {
    let wrap = |code| match code {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Sampler {
        wrap: [wrap(json.wrap_s), wrap(json.wrap_t)],
        nearest: json.mag_filter == Some(Valid(MagFilter::Nearest)),
    }
}
