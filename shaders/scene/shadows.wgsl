// Shadowed punctual light.
//
// A lookup moves along the geometric normal, just far enough for the filter to clear the surface's own plane. It
// never moves towards the light, which is what lets light through thin walls.

import package::common::{brdf::{Surface, reflectance}, math::{max3, square}, samplers::shadow_sampler};
import package::scene::lights::{light_arrival, lighting, lights};

const CASCADES = 4u;
// How far the filter reads from its centre, in texels.
@if(!traced) const FILTER_REACH = 2.0;
@if(traced) const FILTER_REACH = 1.4;
// Two steps of a 16-bit depth.
const SUN_DEPTH_SLACK = 2.0 / 65535.0;
const LAMP_DEPTH_SLACK = 1.0002;
// A punctual light has no size, so its highlight on a mirror would fall between pixels.
const LEAST_LIT_ROUGHNESS = 0.045;

struct Shadows {
    cascades: array<mat4x4f, 16>,
    sun_tiles: vec2u,
    lamp_tiles: vec2u,
    shadowed_suns: u32,
    shadowed_lamps: u32,
    lamp_near: f32,
    lamp_focal: f32,
}

var<uniform> shadows: Shadows;
var sun_shadows: texture_depth_2d;
var lamp_shadows: texture_depth_2d;

// The share of a tile's texels around `device.xy` that do not hide depth `device.z`.
fn filter_shadow(atlas: texture_depth_2d, tiles: vec2u, tile: u32, device: vec3f) -> f32 {
    let uv = (vec2f(vec2u(tile % tiles.x, tile / tiles.x)) + device.xy * vec2f(0.5, -0.5) + 0.5) / vec2f(tiles);
    @if(traced) return textureSampleCompareLevel(atlas, shadow_sampler, uv, device.z);
    @if(!traced) {
        let half_texel = 0.5 / vec2f(textureDimensions(atlas));
        let turned = vec2f(half_texel.x, -half_texel.y);
        return 0.25 * (textureSampleCompareLevel(atlas, shadow_sampler, uv + half_texel, device.z)
            + textureSampleCompareLevel(atlas, shadow_sampler, uv - half_texel, device.z)
            + textureSampleCompareLevel(atlas, shadow_sampler, uv + turned, device.z)
            + textureSampleCompareLevel(atlas, shadow_sampler, uv - turned, device.z));
    }
}

// `lift` is the lookup's offset in texels.
fn sun_visibility(sun: u32, position: vec3f, lift: vec3f) -> f32 {
    let side = f32(textureDimensions(sun_shadows).x / shadows.sun_tiles.x);
    var tile = sun * CASCADES;
    var device: vec3f;
    for (var cascade = 1u; ; cascade++) {
        let projection = shadows.cascades[tile];
        let texel = 2.0 / (side * length(vec3f(projection[0].x, projection[1].x, projection[2].x)));
        device = (projection * vec4f(position + lift * texel, 1.0)).xyz;
        if cascade == CASCADES || max(abs(device.x), abs(device.y)) < 1.0 - 4.0 * FILTER_REACH / side {
            break;
        }
        tile++;
    }
    return filter_shadow(sun_shadows, shadows.sun_tiles, tile, vec3f(device.xy, saturate(device.z + SUN_DEPTH_SLACK)));
}

fn lamp_visibility(index: u32, position: vec3f, lift: vec3f) -> f32 {
    let side = f32(textureDimensions(lamp_shadows).x / shadows.lamp_tiles.x);
    let surface_offset = position - lights[index].position;
    let offset = surface_offset + lift * (2.0 * max3(abs(surface_offset)) / (side * shadows.lamp_focal));
    let size = abs(offset);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    // The major axis first.
    let local = select(select(offset.zxy, offset.yzx, axis == 1u), offset, axis == 0u);
    let depth = shadows.lamp_near * (LAMP_DEPTH_SLACK / abs(local.x) - sqrt(lights[index].inverse_range_squared));
    let tile = (index - lighting.sun_count) * 6u + axis * 2u + u32(local.x < 0.0);
    return filter_shadow(lamp_shadows, shadows.lamp_tiles, tile, vec3f(local.yz * shadows.lamp_focal / abs(local.x), depth));
}

// The radiance that one light reflects off a surface. `flat_normal` is the geometry's, on the viewer's side.
fn shadowed_light(index: u32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    let arrival = light_arrival(index, position);
    if max3(arrival.irradiance) <= 0.0 {
        return vec3f(0.0);
    }
    let reflected = arrival.irradiance * reflectance(surface, to_eye, arrival.to_light);
    if max3(reflected) <= 0.0 {
        return vec3f(0.0);
    }
    let lift = flat_normal * (0.3 + FILTER_REACH * sqrt(saturate(1.0 - square(dot(flat_normal, arrival.to_light)))));
    @if(suns) if index < shadows.shadowed_suns {
        return reflected * sun_visibility(index, position, lift);
    }
    @if(lamps) if index - lighting.sun_count < shadows.shadowed_lamps {
        return reflected * lamp_visibility(index, position, lift);
    }
    return reflected;
}
