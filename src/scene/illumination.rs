//! Decides what lights a scene under some settings: its own lights, the sky, and any sun that we add.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};

use super::{PlacedLight, Scene, SceneError, Staging, luminance, sky::SkyKind};
use crate::{
    asset::LightKind,
    cvar::{Settings, vars},
};

const SUN_COLOR: Vec3 = Vec3::new(1.0, 0.95, 0.87);
/// Exposure lets white that faces the sun burn out a little. Unlit colours stay at this share of it, and so stay true.
const UNLIT_UNDER_SUN: f32 = 0.65;

/// All that gives light in one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Illumination {
    /// Directional lights first, then spot lights. Lights that are switched off are left out.
    pub lights: Vec<PlacedLight>,
    /// Whether one of `lights` is the sun that `sun.azimuth` and `sun.elevation` place.
    pub added_sun: bool,
    /// Which of `lights` is the sun of the sky's map: the last directional one, if any is.
    pub map_sun: Option<usize>,
    /// Roughly the radiance of a lit white surface.
    pub white: f32,
    /// The share of `white` that comes from the sky, with any sun in its map.
    pub sky_share: f32,
    /// How far the sky is turned about +Y, in radians.
    pub sky_turn: f32,
    pub staging: Staging,
    pub(super) sky: SkyKind,
    /// Multiplies the sky's radiance.
    pub(super) sky_tint: Vec3,
    pub(super) emissive_scale: f32,
    /// The radiance of the brightest emitter or sky texel.
    pub(super) peak: f32,
}

impl Illumination {
    /// How many of the lights are directional. They come first.
    pub fn sun_count(&self) -> usize {
        self.lights.partition_point(|light| light.kind == LightKind::Directional)
    }

    /// The radiance of an unlit white material.
    pub fn unlit_white(&self) -> f32 {
        match self.sky {
            _ if self.white <= 0.0 => 1.0,
            SkyKind::Daylight => self.white * UNLIT_UNDER_SUN,
            _ => self.white,
        }
    }

    /// Whether the sky gives any light.
    pub fn has_sky(&self) -> bool {
        self.sky_tint.max_element() > 0.0
    }

    /// The sky in a few words.
    pub fn sky_name(&self) -> &'static str {
        match self.sky {
            _ if !self.has_sky() => "a black sky",
            SkyKind::Uniform => "a uniform sky",
            SkyKind::Daylight => "a daylight sky",
            SkyKind::Map if self.map_sun.is_some() => "the environment map and the sun in it",
            SkyKind::Map => "the environment map",
        }
    }
}

#[doc(hidden)]
impl Scene {
    /// What lights the scene under these settings.
    pub fn illumination(&self, settings: &Settings) -> Result<Illumination, SceneError> {
        let (light_scale, emissive_scale) = (settings.get(vars::LIGHT_SCALE), settings.get(vars::EMISSIVE_SCALE));
        // The sky goes by the file's own lights, so that adding one leaves it as it was.
        let mut lights = self.own_lights(light_scale, false);
        let has_edits = self.overlay.is_laid();
        let (own, added) = (self.emission(false), if has_edits { self.emission(true) } else { (0.0, 0.0) });
        let (emitted, brightest) = ((own.0 + added.0) * emissive_scale, own.1.max(added.1) * emissive_scale);
        let own_white = self.white_under(&lights) + own.0 * emissive_scale;
        let (sky, tint, sun) = self.choose_sky(settings, &lights, own_white)?;
        if has_edits {
            lights.append(&mut self.own_lights(light_scale, true));
        }
        let staging = self.staging(settings);
        let turn = staging.turn as f32;
        lights.extend(sun.map(|lux| added_sun(settings, lux, turn)));
        let is_shown = |light: &PlacedLight| staging.floor.is_none_or(|floor| !floor.hides(light));
        lights.retain(is_shown);
        // The other skies are the same all round.
        let sky_turn = if sky == SkyKind::Map { settings.get(vars::SKY_ROTATION).to_radians() - turn } else { 0.0 };

        let map = self.skies.get(sky);
        let (sky_mean, sky_peak) = map.with_sun();
        let from_sky = luminance(tint) * sky_mean;
        let white = self.white_under(&lights) + emitted + from_sky;
        let found = map.sun.as_ref().map(|sun| sun_towards(sun.direction.rotate_y(sky_turn), sun.irradiance * tint));
        let map_sun = found.filter(|sun| tint.max_element() > 0.0 && is_shown(sun)).map(|sun| {
            let index = lights.iter().filter(|light| light.kind == LightKind::Directional).count();
            lights.push(sun);
            index
        });
        PlacedLight::sort(&mut lights);
        Ok(Illumination {
            white,
            sky_share: from_sky / white.max(f32::MIN_POSITIVE),
            peak: brightest.max(tint.max_element() * sky_peak),
            added_sun: sun.is_some(),
            map_sun,
            sky_turn,
            staging,
            sky_tint: tint,
            lights,
            sky,
            emissive_scale,
        })
    }

    /// The file's lights, or those that edits have `added`.
    fn own_lights(&self, scale: f32, added: bool) -> Vec<PlacedLight> {
        let wanted = self.asset.lights.iter().filter(|light| self.is_added(light.node) == added);
        let placed = wanted.filter(|light| !self.hidden[light.node]).map(|light| PlacedLight {
            kind: light.kind,
            position: (self.world[light.node].translation - self.origin()).as_vec3(),
            direction: -self.world[light.node].matrix3.z_axis.normalize_or(DVec3::Z).as_vec3(),
            intensity: light.intensity * scale,
            range: light.range,
        });
        placed.filter(|light| light.intensity.max_element() > 0.0).collect()
    }

    /// The radiance of a white surface that faces the lights from a typical distance.
    fn white_under(&self, lights: &[PlacedLight]) -> f32 {
        let bounds = self.bounds();
        let irradiance = |light: &PlacedLight| {
            let distance = light.position.distance(bounds.centre()).max(bounds.radius() / 2.0);
            luminance(light.intensity) / if light.kind == LightKind::Directional { 1.0 } else { distance * distance }
        };
        lights.iter().map(irradiance).sum::<f32>() / PI
    }

    /// Emitted radiance: roughly its mean over the scene's bounding sphere, and its peak.
    fn emission(&self, added: bool) -> (f32, f32) {
        let radius = self.bounds().radius();
        let wanted = self.emitting().filter(|&(index, _)| self.is_added(self.instances[index].node) == added);
        wanted.map(|(index, emissive)| (emissive, self.instances[index].bounds)).fold(
            (0.0, 0.0),
            |(mean, peak), (emissive, bounds)| {
                (
                    mean + luminance(emissive) * (bounds.radius() / radius).powi(2) / 4.0,
                    emissive.max_element().max(peak),
                )
            },
        )
    }
}

fn added_sun(settings: &Settings, lux: f32, turntable: f32) -> PlacedLight {
    let (east, south) = (settings.get(vars::SUN_AZIMUTH).to_radians() - turntable).sin_cos();
    let (up, level) = settings.get(vars::SUN_ELEVATION).to_radians().sin_cos();
    sun_towards(Vec3::new(east * level, up, south * level), SUN_COLOR * lux / luminance(SUN_COLOR))
}

fn sun_towards(direction: Vec3, intensity: Vec3) -> PlacedLight {
    PlacedLight::sun(-direction, intensity)
}
