// The horizontal half of the spatial filter.

import package::common::packing::pack_rgb9e5;
import package::gi::{moments::mean_of, screen::{blur::{BLUR_TILE, blur, load_blur_tile}, chain::{chain, clamp_cell, load_guide}, texels::NO_SAMPLE}};

var filtered_light: texture_storage_2d<rg32uint, write>;

@compute @workgroup_size(BLUR_TILE, BLUR_TILE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let cell = clamp_cell(vec2i(id.xy));
    let guide = load_guide(cell);
    load_blur_tile(tile.xy, thread);
    if all(id.xy < chain.size) {
        let blurred = blur(cell, guide, local.xy);
        let specular = select(NO_SAMPLE, pack_rgb9e5(mean_of(blurred.specular)), blurred.specular.weight > 1e-3);
        textureStore(filtered_light, id.xy, vec4u(pack_rgb9e5(mean_of(blurred.diffuse)), specular, 0u, 0u));
    }
}
