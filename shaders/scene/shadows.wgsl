// Shadowed punctual light.
//
// A lookup moves along the geometric normal, just far enough for the filter to clear the surface's own plane. It
// never moves towards the light, which is what lets light through thin walls.

import package::common::{
    brdf::{Surface, facing_reflectance},
    math::{max3, square},
    samplers::{linear_sampler, shadow_sampler},
};
import package::scene::{
    bsdf::lobes::{Bsdf, bsdf_value},
    lights::{Light, lamp_arrival, light_arrival, lighting, lights, sun_arrival},
};

const USUAL_CASCADES = 16u;
// As many as fill the largest uniform of WebGPU.
const MOST_CASCADES = 1024u;
@if(!many_cascades) const CASCADES = USUAL_CASCADES;
@if(many_cascades) const CASCADES = MOST_CASCADES;
// How far the filter reads from its centre, in texels.
@if(!traced) const FILTER_REACH = 2.0;
@if(traced) const FILTER_REACH = 1.4;
const LAMP_DEPTH_SLACK = 1.0002;
// A punctual light has no size, so its highlight on a mirror would fall between pixels.
const LEAST_LIT_ROUGHNESS = 0.045;

struct Shadows {
    sun_tiles: vec4f,
    lamp_tiles: vec4f,
    shadowed_suns: u32,
    shadowed_lamps: u32,
    tiles_per_sun: u32,
    // Two steps of the suns' depth.
    sun_slack: f32,
    lamp_near: f32,
    lamp_focal: f32,
}

var<uniform> shadows: Shadows;
var<uniform> cascades: array<mat4x4f, CASCADES>;
var sun_shadows: texture_depth_2d;
var lamp_shadows: texture_depth_2d;
// Of translucent casters: the depth of the first, and what all of them stop on the way to the solid one.
var sun_nearest: texture_depth_2d;
var lamp_nearest: texture_depth_2d;
var sun_stopped: texture_2d<f32>;
var lamp_stopped: texture_2d<f32>;

// What the surface being lit stops, if it is one of those casters.
var<private> stopped_by_self: vec3f;

// `tiles` holds a tile's share of the atlas's width and height, the number of columns, and a texel's share of a tile.
fn atlas_uv(tiles: vec4f, tile: u32, device: vec2f) -> vec2f {
    // GPUs have no instruction that divides integers.
    let place = f32(tile) + 0.5;
    let row = floor(place * tiles.x);
    return (vec2f(place - row * tiles.z, row + 0.5) + device * vec2f(0.5, -0.5)) * tiles.xy;
}

