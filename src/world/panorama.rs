//! An equirectangular picture of radiance on the CPU, laid out as `common/sky.wgsl` reads it.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{alias::alias_table, luminance};

#[derive(Clone, Debug)]
pub(crate) struct Panorama {
    pub size: UVec2,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    /// The angle from straight up to the middle of a row.
    pub fn polar_angle(&self, row: u32) -> f32 {
        (row as f32 + 0.5) / self.size.y as f32 * PI
    }

    /// Of one texel in this row.
    pub fn solid_angle(&self, row: u32) -> f32 {
        2.0 * self.polar_angle(row).sin() * (PI / 2.0 / self.size.y as f32).sin() * TAU / self.size.x as f32
    }

    /// Towards the middle of a texel.
    pub fn direction(&self, index: u32) -> Vec3 {
        let (level, up) = self.polar_angle(index / self.size.x).sin_cos();
        let (z, x) = ((((index % self.size.x) as f32 + 0.5) / self.size.x as f32 - 0.5) * TAU).sin_cos();
        Vec3::new(x * level, up, z * level)
    }

    /// The greatest channel of any texel.
    pub fn peak(&self) -> f32 {
        self.texels.iter().map(|texel| texel.max_element()).fold(0.0, f32::max)
    }

    /// The mean luminance over the sphere.
    pub fn mean(&self) -> f32 {
        self.mean_of(|light| light) as f32
    }

    /// The variance of the luminance over the square of its mean: the noise of a ray in any direction.
    pub fn contrast(&self) -> f32 {
        (self.mean_of(|light| light * light) / self.mean_of(|light| light).powi(2).max(f64::MIN_POSITIVE) - 1.0) as f32
    }

    fn mean_of(&self, function: impl Fn(f64) -> f64) -> f64 {
        let row_light = |(row, texels): (u32, &[Vec3])| {
            texels.iter().map(|&texel| function(luminance(texel).into())).sum::<f64>()
                * f64::from(self.solid_angle(row))
        };
        (0..).zip(self.texels.chunks(self.size.x as usize)).map(row_light).sum::<f64>() / f64::from(2.0 * TAU)
    }

    /// The next mip, keeping the light that each part of the sky gives.
    pub fn halved(&self) -> Option<Self> {
        let size = (self.size / 2).max(UVec2::ONE);
        let weights: Vec<f32> = (0..self.size.y).map(|row| self.polar_angle(row).sin()).collect();
        let texel = |index: u32| {
            let cell = UVec2::new(index % size.x, index / size.x);
            let (from, to) = (cell * self.size / size, (cell + 1) * self.size / size);
            let parts = (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| (x, y)));
            let sum: Vec4 =
                parts.map(|(x, y)| self.texels[(y * self.size.x + x) as usize].extend(1.0) * weights[y as usize]).sum();
            sum.truncate() / sum.w
        };
        (size != self.size)
            .then(|| Self { size, texels: (0..size.element_product()).into_par_iter().map(texel).collect() })
    }

    /// The largest of its smaller mips that has no side beyond `side`. `None` if it has no such side itself.
    pub fn shrunk_to(&self, side: u32) -> Option<Self> {
        let fits = |level: &Self| level.size.max_element() <= side;
        if fits(self) { None } else { std::iter::successors(self.halved(), Self::halved).find(fits) }
    }

    /// Per texel: the chance of keeping it, its alias, and its chance of being picked times the number of texels.
    pub fn sampling_table(&self) -> Vec<[f32; 4]> {
        let weights: Vec<f32> = (0..)
            .zip(&self.texels)
            .map(|(index, &texel)| luminance(texel) * self.polar_angle(index / self.size.x).sin())
            .collect();
        let mean = (weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64) as f32;
        let entry = |((keep, alias), weight): ((f32, u32), &f32)| {
            [keep, alias as f32, weight / mean.max(f32::MIN_POSITIVE), 0.0]
        };
        alias_table(&weights).into_iter().zip(&weights).map(entry).collect()
    }
}
