//! How smooth a scene's surfaces get.

use super::{
    images::mip_within,
    materials::{is_glass, is_solid_glass},
};
use crate::asset::{Asset, Material, Slot, Workflow};

/// Roughness maps are searched at this size, so that a stray texel counts for little.
const SEARCHED_SIDE: u32 = 16;
/// A reflection is too blurred to show a texture's detail from this roughness on.
const BLURRING_ROUGHNESS: f32 = 0.12;

/// The least roughness of the material's specular lobes; 1 if it has none.
pub(super) fn least_roughness(asset: &Asset, material: &Material) -> f32 {
    let range = |slot: Slot, channel: usize| {
        let Some(map) = material.textures[slot as usize] else { return (1.0, 1.0) };
        let image = &asset.images[map.image];
        let texels = image.levels[mip_within(image, SEARCHED_SIDE).0].as_chunks::<4>().0;
        let values = texels.iter().map(|texel| f32::from(texel[channel]) / 255.0);
        values.fold((1.0, 0.0), |(least, most), value| (value.min(least), value.max(most)))
    };
    let base = match material.workflow {
        Workflow::Unlit => 1.0,
        Workflow::SpecularGlossiness => 1.0 - (1.0 - material.roughness) * range(Slot::SpecularColor, 3).1,
        _ if material.specular == 0.0 && material.metallic == 0.0 && !is_glass(material) => 1.0,
        _ => material.roughness * range(Slot::MetallicRoughness, 1).0,
    };
    let coat = material.clearcoat_roughness * range(Slot::ClearcoatRoughness, 1).0;
    if material.clearcoat > 0.0 { base.min(coat) } else { base }
}

/// The same over all materials.
pub(super) fn smoothest(asset: &Asset) -> f32 {
    asset.materials.iter().map(|material| least_roughness(asset, material)).fold(1.0, f32::min)
}

/// Whether anything shows a sharp picture of the rest.
pub(super) fn has_mirrors(asset: &Asset) -> bool {
    smoothest(asset) < BLURRING_ROUGHNESS || asset.materials.iter().any(is_solid_glass)
}
