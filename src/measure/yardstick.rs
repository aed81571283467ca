//! The true light of one view, and the figures that say how far a picture is from it.

use glam::{UVec2, Vec3};
use image::{Rgb, RgbImage};
use serde::Serialize;

use super::{
    pictures::{combine, grey, mean_grey, place, shrink, subtract, window},
    tone::{Tone, byte},
};
use crate::renderer::Radiance;

/// Pictures are averaged down to about this height first, so that figures do not depend on the resolution.
const JUDGED_HEIGHT: f32 = 360.0;
/// A cell's side in those pixels.
const CELL: u32 = 2;
/// A cell is left out if direct light around it varies by more than this many times the mean indirect light: there,
/// differences in anti-aliasing would swamp the indirect light.
const SHARP_EDGE: f64 = 4.0;
/// Indirect light below this share of the direct is rounding error.
const LEAST_INDIRECT: f64 = 1e-5;

const TOO_BRIGHT: Vec3 = Vec3::new(1.0, 0.55, 0.1);
const TOO_DARK: Vec3 = Vec3::new(0.2, 0.6, 1.0);
const LEFT_OUT: Vec3 = Vec3::splat(0.35);

/// Light averaged over the cells of a [`Yardstick`].
#[derive(Clone, Debug)]
pub struct Cells(Radiance);

impl Cells {
    /// This light less another.
    pub fn minus(&self, other: &Self) -> Self {
        Self(subtract(&self.0, &other.0))
    }
}

/// How near a picture is to the truth.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    /// The summed absolute difference between added and true indirect light, over the sum of true indirect light.
    pub error: f64,
    /// Added light over true indirect light.
    pub energy: f64,
    /// The mean FLIP difference of the tone-mapped pictures (Andersson et al. 2020).
    pub flip: f64,
}

/// Measures pictures of one view.
#[derive(Clone, Debug)]
pub struct Yardstick {
    size: UVec2,
    /// The side of a judged pixel, in the picture's.
    factor: u32,
    direct: Cells,
    indirect: Cells,
    kept: Vec<bool>,
    /// True indirect light, summed over the kept cells.
    wanted: f64,
    /// All true light, in judged pixels.
    whole: Radiance,
    pub(super) tone: Tone,
}

impl Yardstick {
    /// `None` if there is no indirect light to measure against, or the two differ in size.
    pub fn new(direct: &Radiance, indirect: &Radiance) -> Option<Self> {
        let size = Some(direct.size).filter(|&size| size == indirect.size)?;
        let factor = (size.y as f32 / JUDGED_HEIGHT).round().max(1.0) as u32;
        let whole = shrink(&combine(direct, indirect, |a, b| a + b), factor);
        let [direct, indirect] = [direct, indirect].map(|light| shrink(light, factor * CELL));
        let kept = smooth_cells(&direct, SHARP_EDGE * mean_grey(&indirect));
        let wanted = sum_kept(&kept, indirect.pixels.iter().copied());
        (wanted > LEAST_INDIRECT * sum_kept(&kept, direct.pixels.iter().copied())).then(|| Self {
            tone: Tone::fitted_to(&whole),
            direct: Cells(direct),
            indirect: Cells(indirect),
            size,
            factor,
            kept,
            wanted,
            whole,
        })
    }

    /// Averages a picture over the cells.
    pub fn cells(&self, image: &Radiance) -> Cells {
        Cells(shrink(image, self.factor * CELL))
    }

    /// The true direct light.
    pub fn direct(&self) -> &Cells {
        &self.direct
    }

    /// The share of the true indirect light that lies in the cells that count.
    pub fn judged_share(&self) -> f64 {
        self.wanted / self.indirect.0.pixels.iter().copied().map(grey).sum::<f64>()
    }

    /// The summed absolute value, as a share of the true indirect light.
    pub fn amount(&self, light: &Cells) -> f64 {
        sum_kept(&self.kept, light.0.pixels.iter().copied().map(Vec3::abs)) / self.wanted
    }

    /// See [`Score::error`].
    pub fn error(&self, added: &Cells) -> f64 {
        self.amount(&added.minus(&self.indirect))
    }

    /// Scores a picture, and the light that GI added to it.
    pub fn score(&self, image: &Radiance, added: &Cells) -> Result<Score, flip_rs::FlipError> {
        let shown = |image: &Radiance| {
            flip_rs::RgbImage::new(image.size.x as usize, image.size.y as usize, self.tone.apply(image))
        };
        let map = flip_rs::ldr_flip(&shown(&self.whole)?, &shown(&shrink(image, self.factor))?, flip_rs::DEFAULT_PPD)?;
        Ok(Score {
            error: self.error(added),
            energy: sum_kept(&self.kept, added.0.pixels.iter().copied()) / self.wanted,
            flip: map.pixels().iter().copied().map(f64::from).sum::<f64>() / map.pixels().len() as f64,
        })
    }

