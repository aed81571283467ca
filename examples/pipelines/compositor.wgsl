// Lays the tagged objects over an image that fills the view.

import package::common::samplers::linear_sampler;
import package::pipeline::common::uv_of;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(result_out);
    if any(id.xy >= size) {
        return;
    }
    // The image keeps its aspect ratio, and loses what sticks out.
    let shown = vec2f(size) / vec2f(textureDimensions(backdrop));
    let uv = (uv_of(id.xy, size) - 0.5) * shown / max(shown.x, shown.y) + 0.5;
    let behind = textureSampleLevel(backdrop, linear_sampler, uv, 0.0);
    let rendered = textureLoad(color, id.xy, 0);
    let composed = mix(rendered, behind, f32(textureLoad(mask, id.xy, 0).x == 0.0) * params.weight);
    textureStore(result_out, id.xy, composed);
    textureStore(color_out, id.xy, select(rendered, composed, params.show != 0u));
}
