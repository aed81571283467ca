//! Mip chains, box-filtered in linear light.

use std::{convert::identity, sync::LazyLock};

use glam::{UVec2, Vec4};
use rayon::prelude::*;

/// Steps of linear light in an encoding table: 2.5 to the darkest sRGB step, and 32 to each linear one.
const STEPS: usize = 255 * 32;
/// Less work than this is not worth handing to another thread.
const TEXELS_PER_TASK: usize = 1 << 14;

/// A transfer function as tables, in both directions.
struct Transfer {
    /// In units of `1 / STEPS`.
    to_linear: [f32; 256],
    from_linear: [u8; STEPS + 1],
}

static LINEAR: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(|value| value, |value| value));

/// IEC 61966-2-1.
static SRGB: LazyLock<Transfer> = LazyLock::new(|| {
    Transfer::new(
        |code| if code <= 0.04045 { code / 12.92 } else { ((code + 0.055) / 1.055).powf(2.4) },
        |light| if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 },
    )
});

impl Transfer {
    fn new(decode: fn(f64) -> f64, encode: fn(f64) -> f64) -> Self {
        let steps = STEPS as f64;
        Self {
            to_linear: std::array::from_fn(|code| (decode(code as f64 / 255.0) * steps) as f32),
            // Means of four often tie, and always rounding up would brighten each level.
            from_linear: std::array::from_fn(|step| {
                ((encode(step as f64 / steps) * 255.0) as f32).round_ties_even() as u8
            }),
        }
    }
}

/// The transfer functions of an image's colour and alpha.
#[derive(Clone, Copy)]
struct Encoding {
    color: &'static Transfer,
    alpha: &'static Transfer,
}

impl Encoding {
    fn new(srgb: bool) -> Self {
        Self { color: if srgb { &SRGB } else { &LINEAR }, alpha: &LINEAR }
    }

    #[inline(always)]
    fn decode(self, [r, g, b, a]: [u8; 4]) -> Vec4 {
        let (color, alpha) = (&self.color.to_linear, &self.alpha.to_linear);
        Vec4::new(color[r as usize], color[g as usize], color[b as usize], alpha[a as usize])
    }

    #[inline(always)]
    fn encode(self, linear: Vec4) -> [u8; 4] {
        let (color, alpha) = (&self.color.from_linear, &self.alpha.from_linear);
        let step = (linear + 0.5).as_ivec4();
        [color[step.x as usize], color[step.y as usize], color[step.z as usize], alpha[step.w as usize]]
    }
}

/// All levels of an image whose texels `rgba8` fills.
pub fn mip_chain(size: UVec2, srgb: bool, rgba8: Vec<u8>) -> Vec<Vec<u8>> {
    let (mut size, encoding) = ((size.x as usize, size.y as usize), Encoding::new(srgb));
    let mut levels = vec![rgba8];
    while size != (1, 1) {
        let texels = levels[levels.len() - 1].as_chunks().0;
        levels.push(
            next_level(texels, size, |texel| encoding.decode(texel), |sum| encoding.encode(sum)).into_flattened(),
        );
        size = (halve(size.0), halve(size.1));
    }
    levels
}

/// Averages colours anew, each by the weight of its alpha. A texel of no weight takes the colour of the next level,
/// so that filtering at the edge of a shape finds the shape's own.
pub fn weigh_colors(levels: &mut [Vec<u8>], full_size: UVec2, srgb: bool, weight: impl Fn(u8) -> f32 + Sync) {
    let full = levels[0].as_chunks::<4>().0;
    if full.iter().all(|texel| weight(texel[3]) == weight(full[0][3])) {
        return;
    }
    let encoding = Encoding::new(srgb);
    let size = |level: usize| ((full_size.x as usize >> level).max(1), (full_size.y as usize >> level).max(1));
    let weighted = |texel: [u8; 4]| encoding.decode(texel).with_w(1.0) * weight(texel[3]);
    let mut sums = vec![next_level(full, size(0), weighted, identity)];
    for level in 1..levels.len() - 1 {
        sums.push(next_level(&sums[level - 1], size(level), identity, identity));
    }
    for level in (0..levels.len()).rev() {
        let (finer, coarser) = levels.split_at_mut(level + 1);
        let ((width, _), (parent_width, parent_height)) = (size(level), size(level + 1));
        finer[level].as_chunks_mut::<4>().0.par_iter_mut().enumerate().for_each(|(index, texel)| {
            let sum = level.checked_sub(1).map_or_else(|| weighted(*texel), |above| sums[above][index]);
            if sum.w > 0.0 {
                texel[..3].copy_from_slice(&encoding.encode(sum / sum.w)[..3]);
            } else if let Some(parents) = coarser.first() {
                let (x, y) = ((index % width / 2).min(parent_width - 1), (index / width / 2).min(parent_height - 1));
                texel[..3].copy_from_slice(&parents[4 * (y * parent_width + x)..][..3]);
            }
        });
    }
}

fn halve(side: usize) -> usize {
    (side / 2).max(1)
}

/// The shares that texel `index` of a halved side takes of the texels from `2 * index` on. On an odd side it
/// covers a little over two, so three contribute (Guthe and Heckbert 2005, "Non-Power-of-Two Mipmapping").
fn shares(side: usize, index: usize) -> [f32; 3] {
    let half = side / 2;
    match side {
        1 => [1.0, 0.0, 0.0],
        _ if side.is_multiple_of(2) => [0.5, 0.5, 0.0],
        _ => [half - index, half, index + 1].map(|share| share as f32 / side as f32),
    }
}

fn next_level<S: Copy + Sync, T: Copy + Default + Send>(
    source: &[S],
    (width, height): (usize, usize),
    decode: impl Fn(S) -> Vec4 + Sync,
    encode: impl Fn(Vec4) -> T + Sync,
) -> Vec<T> {
    let half_width = halve(width);
    let column_shares: Vec<_> = (0..half_width).map(|x| shares(width, x)).collect();
    let mut level = vec![T::default(); half_width * halve(height)];
    let rows = level.par_chunks_mut(half_width).with_min_len(TEXELS_PER_TASK.div_ceil(half_width)).enumerate();
    // The padding is read, with a share of 0, by the last texel of a row.
    let padded_row = || vec![Vec4::ZERO; width + 2];
    rows.for_each_init(padded_row, |blend, (y, row)| {
        blend.fill(Vec4::ZERO);
        let source_rows = source.chunks_exact(width).skip(2 * y).zip(shares(height, y));
        for (source_row, share) in source_rows.filter(|&(_, share)| share > 0.0) {
            for (sum, &texel) in blend.iter_mut().zip(source_row) {
                *sum += decode(texel) * share;
            }
        }
        for (x, (texel, [a, b, c])) in row.iter_mut().zip(&column_shares).enumerate() {
            *texel = encode(blend[2 * x] * a + blend[2 * x + 1] * b + blend[2 * x + 2] * c);
        }
    });
    level
}
