// Scene colour, in a texture to draw over.

var opaque_color: texture_2d<f32>;
var canvas: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(canvas)) {
        textureStore(canvas, id.xy, textureLoad(opaque_color, id.xy, 0));
    }
}
