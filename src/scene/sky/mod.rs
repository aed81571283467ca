//! The skies as equirectangular maps, each with a table to sample it by brightness.

mod panorama;
mod sun;

use std::f32::consts::PI;

use glam::{UVec2, UVec3, Vec2, Vec3};
use half::f16;
use rayon::prelude::*;

use self::{
    panorama::Panorama,
    sun::{Sun, take_sun},
};
use super::{
    luminance,
    upload::{create_texture, write_texels},
};
use crate::{asset::Environment, gpu::Gpu, graph::TextureDesc};

/// The widest sampling table.
const MOST_TABLE_WIDTH: u32 = 512;
/// The brightest texel is scaled to at most this, within half floats.
const MOST_TEXEL: f32 = 6e4;
/// A sky whose peak is below this many times its mean gains nothing from being sampled by brightness.
const LEAST_SAMPLED_PEAK: f32 = 4.0;
/// In real time a second ray costs as much as the first, and is worth that only from this [`Panorama::contrast`].
const LEAST_AIMED_CONTRAST: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SkyKind {
    Uniform,
    Daylight,
    Map,
}

/// A sky as it lights the scene: without its sun.
#[derive(Debug)]
pub(super) struct SkyMap {
    pub texture: wgpu::Texture,
    /// Per cell: the chance of keeping it, its alias, and its chance of being picked times the number of cells.
    pub table: wgpu::Texture,
    /// Radiance per unit of the texture.
    pub scale: f32,
    /// Mean and greatest luminance.
    mean: f32,
    peak: f32,
    contrast: f32,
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
    uniform: SkyMap,
    daylight: SkyMap,
    pub map: Option<SkyMap>,
}

impl Skies {
    pub fn new(gpu: &Gpu, environment: Option<&Environment>) -> Self {
        Self {
            uniform: SkyMap::new(gpu, Panorama { size: UVec2::ONE, texels: vec![Vec3::ONE] }),
            daylight: SkyMap::new(gpu, daylight()),
            map: environment.map(|map| SkyMap::loaded(gpu, map)),
        }
    }

    pub fn get(&self, kind: SkyKind) -> &SkyMap {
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

impl SkyMap {
    fn new(gpu: &Gpu, full: Panorama) -> Self {
        let (mean, peak) = (full.mean(), full.peak());
        let scale = mean.max(peak / MOST_TEXEL).max(f32::MIN_POSITIVE);
        let levels: Vec<Panorama> = std::iter::successors(Some(full), Panorama::halved).collect();
        let coarse = &levels[levels.iter().position(|level| level.size.max_element() <= MOST_TABLE_WIDTH).unwrap_or(0)];
        let table = create_texture(gpu, "sky table", TextureDesc::new(coarse.size, wgpu::TextureFormat::Rgba32Float));
        write_texels(gpu, &table, 0, UVec3::ZERO, coarse.size, bytemuck::cast_slice(&coarse.sampling_table()));
        let contrast = coarse.contrast();
        Self { texture: upload(gpu, "sky", &levels, scale), table, scale, mean, peak, contrast, sun: None }
    }

    fn loaded(gpu: &Gpu, map: &Environment) -> Self {
        let texels = map.texels.iter().copied().map(Vec3::from).collect();
        let full = Panorama { size: UVec2::new(map.width, map.height), texels };
        let mut full = full.shrunk_to(gpu.device.limits().max_texture_dimension_2d).unwrap_or(full);
        let sun = take_sun(&mut full).map(|sun| MapSun::new(gpu, sun, full.size.y));
        Self { sun, ..Self::new(gpu, full) }
    }

    /// The mean and the greatest luminance of the sky with its sun.
    pub fn with_sun(&self) -> (f32, f32) {
        let (mean, peak) =
            self.sun.as_ref().map_or((0.0, 0.0), |sun| (luminance(sun.irradiance) / (4.0 * PI), sun.peak));
        (self.mean + mean, self.peak + peak)
    }

    /// Whether tracers should aim rays at its bright parts.
    pub fn is_sampled(&self, real_time: bool) -> bool {
        if real_time { self.contrast > LEAST_AIMED_CONTRAST } else { self.peak > LEAST_SAMPLED_PEAK * self.mean }
    }
}

impl MapSun {
    fn new(gpu: &Gpu, sun: Sun, map_rows: u32) -> Self {
        let peak = sun.band.peak();
        let scale = (peak / MOST_TEXEL).max(f32::MIN_POSITIVE);
        Self {
            direction: sun.direction,
            irradiance: sun.irradiance,
            rows: Vec2::new(map_rows as f32, -(sun.first_row as f32)) / sun.band.size.y as f32,
            band: upload(gpu, "sun", &[sun.band], scale),
            scale,
            peak,
        }
    }
}

/// A texture of these mips, in units of `scale`.
fn upload(gpu: &Gpu, label: &str, levels: &[Panorama], scale: f32) -> wgpu::Texture {
    let desc = TextureDesc::new(levels[0].size, wgpu::TextureFormat::Rgba16Float);
    let texture = create_texture(gpu, label, TextureDesc { mips: levels.len() as u32, ..desc });
    for (mip, level) in (0..).zip(levels) {
        let halves: Vec<_> =
            level.texels.par_iter().map(|&texel| (texel / scale).extend(1.0).to_array().map(f16::from_f32)).collect();
        write_texels(gpu, &texture, mip, UVec3::ZERO, level.size, bytemuck::cast_slice(&halves));
    }
    texture
}
