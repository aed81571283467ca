// Lists each pixel's layers. The target sums what they stop, with or without room in the list.

import package::common::{gbuffer::load_device_depth, math::mean3, view::view};
import package::passes::{
    layers::{layer::layer_at, list::{Node, heads, pack_node}},
    raster::{Varyings, attributes_of, surface_varyings},
};
import package::scene::{draw::VertexInput, shading::is_unlit};

var<storage, read_write> new_nodes: array<vec4u>;

@vertex
fn vertex_main(input: VertexInput, @builtin(instance_index) item: u32) -> Varyings {
    return surface_varyings(input, item);
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let layer = layer_at(input, front);
    // A depth test would come after the list is written.
    if !layer.exists || input.clip.z < load_device_depth(vec2i(input.clip.xy)) {
        return vec4f(0.0);
    }
    let passed = layer.straight + layer.refracted;
    let link = atomicAdd(&heads.counts[view.frame & 1u], 1u) + 1u;
    if link <= arrayLength(&new_nodes) {
        let next = atomicExchange(&heads.of_pixels[u32(input.clip.y) * view.size.x + u32(input.clip.x)], link);
        let refracted = mean3(layer.refracted) / max(mean3(passed), 1e-20);
        let reflectances = vec2f(mean3(layer.diffuse), mean3(layer.glossy));
        let unlit = is_unlit(input.material, attributes_of(input));
        new_nodes[link - 1u] =
            pack_node(Node(input.clip.z, passed, refracted, reflectances, unlit, input.material & 255u, next));
    }
    return vec4f(1.0 - passed, 0.0);
}
