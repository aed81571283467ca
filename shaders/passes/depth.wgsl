// Depth alone, for shadow maps.

import package::scene::{draw::{VertexInput, draw_vertex}, material::material_opacity, textures::begin_texturing};

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(holes) @location(0) uv: vec4f,
    @if(holes) @location(1) color: vec4f,
    @if(holes) @location(2) @interpolate(flat) material: u32,
}

@vertex
fn vertex_main(input: VertexInput) -> Varyings {
    let drawn = draw_vertex(input);
    @if(holes) return Varyings(drawn.clip, drawn.vertex.attributes.uv, drawn.vertex.attributes.color, drawn.material);
    @if(!holes) return Varyings(drawn.clip);
}

// A translucent surface covers its share of each 2x2 texels, which the shadow filter averages.
@if(holes) @fragment
fn fragment_main(input: Varyings) {
    begin_texturing(input.uv, 0.0);
    let cell = vec2u(input.clip.xy) & vec2u(1u);
    let threshold = (f32((cell.x ^ cell.y) * 2u + cell.y) + 0.5) / 4.0;
    if material_opacity(input.material, input.uv, input.color) < threshold {
        discard;
    }
}
