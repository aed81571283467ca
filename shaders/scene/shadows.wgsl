// Shadowed punctual light.
//
// A lookup moves along the geometric normal, just far enough for the filter to clear the surface's own plane. It
// never moves towards the light, which is what lets light through thin walls.

import package::common::{brdf::{Surface, facing_reflectance}, math::{max3, square}, samplers::shadow_sampler};
import package::scene::lights::{Light, lamp_arrival, lighting, lights, sun_arrival};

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
    sun_tiles: vec4f,
    lamp_tiles: vec4f,
    shadowed_suns: u32,
    shadowed_lamps: u32,
    lamp_near: f32,
    lamp_focal: f32,
}

var<uniform> shadows: Shadows;
var sun_shadows: texture_depth_2d;
var lamp_shadows: texture_depth_2d;

// The share of a tile's texels around `device.xy` that do not hide depth `device.z`. `tiles` holds a tile's share of
// the atlas's width and height, the number of columns, and a texel's share of a tile.
fn filter_shadow(atlas: texture_depth_2d, tiles: vec4f, tile: u32, device: vec3f) -> f32 {
    // GPUs have no instruction that divides integers.
    let place = f32(tile) + 0.5;
    let row = floor(place * tiles.x);
    let uv = (vec2f(place - row * tiles.z, row + 0.5) + device.xy * vec2f(0.5, -0.5)) * tiles.xy;
    @if(traced) return textureSampleCompareLevel(atlas, shadow_sampler, uv, device.z);
    @if(!traced) {
        let half_texel = 0.5 * tiles.w * tiles.xy;
        let turned = vec2f(half_texel.x, -half_texel.y);
        return 0.25 * (textureSampleCompareLevel(atlas, shadow_sampler, uv + half_texel, device.z)
            + textureSampleCompareLevel(atlas, shadow_sampler, uv - half_texel, device.z)
            + textureSampleCompareLevel(atlas, shadow_sampler, uv + turned, device.z)
            + textureSampleCompareLevel(atlas, shadow_sampler, uv - turned, device.z));
    }
}

// `lift` is the lookup's offset in texels.
fn sun_visibility(sun: u32, position: vec3f, lift: vec3f) -> f32 {
    var tile = sun * CASCADES;
    var device: vec3f;
    for (var cascade = 1u; ; cascade++) {
        let projection = shadows.cascades[tile];
        let texel = 2.0 * shadows.sun_tiles.w / length(vec3f(projection[0].x, projection[1].x, projection[2].x));
        device = (projection * vec4f(position + lift * texel, 1.0)).xyz;
        if cascade == CASCADES || max(abs(device.x), abs(device.y)) < 1.0 - 4.0 * FILTER_REACH * shadows.sun_tiles.w {
            break;
        }
        tile++;
    }
    return filter_shadow(sun_shadows, shadows.sun_tiles, tile, vec3f(device.xy, saturate(device.z + SUN_DEPTH_SLACK)));
}

fn lamp_visibility(light: Light, lamp: u32, position: vec3f, lift: vec3f) -> f32 {
    let surface_offset = position - light.position;
    let offset = surface_offset + lift * (max3(abs(surface_offset)) * (2.0 * shadows.lamp_tiles.w / shadows.lamp_focal));
    let size = abs(offset);
    let on_x = size.x >= max(size.y, size.z);
    let on_y = size.y >= size.z;
    // The major axis first.
    let local = select(select(offset.zxy, offset.yzx, on_y), offset, on_x);
    let nearness = 1.0 / abs(local.x);
    let depth = shadows.lamp_near * (LAMP_DEPTH_SLACK * nearness - light.inverse_range);
    let tile = lamp * 6u + select(select(4u, 2u, on_y), 0u, on_x) + (bitcast<u32>(local.x) >> 31u);
    return filter_shadow(lamp_shadows, shadows.lamp_tiles, tile, vec3f(local.yz * (shadows.lamp_focal * nearness), depth));
}

// A lookup's offset in texels. `flat_normal` is the geometry's, on the viewer's side.
fn lift_for(flat_normal: vec3f, to_light: vec3f) -> vec3f {
    return flat_normal * (0.3 + FILTER_REACH * sqrt(saturate(1.0 - square(dot(flat_normal, to_light)))));
}

// The radiance that a sun reflects off a surface.
fn sun_light(sun: u32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    let arrival = sun_arrival(lights[sun]);
    if dot(surface.normal, arrival.to_light) <= 0.0 {
        return vec3f(0.0);
    }
    var visibility = 1.0;
    @if(suns) if sun < shadows.shadowed_suns {
        visibility = sun_visibility(sun, position, lift_for(flat_normal, arrival.to_light));
    }
    return arrival.irradiance * facing_reflectance(surface, to_eye, arrival.to_light) * visibility;
}

// Whether a point is within a lamp's range and faces it: a cheap test that most lamps fail.
fn may_light(light: Light, position: vec3f, normal: vec3f) -> bool {
    let offset = light.position - position;
    return max(dot(offset, offset) * square(light.inverse_range) - 1.0, -dot(offset, normal)) < 0.0;
}

// The share of a lamp that a surface sees: all of it, if the lamp has no shadow map.
fn lamp_shadow(light: Light, lamp: u32, position: vec3f, flat_normal: vec3f, to_light: vec3f) -> f32 {
    @if(!lamps) return 1.0;
    @if(lamps) {
        let visibility = lamp_visibility(light, lamp, position, lift_for(flat_normal, to_light));
        return select(1.0, visibility, lamp < shadows.shadowed_lamps);
    }
}

// The radiance from a lamp that passed that test. `lamp` counts from the first light that is no sun.
fn lamp_light(light: Light, lamp: u32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    let arrival = lamp_arrival(light, position);
    if max3(arrival.irradiance) <= 0.0 {
        return vec3f(0.0);
    }
    // With no branch from here on, the BRDF is worked out while the shadow map's texels are on their way.
    let visibility = lamp_shadow(light, lamp, position, flat_normal, arrival.to_light);
    return arrival.irradiance * facing_reflectance(surface, to_eye, arrival.to_light) * visibility;
}

// The radiance that any one light reflects off a surface.
fn shadowed_light(index: u32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    if index < lighting.sun_count {
        return sun_light(index, surface, position, flat_normal, to_eye);
    }
    if !may_light(lights[index], position, surface.normal) {
        return vec3f(0.0);
    }
    return lamp_light(lights[index], index - lighting.sun_count, surface, position, flat_normal, to_eye);
}
