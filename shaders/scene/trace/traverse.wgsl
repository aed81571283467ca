// Traversal of the compressed wide BVH, after Ylitie, Karras and Laine 2017.
//
// The buffer holds rows of four words:
//   node      origin, exponents and inner mask | rows on to the first child and leaf, child metadata | then per
//             axis the eight children's lower and upper planes, a byte each
//   triangle  corner, flags | edge, mean coverage | edge | three vertex indices, instance
//   instance  three rows of the inverse transform | root row, instance

import package::common::{math::max3, random::{hash, random, random_state, to_unit}};
import package::scene::{
    floor::floor_distance,
    material::material_coverage,
    vertex::{instances, vertex_color, vertex_uv},
};

struct Tracer {
    root: u32,
    // 0 if that is in the merged tree.
    has_top: u32,
    emitter_count: u32,
    // The sum of the emitters' area times luminance.
    emitter_power: f32,
    scene_radius: f32,
}

var<uniform> tracer: Tracer;
var<storage> bvh: array<vec4u>;
// Three rows each.
var<storage> vertices: array<vec4u>;

const NODE_ROWS = 5u;
const LEAF_ROWS = 4u;
const HAS_HOLES = 1u;
const ONE_SIDED = 2u;
const MIRRORED = 4u;
// As a hit's row: nothing was hit. As an instance: the triangle names its own.
const NONE = 0xffffffffu;
// As an instance: the same, and that one may be gone.
const PARTLY_GONE = 0xfffffffeu;
// In a group's mask the top byte marks children still to visit.
const CHILD_BITS = 0xff000000u;
// One entry per level of a tree of eight branches, and two to come back from an instance.
const STACK_SIZE = 24u;
// Triangles are widened by this share, so that no ray slips between two.
const SEAM = 2e-6;
// The back of a one-sided triangle counts as this much farther, as a share of the distances involved. So of
// two that lie back to back, a ray meets the one that faces it.
const BACK_DELAY = 2e-5;

// Modes of `trace`.
const CLOSEST = 0u;
const ANY = 1u;
// Added to another: the ray passes through the back of one-sided triangles, as the rasteriser does.
const FROM_CAMERA = 2u;
// Added to another: a masked triangle stops rays by its mean coverage. That is all diffuse light can show of it, and
// needs no further fetch.
const BLURRED = 4u;
// As a hit's row: the ray ran out of turns.
const GAVE_UP = 0xfffffffeu;
// As a hit's row and its corners: the stage's floor. The weights are then its X and Z.
const ON_FLOOR = 0xfffffffdu;

struct Hit {
    distance: f32,
    // The weights of the second and third corner.
    weights: vec2f,
    row: u32,
    instance: u32,
    front: bool,
}

// A ray in the space of the tree that it is in.
struct TreeRay {
    origin: vec3f,
    direction: vec3f,
    inverse: vec3f,
    // In each byte: the XOR that puts a node's children in front-to-back order.
    order: u32,
}

fn tree_ray(origin: vec3f, direction: vec3f) -> TreeRay {
    let inverse = 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
    let order = select(vec3u(0x04040404u, 0x02020202u, 0x01010101u), vec3u(0u), inverse < vec3f(0.0));
    return TreeRay(origin, direction, inverse, order.x | order.y | order.z);
}

// The four bytes of a word, each plus 1024. Reading them as half floats is quicker than converting integers.
fn planes(word: u32) -> vec4f {
    let even = unpack2x16float((word & 0x00ff00ffu) | 0x64006400u);
    let odd = unpack2x16float(((word >> 8u) & 0x00ff00ffu) | 0x64006400u);
    return vec4f(even.x, odd.x, even.y, odd.y);
}

// The mask bits of those of four children that the ray meets. `near` and `far` hold their planes on each axis.
fn meet_four(ray: TreeRay, metadata: u32, near: vec3u, far: vec3u, scale: vec3f, offset: vec3f, reach: f32) -> u32 {
    let enter = max(
        max(planes(near.x) * scale.x + offset.x, planes(near.y) * scale.y + offset.y),
        max(planes(near.z) * scale.z + offset.z, vec4f(0.0)),
    );
    let leave = min(
        min(planes(far.x) * scale.x + offset.x, planes(far.y) * scale.y + offset.y),
        min(planes(far.z) * scale.z + offset.z, vec4f(reach)),
    );
    let inner = ((metadata & (metadata << 1u) & 0x10101010u) >> 4u) * 0xffu;
    let bytes = vec4u(0u, 8u, 16u, 24u);
    let places = (vec4u(metadata ^ (ray.order & inner)) >> bytes) & vec4u(31u);
    let counts = (vec4u(metadata) >> (bytes + 5u)) & vec4u(7u);
    // The margin keeps a flat box from being missed by rounding.
    let met = select(vec4u(0u), counts << places, enter <= leave * 1.0001);
    return met.x | met.y | met.z | met.w;
}

