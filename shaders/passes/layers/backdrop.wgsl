// What glass refracts where no ray can find it: the opaque scene under the layers behind that glass.

import package::common::{math::storable, packing::unpack_rgb9e5, view::view};
import package::gi::layers::rays::layer_plan;

var opaque_color: texture_2d<f32>;
var layers_direct: texture_2d<f32>;
var layers_behind: texture_2d<f32>;
var passing: texture_2d<u32>;
var new_backdrop: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let plan = textureLoad(layer_plan, id.xy, 0);
    let shares = textureLoad(passing, id.xy, 0);
    var color = textureLoad(opaque_color, id.xy, 0).rgb;
    if plan.z != 0u {
        color = color * unpack_rgb9e5(shares.z) + textureLoad(layers_behind, id.xy, 0).rgb;
    } else if plan.w != 0u {
        color = color * unpack_rgb9e5(shares.x) + textureLoad(layers_direct, id.xy, 0).rgb;
    }
    textureStore(new_backdrop, id.xy, vec4f(storable(color), 1.0));
}
