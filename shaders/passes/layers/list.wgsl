// Each pixel's layers, as a linked list in no order (Yang et al. 2010). Nothing sorts it: how much of a layer shows is
// the product of what those before it let through.

import package::common::packing::{pack_rgb9e5, unpack_rgb9e5};

struct Heads {
    // The nodes that were asked for. Frames take turns to count in one and zero the other.
    counts: array<atomic<u32>, 2>,
    // Each pixel's last node, counting from 1.
    of_pixels: array<atomic<u32>>,
}

var<storage, read_write> heads: Heads;
var<storage> nodes: array<vec4u>;

const LINK_MASK = 0xffffffu;
// In the plan's last word: the pixel has layers; some of them may not be in its list.
const HAS_LAYERS = 1u << 26u;
const IS_INCOMPLETE = 1u << 27u;
// A pixel's further layers are treated as those that found no room.
const MOST_LAYERS = 64u;
// Layers within this share of each other's depth lie in one plane, where the later material covers the earlier.
const COPLANAR = 4e-6;

struct Node {
    // Device depth.
    depth: f32,
    // What it lets through, and the share of that which it bends or blurs.
    passed: vec3f,
    refracted: f32,
    // Roughly what it reflects diffusely and glossily.
    reflectances: vec2f,
    is_unlit: bool,
    // The low bits of its material's number.
    rank: u32,
    next: u32,
}

fn pack_node(node: Node) -> vec4u {
    // Rounding up leaves no faint lobe without rays.
    let roots = ceil(sqrt(node.reflectances) * 255.0) / 255.0;
    let shares = pack4x8unorm(vec4f(roots, node.refracted, f32(node.is_unlit)));
    return vec4u(bitcast<u32>(node.depth), pack_rgb9e5(node.passed), (node.rank << 24u) | node.next, shares);
}

fn load_node(link: u32) -> Node {
    let words = nodes[link - 1u];
    let shares = unpack4x8unorm(words.w);
    return Node(
        bitcast<f32>(words.x),
        unpack_rgb9e5(words.y),
        shares.z,
        shares.xy * shares.xy,
        shares.w > 0.0,
        words.z >> 24u,
        words.z & LINK_MASK,
    );
}

fn is_before(node: Node, depth: f32, rank: u32) -> bool {
    return select(node.depth > depth, node.rank > rank, abs(node.depth - depth) <= COPLANAR * depth);
}

// What the layers before one let through. Only the first that refracts does so: the others count as clear.
struct Shown {
    // Of the layers before the one that refracts; of that one, all and the share that it refracts; of those after it.
    before: vec3f,
    refractor: vec3f,
    refracted: f32,
    after: vec3f,
}

// `refractor` is that layer's depth, or 0.
fn shown_at(head: u32, depth: f32, rank: u32, refractor: f32) -> Shown {
    var shown = Shown(vec3f(1.0), vec3f(1.0), 0.0, vec3f(1.0));
    var link = head;
    for (var count = 0u; link != 0u && count < MOST_LAYERS; count++) {
        let node = load_node(link);
        link = node.next;
        if !is_before(node, depth, rank) {
            continue;
        }
        if node.depth == refractor && node.refracted > 0.0 {
            shown.refractor = node.passed;
            shown.refracted = node.refracted;
        } else if node.depth >= refractor {
            shown.before *= node.passed;
        } else {
            shown.after *= node.passed;
        }
    }
    return shown;
}

// As though nothing were refracted.
fn shown_at_all(shown: Shown) -> vec3f {
    return shown.before * shown.refractor * shown.after;
}

fn shown_straight(shown: Shown) -> vec3f {
    return shown_at_all(shown) * (1.0 - shown.refracted);
}

// How much of a layer's indirect light shows. A world ray finds what is behind glass by itself, with all its light.
fn shown_lit(shown: Shown) -> vec3f {
    @if(world_rays) return shown_straight(shown);
    @if(!world_rays) return shown_at_all(shown);
}
