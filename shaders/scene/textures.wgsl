// The textures of the material being drawn, in the order of its slots.

@group(1) @binding(0) var base_color_map: texture_2d<f32>;
@group(1) @binding(1) var base_color_sampler: sampler;
@group(1) @binding(2) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(3) var metallic_roughness_sampler: sampler;
@group(1) @binding(4) var normal_map: texture_2d<f32>;
@group(1) @binding(5) var normal_sampler: sampler;
@group(1) @binding(6) var emissive_map: texture_2d<f32>;
@group(1) @binding(7) var emissive_sampler: sampler;
@group(1) @binding(8) var specular_map: texture_2d<f32>;
@group(1) @binding(9) var specular_sampler: sampler;
@group(1) @binding(10) var specular_color_map: texture_2d<f32>;
@group(1) @binding(11) var specular_color_sampler: sampler;
@group(1) @binding(12) var transmission_map: texture_2d<f32>;
@group(1) @binding(13) var transmission_sampler: sampler;

// How both UV sets change from one pixel to the next, across and down.
var<private> uv_steps: mat2x4f;

// A fragment shader calls this first. Textures are read in branches on the material, where derivatives are undefined:
// some drivers then blur a line along every triangle's edge. A pass that jitters gives a bias below 0, since TAA
// averages what sharper mips show.
fn begin_texturing(uv_sets: vec4f, mip_bias: f32) {
    uv_steps = mat2x4f(dpdx(uv_sets), dpdy(uv_sets)) * exp2(mip_bias);
}

// `steps` holds the change of `uv` across and down.
fn bound_texel(slot: u32, uv: vec2f, steps: mat2x2f) -> vec4f {
    switch slot {
        @if(base_map) case 0u { return textureSampleGrad(base_color_map, base_color_sampler, uv, steps[0], steps[1]); }
        @if(more_maps) case 1u { return textureSampleGrad(metallic_roughness_map, metallic_roughness_sampler, uv, steps[0], steps[1]); }
        @if(more_maps) case 2u { return textureSampleGrad(normal_map, normal_sampler, uv, steps[0], steps[1]); }
        @if(more_maps) case 3u { return textureSampleGrad(emissive_map, emissive_sampler, uv, steps[0], steps[1]); }
        @if(more_maps) case 4u { return textureSampleGrad(specular_map, specular_sampler, uv, steps[0], steps[1]); }
        @if(more_maps) case 5u { return textureSampleGrad(specular_color_map, specular_color_sampler, uv, steps[0], steps[1]); }
        @if(more_maps) case 6u { return textureSampleGrad(transmission_map, transmission_sampler, uv, steps[0], steps[1]); }
        default { return vec4f(1.0); }
    }
}
