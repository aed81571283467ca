//! How much of a triangle with holes is there on average.

use glam::{Vec2, Vec3};

use crate::world::{Alpha, Image, Material, Slot, TextureUse, Wrap, mesh::PackedVertex};

const SAMPLES: u32 = 16;
/// The mip that is sampled. Mips keep a mask's coverage.
const MOST_SIDE: u32 = 256;

/// What a tree's triangles hold of their material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::world) struct Passage {
    pub one_sided: bool,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::world) enum Coverage {
    Solid,
    /// Each triangle has its mean under the [`Cutout`] of this stamp.
    Mean(u64),
    /// Rays ask the material.
    Varying,
}

/// All of a material that decides where its holes are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::world) struct Cutout {
    alpha: Alpha,
    factor: f32,
    pub map: Option<TextureUse>,
}

impl Cutout {
    pub fn of(material: &Material) -> Self {
        Self { alpha: material.alpha, factor: material.base_color.w, map: material.textures[Slot::BaseColor as usize] }
    }

    /// The mean of the shaders' `material_coverage` over a triangle. `image` is that of the map.
    pub fn mean(&self, image: Option<&Image>, corners: [&PackedVertex; 3]) -> f32 {
        let at = |index: u32| {
            // Roberts's R2 points, folded into the triangle.
            let square = (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32 + 0.5).fract();
            let later = if square.element_sum() > 1.0 { 1.0 - square } else { square };
            let weights = later.extend(1.0 - later.element_sum());
            let texel = self.map.zip(image).map_or(1.0, |(map, image)| texel_alpha(map, image, corners, weights));
            let alpha = self.factor * weights.dot(corners.map(PackedVertex::alpha).into()) * texel;
            if let Alpha::Mask { cutoff } = self.alpha { f32::from(alpha >= cutoff) } else { alpha }
        };
        (0..SAMPLES).map(at).sum::<f32>() / SAMPLES as f32
    }
}

/// The alpha of the nearest texel.
fn texel_alpha(map: TextureUse, image: &Image, corners: [&PackedVertex; 3], weights: Vec3) -> f32 {
    let uv = (0..3).map(|corner| corners[corner].uv[usize::from(map.uv_set)] * weights[corner]).sum();
    let (uv, (mip, size)) = (map.transform.transform_point2(uv), image.mip_within(MOST_SIDE));
    let [x, y] = [0, 1].map(|axis| {
        let inside = match map.sampler.wrap[axis] {
            Wrap::Repeat => uv[axis].rem_euclid(1.0),
            Wrap::Clamp => uv[axis],
            Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        };
        ((inside * size[axis] as f32) as u32).min(size[axis] - 1)
    });
    f32::from(image.levels[mip][4 * (y * size.x + x) as usize + 3]) / 255.0
}
