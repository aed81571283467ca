//! Chooses the sky, and any sun to add, under each `sky.mode`.

use std::f32::consts::PI;

use glam::Vec3;

use super::{PlacedLight, Scene, SceneError, luminance, own_light::OwnLight, sky::SkyKind};
use crate::{
    asset::LightKind,
    cvar::{Settings, SkyMode, vars},
};

const DAYLIGHT_LUX: f32 = 100_000.0;
/// Under `sky.mode=auto`, a scene that its lamps or emitters light gets a sky of this share of their light.
const FILL_SHARE: f32 = 0.03;

impl Scene {
    /// The sky, its tint, and the illuminance of a sun to add. `lights` are the scene's own, and `own_white` is
    /// roughly the radiance that they and its emitters give a white surface.
    pub(super) fn choose_sky(
        &self,
        settings: &Settings,
        lights: &[PlacedLight],
        own_white: f32,
    ) -> Result<(SkyKind, Vec3, Option<f32>), SceneError> {
        let suns = lights.iter().filter(|light| light.kind == LightKind::Directional);
        let own_sun = suns.map(|sun| luminance(sun.intensity)).reduce(f32::max);
        let daylight = |lux: f32, is_added: bool| (SkyKind::Daylight, Vec3::splat(lux), is_added.then_some(lux));
        Ok(match (settings.get(vars::SKY_MODE), self.skies.map.is_some()) {
            (SkyMode::Uniform, _) => (SkyKind::Uniform, settings.get(vars::SKY_COLOR), None),
            (SkyMode::Daylight, _) => daylight(own_sun.unwrap_or(DAYLIGHT_LUX), own_sun.is_none()),
            (SkyMode::Map, false) => return Err(SceneError::NoEnvironment),
            (_, true) => (SkyKind::Map, Vec3::splat(settings.get(vars::SKY_SCALE)), None),
            _ => match self.own_light() {
                OwnLight::Sun => daylight(own_sun.unwrap_or(0.0), false),
                OwnLight::Lamps => (SkyKind::Uniform, Vec3::splat(FILL_SHARE * own_white), None),
                OwnLight::Wanting { brightest, glare } => {
                    // White is at most half as bright as the brightest emitter, so that this still glows.
                    let glow = brightest * settings.get(vars::EMISSIVE_SCALE);
                    let white = if glow > 0.0 { (glow / 2.0).min(1.0) } else { 1.0 };
                    daylight(PI * white.max(glare), true)
                }
            },
        })
    }
}