// The share of a tile's texels around `device.xy` that do not hide depth `device.z`.
fn filter_shadow(atlas: texture_depth_2d, tiles: vec4f, tile: u32, device: vec3f) -> f32 {
    let uv = atlas_uv(tiles, tile, device.xy);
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

// What passes the translucent casters. That is exact for solid surfaces, and for the first and the last of the casters.
fn tint_at(nearest: texture_depth_2d, stopped: texture_2d<f32>, tiles: vec4f, tile: u32, device: vec3f) -> vec3f {
    let passed = 1.0 - textureSampleLevel(stopped, linear_sampler, atlas_uv(tiles, tile, device.xy), 0.0).rgb;
    if all(passed == vec3f(1.0)) {
        return passed;
    }
    let behind_first = saturate(passed / max(1.0 - stopped_by_self, vec3f(1e-2)));
    return mix(behind_first, vec3f(1.0), filter_shadow(nearest, tiles, tile, device));
}

// `lift` is the lookup's offset in texels.
fn sun_visibility(sun: u32, position: vec3f, lift: vec3f) -> vec3f {
    var tile = sun * shadows.tiles_per_sun;
    let last = tile + shadows.tiles_per_sun - 1u;
    var device: vec3f;
    for (; ; tile++) {
        let projection = cascades[tile];
        let texel = 2.0 * shadows.sun_tiles.w / length(vec3f(projection[0].x, projection[1].x, projection[2].x));
        device = (projection * vec4f(position + lift * texel, 1.0)).xyz;
        if tile == last || max(abs(device.x), abs(device.y)) < 1.0 - 4.0 * FILTER_REACH * shadows.sun_tiles.w {
            break;
        }
    }
    // The stage's floor reaches beyond the widest map, which holds every caster.
    @if(has_floor) if max(abs(device.x), abs(device.y)) > 1.0 - 2.0 * FILTER_REACH * shadows.sun_tiles.w {
        return vec3f(1.0);
    }
    device.z = saturate(device.z + shadows.sun_slack);
    var visibility = vec3f(filter_shadow(sun_shadows, shadows.sun_tiles, tile, device));
    @if(tinted) visibility *= tint_at(sun_nearest, sun_stopped, shadows.sun_tiles, tile, device);
    return visibility;
}

fn lamp_visibility(light: Light, lamp: u32, position: vec3f, lift: vec3f) -> vec3f {
    let surface_offset = position - light.position;
    let offset =
        surface_offset + lift * (max3(abs(surface_offset)) * (2.0 * shadows.lamp_tiles.w / shadows.lamp_focal));
    let size = abs(offset);
    let on_x = size.x >= max(size.y, size.z);
    let on_y = size.y >= size.z;
    // The major axis first.
    let local = select(select(offset.zxy, offset.yzx, on_y), offset, on_x);
    let nearness = 1.0 / abs(local.x);
    let depth = shadows.lamp_near * (LAMP_DEPTH_SLACK * nearness - light.inverse_range);
    let tile = lamp * 6u + select(select(4u, 2u, on_y), 0u, on_x) + (bitcast<u32>(local.x) >> 31u);
    let device = vec3f(local.yz * (shadows.lamp_focal * nearness), depth);
    var visibility = vec3f(filter_shadow(lamp_shadows, shadows.lamp_tiles, tile, device));
    @if(tinted) visibility *= tint_at(lamp_nearest, lamp_stopped, shadows.lamp_tiles, tile, device);
    return visibility;
}

// A lookup's offset in texels. `flat_normal` is the geometry's, on the viewer's side.
fn lift_for(flat_normal: vec3f, to_light: vec3f) -> vec3f {
    return flat_normal * (0.3 + FILTER_REACH * sqrt(saturate(1.0 - square(dot(flat_normal, to_light)))));
}

// The share of a sun that a surface sees: all of it, if the sun has no shadow map.
fn sun_shadow(sun: u32, position: vec3f, flat_normal: vec3f, to_light: vec3f) -> vec3f {
    @if(suns) if sun < shadows.shadowed_suns {
        return sun_visibility(sun, position, lift_for(flat_normal, to_light));
    }
    return vec3f(1.0);
}

// The radiance that a sun reflects off a surface.
fn sun_light(sun: u32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    let arrival = sun_arrival(lights[sun]);
    if dot(surface.normal, arrival.to_light) <= 0.0 {
        return vec3f(0.0);
    }
    let visibility = sun_shadow(sun, position, flat_normal, arrival.to_light);
    return arrival.irradiance * facing_reflectance(surface, to_eye, arrival.to_light) * visibility;
}

// Whether a point is within a lamp's range and faces it: a cheap test that most lamps fail.
fn may_light(light: Light, position: vec3f, normal: vec3f) -> bool {
    let offset = light.position - position;
    return max(dot(offset, offset) * square(light.inverse_range) - 1.0, -dot(offset, normal)) < 0.0;
}

// As `sun_shadow`.
fn lamp_shadow(light: Light, lamp: u32, position: vec3f, flat_normal: vec3f, to_light: vec3f) -> vec3f {
    @if(!lamps) return vec3f(1.0);
    @if(lamps) {
        let visibility = lamp_visibility(light, lamp, position, lift_for(flat_normal, to_light));
        return select(vec3f(1.0), visibility, lamp < shadows.shadowed_lamps);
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

// The same for every lobe, from either side.
fn scattered_light(index: u32, bsdf: Bsdf, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    @if(!(layered || glass)) return shadowed_light(index, bsdf.base, position, flat_normal, to_eye);
    @if(layered || glass) {
        let arrival = light_arrival(index, position);
        let crosses = dot(flat_normal, arrival.to_light) < 0.0 && max3(bsdf.back + bsdf.glass) > 0.0;
        if max3(arrival.irradiance) <= 0.0 {
            return vec3f(0.0);
        }
        let light = arrival.irradiance * bsdf_value(bsdf, to_eye, arrival.to_light, crosses);
        let side = select(flat_normal, -flat_normal, crosses);
        if index < lighting.sun_count {
            return light * sun_shadow(index, position, side, arrival.to_light);
        }
        return light * lamp_shadow(lights[index], index - lighting.sun_count, position, side, arrival.to_light);
    }
}
