// Gives the indirect light over the viewport, for blending to add.

struct Params {
    origin: vec2u,
}

var<uniform> params: Params;
var indirect: texture_2d<f32>;

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment_main(@builtin(position) place: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(indirect, vec2u(place.xy) - params.origin, 0).rgb, 0.0);
}