// Returns the group of children (XY) and the group of leaves (ZW) that the ray meets.
fn meet_node(ray: TreeRay, row: u32, reach: f32) -> vec4u {
    let head = bvh[row];
    let links = bvh[row + 1u];
    let x = select(bvh[row + 2u], bvh[row + 2u].zwxy, ray.inverse.x < 0.0);
    let y = select(bvh[row + 3u], bvh[row + 3u].zwxy, ray.inverse.y < 0.0);
    let z = select(bvh[row + 4u], bvh[row + 4u].zwxy, ray.inverse.z < 0.0);
    let scale = bitcast<vec3f>((vec3u(head.w << 23u, head.w << 15u, head.w << 7u)) & vec3u(0x7f800000u)) * ray.inverse;
    let offset = (bitcast<vec3f>(head.xyz) - ray.origin) * ray.inverse - 1024.0 * scale;
    let met = meet_four(ray, links.z, vec3u(x.x, y.x, z.x), vec3u(x.z, y.z, z.z), scale, offset, reach)
        | meet_four(ray, links.w, vec3u(x.y, y.y, z.y), vec3u(x.w, y.w, z.w), scale, offset, reach);
    return vec4u(row + links.x, (met & CHILD_BITS) | (head.w >> 24u), row + links.y, met & ~CHILD_BITS);
}

// A hit's three vertex indices and its instance.
fn hit_corners(hit: Hit) -> vec4u {
    @if(has_floor) if hit.row == ON_FLOOR {
        return vec4u(ON_FLOOR);
    }
    let corners = bvh[hit.row + 3u];
    return vec4u(corners.xyz, select(hit.instance, corners.w, hit.instance >= PARTLY_GONE));
}

fn all_weights(weights: vec2f) -> vec3f {
    return vec3f(1.0 - weights.x - weights.y, weights);
}

// The share of a masked or blended surface that is there.
fn coverage_at(hit: Hit) -> f32 {
    let corners = hit_corners(hit);
    let rows = corners.xyz * 3u;
    let weights = all_weights(hit.weights);
    let uv =
        mat3x4f(vertex_uv(vertices[rows.x + 1u]), vertex_uv(vertices[rows.y + 1u]), vertex_uv(vertices[rows.z + 1u]));
    let color = mat3x4f(
        vertex_color(vertices[rows.x + 2u]),
        vertex_color(vertices[rows.y + 2u]),
        vertex_color(vertices[rows.z + 2u]),
    );
    return material_coverage(instances[corners.w].material, uv * weights, color * weights);
}

// Möller and Trumbore's test. Shortens `hit` if the ray meets the triangle first.
fn meet_triangle(ray: TreeRay, row: u32, instance: u32, mode: u32, hit: ptr<function, Hit>) {
    let head = bvh[row];
    let first_edge = bitcast<vec3f>(bvh[row + 1u].xyz);
    let second_edge = bitcast<vec3f>(bvh[row + 2u].xyz);
    let offset = ray.origin - bitcast<vec3f>(head.xyz);
    let normal = cross(first_edge, second_edge);
    let turned = cross(offset, ray.direction);
    let inverse = -1.0 / dot(ray.direction, normal);
    let weights = vec2f(dot(second_edge, turned), -dot(first_edge, turned)) * inverse;
    let distance = dot(offset, normal) * inverse;
    if !(weights.x >= -SEAM && weights.y >= -SEAM && weights.x + weights.y <= 1.0 + SEAM && distance > 0.0
        && distance < (*hit).distance) {
        return;
    }
    @if(two_levels) if instance == PARTLY_GONE && instances[bvh[row + 3u].w].is_gone != 0u {
        return;
    }
    var found = Hit(distance, weights, row, instance, (inverse > 0.0) != ((head.w & MIRRORED) != 0u));
    if !found.front && (head.w & ONE_SIDED) != 0u {
        found.distance += BACK_DELAY * (distance + max3(abs(offset)) * max3(abs(normal * inverse)));
        if (mode & FROM_CAMERA) != 0u || found.distance >= (*hit).distance {
            return;
        }
    }
    @if(holes) if (head.w & HAS_HOLES) != 0u {
        var coverage = bitcast<f32>(bvh[row + 1u].w);
        // An animated coverage is stored as negative.
        if (mode & BLURRED) == 0u || coverage < 0.0 {
            coverage = coverage_at(found);
        }
        // A triangle that was split is in several leaves, and must draw the same number in each.
        if to_unit(hash(random_state + bitcast<u32>(distance) + hash(bitcast<u32>(weights.x)))) >= coverage {
            return;
        }
    }
    *hit = found;
}

