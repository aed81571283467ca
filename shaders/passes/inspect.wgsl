// Shows a buffer.

import package::common::{math::linear_to_srgb, packing::unpack_rgb9e5, view::{depth_from_device, view}};
import package::gi::screen::texels::{MOST_BLUR, NO_SAMPLE, blur_share, unpack_history};
import package::passes::display::tone_mapped;

// These count as `Look` does.
const RADIANCE = 0u;
const DIRECTION = 2u;
const ALPHA = 3u;
const DEVICE_DEPTH = 4u;
const MOTION = 5u;
const PACKED_FIRST = 6u;
const PACKED_SECOND = 7u;
const PACKED_DEPTH = 8u;
const HISTORY_DIFFUSE = 9u;
const HISTORY_SPECULAR = 10u;
const HISTORY_AGE = 11u;
const PACKED_SHARE = 12u;
const FEEDBACK_BLUR = 13u;

// The motion, in pixels, and the age, in frames, that show at full strength.
const FULL_MOTION = 16.0;
const FULL_AGE = 64.0;

struct Params {
    origin: vec2u,
    size: vec2u,
    look: u32,
    depth_scale: f32,
}

var<uniform> params: Params;
@if(packed_source) var source: texture_2d<u32>;
@if(!packed_source) var source: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;
var values: texture_storage_2d<rgba32float, write>;

// Light in cd/m², depth in scene units, motion in pixels, age in frames.
@if(packed_source)
fn decode(texel: vec4u) -> vec3f {
    switch params.look {
        case PACKED_SECOND {
            return select(unpack_rgb9e5(texel.y), vec3f(0.0), texel.y == NO_SAMPLE) / view.pre_exposure;
        }
        case PACKED_SHARE { return select(bitcast<vec3f>(texel.yyy), vec3f(1.0), texel.y == NO_SAMPLE); }
        case FEEDBACK_BLUR { return vec3f(blur_share(texel.x & MOST_BLUR)); }
        case PACKED_DEPTH { return vec3f(bitcast<f32>(texel.x)); }
        case HISTORY_DIFFUSE { return unpack_history(texel).diffuse / view.pre_exposure; }
        case HISTORY_SPECULAR { return unpack_history(texel).specular / view.pre_exposure; }
        case HISTORY_AGE { return vec3f(unpack_history(texel).age); }
        default { return unpack_rgb9e5(texel.x) / view.pre_exposure; }
    }
}

@if(!packed_source)
fn decode(texel: vec4f) -> vec3f {
    switch params.look {
        case RADIANCE { return texel.rgb / view.pre_exposure; }
        case ALPHA { return texel.aaa; }
        case DEVICE_DEPTH { return vec3f(depth_from_device(texel.x)); }
        case MOTION { return vec3f(texel.xy * vec2f(view.size), 0.0); }
        default { return texel.rgb; }
    }
}

fn encode(value: vec3f) -> vec3f {
    switch params.look {
        case RADIANCE, PACKED_FIRST, PACKED_SECOND, HISTORY_DIFFUSE, HISTORY_SPECULAR {
            return linear_to_srgb(tone_mapped(value * view.pre_exposure, 0u));
        }
        case DIRECTION { return value * 0.5 + 0.5; }
        case ALPHA, PACKED_SHARE, FEEDBACK_BLUR { return value; }
        case DEVICE_DEPTH, PACKED_DEPTH { return params.depth_scale / (value + params.depth_scale); }
        case MOTION { return value / (2.0 * FULL_MOTION) + 0.5; }
        case HISTORY_AGE { return select(sqrt(value / FULL_AGE), vec3f(1.0, 0.1, 0.1), value.x == 1.0); }
        default { return linear_to_srgb(value); }
    }
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let value = decode(textureLoad(source, params.origin + id.xy * params.size / size, 0));
    textureStore(values, id.xy, vec4f(value, 1.0));
    textureStore(picture, id.xy, vec4f(encode(value), 1.0));
}
