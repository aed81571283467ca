// The HZB: five levels of depth, normal and radiance, side by side in one texture so that one pass can write them.
//
// A coarse texel keeps the exact surface of one cell under it, a different one each frame, with the mean radiance of
// that surface. A minimum or a mean of depths would make surfaces that are not there.

import package::common::{
    math::quick_floor,
    packing::unpack_unnormalized,
    view::{PERSPECTIVE, view_position},
};
import package::gi::screen::{chain::{LEVELS, chain}, texels::GLOWS};

// Cells under a texel of the last level.
const PYRAMID_TILE = 1u << (LEVELS - 1u);

var pyramid: texture_2d<u32>;

// A small piece of a plane.
struct Surfel {
    position: vec3f,
    // Not normalised.
    normal: vec3f,
    radiance: u32,
    glows: bool,
}

// `point` lies within the view.
fn load_surfel(point: vec2f, level: u32) -> Surfel {
    let grid = chain.level_grids[level];
    let texel = vec2u(quick_floor(point.x * grid.w), quick_floor(point.y * grid.w));
    let words = textureLoad(pyramid, chain.level_corners[level].xy + texel, 0);
    let kept_point = min(vec2f(texel) * grid.z + grid.xy, chain.last_point);
    return Surfel(
        view_position(kept_point, bitcast<f32>(words.x)),
        unpack_unnormalized(words.x, 5u),
        words.y,
        (words.x & GLOWS) != 0u,
    );
}

// The level whose texels are at most this many pixels wide.
fn level_for(pixels: f32) -> u32 {
    return u32(clamp(i32(bitcast<u32>(pixels) >> 23u) - 127 - i32(chain.shift), 0, i32(LEVELS) - 1));
}

// The depth of a surfel's plane at a point of the screen, given as view-space XY at a divisor of 1. It stays within
// `slack` of the surfel's own.
fn plane_depth(surfel: Surfel, across: vec2f, slack: f32) -> f32 {
    let lean = dot(surfel.normal.xy, across);
    let offset = dot(surfel.normal, surfel.position);
    let depth =
        select(offset - lean, offset, PERSPECTIVE) / min(select(0.0, lean, PERSPECTIVE) - surfel.normal.z, -1e-4);
    return clamp(depth, -surfel.position.z - slack, slack - surfel.position.z);
}
