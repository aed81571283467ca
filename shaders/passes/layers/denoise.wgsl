// From the layers' sparse rays to each pixel's light of one kind: over its neighbours, as widely as the lobe allows and
// the noise needs, and then over time.
//
//   history  RGBA32Uint  the three kinds of light | depth, and the age of each

import package::common::{
    math::{TAU, luminance, max3, square},
    packing::{pack_rgb9e5, unpack_direction, unpack_rgb9e5},
    random::random,
    view::{camera_motion, pixel_size, previous_position, view, view_height, view_position},
};
import package::gi::layers::rays::{DIFFUSE, home_slot, pixel_in_slot};
import package::passes::layers::texels::Lead;

var layer_samples: texture_2d<u32>;
var leads: texture_2d<u32>;
var past_layers: texture_2d<u32>;

// In rays' worth.
const MOST_LAYER_AGE = 48.0;
const AGE_STEPS = 31.0;
// The filter's deviation as a share of the view's height: per unit of a lobe's alpha, and at most, though a small view
// may have so many pixels. It narrows to this share of that as history grows.
const SIGMA_PER_ALPHA = 0.12;
const WIDEST_SIGMA = 0.02;
const WIDEST_PIXELS = 8.0;
const SETTLED_SHARE = 0.3;
// In pixels: what fills in for the rays that a pixel did not cast, without history and with.
const FILL_SIGMA = vec2f(0.75, 0.3);
const FAR_TAPS = 12u;
// A ray counts as at most this many times the light that its pixel has had, for each pixel that it is spread over. It
// keeps this share in any case, or a black pixel would stay black.
const MOST_SURPRISE = 12.0;
const LEAST_KEPT = 0.1;
// History is kept while the depth is within this share of the view's height.
const DEPTH_TOLERANCE = 0.05;

struct Past {
    light: mat3x3f,
    ages: vec3f,
}

// Rounding by chance lets a running mean move by less than a step.
fn pack_past(past: Past, depth: f32) -> vec4u {
    let u = random();
    var words = vec4u(0u, 0u, 0u, (bitcast<u32>(depth) << 1u) & 0xffff8000u);
    for (var index = 0u; index < 3u; index++) {
        let step = bitcast<f32>(bitcast<u32>(max3(past.light[index])) & 0x7f800000u) / 256.0;
        words[index] = pack_rgb9e5(past.light[index] + (u - 0.5) * step);
        words.w |= u32(min(sqrt(past.ages[index] / MOST_LAYER_AGE) * AGE_STEPS + u, AGE_STEPS)) << (5u * index);
    }
    return words;
}

fn load_past(pixel: vec2u, lead: Lead, position: vec3f) -> Past {
    let was = vec2f(pixel) + lead.motion * vec2f(view.size);
    let depth = -previous_position(position).z;
    var past: Past;
    var total = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let place = floor(was) + vec2f(vec2u(tap & 1u, tap >> 1u));
        let tent = 1.0 - abs(was - place);
        if tent.x * tent.y < 0.01 || any(place < vec2f(0.0)) || any(place >= vec2f(view.size)) {
            continue;
        }
        let words = textureLoad(past_layers, vec2u(place), 0);
        let gap = abs(bitcast<f32>((words.w & 0xffff8000u) >> 1u) - depth);
        let weight = tent.x * tent.y * f32(words.w != 0u && gap < DEPTH_TOLERANCE * view_height(depth) + 0.004 * depth);
        let roots = vec3f(vec3u(words.w, words.w >> 5u, words.w >> 10u) & vec3u(31u)) / AGE_STEPS;
        past.light += mat3x3f(unpack_rgb9e5(words.x), unpack_rgb9e5(words.y), unpack_rgb9e5(words.z)) * weight;
        past.ages += roots * roots * (MOST_LAYER_AGE * weight);
        total += weight;
    }
    past.light *= view.history_exposure / max(total, 1e-6);
    return past;
}

