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

// A pass that jitters sets this below 0, since TAA averages what sharper mips show.
var<private> mip_bias: f32;

fn bound_texel(slot: u32, uv: vec2f) -> vec4f {
    switch slot {
        @if(base_map) case 0u { return textureSampleBias(base_color_map, base_color_sampler, uv, mip_bias); }
        @if(more_maps) case 1u { return textureSampleBias(metallic_roughness_map, metallic_roughness_sampler, uv, mip_bias); }
        @if(more_maps) case 2u { return textureSampleBias(normal_map, normal_sampler, uv, mip_bias); }
        @if(more_maps) case 3u { return textureSampleBias(emissive_map, emissive_sampler, uv, mip_bias); }
        @if(more_maps) case 4u { return textureSampleBias(specular_map, specular_sampler, uv, mip_bias); }
        @if(more_maps) case 5u { return textureSampleBias(specular_color_map, specular_color_sampler, uv, mip_bias); }
        @if(more_maps) case 6u { return textureSampleBias(transmission_map, transmission_sampler, uv, mip_bias); }
        default { return vec4f(1.0); }
    }
}
