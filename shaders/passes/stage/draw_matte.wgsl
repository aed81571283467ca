// The matte of a rasterised frame. See `matte.wgsl`.

import package::common::{gbuffer::load_depth, view::{is_sky, view}};
import package::scene::background::caught_at;

var scene_color: texture_2d<f32>;
var stopped: texture_2d<f32>;
var new_matte: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    var hidden = vec3f(select(1.0, caught_at(id.xy).a, is_sky(load_depth(vec2i(id.xy)))));
    @if(has_layers) hidden = mix(hidden, vec3f(1.0), saturate(textureLoad(stopped, id.xy, 0).rgb));
    textureStore(new_matte, id.xy, vec4f(hidden, saturate(textureLoad(scene_color, id.xy, 0).a - 1.0)));
}
