// Vertices and instances, for the rasteriser and the tracers alike.

import package::common::{math::normalize_or, packing::octahedron_point};

struct Instance {
    // The rows of a transform: multiply from the left, `vec4f(position, 1.0) * transform`.
    transform: mat3x4f,
    previous: mat3x4f,
    material: u32,
    node: u32,
    // 1 if the merged tree holds triangles under this index that rays must pass through.
    is_gone: u32,
}

var<storage> instances: array<Instance>;

// What a material reads at a point, in render space.
struct Attributes {
    // Zero for a line or point that has none.
    normal: vec3f,
    tangent: vec4f,
    // Both sets.
    uv: vec4f,
    color: vec4f,
}

struct Vertex {
    position: vec3f,
    previous: vec3f,
    attributes: Attributes,
}

const NO_NORMAL = 0x80008000u;

fn vertex_uv(second: vec4u) -> vec4f {
    return bitcast<vec4f>(second);
}

fn vertex_color(third: vec4u) -> vec4f {
    let root = unpack4x8unorm(third.y);
    return root * root;
}

// A vertex from its three packed rows, in render space.
fn place_vertex(instance: u32, first: vec4u, second: vec4u, third: vec4u) -> Vertex {
    let transform = instances[instance].transform;
    let local = bitcast<vec3f>(first.xyz);
    let moved = vec3f(unpack2x16float(third.z), unpack2x16float(third.w).x);

    // Normals go by the cofactors, which need no division, of the matrix scaled to about 1.
    let size = 1.0 / max(length(transform[0].xyz) + length(transform[1].xyz) + length(transform[2].xyz), 1e-30);
    let rows = mat3x3f(transform[0].xyz * size, transform[1].xyz * size, transform[2].xyz * size);
    let cofactors = mat3x3f(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    let handedness = select(1.0, -1.0, dot(rows[0], cofactors[0]) < 0.0);
    let normal = octahedron_point(unpack2x16snorm(first.w)) * cofactors * handedness;
    let tangent = octahedron_point(unpack2x16snorm(third.x)) * rows;

    return Vertex(
        vec4f(local, 1.0) * transform,
        vec4f(local + moved, 1.0) * instances[instance].previous,
        Attributes(
            select(normalize_or(normal, vec3f(0.0)), vec3f(0.0), first.w == NO_NORMAL),
            vec4f(normalize_or(tangent, vec3f(0.0)), select(handedness, -handedness, (third.x & 1u) != 0u)),
            vertex_uv(second),
            vertex_color(third),
        ),
    );
}
