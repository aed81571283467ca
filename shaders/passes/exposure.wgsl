// Automatic exposure, from the geometric mean of the luminance of the geometry in view.
//
// That alone would make a white model grey, and a black one too. So where a model stands under an open sky, the sky
// around it counts as a grey card in the same light.

import package::common::{math::luminance, reduce::{REDUCE_THREADS, workgroup_sum}, view::view};

struct Params {
    automatic: u32,
    gain: f32,
    frames: u32,
    open_air: f32,
    grey_card: f32,
    // The exposure stays as it is once it has metered this many frames.
    most_metered: u32,
    // Unless 0, these stops take the place of the metered ones.
    is_given: u32,
    given_stops: f32,
}

struct Metered {
    // From pre-exposed to exposed colour.
    scale: f32,
    // The exposure of radiance, in stops, as the eye has adapted so far.
    stops: f32,
    frames: f32,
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
// A sky that is no main light, or that shows only through windows, counts where there is next to nothing else.
const LEAST_SKY_WEIGHT = 0.002;
const OPEN_SKY_WEIGHT = 3.0;
// The shares of the picture at which the sky begins to count, and counts in full.
const SKY_COVER = vec2f(0.1, 0.5);
// A bright sky is metered at this share of its luminance, and so shows brighter than mid grey.
const SKY_DISCOUNT = 0.4;
// The share of the way that the exposure goes each frame. The first frames adapt at once, while the GI settles.
const ADAPTATION = 0.06;
const SETTLING_FRAMES = 12.0;
const MOST_LIT_ALPHA = 1.02;

@compute @workgroup_size(REDUCE_THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    // Luminance, and the shares of geometry and of sky. What is unlit is neither.
    var samples: array<vec3f, SAMPLES_PER_THREAD>;
    var sum = vec4f(0.0);
    for (var index = 0u; index < SAMPLES_PER_THREAD; index++) {
        let cell = index * REDUCE_THREADS + thread;
        let pixel = (vec2u(cell % GRID, cell / GRID) * 2u + 1u) * textureDimensions(scene_color) / (2u * GRID);
        let color = textureLoad(scene_color, pixel, 0);
        let seen = luminance(color.rgb);
        let solid = saturate(color.a);
        let sample = mix(max(seen * SKY_DISCOUNT, params.grey_card * view.pre_exposure), seen, solid);
        let shares = vec2f(solid, 1.0 - solid) * f32(color.a >= 0.0 && color.a < MOST_LIT_ALPHA);
        samples[index] = vec3f(sample, shares);
        sum += vec4f(vec2f(sample, 1.0) * shares.x, vec2f(sample, 1.0) * shares.y);
    }
    let sums = workgroup_sum(thread, sum);
    let sky_weight = mix(
        LEAST_SKY_WEIGHT,
        OPEN_SKY_WEIGHT,
        params.open_air * smoothstep(SKY_COVER.x, SKY_COVER.y, sums.w / f32(GRID * GRID)),
    );
    let total = sums.xy + sums.zw * sky_weight + vec2f(0.0, 1e-9);
    let mean = total.x / total.y;
    var log_sum = 0.0;
    for (var index = 0u; index < SAMPLES_PER_THREAD; index++) {
        log_sum +=
            log2(samples[index].x + SHADOW_FLOOR * mean + 1e-20) * dot(vec2f(1.0, sky_weight), samples[index].yz);
    }
    let log_mean = workgroup_sum(thread, vec4f(log_sum)).x / total.y;

    if thread == 0u {
        let wanted = log2(KEY * view.pre_exposure) - log_mean;
        if mean > 1e-7 && metered.frames < f32(params.most_metered) {
            metered.frames += 1.0;
            metered.stops =
                mix(metered.stops, wanted, clamp(2.0 - f32(params.frames) / SETTLING_FRAMES, ADAPTATION, 1.0));
        }
        metered.stops = select(metered.stops, params.given_stops, params.is_given != 0u);
        metered.scale = exp2(metered.stops * f32(params.automatic)) * params.gain / view.pre_exposure;
    }
}