    /// Each cell's part of the error, at the picture's size. Full colour is an error as large as the mean true light.
    pub fn error_map(&self, added: &Cells) -> RgbImage {
        let Radiance { size, pixels } = added.minus(&self.indirect).0;
        let mean = self.wanted / self.kept.iter().filter(|&&kept| kept).count() as f64;
        let color = |(&excess, &kept): (&Vec3, &bool)| {
            let hue = if grey(excess) > 0.0 { TOO_BRIGHT } else { TOO_DARK };
            let color = if kept { hue * (grey(excess.abs()) / mean).min(1.0) as f32 } else { LEFT_OUT };
            Rgb(color.to_array().map(byte))
        };
        let colors: Vec<_> = pixels.iter().zip(&self.kept).map(color).collect();
        let side = self.factor * CELL;
        RgbImage::from_fn(self.size.x, self.size.y, |x, y| colors[(y / side * size.x + x / side) as usize])
    }
}

fn sum_kept(kept: &[bool], cells: impl Iterator<Item = Vec3>) -> f64 {
    cells.zip(kept).filter(|&(_, &kept)| kept).map(|(cell, _)| grey(cell)).sum()
}

/// Whether the 3x3 cells around each differ by `limit` at most.
fn smooth_cells(direct: &Radiance, limit: f64) -> Vec<bool> {
    let is_smooth = |index| {
        let cell = place(direct.size, index);
        let around = || window(direct, cell.saturating_sub(UVec2::ONE), cell + 2).map(grey);
        around().fold(f64::MIN, f64::max) - around().fold(f64::MAX, f64::min) <= limit
    };
    (0..direct.pixels.len()).map(is_smooth).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn columns(value: impl Fn(u32) -> f32) -> Radiance {
        Radiance { size: UVec2::new(16, 4), pixels: (0..64).map(|index| Vec3::splat(value(index % 16))).collect() }
    }

    fn score(direct: &Radiance, added: &Radiance) -> Score {
        let yardstick = Yardstick::new(direct, &columns(|_| 2.0)).unwrap();
        yardstick.score(&combine(direct, added, |a, b| a + b), &yardstick.cells(added)).unwrap()
    }

    #[test]
    fn misplaced_light_has_the_right_energy_and_still_errs() {
        let direct = columns(|_| 1.0);
        let exact = score(&direct, &columns(|_| 2.0));
        assert_eq!((exact.error, exact.energy, exact.flip), (0.0, 1.0, 0.0));
        let misplaced = score(&direct, &columns(|x| if x < 8 { 1.0 } else { 3.0 }));
        assert_eq!((misplaced.error, misplaced.energy), (0.5, 1.0));
        let none = score(&direct, &columns(|_| 0.0));
        assert_eq!((none.error, none.energy), (1.0, 0.0));
        assert!(none.flip > misplaced.flip && misplaced.flip > 0.0);
    }

    #[test]
    fn only_cells_beside_a_sharp_edge_in_direct_light_are_left_out() {
        let direct = columns(|x| if x < 8 { 0.0 } else { 100.0 });
        assert_eq!(score(&direct, &columns(|x| if (6..10).contains(&x) { 50.0 } else { 2.0 })).error, 0.0);
        assert_eq!(Yardstick::new(&direct, &columns(|_| 2.0)).unwrap().judged_share(), 0.75);
        assert!(score(&direct, &columns(|x| if x == 5 { 50.0 } else { 2.0 })).error > 1.0);
    }

    #[test]
    fn the_map_tells_too_dark_from_too_bright() {
        let yardstick = Yardstick::new(&columns(|_| 1.0), &columns(|_| 2.0)).unwrap();
        let map = yardstick.error_map(&yardstick.cells(&columns(|x| (x / 4 * 2) as f32)));
        let expected = [TOO_DARK, Vec3::ZERO, TOO_BRIGHT].map(|color| color.to_array().map(byte));
        assert_eq!([0, 4, 8].map(|x| map.get_pixel(x, 0).0), expected);
    }

    #[test]
    fn there_is_no_yardstick_without_indirect_light() {
        assert!(Yardstick::new(&columns(|_| 1.0), &columns(|_| 0.0)).is_none());
        assert!(Yardstick::new(&columns(|_| 0.0), &columns(|_| 0.0)).is_none());
    }
}
