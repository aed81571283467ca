//! The floor: a level disc that the rasteriser and rays both find by its equation.

use glam::Vec3;

use crate::{
    asset::LightKind,
    cvar::{Settings, vars},
    scene::{Layout, PlacedLight},
};

/// The floor lies this share of the scene's radius below the lowest vertex, so that a floor of the scene's own wins.
const CLEARANCE: f32 = 2e-4;

crate::gpu_struct! {
    /// See `scene/floor.wgsl`.
    pub struct Floor {
        centre: Vec3,
        radius: f32,
        color: Vec3,
        roughness: f32,
        pub(crate) reflectance: f32,
        material: u32,
    }
}

impl Floor {
    pub(super) fn new(scene: &Layout, settings: &Settings) -> Self {
        let footing = scene.footing();
        Self {
            centre: footing.middle + Vec3::Y * (settings.get(vars::FLOOR_OFFSET) - CLEARANCE * footing.radius),
            radius: footing.radius * settings.get(vars::FLOOR_RADIUS),
            color: settings.get(vars::FLOOR_COLOR).min(Vec3::ONE),
            roughness: settings.get(vars::FLOOR_ROUGHNESS),
            reflectance: settings.get(vars::FLOOR_REFLECTANCE),
            material: scene.asset.materials.len() as u32,
        }
    }

    /// Whether a light is beneath it. The floor is in no shadow map, so such a light is left out.
    pub(in crate::scene) fn hides(&self, light: &PlacedLight) -> bool {
        if light.kind == LightKind::Directional { light.direction.y > 0.0 } else { light.position.y < self.centre.y }
    }
}
