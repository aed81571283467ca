//! Arithmetic on radiance, and the one tone curve that every compared picture goes through.

use glam::{UVec2, Vec3};
use image::RgbImage;
use rayon::prelude::*;

use crate::renderer::Radiance;

/// Exposure brings the picture's geometric mean to this.
const KEY: f64 = 0.25;
/// This share of the mean is added first, so that black pixels do not rule the geometric mean.
const FLOOR: f64 = 0.02;
const GAMMA: f32 = 2.2;

/// The mean of the channels.
pub fn grey(color: Vec3) -> f64 {
    color.as_dvec3().element_sum() / 3.0
}

pub fn mean_grey(image: &Radiance) -> f64 {
    image.pixels.iter().copied().map(grey).sum::<f64>() / image.pixels.len() as f64
}

pub fn combine(a: &Radiance, b: &Radiance, operation: impl Fn(Vec3, Vec3) -> Vec3) -> Radiance {
    Radiance { size: a.size, pixels: a.pixels.iter().zip(&b.pixels).map(|(&a, &b)| operation(a, b)).collect() }
}

pub fn subtract(a: &Radiance, b: &Radiance) -> Radiance {
    combine(a, b, |a, b| a - b)
}

/// The place of the pixel that has this index.
pub fn place(size: UVec2, index: usize) -> UVec2 {
    UVec2::new(index as u32 % size.x, index as u32 / size.x)
}

/// The pixels from `low` up to `high`, as far as they exist.
pub fn window(image: &Radiance, low: UVec2, high: UVec2) -> impl Iterator<Item = Vec3> {
    let high = high.min(image.size);
    let row = move |y: u32| &image.pixels[(y * image.size.x) as usize..][low.x as usize..high.x as usize];
    (low.y..high.y).flat_map(row).copied()
}

/// The means of squares of `side` pixels. Those at the right and the bottom may be cut short.
pub fn shrink(image: &Radiance, side: u32) -> Radiance {
    let size = image.size.map(|pixels| pixels.div_ceil(side));
    let mean = |index| {
        let low = place(size, index) * side;
        window(image, low, low + side).sum::<Vec3>() / ((low + side).min(image.size) - low).element_product() as f32
    };
    Radiance { size, pixels: (0..size.element_product() as usize).into_par_iter().map(mean).collect() }
}

/// A fixed exposure, Reinhard's curve and a gamma. The renderer's own exposure would hide a mode's missing light.
#[derive(Clone, Copy, Debug)]
pub struct Tone {
    exposure: f32,
}

impl Tone {
    /// Exposes for a picture that is not black.
    pub fn fitted_to(image: &Radiance) -> Self {
        let floor = FLOOR * mean_grey(image);
        let logs: f64 = image.pixels.iter().map(|&pixel| (grey(pixel) + floor).ln()).sum();
        Self { exposure: (KEY / (logs / image.pixels.len() as f64).exp()) as f32 }
    }

    /// Display values from 0 to 1, three to a pixel.
    pub fn apply(self, image: &Radiance) -> Vec<f32> {
        let shown = |&pixel: &Vec3| {
            let exposed = (pixel * self.exposure).max(Vec3::ZERO);
            (exposed / (1.0 + exposed)).powf(GAMMA.recip()).to_array()
        };
        image.pixels.par_iter().flat_map_iter(shown).collect()
    }

    pub fn picture(self, image: &Radiance) -> RgbImage {
        let bytes = self.apply(image).into_iter().map(byte).collect();
        RgbImage::from_raw(image.size.x, image.size.y, bytes).expect("there are three values to a pixel")
    }
}

/// A display value from 0 to 1 in eight bits.
pub fn byte(value: f32) -> u8 {
    (value * 255.0).round() as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_averages_cells_that_are_cut_short_too() {
        let image = Radiance { size: UVec2::new(3, 3), pixels: (0..9).map(|n| Vec3::splat(n as f32)).collect() };
        assert_eq!(shrink(&image, 2).pixels, [2.0, 3.5, 6.5, 8.0].map(Vec3::splat));
    }
}
