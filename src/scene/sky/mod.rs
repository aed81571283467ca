//! The renderer's three skies, and the sun that it finds in a map.

mod sun;

use std::f32::consts::PI;

use glam::{UVec2, Vec2, Vec3};

use self::sun::{Sun, take_sun};
use crate::{
    asset::Environment,
    world::{Link, Panorama, SkyMap, luminance},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SkyKind {
    Uniform,
    Daylight,
    Map,
}

#[derive(Debug)]
pub(super) struct Sky {
    /// Without its sun.
    pub map: SkyMap,
    pub sun: Option<MapSun>,
}

/// The sun that was taken out of a map.
#[derive(Debug)]
pub(super) struct MapSun {
    /// Towards it.
    pub direction: Vec3,
    /// In lux.
    pub irradiance: Vec3,
    /// What the camera sees of it; see `scene/sun_disc.wgsl`.
    pub band: wgpu::Texture,
    pub rows: Vec2,
    /// Radiance per unit of the band.
    pub scale: f32,
    peak: f32,
}

#[derive(Debug)]
pub(super) struct Skies {
    uniform: Sky,
    daylight: Sky,
    pub map: Option<Sky>,
}

impl Skies {
    pub fn new(link: &Link, environment: Option<&Environment>) -> Self {
        let [uniform, daylight] =
            [Panorama::white(), daylight()].map(|map| Sky { map: SkyMap::new(link, map), sun: None });
        Self { uniform, daylight, map: environment.map(|map| Sky::loaded(link, map)) }
    }

    pub fn get(&self, kind: SkyKind) -> &Sky {
        match kind {
            SkyKind::Daylight => &self.daylight,
            SkyKind::Map => self.map.as_ref().unwrap_or(&self.uniform),
            SkyKind::Uniform => &self.uniform,
        }
    }
}

/// A clear sky without its sun, in cd/m² per lux of sunlight: blue overhead, pale at the horizon, grey ground below.
fn daylight() -> Panorama {
    const SIZE: UVec2 = UVec2::new(16, 128);
    let (zenith, horizon, ground) =
        (Vec3::new(0.04, 0.07, 0.14), Vec3::new(0.12, 0.14, 0.17), Vec3::new(0.036, 0.034, 0.031));
    let texel = |index: u32| {
        let height = (((index / SIZE.x) as f32 + 0.5) / SIZE.y as f32 * PI).cos();
        if height > 0.0 {
            zenith.lerp(horizon, (1.0 - height).powi(4))
        } else {
            ground.lerp(horizon, (1.0 + height).powi(24))
        }
    };
    Panorama { size: SIZE, texels: (0..SIZE.element_product()).map(texel).collect() }
}

impl Sky {
    fn loaded(link: &Link, map: &Environment) -> Self {
        let mut full = Panorama::new(map.width, map.height, &map.texels).fitted(link);
        let sun = take_sun(&mut full).map(|sun| MapSun::new(link, sun, full.size.y));
        Self { sun, map: SkyMap::new(link, full) }
    }

    /// The mean and the greatest luminance of the sky with its sun.
    pub fn with_sun(&self) -> (f32, f32) {
        let (mean, peak) =
            self.sun.as_ref().map_or((0.0, 0.0), |sun| (luminance(sun.irradiance) / (4.0 * PI), sun.peak));
        (self.map.mean + mean, self.map.peak + peak)
    }
}

impl MapSun {
    fn new(link: &Link, sun: Sun, map_rows: u32) -> Self {
        let peak = sun.band.peak();
        let scale = SkyMap::least_scale(peak);
        Self {
            direction: sun.direction,
            irradiance: sun.irradiance,
            rows: Vec2::new(map_rows as f32, -(sun.first_row as f32)) / sun.band.size.y as f32,
            band: SkyMap::upload(link, "sun", &[sun.band], scale),
            scale,
            peak,
        }
    }
}
