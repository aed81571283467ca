// The vertex stage that every raster pass shares.

import package::scene::vertex::{Vertex, instances, place_vertex};

// For each instance of a draw: the scene's instance, and the view it is drawn for.
var<storage> draw_items: array<vec2u>;
var<storage> draw_views: array<mat4x4f>;

struct VertexInput {
    @location(0) first: vec4u,
    @location(1) second: vec4u,
    @location(2) third: vec4u,
}

struct Drawn {
    clip: vec4f,
    vertex: Vertex,
    material: u32,
    // The mean of the instance's.
    scale: f32,
}

// `index` is the entry point's own `instance_index` argument. In a struct, Direct3D would count it from 0 in each draw.
fn draw_vertex(input: VertexInput, index: u32) -> Drawn {
    let item = draw_items[index];
    let vertex = place_vertex(item.x, input.first, input.second, input.third);
    let rows = instances[item.x].transform;
    let scale = (length(rows[0].xyz) + length(rows[1].xyz) + length(rows[2].xyz)) / 3.0;
    return Drawn(draw_views[item.y] * vec4f(vertex.position, 1.0), vertex, instances[item.x].material, scale);
}
