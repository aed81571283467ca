// Reads the GBuffer once, and writes the guide, every level of the pyramid, and each cell's past.

import package::common::{
    brdf::{Surface, has_specular},
    gbuffer::{gbuffer_texel, load_depth, load_motion, load_surface},
    math::{max3, storable},
    packing::{pack_rgb9e5, unpack_rgb9e5},
    view::{
        SKY, camera_motion, direction_to_eye, is_sky, pixel_size, previous_position, view, view_height, view_position,
    },
};
import package::gi::{
    combine::load_direct,
    screen::{
        chain::{LEVELS, cell_pixel, cell_width, chain, clamp_cell, guide_position},
        pyramid::PYRAMID_TILE,
        quarters::{MIRROR_ROUGHNESS, quarter_in_turn},
        reproject::reproject,
        response::blur_for,
        texels::{Guide, MATTE, pack_guide, pack_history, pack_surfel, pack_trend},
        unseen::unseen_radiance,
    },
};
@if(host_decoder) import package::host::decoder::host_surface;

// Last frame's diffuse light before accumulation. It passes a bounce on every frame, where history would take many.
var feedback: texture_2d<u32>;
@if(!float_emission) var emission: texture_2d<u32>;
@if(float_emission) var emission: texture_2d<f32>;
var new_guide: texture_storage_2d<rg32uint, write>;
var new_pyramid: texture_storage_2d<rg32uint, write>;
var new_past_history: texture_storage_2d<rgba32uint, write>;
var new_past_trend: texture_storage_2d<rgba32uint, write>;

// Two points are on one surface while their depths differ by less than this many times their distance on the screen.
const MOST_SLOPE = 10.0;
// Last frame's light is taken while the depth is within this share of the view's height.
const FEEDBACK_TOLERANCE = 0.1;
// About the share of its reflectance that a specular lobe returns.
const SPECULAR_BOUNCE = 0.8;
// A surface with less diffuse reflectance than this may be a metal.
const METAL_ALBEDO = 0.02;
// A cell glows if this share of its light is emission.
const GLOWING_SHARE = 0.3;

// The tile's part of each level, row by row, one level after another.
const TILE_CELLS = PYRAMID_TILE * PYRAMID_TILE;
const TILE_TEXELS = (4u * TILE_CELLS - 1u) / 3u;
// Radiance, and the bits of a surfel.
var<workgroup> tile_texels: array<vec4u, TILE_TEXELS>;

fn corner_of(index: u32) -> vec2u {
    return vec2u(index & 1u, index >> 1u);
}

fn same_surface(depths: vec4f, depth: f32, pixels: f32) -> vec4f {
    return step(abs(depths - depth), vec4f(MOST_SLOPE * pixels * pixel_size(depth)));
}

// A cell that holds a silhouette takes its nearest or its farthest pixel, in a checkerboard, so that both sides of the
// silhouette, and things one pixel wide, have cells.
fn choose_pixel(cell: vec2i, depths: vec4f) -> u32 {
    let ranked = select(-depths * step(depths, vec4f(0.5 * SKY)), depths, ((cell.x ^ cell.y) & 1) == 0);
    let best = min(min(ranked.x, ranked.y), min(ranked.z, ranked.w));
    let index = select(select(select(3u, 2u, ranked.z == best), 1u, ranked.y == best), 0u, ranked.x == best);
    return select(index, 0u, !is_sky(depths.x) && all(same_surface(depths, depths.x, 1.0) > vec4f(0.0)));
}

fn load_emission(pixel: vec2i) -> vec3f {
    let texel = gbuffer_texel(pixel);
    @if(host_decoder) return storable(host_surface(texel).emission);
    @if(!host_decoder && float_emission) return storable(textureLoad(emission, texel, 0).rgb);
    @if(!host_decoder && !float_emission) return unpack_rgb9e5(textureLoad(emission, texel, 0).x);
}

fn surface_at(pixel: vec2i) -> Surface {
    return load_surface(pixel, direction_to_eye(view_position(vec2f(pixel) + 0.5, 1.0)));
}

// Only the camera's motion is followed: a bounce from the wrong part of a moving object does no visible harm.
fn last_diffuse(pixel: vec2i, position: vec3f) -> vec3f {
    let point = vec2f(pixel) + 0.5;
    let was = point + camera_motion(point, position);
    let texel = textureLoad(feedback, clamp_cell(vec2i(was / cell_width() + 0.25)), 0);
    if texel.x == 0u
        || abs(bitcast<f32>(texel.x) + previous_position(position).z) > FEEDBACK_TOLERANCE * view_height(-position.z) {
        return unseen_radiance();
    }
    return unpack_rgb9e5(texel.y) * view.history_exposure;
}

// Where a level starts in `tile_texels`.
fn level_start(level: u32) -> u32 {
    return (4u * TILE_CELLS - ((4u * TILE_CELLS) >> (2u * level))) / 3u;
}

fn texel_in_tile(level: u32, index: u32) -> vec2u {
    return vec2u(index & ((PYRAMID_TILE >> level) - 1u), index >> (LEVELS - 1u - level));
}

