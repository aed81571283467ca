//! Follows `StandardMaterial` assets.

use bevy::{
    mesh::UvChannel,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::Extract,
};
use wgpu_ssgi::{
    glam,
    world::{self, Alpha, MaterialId, Slot, TextureUse},
};

use crate::{
    mirror::{Mirror, Tracing, or_warn, vector},
    pictures::Pictures,
};

#[derive(Default)]
pub struct Materials {
    /// `None` for one that the world has refused.
    known: HashMap<AssetId<StandardMaterial>, Option<MaterialId>>,
    /// Those that have changed, until their images are ready.
    stale: HashSet<AssetId<StandardMaterial>>,
    /// Those whose assets are gone, until their last instance is too.
    unused: Vec<MaterialId>,
    exposure: f32,
}

pub fn extract(
    assets: Extract<Res<Assets<StandardMaterial>>>,
    mut events: Extract<MessageReader<AssetEvent<StandardMaterial>>>,
    mut tracing: ResMut<Tracing>,
) {
    let Some(Mirror { world, materials, pictures, surroundings, .. }) = &mut tracing.0 else { return };
    let Materials { known, stale, unused, exposure } = materials;
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => drop(stale.insert(id)),
            AssetEvent::Removed { id } => unused.extend(known.remove(&id).flatten()),
            _ => {}
        }
    }
    if pictures.take_replaced() | (std::mem::replace(exposure, surroundings.exposure) != *exposure) {
        stale.extend(known.keys());
    }
    stale.retain(|asset| {
        let (Some(&Some(id)), Some(material)) = (known.get(asset), assets.get(*asset)) else {
            known.retain(|other, id| other != asset || id.is_some());
            return false;
        };
        convert(material, pictures, *exposure).map(|new| or_warn(world.set_material(id, &new), asset)).is_none()
    });
    unused.retain(|&id| world.remove_material(id).is_err());
}

impl Materials {
    /// `None` until the material and its images are ready.
    pub fn id(
        &mut self,
        world: &mut world::World,
        pictures: &mut Pictures,
        assets: &Assets<StandardMaterial>,
        asset: AssetId<StandardMaterial>,
        exposure: f32,
    ) -> Option<MaterialId> {
        if !self.known.contains_key(&asset) {
            let material = convert(assets.get(asset)?, pictures, exposure)?;
            self.known.insert(asset, or_warn(world.add_material(&material), asset));
        }
        self.known[&asset]
    }
}

/// `None` until its images are ready. Normal maps and the finer lobes are left out: bounced light hardly shows them.
fn convert(source: &StandardMaterial, pictures: &mut Pictures, exposure: f32) -> Option<world::Material> {
    let maps = [
        (Slot::BaseColor, &source.base_color_texture, &source.base_color_channel),
        (Slot::MetallicRoughness, &source.metallic_roughness_texture, &source.metallic_roughness_channel),
        (Slot::Emissive, &source.emissive_texture, &source.emissive_channel),
    ];
    // All are asked for at once.
    let maps = maps.map(|(slot, image, channel)| (slot, image.as_ref().map(|each| pictures.get(each.id())), channel));
    let mut textures = [None; Slot::COUNT];
    for (slot, picture, channel) in maps {
        let Some(picture) = picture else { continue };
        let (image, sampler) = picture?;
        let transform = glam::Affine2::from_cols_array(&source.uv_transform.to_cols_array());
        textures[slot as usize] =
            Some(TextureUse { image, uv_set: (*channel == UvChannel::Uv1).into(), transform, sampler });
    }

    let (color, tint) = (source.base_color.to_linear(), source.specular_tint.to_linear().to_vec3());
    let reflectance = tint * source.reflectance;
    Some(world::Material {
        base_color: color.to_f32_array().into(),
        workflow: if source.unlit { world::Workflow::Unlit } else { world::Workflow::MetallicRoughness },
        metallic: source.metallic,
        roughness: source.perceptual_roughness,
        // Bevy's F0 is 0.16 times the square of the reflectance, and glTF's is 0.04 times this colour.
        specular_color: vector(4.0 * reflectance * reflectance),
        specular: f32::from(source.reflectance > 0.0),
        transmission: source.specular_transmission,
        // Deferred lighting shows emission as it is, whatever the exposure.
        emissive: vector(source.emissive.to_vec3() / exposure),
        alpha: match source.alpha_mode {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask(cutoff) => Alpha::Mask { cutoff },
            AlphaMode::AlphaToCoverage => Alpha::Mask { cutoff: 0.5 },
            AlphaMode::Blend | AlphaMode::Premultiplied => Alpha::Blend,
            // These stop no light.
            AlphaMode::Add | AlphaMode::Multiply => Alpha::Mask { cutoff: 2.0 },
        },
        double_sided: source.double_sided || source.cull_mode.is_none(),
        textures,
        ..default()
    })
}
