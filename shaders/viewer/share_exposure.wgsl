// Copies the automatic exposure to where the CPU can read it.

// `Metered` of `passes/exposure.wgsl`, whose second number is the stops and whose third the frames metered.
var<storage> metered: array<f32>;
var stops: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(1)
fn main() {
    textureStore(stops, vec2u(0u), vec4f(metered[1], metered[2], 0.0, 0.0));
}
