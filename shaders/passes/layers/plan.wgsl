// Finds what each pixel's layers let through, and which of them casts its ray.
//
//   passing  RGBA32Uint  the shares that show of the opaque scene, of the refracted light, and of the opaque scene
//                        within that | the layers' own part of alpha, and what they stop in all

import package::common::{
    math::mean3,
    packing::pack_rgb9e5,
    random::{random, seed_random},
    view::view,
};
import package::gi::{
    hybrid::reservoir::{new_reservoir, takes},
    layers::rays::{DIFFUSE, GLOSSY, KIND_SHIFT, NO_KIND, kind_in_slot, slot_of},
};
import package::passes::layers::list::{
    HAS_LAYERS, IS_INCOMPLETE, MOST_LAYERS, heads, load_node, nodes, shown_at, shown_lit, shown_straight,
};

var stopped: texture_2d<f32>;
var new_plan: texture_storage_2d<rgba32uint, write>;
var new_passing: texture_storage_2d<rgba32uint, write>;

struct Listed {
    refractor: f32,
    is_cut_short: bool,
}

fn first_refractor(head: u32) -> Listed {
    var depth = 0.0;
    var link = head;
    for (var count = 0u; link != 0u && count < MOST_LAYERS; count++) {
        let node = load_node(link);
        depth = max(depth, select(0.0, node.depth, node.refracted > 0.0));
        link = node.next;
    }
    return Listed(depth, link != 0u);
}

struct Chosen {
    // The depths of the layers drawn by their diffuse and their glossy light, and of the one that has most of any.
    depths: vec3f,
    unlit_share: f32,
}

fn choose_layers(head: u32, refractor: f32) -> Chosen {
    var diffuse = new_reservoir(random());
    var glossy = new_reservoir(random());
    var chosen: Chosen;
    var most = 0.0;
    var link = head;
    for (var count = 0u; link != 0u && count < MOST_LAYERS; count++) {
        let node = load_node(link);
        link = node.next;
        let shown = shown_at(head, node.depth, node.rank, refractor);
        let worth = node.reflectances * mean3(shown_lit(shown));
        let all = worth.x + worth.y + mean3(shown.before * node.passed) * node.refracted * f32(node.depth == refractor);
        let taken = vec3(takes(&diffuse, worth.x), takes(&glossy, worth.y), all > most);
        chosen.depths = select(chosen.depths, vec3f(node.depth), taken);
        chosen.unlit_share += mean3(shown_straight(shown) * (1.0 - node.passed)) * f32(node.is_unlit);
        most = max(most, all);
    }
    return chosen;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    if all(id.xy == vec2u(0u)) {
        atomicStore(&heads.counts[(view.frame & 1u) ^ 1u], 0u);
    }
    let index = id.y * view.size.x + id.x;
    let head = atomicLoad(&heads.of_pixels[index]);
    let is_full = atomicLoad(&heads.counts[view.frame & 1u]) > arrayLength(&nodes);
    if head == 0u && !is_full {
        textureStore(new_plan, id.xy, vec4u(0u));
        return;
    }
    atomicStore(&heads.of_pixels[index], 0u);
    seed_random(id.xy, ~view.frame);
    let listed = first_refractor(head);
    let chosen = choose_layers(head, listed.refractor);

    var present = vec3(chosen.depths.xy > vec2f(0.0), false);
    @if(world_rays) present.z = listed.refractor > 0.0;
    let kind = kind_in_slot(slot_of(id.xy), present);
    let caster = select(select(listed.refractor, chosen.depths.y, kind == GLOSSY), chosen.depths.x, kind == DIFFUSE);
    let is_incomplete = is_full || listed.is_cut_short;
    let depths = bitcast<vec3u>(vec3f(caster * f32(kind != NO_KIND), chosen.depths.z, listed.refractor));
    let flags = (kind << KIND_SHIFT) | HAS_LAYERS | select(0u, IS_INCOMPLETE, is_incomplete);
    textureStore(new_plan, id.xy, vec4u(depths, head | flags));

    let shown = shown_at(head, -1.0, 0u, listed.refractor);
    let all_stopped = textureLoad(stopped, id.xy, 0).rgb;
    let through = select(shown_straight(shown), min(shown_straight(shown), 1.0 - all_stopped), is_incomplete);
    textureStore(new_passing, id.xy, vec4u(
        pack_rgb9e5(through),
        pack_rgb9e5(shown.before * shown.refractor * shown.refracted),
        pack_rgb9e5(shown.after),
        pack2x16float(vec2f(1.0 - mean3(through) + chosen.unlit_share, mean3(all_stopped))),
    ));
}
