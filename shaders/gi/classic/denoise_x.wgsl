// The horizontal half of the separable filter.

import package::common::{gbuffer::load_depth, view::{is_sky, view}};
import package::gi::{classic::bilateral::{Filtered, RADIUS, bilateral}, moments::mean_of};

var filtered_diffuse: texture_storage_2d<rgba16float, write>;
var filtered_specular: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    var filtered: Filtered;
    if !is_sky(load_depth(vec2i(id.xy))) {
        filtered = bilateral(vec2i(id.xy), vec2i(RADIUS, 0));
    }
    textureStore(filtered_diffuse, id.xy, vec4f(mean_of(filtered.diffuse), 1.0));
    textureStore(filtered_specular, id.xy, vec4f(mean_of(filtered.specular), 1.0));
}
