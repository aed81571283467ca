// The sky: an equirectangular map with +Y at the top and +X in the middle.

import package::common::{math::{PI, TAU}, samplers::panorama_sampler};

struct Sky {
    tint: vec3f,
    // The mip to read when a few rays must stand for a hemisphere.
    blurred_mip: f32,
    // How far the map is turned about +Y, from 0 to 1.
    turns: f32,
}

var<uniform> sky: Sky;
var sky_map: texture_2d<f32>;

fn panorama_uv(direction: vec3f) -> vec2f {
    // atan2(0, 0) is undefined.
    return vec2f(atan2(direction.z, direction.x + 1e-20) / TAU + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn panorama_direction(uv: vec2f) -> vec3f {
    let turn = (uv.x - 0.5) * TAU;
    let level = sin(uv.y * PI);
    return vec3f(cos(turn) * level, cos(uv.y * PI), sin(turn) * level);
}

// Where the map has a world-space direction. U goes up to 2, and is to be wrapped.
fn sky_uv(direction: vec3f) -> vec2f {
    return panorama_uv(direction) + vec2f(sky.turns, 0.0);
}

fn sky_direction(uv: vec2f) -> vec3f {
    return panorama_direction(uv - vec2f(sky.turns, 0.0));
}

// Pre-exposed radiance from a world-space direction.
fn sky_radiance(direction: vec3f, mip: f32) -> vec3f {
    return textureSampleLevel(sky_map, panorama_sampler, sky_uv(direction), mip).rgb * sky.tint;
}

// The mip whose blur a lobe of this roughness hides.
fn sky_mip(roughness: f32) -> f32 {
    return clamp(sky.blurred_mip + 1.0 + 2.0 * log2(max(roughness, 1e-3)), 0.0, sky.blurred_mip);
}