// How many pixels a frame what is mirrored or refracted may slide over the surface.
fn sliding_speed(pixel: vec2u, lead: Lead, position: vec3f) -> f32 {
    let point = vec2f(pixel) + 0.5;
    let near = camera_motion(point, position);
    let far = camera_motion(point, view_position(point, 1e3 * lead.depth));
    return distance(near, far) + distance(near, lead.motion * vec2f(view.size));
}

struct Kernel {
    kind: u32,
    position: vec3f,
    normal: vec3f,
    // The inverses of the squared tolerances: of the normal, and of the distance from the plane.
    strictness: vec2f,
    most_light: f32,
}

// A pixel's sample times its weight, and the weight.
fn tap_at(kernel: Kernel, place: vec2i, gaussian: f32) -> vec4f {
    let sample = textureLoad(layer_samples, clamp(place, vec2i(0), vec2i(view.size) - 1), 0);
    if sample.y != kernel.kind || any(vec2u(place) >= view.size) {
        return vec4f(0.0);
    }
    let lead = textureLoad(leads, place, 0);
    let turn = unpack_direction(lead.y, 16u) - kernel.normal;
    let height = dot(view_position(vec2f(place) + 0.5, bitcast<f32>(lead.x)) - kernel.position, kernel.normal);
    let weight = gaussian / square(1.0 + min(dot(vec2f(dot(turn, turn), height * height), kernel.strictness), 1e6));
    let light = unpack_rgb9e5(sample.x);
    return vec4f(light * clamp(kernel.most_light / (luminance(light) + 1e-20), LEAST_KEPT, 1.0), 1.0) * weight;
}

// The light and its age. `trust` is the share of its age that history keeps.
fn denoised(pixel: vec2u, lead: Lead, position: vec3f, kind: u32, past: Past, trust: f32, speed: f32) -> vec4f {
    let index = kind - DIFFUSE;
    let alpha = square(vec3f(1.0, lead.roughness)[index]);
    let blur = min(alpha * SIGMA_PER_ALPHA * f32(view.size.y), max(WIDEST_SIGMA * f32(view.size.y), WIDEST_PIXELS));
    let most_age = select(min((blur + 0.5) / (speed + 1e-6), MOST_LAYER_AGE), MOST_LAYER_AGE, kind == DIFFUSE);
    let age = min(past.ages[index] * trust, most_age);
    let settled = saturate(age / 16.0);
    let fill = mix(FILL_SIGMA.x, FILL_SIGMA.y, saturate(age / 3.0));
    let sigma = max(blur * mix(1.0, SETTLED_SHARE, settled), fill);

    let turn = 0.05 + 0.25 * min(alpha, 0.6) + 0.1 * (1.0 - settled);
    let strictness = 1.0 / vec2f(square(turn), square((3.0 + 0.5 * sigma) * pixel_size(lead.depth)));
    let usual = luminance(past.light[index]) * (1.0 + square(blur));
    let most_light = select(1e30, MOST_SURPRISE * usual, blur > 1.0 && age > 4.0);
    let kernel = Kernel(kind, position, lead.normal, strictness, most_light);
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        sum += tap_at(kernel, vec2i(pixel) + offset, exp(-0.5 * f32(dot(offset, offset)) / square(sigma)));
    }
    if sigma > 1.0 {
        // A spiral whose points are as dense as the Gaussian is high.
        let start = vec2f(random(), random());
        for (var tap = 0u; tap < FAR_TAPS; tap++) {
            let radius = sigma * sqrt(-2.0 * log(1.0 - 0.95 * (f32(tap) + start.x) / f32(FAR_TAPS)));
            let angle = TAU * (start.y + 0.381966 * f32(tap));
            let block = vec2i(floor((vec2f(pixel) + 0.5 + radius * vec2f(cos(angle), sin(angle))) * 0.5));
            sum += tap_at(kernel, vec2i(pixel_in_slot(vec2u(block), home_slot(kind))), saturate(square(sigma) / 6.0));
        }
    }
    let weight = min(sum.a, 1.0);
    let fresh = sum.rgb / max(sum.a, 1e-30);
    return vec4f(mix(past.light[index], fresh, weight / max(age + weight, 1e-30)), age + weight);
}