fn build_level(level: u32, thread: u32) {
    workgroupBarrier();
    let finer_side = PYRAMID_TILE >> (level - 1u);
    if thread < (TILE_CELLS >> (2u * level)) {
        let texel = texel_in_tile(level, thread);
        let first = level_start(level - 1u) + 2u * (texel.y * finer_side + texel.x);
        let children = array(
            tile_texels[first],
            tile_texels[first + 1u],
            tile_texels[first + finer_side],
            tile_texels[first + finer_side + 1u],
        );
        let surfels = vec4u(children[0].w, children[1].w, children[2].w, children[3].w);
        let picked = (chain.pick >> vec2u(level - 1u)) & vec2u(1u);
        let kept = select(
            select(surfels.x, surfels.y, picked.x == 1u), select(surfels.z, surfels.w, picked.x == 1u), picked.y == 1u,
        );
        let weights = same_surface(bitcast<vec4f>(surfels), bitcast<f32>(kept), cell_width() * f32(1u << (level - 1u)));
        let all_four = mat4x3f(
            bitcast<vec3f>(children[0].xyz),
            bitcast<vec3f>(children[1].xyz),
            bitcast<vec3f>(children[2].xyz),
            bitcast<vec3f>(children[3].xyz),
        );
        tile_texels[level_start(level) + thread] =
            vec4u(bitcast<vec3u>(all_four * weights / dot(weights, vec4f(1.0))), kept);
    }
}

fn store_texel(tile: vec2u, level: u32, index: u32, texel: vec4u) {
    let place = chain.level_corners[level].xy + tile * (PYRAMID_TILE >> level) + texel_in_tile(level, index);
    textureStore(new_pyramid, place, vec4u(texel.w, pack_rgb9e5(bitcast<vec3f>(texel.xyz)), 0u, 0u));
}

// Few threads work here while the whole workgroup waits, so the levels are written out as constants, and all are
// packed and stored in one last step.
fn build_levels(tile: vec2u, thread: u32) {
    const_assert LEVELS == 5u;
    build_level(1u, thread);
    build_level(2u, thread);
    build_level(3u, thread);
    build_level(4u, thread);
    workgroupBarrier();
    let slot = TILE_CELLS + thread;
    if slot < TILE_TEXELS {
        let level = 1u + u32(slot >= level_start(2u)) + u32(slot >= level_start(3u)) + u32(slot >= level_start(4u));
        store_texel(tile, level, slot - level_start(level), tile_texels[slot]);
    }
}

// `is_whole` if all of the cell shows one surface.
fn store_cell(cell: vec2i, chosen: Guide, is_whole: bool) {
    var guide = chosen;
    if is_whole && guide.roughness < MIRROR_ROUGHNESS {
        guide.corner = corner_of(quarter_in_turn());
        guide.depth = load_depth(cell_pixel(cell, guide.corner));
        guide.normal = surface_at(cell_pixel(cell, guide.corner)).normal;
    }
    let position = guide_position(cell, guide);
    let past = reproject(cell, position, guide.normal, load_motion(cell_pixel(cell, guide.corner), position));
    guide.blur = blur_for(past.history.age, past.trend);
    textureStore(new_guide, cell, pack_guide(guide));
    textureStore(new_past_history, cell, pack_history(past.history));
    textureStore(new_past_trend, cell, pack_trend(past.trend));
}

@compute @workgroup_size(PYRAMID_TILE, PYRAMID_TILE)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    // From the bottom up, to start on what the lighting pass left in the GPU's cache.
    let tile = vec2u(group.x, groups.y - 1u - group.y);
    let id = tile * PYRAMID_TILE + local.xy;
    let cell = clamp_cell(vec2i(id));
    var depths: vec4f;
    var colors: mat4x3f;
    var emitted = vec4f(0.0);
    for (var index = 0u; index < 4u; index++) {
        depths[index] = load_depth(cell_pixel(cell, corner_of(index)));
        colors[index] = load_direct(cell_pixel(cell, corner_of(index)));
        @if(glows || host_decoder) emitted[index] = max3(load_emission(cell_pixel(cell, corner_of(index))));
    }
    // Most cells take their first pixel, whose surface can be fetched without waiting for the depths.
    var surface = surface_at(cell_pixel(cell, vec2u(0u)));
    let chosen = choose_pixel(cell, depths);
    let depth =
        select(select(depths.x, depths.y, chosen == 1u), select(depths.z, depths.w, chosen == 3u), chosen >= 2u);
    let pixel = cell_pixel(cell, corner_of(chosen));
    let position = view_position(vec2f(pixel) + 0.5, depth);
    let last = last_diffuse(pixel, position);
    if chosen != 0u {
        surface = surface_at(pixel);
    }

    let weights = same_surface(depths, depth, cell_width());
    // A rough dielectric reflects little by its specular lobe, and leaving that texture unread saves bandwidth.
    var reflectance = surface.albedo;
    var roughness = MATTE;
    if surface.roughness <= chain.max_roughness || max3(surface.albedo) < METAL_ALBEDO {
        let again = surface_at(pixel);
        reflectance += SPECULAR_BOUNCE * again.f0;
        roughness = select(
            MATTE, min(surface.roughness, 0.98), has_specular(again) && surface.roughness <= chain.max_roughness,
        );
    }
    let bounced = saturate(reflectance) * last * chain.bounces;
    let radiance = storable(colors * weights / dot(weights, vec4f(1.0)) + bounced) * chain.lit * f32(!is_sky(depth));

    let glows = dot(emitted, weights) > GLOWING_SHARE * max3(radiance) * dot(weights, vec4f(1.0));
    let texel = vec4u(bitcast<vec3u>(radiance), pack_surfel(depth, surface.normal, glows));
    tile_texels[thread] = texel;
    store_texel(tile, 0u, thread, texel);
    build_levels(tile, thread);
    if all(id < chain.size) {
        store_cell(cell, Guide(depth, corner_of(chosen), surface.normal, roughness, 0u), all(weights > vec4f(0.0)));
    }
}
