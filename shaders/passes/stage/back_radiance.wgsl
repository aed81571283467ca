// Scene radiance over the backdrop, or with its coverage in alpha.

import package::passes::stage::matte::{backed, load_matte};

var scene_color: texture_2d<f32>;
var backed_color: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(backed_color)) {
        textureStore(backed_color, id.xy, backed(textureLoad(scene_color, id.xy, 0).rgb, load_matte(id.xy).rgb));
    }
}
