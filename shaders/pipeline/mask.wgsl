// The object mask: the tag of the node that each pixel shows, or 0.

import package::scene::{
    draw::{VertexInput, draw_items, draw_vertex},
    material::material_opacity,
    textures::begin_texturing,
    vertex::instances,
};

var<storage> node_tags: array<u32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec4f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) material: u32,
    @location(3) @interpolate(flat) tag: u32,
}

@vertex
fn vertex_main(input: VertexInput, @builtin(instance_index) item: u32) -> Varyings {
    let drawn = draw_vertex(input, item);
    let tag = node_tags[instances[draw_items[item].x].node];
    return Varyings(drawn.clip, drawn.vertex.attributes.uv, drawn.vertex.attributes.color, drawn.material, tag);
}

@fragment
fn fragment_main(input: Varyings) -> @location(0) f32 {
    begin_texturing(input.uv, 0.0);
    @if(holes) if material_opacity(input.material, input.uv, input.color) == 0.0 {
        discard;
    }
    return f32(input.tag);
}
