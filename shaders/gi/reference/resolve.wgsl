// Copies the running means into scene colour.

var<storage> means: array<vec4f>;
var color: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(color);
    if all(id.xy < size) {
        textureStore(color, id.xy, means[id.y * size.x + id.x]);
    }
}
