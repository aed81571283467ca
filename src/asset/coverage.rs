//! Mipmaps of shapes that alpha cuts out.
//!
//! Averaging pulls the alpha of thin shapes under the cutoff, and mixes in the colour of what lies between them. So
//! foliage would fade and darken with distance.

use super::{Alpha, Image, Material};

/// How a material uses the alpha of its base colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cutout {
    /// The least code that passes, which is not 0.
    Mask(u8),
    Blend,
}

impl Cutout {
    /// `None` if all texels show alike.
    pub fn of(material: &Material) -> Option<Self> {
        match material.alpha {
            Alpha::Opaque => None,
            Alpha::Blend => Some(Self::Blend),
            Alpha::Mask { cutoff } => (0..=u8::MAX)
                .find(|&code| f32::from(code) / 255.0 * material.base_color.w >= cutoff)
                .filter(|&code| code > 0)
                .map(Self::Mask),
        }
    }

    /// Has every level show the shapes in their own colour, and over the same share of it.
    pub fn preserve(self, image: &mut Image) {
        match self {
            Self::Blend => image.weigh_colors(f32::from),
            Self::Mask(threshold) => {
                image.weigh_colors(|alpha| f32::from(alpha >= threshold));
                keep_coverage(image, threshold);
            }
        }
    }
}

/// Rescales the alpha of each smaller level, so that the same share of it reaches `threshold`.
fn keep_coverage(image: &mut Image, threshold: u8) {
    let Some((full, smaller)) = std::sync::Arc::make_mut(&mut image.levels).split_first_mut() else { return };
    let full = full.as_chunks::<4>().0;
    let passing = full.iter().filter(|texel| texel[3] >= threshold).count();
    if passing == 0 {
        return;
    }
    for level in smaller {
        let texels = level.as_chunks_mut().0;
        let wanted = (passing as f64 / full.len() as f64 * texels.len() as f64).round() as usize;
        // The last levels are too small for a sparse shape's share, but it should not vanish in them.
        rescale(texels, wanted.max(1), threshold.into());
    }
}

/// Lets the `wanted` most opaque texels pass.
fn rescale(texels: &mut [[u8; 4]], wanted: usize, threshold: usize) {
    let mut counts = [0; 256];
    texels.iter().for_each(|texel| counts[usize::from(texel[3])] += 1);
    if counts[threshold..].iter().sum::<usize>() == wanted {
        return;
    }
    // The code that is scaled to the threshold, and how many of the texels with that code must pass.
    let (mut edge, mut missing) = (255, wanted);
    while edge > 1 && counts[edge] < missing {
        missing -= counts[edge];
        edge -= 1;
    }
    let scaled: [u8; 256] = std::array::from_fn(|code| (code * threshold / edge).min(255) as u8);
    // A fine pattern averages to one code, which no scale can split, so those that pass are picked evenly.
    let mut owed = 0;
    for [.., alpha] in texels {
        let code = usize::from(*alpha);
        *alpha = scaled[code];
        if code == edge {
            owed += missing;
            match owed.checked_sub(counts[edge]) {
                Some(rest) => owed = rest,
                None => *alpha -= 1,
            }
        }
    }
}
