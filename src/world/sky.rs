//! The sky as an equirectangular map, with a table to sample it by brightness.

use glam::{UVec2, UVec3, Vec3};
use half::f16;
use rayon::prelude::*;

use super::{Link, Panorama, World, WorldError};
use crate::graph::TextureDesc;

/// The widest sampling table.
const MOST_TABLE_WIDTH: u32 = 512;
/// The brightest texel is scaled to at most this, within half floats.
const MOST_TEXEL: f32 = 6e4;
/// A sky whose peak is below this many times its mean gains nothing from being sampled by brightness.
const LEAST_SAMPLED_PEAK: f32 = 4.0;
/// In real time a second ray costs as much as the first, and is worth that only from this [`Panorama::contrast`].
const LEAST_AIMED_CONTRAST: f32 = 8.0;

/// Light from infinitely far away. The default is black.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sky {
    /// In cd/m². With a [map](World::set_sky_map), it multiplies that.
    pub radiance: Vec3,
    /// How far the map is turned about +Y, in radians.
    pub turn: f32,
}

#[derive(Debug, Default)]
pub(super) struct HostSky {
    pub light: Sky,
    /// A map that is not on the GPU yet.
    waiting: Option<Panorama>,
    pub on_gpu: Option<SkyMap>,
}

impl HostSky {
    pub fn upload(&mut self, link: &Link) {
        let waiting = self.waiting.take().or_else(|| self.on_gpu.is_none().then(Panorama::white));
        self.on_gpu = waiting.map(|map| SkyMap::new(link, map.fitted(link))).or(self.on_gpu.take());
    }
}

impl World {
    pub fn set_sky(&mut self, sky: Sky) -> Result<(), WorldError> {
        WorldError::require(is_light(sky.radiance), "sky", "radiance", "finite and not negative")?;
        WorldError::require(sky.turn.is_finite(), "sky", "turn", "finite")?;
        if std::mem::replace(&mut self.sky.light, sky) != sky {
            self.touch();
        }
        Ok(())
    }

    /// Gives the sky an equirectangular map: the top row first, with +Y at the top and +X in the middle. One white
    /// texel makes it uniform again.
    pub fn set_sky_map(&mut self, width: u32, height: u32, texels: &[[f32; 3]]) -> Result<(), WorldError> {
        if texels.is_empty() || texels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(WorldError::Texels { kind: "sky map", width, height, count: texels.len(), unit: "texels" });
        }
        let map = Panorama::new(width, height, texels);
        WorldError::require(map.texels.iter().copied().all(is_light), "sky map", "texels", "finite and not negative")?;
        self.sky.waiting = Some(map);
        self.touch();
        Ok(())
    }
}

fn is_light(radiance: Vec3) -> bool {
    radiance.is_finite() && radiance.min_element() >= 0.0
}

#[derive(Debug)]
pub(crate) struct SkyMap {
    pub texture: wgpu::Texture,
    /// Per cell: the chance of keeping it, its alias, and its chance of being picked times the number of cells.
    pub table: wgpu::Texture,
    /// Radiance per unit of the texture.
    pub scale: f32,
    /// Mean and greatest luminance.
    pub mean: f32,
    pub peak: f32,
    contrast: f32,
}

impl SkyMap {
    pub fn new(link: &Link, full: Panorama) -> Self {
        let (mean, peak) = (full.mean(), full.peak());
        let scale = mean.max(Self::least_scale(peak));
        let levels: Vec<Panorama> = std::iter::successors(Some(full), Panorama::halved).collect();
        let coarse = &levels[levels.iter().position(|level| level.size.max_element() <= MOST_TABLE_WIDTH).unwrap_or(0)];
        let table = link.create_texture("sky table", TextureDesc::new(coarse.size, wgpu::TextureFormat::Rgba32Float));
        link.write_texels(&table, 0, UVec3::ZERO, coarse.size, bytemuck::cast_slice(&coarse.sampling_table()));
        let contrast = coarse.contrast();
        Self { texture: Self::upload(link, "sky", &levels, scale), table, scale, mean, peak, contrast }
    }

    /// The least unit in which half floats hold this radiance.
    pub fn least_scale(peak: f32) -> f32 {
        (peak / MOST_TEXEL).max(f32::MIN_POSITIVE)
    }

    /// Whether tracers should aim rays at its bright parts.
    pub(super) fn is_sampled(&self, real_time: bool) -> bool {
        if real_time { self.contrast > LEAST_AIMED_CONTRAST } else { self.peak > LEAST_SAMPLED_PEAK * self.mean }
    }

    /// A texture of these mips, in units of `scale`.
    pub fn upload(link: &Link, label: &str, levels: &[Panorama], scale: f32) -> wgpu::Texture {
        let desc = TextureDesc::new(levels[0].size, wgpu::TextureFormat::Rgba16Float);
        let texture = link.create_texture(label, TextureDesc { mips: levels.len() as u32, ..desc });
        for (mip, level) in (0..).zip(levels) {
            let half = |&texel: &Vec3| (texel / scale).extend(1.0).to_array().map(f16::from_f32);
            let halves: Vec<_> = level.texels.par_iter().map(half).collect();
            link.write_texels(&texture, mip, UVec3::ZERO, level.size, bytemuck::cast_slice(&halves));
        }
        texture
    }
}

impl Panorama {
    pub fn new(width: u32, height: u32, texels: &[[f32; 3]]) -> Self {
        Self { size: UVec2::new(width, height), texels: texels.iter().copied().map(Vec3::from).collect() }
    }

    pub fn white() -> Self {
        Self::new(1, 1, &[[1.0; 3]])
    }

    /// Itself, or the largest of its mips that the device can hold.
    pub fn fitted(self, link: &Link) -> Self {
        self.shrunk_to(link.limits.max_texture_dimension_2d).unwrap_or(self)
    }
}
