// The vertical half of the spatial filter, then temporal accumulation.

import package::common::{
    gbuffer::load_motion,
    math::{luminance, square, storable},
    packing::pack_rgb9e5,
    view::{direction_to_eye, is_sky, previous_position, view},
};
import package::gi::{
    moments::{Moments, clip_history, deviation_of, mean_of},
    screen::{
        blur::{BLUR_TILE, Blurred, blur, load_blur_tile},
        chain::{cell_pixel, chain, load_guide},
        reproject::reproject,
        texels::{History, MATTE, pack_history},
    },
};

var new_history: texture_storage_2d<rgba32uint, write>;
var new_feedback: texture_storage_2d<r32uint, write>;

// Frame n gets a weight of this over n + this - 1. Above 1 it forgets the first frames, which lack further bounces.
const FORGETTING = 3.0;
// Filtered light varies more from frame to frame than between neighbours. This share of the mean stands for the rest.
const LEAST_DEVIATION = 0.05;
// The least weight of a new frame on a mirror, and the roughness from which specular light blends as diffuse does.
const MIRROR_ALPHA = 0.3;
const SETTLED_ROUGHNESS = 0.3;
// A reflection's history is kept until the direction to the eye has turned by about this share of its lobe.
const LOBE_SHARE = 0.3;

// Returns the light and its age. History that the clip had to move is out of date, and loses age.
fn blend(history: vec3f, age: f32, moments: Moments, least_alpha: f32) -> vec4f {
    let mean = mean_of(moments);
    let clipped = clip_history(history, mean, deviation_of(moments) + LEAST_DEVIATION * mean, chain.clamp_gamma);
    let moved = luminance(abs(clipped - history)) / (luminance(max(clipped, history)) + 1e-20);
    let kept_age = age / (1.0 + moved * age);
    return vec4f(storable(mix(clipped, mean, max(FORGETTING / (kept_age + FORGETTING), least_alpha))), kept_age + 1.0);
}

// A reflection does not move with its surface, so it needs a shorter history while the camera moves.
fn specular_alpha(blurred: Blurred) -> f32 {
    let to_eye = (view.previous_from_view * vec4f(direction_to_eye(blurred.position), 0.0)).xyz;
    let turn = distance(to_eye, direction_to_eye(previous_position(blurred.position)));
    let moving = turn / (turn + LOBE_SHARE * square(blurred.roughness) + abs(view.rays.y));
    return max(mix(MIRROR_ALPHA, 0.0, saturate(blurred.roughness / SETTLED_ROUGHNESS)), max(moving, chain.diffuse_alpha));
}

@compute @workgroup_size(BLUR_TILE, BLUR_TILE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    load_blur_tile(tile.xy, thread);
    if any(id.xy >= chain.size) {
        return;
    }
    let cell = vec2i(id.xy);
    let blurred = blur(local.xy);
    var history = History(-blurred.position.z, 0.0, vec3f(0.0, 0.0, 1.0), vec3f(0.0), vec3f(0.0));
    if !is_sky(history.depth) {
        let motion = load_motion(cell_pixel(cell, load_guide(cell).corner), blurred.position);
        history = reproject(cell, blurred.position, blurred.normal, motion);
        let diffuse = blend(history.diffuse, history.age, blurred.diffuse, chain.diffuse_alpha);
        if blurred.specular.weight > 1e-3 {
            history.specular = blend(history.specular, history.age, blurred.specular, specular_alpha(blurred)).rgb;
        } else if blurred.roughness == MATTE || history.age == 0.0 {
            history.specular = diffuse.rgb;
        }
        history.diffuse = diffuse.rgb;
        history.age = diffuse.a;
    }
    textureStore(new_history, cell, pack_history(history));
    textureStore(new_feedback, cell, vec4u(pack_rgb9e5(mean_of(blurred.diffuse))));
}
