//! The skies as equirectangular maps, each with a table to sample it by brightness.

use std::f32::consts::PI;

use glam::{UVec2, UVec3, Vec3};
use half::f16;
use rayon::prelude::*;

use super::{
    alias::alias_table,
    luminance,
    upload::{create_texture, write_texels},
};
use crate::{asset::Environment, gpu::Gpu, graph::TextureDesc};

/// The widest sampling table. A sun still fills one of its cells.
const MOST_TABLE_WIDTH: u32 = 512;
/// The brightest texel is scaled to at most this, within half floats.
const MOST_TEXEL: f32 = 6e4;
/// A sky whose peak is below this many times its mean gains nothing from being sampled by brightness.
const LEAST_SAMPLED_PEAK: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SkyKind {
    Uniform,
    Daylight,
    Map,
}

#[derive(Debug)]
pub(super) struct SkyMap {
    pub texture: wgpu::Texture,
    /// Per cell: the chance of keeping it, its alias, and its chance of being picked times the number of cells.
    pub table: wgpu::Texture,
    /// Radiance per unit of the texture.
    pub scale: f32,
    /// Mean and greatest luminance.
    pub mean: f32,
    pub peak: f32,
}

#[derive(Debug)]
pub(super) struct Skies {
    uniform: SkyMap,
    daylight: SkyMap,
    pub map: Option<SkyMap>,
}

impl Skies {
    pub fn new(gpu: &Gpu, environment: Option<&Environment>) -> Self {
        let loaded = |map: &Environment| Level {
            size: UVec2::new(map.width, map.height),
            texels: map.texels.iter().copied().map(Vec3::from).collect(),
        };
        Self {
            uniform: SkyMap::new(gpu, Level { size: UVec2::ONE, texels: vec![Vec3::ONE] }),
            daylight: SkyMap::new(gpu, daylight()),
            map: environment.map(|map| SkyMap::new(gpu, loaded(map))),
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
fn daylight() -> Level {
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
    Level { size: SIZE, texels: (0..SIZE.element_product()).map(texel).collect() }
}

struct Level {
    size: UVec2,
    texels: Vec<Vec3>,
}

impl Level {
    /// In proportion to the solid angle of a texel in this row.
    fn row_weight(&self, row: u32) -> f32 {
        ((row as f32 + 0.5) / self.size.y as f32 * PI).sin()
    }

    /// The next mip, keeping the light that each part of the sky gives.
    fn halved(&self) -> Option<Self> {
        let size = (self.size / 2).max(UVec2::ONE);
        let texel = |index: u32| {
            let cell = UVec2::new(index % size.x, index / size.x);
            let (from, to) = (cell * self.size / size, (cell + 1) * self.size / size);
            let parts = (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y)));
            let sum: glam::Vec4 =
                parts.map(|(x, y)| self.texels[(y * self.size.x + x) as usize].extend(1.0) * self.row_weight(y)).sum();
            sum.truncate() / sum.w
        };
        (size != self.size)
            .then(|| Self { size, texels: (0..size.element_product()).into_par_iter().map(texel).collect() })
    }

    fn sampling_table(&self) -> Vec<[f32; 4]> {
        let weights: Vec<f32> = (0..)
            .zip(&self.texels)
            .map(|(index, &texel)| luminance(texel) * self.row_weight(index / self.size.x))
            .collect();
        let mean = (weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64) as f32;
        let entry = |((keep, alias), weight): ((f32, u32), &f32)| {
            [keep, alias as f32, weight / mean.max(f32::MIN_POSITIVE), 0.0]
        };
        alias_table(&weights).into_iter().zip(&weights).map(entry).collect()
    }
}

impl SkyMap {
    fn new(gpu: &Gpu, full: Level) -> Self {
        let mut levels: Vec<Level> = std::iter::successors(Some(full), Level::halved).collect();
        levels.retain(|level| level.size.max_element() <= gpu.device.limits().max_texture_dimension_2d);
        let mean = luminance(levels[levels.len() - 1].texels[0]);
        let peak = levels[0].texels.iter().map(|texel| texel.max_element()).fold(0.0, f32::max);
        let scale = mean.max(peak / MOST_TEXEL).max(f32::MIN_POSITIVE);

        let desc = TextureDesc {
            mips: levels.len() as u32,
            ..TextureDesc::new(levels[0].size, wgpu::TextureFormat::Rgba16Float)
        };
        let texture = create_texture(gpu, "sky", desc);
        for (mip, level) in (0..).zip(&levels) {
            let halves: Vec<_> = level
                .texels
                .par_iter()
                .map(|&texel| (texel / scale).extend(1.0).to_array().map(f16::from_f32))
                .collect();
            write_texels(gpu, &texture, mip, UVec3::ZERO, level.size, bytemuck::cast_slice(&halves));
        }
        let coarse = &levels[levels.iter().position(|level| level.size.max_element() <= MOST_TABLE_WIDTH).unwrap_or(0)];
        let table = create_texture(gpu, "sky table", TextureDesc::new(coarse.size, wgpu::TextureFormat::Rgba32Float));
        write_texels(gpu, &table, 0, UVec3::ZERO, coarse.size, bytemuck::cast_slice(&coarse.sampling_table()));
        Self { texture, table, scale, mean, peak }
    }

    /// Whether tracers should aim rays at its bright parts.
    pub fn is_sampled(&self) -> bool {
        self.peak > LEAST_SAMPLED_PEAK * self.mean
    }
}
