// Shadow rays, which glass tints.

import package::common::math::max3;
import package::scene::{
    material::{absorbed_over, materials},
    shading::unbent_passage,
    trace::{surface_point::surface_point, traverse::{ANY, GAVE_UP, NONE, hit_corners, trace_within}},
};

// A ray that crosses more faces of glass than this is dark.
const MOST_CROSSINGS = 16u;

// The share of light that comes straight along a ray. Glass that would bend or blur it lets it pass only if `unbent`.
// `mode` holds what is added to the mode of `trace`.
fn passage(origin: vec3f, direction: vec3f, reach: f32, mode: u32, turns: u32, unbent: bool) -> vec3f {
    @if(!glass) return vec3f(f32(trace_within(origin, direction, reach, mode | ANY, turns).row == NONE));
    @if(glass) {
        var share = vec3f(1.0);
        var start = origin;
        for (var crossings = 0u; crossings < MOST_CROSSINGS && max3(share) > 0.0; crossings++) {
            let hit = trace_within(start, direction, reach - dot(start - origin, direction), mode, turns);
            if hit.row >= GAVE_UP {
                return share * f32(hit.row == NONE);
            }
            let point = surface_point(hit_corners(hit), hit.weights);
            if materials[point.material].transmission == 0.0 {
                break;
            }
            let passed = unbent_passage(point.material, point.attributes, direction);
            let is_leaving = !hit.front && materials[point.material].thickness > 0.0;
            share *= select(passed.clear, passed.all, unbent)
                * absorbed_over(point.material, hit.distance * f32(is_leaving));
            start = point.position + point.flat_normal * select(point.clearance, -point.clearance, hit.front);
        }
        return vec3f(0.0);
    }
}
