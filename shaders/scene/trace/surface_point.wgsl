// From a place on a triangle to what is there.

import package::common::math::{max3, normalize_or};
import package::scene::{
    floor::{FLOOR_NORMAL, floor_clearance, stage_floor},
    trace::traverse::{ON_FLOOR, all_weights, vertices},
    vertex::{Attributes, Vertex, instances, place_vertex},
};

struct SurfacePoint {
    position: vec3f,
    // The triangle's own normal, on its front.
    flat_normal: vec3f,
    // How far from the triangle a ray must start to be clear of rounding.
    clearance: f32,
    attributes: Attributes,
    material: u32,
    // The length in each UV set of one unit of the scene.
    uv_scales: vec2f,
}

fn load_vertex(instance: u32, index: u32) -> Vertex {
    return place_vertex(instance, vertices[index * 3u], vertices[index * 3u + 1u], vertices[index * 3u + 2u]);
}

// `corners` is three vertex indices and an instance.
fn surface_point(corners: vec4u, later_weights: vec2f) -> SurfacePoint {
    @if(has_floor) if corners.w == ON_FLOOR {
        let place = vec3f(later_weights.x, stage_floor.centre.y, later_weights.y);
        let plain = Attributes(FLOOR_NORMAL, vec4f(0.0), vec4f(0.0), vec4f(1.0));
        return SurfacePoint(place, FLOOR_NORMAL, floor_clearance(place), plain, stage_floor.material, vec2f(0.0));
    }
    let a = load_vertex(corners.w, corners.x);
    let b = load_vertex(corners.w, corners.y);
    let c = load_vertex(corners.w, corners.z);
    let w = all_weights(later_weights);
    let position = mat3x3f(a.position, b.position, c.position) * w;

    let transform = instances[corners.w].transform;
    let handedness = select(1.0, -1.0, dot(transform[0].xyz, cross(transform[1].xyz, transform[2].xyz)) < 0.0);
    let across = cross(b.position - a.position, c.position - a.position);
    let flat_normal = normalize_or(across * handedness, a.attributes.normal);
    let extent = max(abs(a.position), max(abs(b.position), abs(c.position)));
    let clearance = 4e-6 * dot(abs(flat_normal), extent) + 1e-6 * max3(extent);

    let smooth_normal = mat3x3f(a.attributes.normal, b.attributes.normal, c.attributes.normal) * w;
    let attributes = Attributes(
        select(smooth_normal, flat_normal, all(smooth_normal == vec3f(0.0))),
        mat3x4f(a.attributes.tangent, b.attributes.tangent, c.attributes.tangent) * w,
        mat3x4f(a.attributes.uv, b.attributes.uv, c.attributes.uv) * w,
        mat3x4f(a.attributes.color, b.attributes.color, c.attributes.color) * w,
    );
    let uv_products = (b.attributes.uv - a.attributes.uv) * (c.attributes.uv - a.attributes.uv).yxwz;
    let uv_scales = sqrt(abs(uv_products.xz - uv_products.yw) / max(abs(dot(across, flat_normal)), 1e-30));
    return SurfacePoint(position, flat_normal, clearance, attributes, instances[corners.w].material, uv_scales);
}
