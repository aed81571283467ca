//! A material's references to textures: image, sampler, UV set and transform.

use glam::Affine2;

use super::document::{Document, lookup};
use super::schema::{self, TextureInfo};
use crate::asset::error::{Result, bail, ensure};
use crate::asset::{Sampler, TextureUse, Wrap};

/// How a warning about a broken texture ends.
pub const LEFT_OUT: &str = "the texture is left out";

// OpenGL's constants.
const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// The `n` of the `TEXCOORD_n` in each of a vertex's UV slots.
pub type UvSets = [u32; 2];

pub fn uv_set(info: &TextureInfo) -> u32 {
    info.extensions.transform.tex_coord.unwrap_or(info.tex_coord)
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
    info: &TextureInfo,
    uv_sets: UvSets,
    number_image: impl FnOnce(usize) -> usize,
) -> Result<TextureUse> {
    let root = document.root;
    let texture = lookup(&root.textures, info.index, "texture")?;
    let Some(image) = texture.extensions.webp.source.or(texture.extensions.basis.source).or(texture.source) else {
        bail!("it has no image in a supported format")
    };
    lookup(&root.images, image, "image")?;
    let sampler = texture.sampler.map(|index| lookup(&root.samplers, index, "sampler")).transpose()?;
    let Some(slot) = uv_sets.iter().position(|&set| set == uv_set(info)) else {
        bail!("TEXCOORD_{} would be a third UV set on one primitive", uv_set(info))
    };
    let json = &info.extensions.transform;
    // The angle is counter-clockwise in the image, where v points down.
    let transform = Affine2::from_scale_angle_translation(json.scale.into(), -json.rotation, json.offset.into());
    ensure!(transform.is_finite(), "its transform is not finite");
    let sampler = sampler.map(read_sampler).unwrap_or_default();
    Ok(TextureUse { image: number_image(image), uv_set: slot as u8, transform, sampler })
}

fn read_sampler(json: &schema::Sampler) -> Sampler {
    let wrap = |code| match code {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    Sampler { wrap: [wrap(json.wrap_s), wrap(json.wrap_t)], nearest: json.mag_filter == NEAREST }
}
