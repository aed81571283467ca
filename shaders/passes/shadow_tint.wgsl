// What a translucent surface stops of a light.

import package::scene::{
    draw::{VertexInput, draw_items, draw_vertex, draw_views},
    material::{SOLID, absorbed_over, material_coverage, material_opacity, material_thickness},
    shading::unbent_passage,
    textures::begin_texturing,
    vertex::Attributes,
};

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) tangent: vec4f,
    @location(2) uv: vec4f,
    @location(3) color: vec4f,
    // Clip-space X, Y and W.
    @location(4) projected: vec3f,
    @location(5) @interpolate(flat) scale: f32,
    @location(6) @interpolate(flat) material: u32,
    @location(7) @interpolate(flat) view: u32,
}

@vertex
fn vertex_main(input: VertexInput, @builtin(instance_index) item: u32) -> Varyings {
    let drawn = draw_vertex(input, item);
    let point = drawn.vertex.attributes;
    let view = draw_items[item].y;
    return Varyings(
        drawn.clip,
        point.normal,
        point.tangent,
        point.uv,
        point.color,
        drawn.clip.xyw,
        drawn.scale,
        drawn.material,
        view,
    );
}

// The light's ray is where the planes of constant X and Y meet.
fn ray_at(input: Varyings) -> vec3f {
    let rows = transpose(draw_views[input.view]);
    let device = input.projected.xy / input.projected.z;
    return normalize(
        cross(normalize((rows[0] - device.x * rows[3]).xyz), normalize((rows[1] - device.y * rows[3]).xyz)),
    );
}

@fragment
fn fragment_main(input: Varyings) -> @location(0) vec4f {
    begin_texturing(input.uv, 0.0);
    var passed = vec3f(0.0);
    @if(glass) {
        let point = Attributes(input.normal, input.tangent, input.uv, input.color);
        // Each of a solid's two faces absorbs for half of it.
        let depth = 0.5 * input.scale * material_thickness(input.material, input.uv);
        passed = unbent_passage(input.material, point, ray_at(input)).all * absorbed_over(input.material, depth);
    }
    let is_translucent = material_opacity(input.material, input.uv, input.color) < SOLID;
    return vec4f(1.0 - passed, 0.0) * material_coverage(input.material, input.uv, input.color) * f32(is_translucent);
}
