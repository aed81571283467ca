// Temporal anti-aliasing and upscaling. Samples are averaged as they are, without weighting by brightness, so that a
// still picture converges to the box-filtered radiance that a path tracer gives.

import package::common::{
    gbuffer::{load_depth, load_motion},
    math::storable,
    packing::round_to_half,
    samplers::linear_sampler,
    view::{camera_motion, is_sky, turn_to_view, turn_to_world, view, view_position},
};
import package::gi::moments::{Moments, clip_history, deviation_of, mean_of, with_sample};

struct Params {
    // How many frames the history holds.
    frames: u32,
    // The cosine and sine of the angle by which the sky has turned about +Y since the last frame.
    sky_turned: vec2f,
}

var<uniform> params: Params;
var current: texture_2d<f32>;
var previous: texture_2d<f32>;
var resolved: texture_storage_2d<rgba16float, write>;

// The least weight of a new frame at rest, and in motion, where each resampling blurs the history.
const RESTING_WEIGHT = 1.0 / 16.0;
const MOVING_WEIGHT = 1.0 / 6.0;
// The speed, in pixels a frame, from which a pixel counts as moving.
const MOVING_SPEED = 0.25;
// The mean of history around a pixel stays within this many deviations of the present mean. A texture's contrast would
// otherwise leave room for a change of light to lag.
const MEAN_DEVIATIONS = 0.4;
// It is brought there by at most this factor a frame, so that a spark which jitter hits or misses does not flicker.
const MOST_GAIN = 1.15;

fn tap(point: vec2f, size: vec2f) -> vec4f {
    return textureSampleLevel(previous, linear_sampler, point / size, 0.0);
}

// Catmull-Rom in five bilinear taps, leaving out the corners (Jimenez 2016).
fn sample_history(point: vec2f, size: vec2f) -> vec4f {
    let centre = floor(point - 0.5) + 0.5;
    let t = point - centre;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let inner = 1.0 - before - after;
    let middle = centre + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let across = vec2f(before.x, after.x) * inner.y;
    let down = vec2f(before.y, after.y) * inner.x;
    let sum = tap(middle, size) * inner.x * inner.y
        + tap(vec2f(centre.x - 1.0, middle.y), size) * across.x + tap(vec2f(centre.x + 2.0, middle.y), size) * across.y
        + tap(vec2f(middle.x, centre.y - 1.0), size) * down.x + tap(vec2f(middle.x, centre.y + 2.0), size) * down.y;
    return sum / (inner.x * inner.y + across.x + across.y + down.x + down.y);
}

// Under the weights 1, 2, 1 each way, `spacing` apart.
fn history_around(point: vec2f, spacing: vec2f, size: vec2f) -> vec3f {
    let half = 0.5 * spacing;
    let turned = vec2f(half.x, -half.y);
    return 0.25 * (tap(point + half, size) + tap(point - half, size) + tap(point + turned, size)
        + tap(point - turned, size)).rgb;
}

// Where a point of the sky was before the sky turned.
fn sky_before(position: vec3f) -> vec3f {
    @if(!turning_sky) return position;
    @if(turning_sky) {
        let now = turn_to_world(position);
        let level = mat2x2f(params.sky_turned, vec2f(-params.sky_turned.y, params.sky_turned.x)) * now.xz;
        return turn_to_view(vec3f(level.x, now.y, level.y));
    }
}

// The motion of the nearest surface around a pixel, so that a silhouette moves with its object.
fn edge_motion(pixel: vec2i) -> vec2f {
    var nearest = pixel;
    var depth = load_depth(pixel);
    for (var corner = 0; corner < 4; corner++) {
        let neighbour = pixel + vec2i(corner & 1, corner >> 1u) * 2 - 1;
        let other = load_depth(neighbour);
        nearest = select(nearest, neighbour, other < depth);
        depth = min(depth, other);
    }
    let point = vec2f(nearest) + 0.5;
    let position = view_position(point, depth);
    // The sky has no motion of its own in the GBuffer, but a blended surface before it has.
    let drawn = load_motion(nearest, position);
    return select(drawn, camera_motion(point, sky_before(position)), is_sky(depth) && all(drawn == vec2f(0.0)));
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2f(textureDimensions(resolved));
    if any(vec2f(id.xy) >= size) {
        return;
    }
    let centre = vec2f(id.xy) + 0.5;
    let scale = vec2f(view.size) / size;
    let last = vec2i(view.size) - 1;
    @if(!upscale) let pixel = vec2i(id.xy);
    @if(upscale) let pixel = clamp(vec2i(floor(centre * scale - view.jitter)), vec2i(0), last);

    var color = textureLoad(current, pixel, 0);
    var low = color;
    var high = color;
    var moments: Moments;
    for (var index = 0; index < 9; index++) {
        let neighbour = textureLoad(current, clamp(pixel + vec2i(index % 3, index / 3) - 1, vec2i(0), last), 0);
        low = min(low, neighbour);
        high = max(high, neighbour);
        moments =
            with_sample(moments, neighbour.rgb, select(1.0, 2.0, index % 3 == 1) * select(1.0, 2.0, index / 3 == 1));
    }

    let motion = edge_motion(pixel) / scale;
    let was = centre + motion;
    let known = params.frames > 0u && all(was >= vec2f(0.0)) && all(was <= size);
    var weight =
        max(1.0 / f32(params.frames + 1u), mix(RESTING_WEIGHT, MOVING_WEIGHT, saturate(length(motion) / MOVING_SPEED)));
    @if(upscale) {
        // A sample counts by how near it fell to this output pixel.
        let miss = (vec2f(pixel) + 0.5 + view.jitter) / scale - centre;
        weight = saturate(weight * exp(-3.0 * dot(miss, miss)) / scale.x);
        color = select(textureSampleLevel(current, linear_sampler, (centre * scale - view.jitter) / vec2f(view.size),
            0.0), color, known);
    }
    if known {
        let sampled = (vec2f(pixel) + 0.5 + view.jitter) / scale + motion;
        let around = history_around(sampled, 1.0 / scale, size) * view.history_exposure;
        let clipped = clip_history(around, mean_of(moments), deviation_of(moments), MEAN_DEVIATIONS);
        let gain = clamp(clipped / max(around, vec3f(1e-20)), vec3f(1.0 / MOST_GAIN), vec3f(MOST_GAIN));
        let history = sample_history(was, size) * vec4f(gain * view.history_exposure, 1.0);
        color = mix(clamp(history, low, high), color, weight);
    }
    textureStore(resolved, id.xy, vec4f(round_to_half(storable(color.rgb)), color.a));
}
