//! Arithmetic on radiance.

use glam::{UVec2, Vec3};
use rayon::prelude::*;

use crate::renderer::Radiance;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_averages_cells_that_are_cut_short_too() {
        let image = Radiance { size: UVec2::new(3, 3), pixels: (0..9).map(|n| Vec3::splat(n as f32)).collect() };
        assert_eq!(shrink(&image, 2).pixels, [2.0, 3.5, 6.5, 8.0].map(Vec3::splat));
    }
}
