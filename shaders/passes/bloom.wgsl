// The wide part of the glare. Its kernel falls with the cube of the angle, as the eye's does (Spencer et al. 1995).

import package::common::math::square;
import package::passes::blur::magnify::bilinear_at;

var source: texture_2d<f32>;
var spread: texture_storage_2d<rgba16float, write>;

// The kernel's radius as a share of the picture's shorter side, and its flat core's as a share of that.
const REACH = 0.15;
const CORE = 0.25;

// A tap's offset and width in texels. All but the middle one read a pair.
fn tap_place(index: i32) -> vec2f {
    return vec2f(f32(2 * index) - 0.5 * f32(sign(index)), select(2.0, 1.0, index == 0));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(spread);
    if any(id.xy >= size) {
        return;
    }
    let radius = REACH * f32(min(size.x, size.y));
    let taps = i32(radius / 2.0 + 0.25);
    var sum = vec4f(0.0);
    for (var y = -taps; y <= taps; y++) {
        for (var x = -taps; x <= taps; x++) {
            let offset = vec2f(tap_place(x).x, tap_place(y).x);
            let far = dot(offset, offset) / square(radius);
            let weight =
                tap_place(x).y * tap_place(y).y * square(saturate(1.0 - far)) * pow(1.0 + far / square(CORE), -1.5);
            sum += vec4f(bilinear_at(source, vec2f(id.xy) + 0.5 + offset), 1.0) * weight;
        }
    }
    textureStore(spread, id.xy, sum / sum.w);
}
