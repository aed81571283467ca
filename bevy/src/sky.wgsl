// An equirectangular copy of a cube map.

import package::common::{math::max3, sky::panorama_direction};

struct Params {
    map_from_world: mat4x4f,
}

var<uniform> params: Params;
var source: texture_2d_array<f32>;
var copy: texture_storage_2d<rgba32float, write>;

// A texel of the copy is the mean of this many by this many directions.
const TAPS = 8u;

// The faces and their axes are those of WebGPU's specification.
fn cube_texel(along: vec3f) -> vec3f {
    let major = max3(abs(along));
    var face = vec3f(along.x * sign(along.z), -along.y, select(4.0, 5.0, along.z < 0.0));
    if abs(along.x) == major {
        face = vec3f(-along.z * sign(along.x), -along.y, select(0.0, 1.0, along.x < 0.0));
    } else if abs(along.y) == major {
        face = vec3f(along.x, along.z * sign(along.y), select(2.0, 3.0, along.y < 0.0));
    }
    let size = textureDimensions(source);
    return textureLoad(source, min(vec2u((face.xy / major * 0.5 + 0.5) * vec2f(size)), size - 1u), u32(face.z), 0).rgb;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(copy);
    var mean = vec3f(0.0);
    for (var tap = 0u; tap < TAPS * TAPS; tap++) {
        let uv = (vec2f(id.xy * TAPS + vec2u(tap % TAPS, tap / TAPS)) + 0.5) / vec2f(size * TAPS);
        mean += cube_texel((params.map_from_world * vec4f(panorama_direction(uv), 0.0)).xyz) / f32(TAPS * TAPS);
    }
    if all(id.xy < size) {
        textureStore(copy, id.xy, vec4f(mean, 1.0));
    }
}
