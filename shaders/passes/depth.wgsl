// Depth alone, for shadow maps.

import package::scene::{
    draw::{VertexInput, draw_vertex},
    material::{SOLID, material_coverage, material_opacity},
    textures::begin_texturing,
};

struct Varyings {
    @builtin(position) clip: vec4f,
    @if(holes) @location(0) uv: vec4f,
    @if(holes) @location(1) color: vec4f,
    @if(holes) @location(2) @interpolate(flat) material: u32,
}

@vertex
fn vertex_main(input: VertexInput, @builtin(instance_index) item: u32) -> Varyings {
    let drawn = draw_vertex(input, item);
    @if(holes) return Varyings(drawn.clip, drawn.vertex.attributes.uv, drawn.vertex.attributes.color, drawn.material);
    @if(!holes) return Varyings(drawn.clip);
}

// It keeps the solid texels; or the `translucent` ones; or, where there is no map of tints, those that stop most light.
@if(holes) @fragment
fn fragment_main(input: Varyings) {
    begin_texturing(input.uv, 0.0);
    let opacity = material_opacity(input.material, input.uv, input.color);
    var is_kept = opacity >= SOLID;
    @if(translucent) is_kept = !is_kept && material_coverage(input.material, input.uv, input.color) > 0.0;
    @if(untinted) is_kept = opacity > 0.5;
    if !is_kept {
        discard;
    }
}
