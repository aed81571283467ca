// The vertical half of the spatial filter, then temporal accumulation.

import package::common::{
    gbuffer::load_motion,
    math::{luminance, square, storable},
    packing::pack_rgb9e5,
    view::{direction_to_eye, is_sky, previous_position, view, view_position},
};
import package::gi::{
    moments::{Moments, clip_history, deviation_of, mean_of},
    screen::{
        blur::{BLUR_TILE, blur, load_blur_tile},
        chain::{cell_pixel, cell_point, chain, clamp_cell, load_guide},
        reproject::reproject,
        texels::{History, MATTE, MOST_AGE, MOST_BLUR, blur_share, pack_history},
    },
};

var new_history: texture_storage_2d<rgba32uint, write>;
var new_feedback: texture_storage_2d<rg32uint, write>;

// Frame n gets a weight of this over n + this - 1. Above 1 it forgets the first frames, which lack further bounces.
const FORGETTING = 2.0;
// Filtered light varies more from frame to frame than between neighbours. This share of the mean stands for the rest.
const LEAST_DEVIATION = 0.05;
// Where light is noisy a whole neighbourhood may miss its source, and clipping to that would lose its energy.
const NOISY_DEVIATION = 0.5;
// The least weight of a new frame on a mirror, and the roughness from which specular light blends as diffuse does.
const MIRROR_ALPHA = 0.3;
const SETTLED_ROUGHNESS = 0.3;
// A reflection's history is kept until the direction to the eye has turned by about this share of its lobe.
const LOBE_SHARE = 0.3;

// The filter widens while a new frame differs from a settled history by more than this share, and else narrows.
const TOLERATED_NOISE = 0.18;
// Any older, and the wide filter that follows a change of light would hold back a tenth of that change.
const SETTLED_AGE = 8.0;

// One step a frame towards the least blur that keeps the noise tolerable. Young history tolerates less.
fn next_blur(blur: u32, history: History, fresh: vec3f) -> u32 {
    let settled = luminance(history.diffuse);
    let noisy = abs(luminance(fresh) - settled) > TOLERATED_NOISE * saturate(history.age / SETTLED_AGE) * settled;
    return select(max(blur, 1u) - 1u, min(blur + 1u, MOST_BLUR), noisy);
}

// Returns the light and its age. History that the clip had to move is out of date, and loses age.
fn blend(history: vec3f, age: f32, moments: Moments, least_alpha: f32, blur: u32) -> vec4f {
    let mean = mean_of(moments);
    let unseen_deviation = mix(LEAST_DEVIATION * mean, NOISY_DEVIATION * max(mean, history), square(blur_share(blur)));
    let clipped = clip_history(history, mean, deviation_of(moments) + unseen_deviation, chain.clamp_gamma);
    let moved = luminance(abs(clipped - history)) / (luminance(max(clipped, history)) + 1e-20);
    let kept_age = age / (1.0 + moved * age);
    let young_alpha = select(FORGETTING / (kept_age + FORGETTING), 0.0, kept_age > MOST_AGE - 1.0);
    return vec4f(storable(mix(clipped, mean, max(young_alpha, least_alpha))), kept_age + 1.0);
}

// A reflection does not move with its surface, so it needs a shorter history while the camera moves.
fn specular_alpha(position: vec3f, roughness: f32) -> f32 {
    let to_eye = (view.previous_from_view * vec4f(direction_to_eye(position), 0.0)).xyz;
    let turn = distance(to_eye, direction_to_eye(previous_position(position)));
    let moving = turn / (turn + LOBE_SHARE * square(roughness) + abs(view.rays.y));
    return max(mix(MIRROR_ALPHA, 0.0, saturate(roughness / SETTLED_ROUGHNESS)), max(moving, chain.diffuse_alpha));
}

@compute @workgroup_size(BLUR_TILE, BLUR_TILE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let cell = clamp_cell(vec2i(id.xy));
    let guide = load_guide(cell);
    let position = view_position(cell_point(cell), guide.depth);
    // Most cells stand for their first pixel, whose motion can be fetched without waiting for the guide.
    var motion = load_motion(cell_pixel(cell, vec2u(0u)), position);
    load_blur_tile(tile.xy, thread);
    if any(id.xy >= chain.size) {
        return;
    }
    if any(guide.corner != vec2u(0u)) {
        motion = load_motion(cell_pixel(cell, guide.corner), position);
    }
    let blurred = blur(cell, guide, local.xy);
    var history = reproject(cell, position, guide.normal, motion);
    let fresh = mean_of(blurred.diffuse);
    let depth_and_blur = (bitcast<u32>(guide.depth) & ~MOST_BLUR) | next_blur(guide.blur, history, fresh);
    textureStore(new_feedback, cell, vec4u(depth_and_blur, pack_rgb9e5(fresh), 0u, 0u));

    let diffuse = blend(history.diffuse, history.age, blurred.diffuse, chain.diffuse_alpha, guide.blur);
    if blurred.specular.weight > 1e-3 {
        history.specular = blend(history.specular, history.age, blurred.specular, specular_alpha(position, guide.roughness), guide.blur).rgb;
    } else if guide.roughness == MATTE || history.age == 0.0 {
        history.specular = diffuse.rgb;
    }
    history.diffuse = diffuse.rgb;
    history.age = select(diffuse.a, 0.0, is_sky(guide.depth));
    textureStore(new_history, cell, pack_history(history));
}
