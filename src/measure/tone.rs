//! The one tone curve that every compared picture goes through.

use glam::Vec3;
use image::RgbImage;
use rayon::prelude::*;

use super::pictures::{grey, mean_grey};
use crate::renderer::Radiance;

/// Exposure brings the picture's geometric mean to this.
const KEY: f64 = 0.25;
/// This share of the mean is added first, so that black pixels do not rule the geometric mean.
const FLOOR: f64 = 0.02;
const GAMMA: f32 = 2.2;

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
