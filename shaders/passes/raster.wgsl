// What the GBuffer and the translucent surfaces share: the vertex stage, and who draws which texel.

import package::scene::{draw::{VertexInput, draw_vertex}, vertex::Attributes};

struct Raster {
    // Both without jitter.
    clip_from_world: mat4x4f,
    previous_clip_from_world: mat4x4f,
    mip_bias: f32,
}

var<uniform> raster: Raster;

// From this opacity on, a texel belongs in the GBuffer. Exporters mark whole characters and trees as blended, and
// their solid parts need depth and GI like any other surface.
const SOLID = 0.99;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) tangent: vec4f,
    @location(2) uv: vec4f,
    @location(3) color: vec4f,
    // Clip-space X, Y and W: now, and the change since last frame.
    @location(4) now: vec3f,
    @location(5) change: vec3f,
    @location(6) @interpolate(flat) material: u32,
}

fn surface_varyings(input: VertexInput) -> Varyings {
    let drawn = draw_vertex(input);
    let point = drawn.vertex.attributes;
    let now = (raster.clip_from_world * vec4f(drawn.vertex.position, 1.0)).xyw;
    let before = (raster.previous_clip_from_world * vec4f(drawn.vertex.previous, 1.0)).xyw;
    return Varyings(drawn.clip, point.normal, point.tangent, point.uv, point.color, now, before - now, drawn.material);
}

fn attributes_of(input: Varyings) -> Attributes {
    return Attributes(input.normal, input.tangent, input.uv, input.color);
}

// Far outside the view for a point that was behind the camera.
fn uv_motion(input: Varyings) -> vec2f {
    let divisor = input.now.z + input.change.z;
    let motion = (input.change.xy - input.now.xy * (input.change.z / input.now.z)) / divisor * vec2f(0.5, -0.5);
    return select(vec2f(2.0), clamp(motion, vec2f(-2.0), vec2f(2.0)), divisor > 0.0);
}
