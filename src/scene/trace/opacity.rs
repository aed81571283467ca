//! How much of a triangle with holes is there on average.

use glam::{Vec2, Vec3};

use crate::{
    asset::{Alpha, Asset, Material, Slot, Vertex, Wrap},
    scene::{images::mip_within, materials::has_holes},
};

const SAMPLES: u32 = 16;
/// The mip that is sampled. Mips keep a mask's coverage.
const MOST_SIDE: u32 = 256;

/// The mean of the shaders' `material_coverage` over a triangle.
pub(super) fn mean_opacity(asset: &Asset, material: &Material, corners: [&Vertex; 3]) -> f32 {
    if !has_holes(material) {
        return 1.0;
    }
    let at = |index: u32| {
        // Roberts's R2 points, folded into the triangle.
        let square = (Vec2::new(0.754_877_7, 0.569_840_3) * index as f32 + 0.5).fract();
        let later = if square.element_sum() > 1.0 { 1.0 - square } else { square };
        let weights = later.extend(1.0 - later.element_sum());
        let alpha = material.base_color.w
            * weights.dot(corners.map(|corner| corner.color.w).into())
            * texel_alpha(asset, material, corners, weights);
        match material.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask { cutoff } => f32::from(alpha >= cutoff),
            Alpha::Blend => alpha,
        }
    };
    (0..SAMPLES).map(at).sum::<f32>() / SAMPLES as f32
}

/// The base colour's alpha at the nearest texel, or 1 without a texture.
fn texel_alpha(asset: &Asset, material: &Material, corners: [&Vertex; 3], weights: Vec3) -> f32 {
    let Some(map) = material.textures[Slot::BaseColor as usize] else { return 1.0 };
    let uv = (0..3).map(|corner| corners[corner].uv[usize::from(map.uv_set)] * weights[corner]).sum();
    let (uv, image) = (map.transform.transform_point2(uv), &asset.images[map.image]);
    let (mip, size) = mip_within(image, MOST_SIDE);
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
