// What the GBuffer and the layers share: the vertex stage, and the light of their own.

import package::common::view::view;
import package::passes::display::{exposure, neutral_lift};
import package::scene::{draw::{VertexInput, draw_vertex}, lights::lighting, shading::Shading, vertex::Attributes};

struct Raster {
    // Both without jitter.
    clip_from_world: mat4x4f,
    previous_clip_from_world: mat4x4f,
    mip_bias: f32,
}

var<uniform> raster: Raster;

struct Varyings {
    // Several passes must find the same depth.
    @builtin(position) @invariant clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) tangent: vec4f,
    @location(2) uv: vec4f,
    @location(3) color: vec4f,
    // Clip-space X, Y and W: now, and the change since last frame.
    @location(4) now: vec3f,
    @location(5) change: vec3f,
    @location(6) @interpolate(flat) material: u32,
    @if(glass) @location(7) @interpolate(flat) scale: f32,
}

fn surface_varyings(input: VertexInput, item: u32) -> Varyings {
    let drawn = draw_vertex(input, item);
    let point = drawn.vertex.attributes;
    let now = (raster.clip_from_world * vec4f(drawn.vertex.position, 1.0)).xyw;
    let before = (raster.previous_clip_from_world * vec4f(drawn.vertex.previous, 1.0)).xyw;
    var output: Varyings;
    output.clip = drawn.clip;
    output.normal = point.normal;
    output.tangent = point.tangent;
    output.uv = point.uv;
    output.color = point.color;
    output.now = now;
    output.change = before - now;
    output.material = drawn.material;
    @if(glass) output.scale = drawn.scale;
    return output;
}

fn attributes_of(input: Varyings) -> Attributes {
    return Attributes(input.normal, input.tangent, input.uv, input.color);
}

// Emitted and unlit colour, pre-exposed. Lines and points are too thin to be spared the tone curve, so they follow the
// exposure instead, and make up for the curve's black level.
fn own_radiance(shading: Shading) -> vec3f {
    var unlit = shading.unlit * lighting.unlit_scale;
    @if(hairline) if exposure[0] > 0.0 {
        let least = min(shading.unlit.r, min(shading.unlit.g, shading.unlit.b));
        unlit = (shading.unlit + neutral_lift(least)) * view.history_exposure / exposure[0];
    }
    return shading.emission * lighting.emissive_scale + unlit;
}

// Far outside the view for a point that was behind the camera.
fn uv_motion(input: Varyings) -> vec2f {
    let divisor = input.now.z + input.change.z;
    let motion = (input.change.xy - input.now.xy * (input.change.z / input.now.z)) / divisor * vec2f(0.5, -0.5);
    return select(vec2f(2.0), clamp(motion, vec2f(-2.0), vec2f(2.0)), divisor > 0.0);
}
