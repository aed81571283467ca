// Automatic exposure, from the geometric mean of the luminance of the geometry in view.

import package::common::{math::luminance, reduce::{REDUCE_THREADS, workgroup_sum}, view::view};

struct Params {
    automatic: u32,
    gain: f32,
    frames: u32,
}

struct Metered {
    // From pre-exposed to exposed colour.
    scale: f32,
    // The exposure of radiance, in stops, as the eye has adapted so far.
    stops: f32,
}

var<uniform> params: Params;
var scene_color: texture_2d<f32>;
var<storage, read_write> metered: Metered;

const GRID = 64u;
const SAMPLES_PER_THREAD = GRID * GRID / REDUCE_THREADS;
// What the mean is exposed to.
const KEY = 0.2;
// This share of the arithmetic mean is added to each sample, so that black shadows do not blow out all else.
const SHADOW_FLOOR = 0.1;
// The sky counts only where there is next to nothing else.
const SKY_WEIGHT = 0.002;
// The share of the way that the exposure goes each frame. The first frames adapt at once, while the GI settles.
const ADAPTATION = 0.06;
const SETTLING_FRAMES = 8.0;

@compute @workgroup_size(REDUCE_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    var samples: array<vec2f, SAMPLES_PER_THREAD>;
    var sum = vec2f(0.0);
    for (var index = 0u; index < SAMPLES_PER_THREAD; index++) {
        let cell = index * REDUCE_THREADS + thread;
        let pixel = (vec2u(cell % GRID, cell / GRID) * 2u + 1u) * textureDimensions(scene_color) / (2u * GRID);
        let color = textureLoad(scene_color, pixel, 0);
        samples[index] = vec2f(luminance(color.rgb), max(color.a, SKY_WEIGHT));
        sum += vec2f(samples[index].x, 1.0) * samples[index].y;
    }
    let total = workgroup_sum(thread, vec4f(sum, 0.0, 0.0));
    let mean = total.x / total.y;
    var log_sum = 0.0;
    for (var index = 0u; index < SAMPLES_PER_THREAD; index++) {
        log_sum += log2(samples[index].x + SHADOW_FLOOR * mean + 1e-20) * samples[index].y;
    }
    let log_mean = workgroup_sum(thread, vec4f(log_sum)).x / total.y;

    if thread == 0u {
        let wanted = log2(KEY * view.pre_exposure) - log_mean;
        if mean > 1e-7 {
            metered.stops = mix(metered.stops, wanted, clamp(SETTLING_FRAMES / f32(params.frames + 1u), ADAPTATION, 1.0));
        }
        metered.scale = exp2(metered.stops * f32(params.automatic)) * params.gain / view.pre_exposure;
    }
}
