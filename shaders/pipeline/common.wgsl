// For the shaders of pipeline files.

import package::common::view::{to_world, view, view_position};

struct SceneInfo {
    // The point of the glTF file's space that is the origin of the renderer's world space.
    origin: vec3f,
    // Of a sphere around all geometry.
    radius: f32,
}

var<uniform> scene: SceneInfo;

// The UV of a pixel's centre.
fn uv_of(pixel: vec2u, size: vec2u) -> vec2f {
    return (vec2f(pixel) + 0.5) / vec2f(size);
}

// The nearest texel, from a buffer of any size.
fn load_at(source: texture_2d<f32>, uv: vec2f) -> vec4f {
    let size = textureDimensions(source);
    return textureLoad(source, min(vec2u(saturate(uv) * vec2f(size)), size - 1u), 0);
}

// The point in the glTF file's space that lies at this UV and view depth.
fn scene_position(uv: vec2f, view_depth: f32) -> vec3f {
    return to_world(view_position(uv * vec2f(view.size), view_depth)) + scene.origin;
}
