//! How smooth a scene's surfaces get.

use super::{Contents, Material, Slot, Workflow, World};

/// Roughness maps are searched at this size, so that a stray texel counts for little.
const SEARCHED_SIDE: u32 = 16;
/// A reflection is too blurred to show a texture's detail from this roughness on.
const BLURRING_ROUGHNESS: f32 = 0.12;

/// The least roughness of the material's specular lobes; 1 if it has none.
pub(super) fn least_roughness(contents: &Contents, material: &Material) -> f32 {
    let range = |slot: Slot, channel: usize| {
        let Some(map) = material.textures[slot as usize] else { return (1.0, 1.0) };
        let image = &contents.images[map.image];
        let texels = image.levels[image.mip_within(SEARCHED_SIDE).0].as_chunks::<4>().0;
        let values = texels.iter().map(|texel| f32::from(texel[channel]) / 255.0);
        values.fold((1.0, 0.0), |(least, most), value| (value.min(least), value.max(most)))
    };
    let base = match material.workflow {
        Workflow::Unlit => 1.0,
        Workflow::SpecularGlossiness => 1.0 - (1.0 - material.roughness) * range(Slot::SpecularColor, 3).1,
        _ if material.specular == 0.0 && material.metallic == 0.0 && !material.is_glass() => 1.0,
        _ => material.roughness * range(Slot::MetallicRoughness, 1).0,
    };
    let coat = material.clearcoat_roughness * range(Slot::ClearcoatRoughness, 1).0;
    if material.clearcoat > 0.0 { base.min(coat) } else { base }
}

impl Contents {
    /// Whether anything shows a sharp picture of the rest.
    pub fn has_mirrors(&self) -> bool {
        self.materials.iter().any(|(_, each)| each.smoothest < BLURRING_ROUGHNESS || each.material.is_solid_glass())
    }
}

impl World {
    /// The least roughness that any material has had.
    pub(crate) fn smoothest(&self) -> f32 {
        self.contents.materials.iter().map(|(_, each)| each.smoothest).fold(1.0, f32::min)
    }
}