// Each turn of the loop visits at most one node and one leaf, so that a thread with many triangles to test does not
// hold up the others in its group.
fn trace_within(origin: vec3f, direction: vec3f, reach: f32, mode: u32, most_turns: u32) -> Hit {
    // Gives this ray its own draws.
    @if(holes) random();
    var hit = Hit(reach, vec2f(0.0), NONE, NONE, false);
    @if(has_floor) {
        let distance = floor_distance(origin, direction);
        if distance < reach {
            hit = Hit(distance, origin.xz + direction.xz * distance, ON_FLOOR, NONE, true);
        }
    }
    var ray = tree_ray(origin, direction);
    var group = vec2u(tracer.root, 0x80000000u);
    var leaves = vec2u(0u);
    // At module scope it would be zeroed in every thread, whether or not that has a ray.
    var stack: array<vec2u, STACK_SIZE>;
    var depth = 0u;
    var instance = NONE;
    // The stack's depth on entering the present instance, or NONE in the top level.
    @if(two_levels) var entered = NONE * tracer.has_top;
    for (var turns = 0u; ; turns++) {
        if turns >= most_turns {
            hit.row = GAVE_UP;
            break;
        }
        if leaves.y == 0u {
            let bit = firstLeadingBit(group.y);
            let slot = (bit - 24u) ^ (ray.order & 7u);
            let row = group.x + NODE_ROWS * countOneBits(group.y & ~(0xffffffffu << slot));
            group.y ^= 1u << bit;
            if (group.y & CHILD_BITS) != 0u {
                stack[depth] = group;
                depth++;
            }
            let met = meet_node(ray, row, hit.distance);
            group = met.xy;
            leaves = met.zw;
        }

        if leaves.y != 0u {
            let bit = firstLeadingBit(leaves.y);
            let row = leaves.x + LEAF_ROWS * bit;
            leaves.y ^= 1u << bit;
            @if(two_levels) if entered == NONE {
                stack[depth] = group;
                depth += u32((group.y & CHILD_BITS) != 0u);
                stack[depth] = leaves;
                depth += u32(leaves.y != 0u);
                let inverse =
                    mat3x4f(bitcast<vec4f>(bvh[row]), bitcast<vec4f>(bvh[row + 1u]), bitcast<vec4f>(bvh[row + 2u]));
                ray = tree_ray(vec4f(origin, 1.0) * inverse, vec4f(direction, 0.0) * inverse);
                group = vec2u(bvh[row + 3u].x, 0x80000000u);
                leaves.y = 0u;
                instance = bvh[row + 3u].y;
                entered = depth;
                continue;
            }
            meet_triangle(ray, row, instance, mode, &hit);
        }

        if (mode & ANY) != 0u && hit.row != NONE {
            break;
        }
        if leaves.y == 0u && (group.y & CHILD_BITS) == 0u {
            // A tree too deep for the stack ends its ray early, where it would otherwise never end.
            if depth - 1u >= STACK_SIZE {
                break;
            }
            @if(two_levels) if depth == entered {
                ray = tree_ray(origin, direction);
                entered = NONE;
            }
            depth--;
            group = stack[depth];
            @if(two_levels) if (group.y & CHILD_BITS) == 0u {
                leaves = group;
            }
        }
    }
    return hit;
}

fn trace(origin: vec3f, direction: vec3f, reach: f32, mode: u32) -> Hit {
    return trace_within(origin, direction, reach, mode, NONE);
}
