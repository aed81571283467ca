import package::common::view::depth_from_device;
import package::pipeline::common::{load_at, scene, scene_position, uv_of};

// The sky counts as this many times the scene's radius away.
const SKY_RADII = 100.0;

// Density over its value at the base height. The limit keeps it finite far below.
fn relative_density(height: f32) -> f32 {
    return exp(min((params.base - height) * params.falloff, 30.0));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(color_out);
    if any(id.xy >= size) {
        return;
    }
    let uv = uv_of(id.xy, size);
    let start = scene_position(uv, 0.0);
    let end = scene_position(uv, min(depth_from_device(load_at(depth, uv).x), SKY_RADII * scene.radius));
    // The mean of an exponential along a line, which is its value where the line is level.
    let rise = (end.y - start.y) * params.falloff;
    let sloped = (relative_density(start.y) - relative_density(end.y)) / rise;
    let mean = select(sloped, relative_density(start.y), abs(rise) < 1e-3);
    let opacity = 1.0 - exp(-params.density * mean * distance(start, end));
    let scattered = params.color * load_at(light, uv).rgb;
    let behind = textureLoad(color, id.xy, 0);
    textureStore(color_out, id.xy, vec4f(mix(behind.rgb, scattered, opacity * params.weight), behind.a));
}
