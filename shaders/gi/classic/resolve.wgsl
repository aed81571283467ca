// The vertical half of the filter (or all of it), temporal accumulation, and the composite.

import package::common::{
    gbuffer::{load_depth, load_surface},
    math::{MAX_HALF, storable},
    packing::round_to_half,
    samplers::linear_sampler,
    view::{camera_motion, direction_to_eye, is_in_view, is_sky, previous_position, view, view_position},
};
import package::gi::{
    classic::bilateral::{MIRROR_ROUGHNESS, RADIUS, bilateral},
    combine::{Reflected, load_base, reflected_indirect, store_combined},
    moments::{Moments, clip_history, deviation_of, mean_of},
};

struct Params {
    diffuse_alpha: f32,
    clamp_gamma: f32,
}

var<uniform> params: Params;
// Light, with view depth in alpha.
var previous_diffuse: texture_2d<f32>;
var previous_specular: texture_2d<f32>;
var accumulated_diffuse: texture_storage_2d<rgba16float, write>;
var accumulated_specular: texture_storage_2d<rgba16float, write>;

const DEPTH_TOLERANCE = 0.1;
const ROUGH_SPECULAR_ALPHA = 0.05;

@if(square_filter) const FILTER_RADIUS = vec2i(RADIUS, RADIUS);
@if(separable_filter) const FILTER_RADIUS = vec2i(0, RADIUS);
@if(!square_filter && !separable_filter) const FILTER_RADIUS = vec2i(0, 0);

// `was` is the surface's pixel coordinates and depth in the last frame.
fn accumulate(previous: texture_2d<f32>, was: vec3f, moments: Moments, alpha: f32) -> vec3f {
    let history = textureSampleLevel(previous, linear_sampler, was.xy / vec2f(view.size), 0.0);
    let known = is_in_view(was.xy) && was.z > 0.0 && abs(history.a - was.z) < DEPTH_TOLERANCE * was.z;
    let mean = mean_of(moments);
    let clipped = clip_history(history.rgb * view.history_exposure, mean, deviation_of(moments), params.clamp_gamma);
    return round_to_half(storable(select(mean, mix(clipped, mean, alpha), known)));
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let base = load_base(pixel);
    let depth = load_depth(pixel);
    var diffuse = vec3f(0.0);
    var specular = vec3f(0.0);
    var indirect: Reflected;
    if !is_sky(depth) {
        let centre = vec2f(pixel) + 0.5;
        let position = view_position(centre, depth);
        let to_eye = direction_to_eye(position);
        let surface = load_surface(pixel, to_eye);
        let filtered = bilateral(pixel, FILTER_RADIUS);
        let was = vec3f(centre + camera_motion(centre, position), -previous_position(position).z);
        let specular_alpha = mix(1.0, ROUGH_SPECULAR_ALPHA, saturate(surface.roughness / MIRROR_ROUGHNESS));
        diffuse = accumulate(previous_diffuse, was, filtered.diffuse, params.diffuse_alpha);
        specular = accumulate(previous_specular, was, filtered.specular, specular_alpha);
        indirect = reflected_indirect(surface, to_eye, diffuse, specular);
    }
    textureStore(accumulated_diffuse, pixel, vec4f(diffuse, min(depth, MAX_HALF)));
    textureStore(accumulated_specular, pixel, vec4f(specular, min(depth, MAX_HALF)));
    store_combined(pixel, base, indirect);
}
