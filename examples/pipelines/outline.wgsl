// Draws a line around each tag's pixels.

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(color_out);
    if any(id.xy >= size) {
        return;
    }
    let own = textureLoad(mask, id.xy, 0).x;
    let reach = i32(params.width) + 1;
    var coverage = 0.0;
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            let tap = clamp(vec2i(id.xy) + vec2i(x, y), vec2i(0), vec2i(size) - 1);
            // Where two tags meet, the line lies on the earlier one alone.
            if textureLoad(mask, tap, 0).x > own {
                coverage = max(coverage, saturate(f32(reach) - length(vec2f(vec2i(x, y)))));
            }
        }
    }
    let behind = textureLoad(color, id.xy, 0);
    textureStore(color_out, id.xy, mix(behind, vec4f(params.color, 1.0), coverage * params.weight));
}
