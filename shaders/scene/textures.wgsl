// The textures of the material being drawn. The first slots have the bindings of their own numbers.

@group(1) @binding(0) var map_0: texture_2d<f32>;
@group(1) @binding(1) var sampler_0: sampler;
@group(1) @binding(2) var map_1: texture_2d<f32>;
@group(1) @binding(3) var sampler_1: sampler;
@group(1) @binding(4) var map_2: texture_2d<f32>;
@group(1) @binding(5) var sampler_2: sampler;
@group(1) @binding(6) var map_3: texture_2d<f32>;
@group(1) @binding(7) var sampler_3: sampler;
@group(1) @binding(8) var map_4: texture_2d<f32>;
@group(1) @binding(9) var sampler_4: sampler;
@group(1) @binding(10) var map_5: texture_2d<f32>;
@group(1) @binding(11) var sampler_5: sampler;
@group(1) @binding(12) var map_6: texture_2d<f32>;
@group(1) @binding(13) var sampler_6: sampler;
@group(1) @binding(14) var map_7: texture_2d<f32>;
@group(1) @binding(15) var sampler_7: sampler;
@group(1) @binding(16) var map_8: texture_2d<f32>;
@group(1) @binding(17) var sampler_8: sampler;
@group(1) @binding(18) var map_9: texture_2d<f32>;
@group(1) @binding(19) var sampler_9: sampler;

// How both UV sets change from one pixel to the next, across and down.
var<private> uv_steps: mat2x4f;

// A fragment shader calls this first. Textures are read in branches on the material, where derivatives are undefined:
// some drivers then blur a line along every triangle's edge. A pass that jitters gives a bias below 0, since TAA
// averages what sharper mips show.
fn begin_texturing(uv_sets: vec4f, mip_bias: f32) {
    uv_steps = mat2x4f(dpdx(uv_sets), dpdy(uv_sets)) * exp2(mip_bias);
}

// `steps` holds the change of `uv` across and down.
fn bound_texel(binding: u32, uv: vec2f, steps: mat2x2f) -> vec4f {
    switch binding {
        @if(base_map || more_maps) case 0u { return textureSampleGrad(map_0, sampler_0, uv, steps[0], steps[1]); }
        @if(more_maps) case 1u { return textureSampleGrad(map_1, sampler_1, uv, steps[0], steps[1]); }
        @if(more_maps) case 2u { return textureSampleGrad(map_2, sampler_2, uv, steps[0], steps[1]); }
        @if(more_maps) case 3u { return textureSampleGrad(map_3, sampler_3, uv, steps[0], steps[1]); }
        @if(more_maps) case 4u { return textureSampleGrad(map_4, sampler_4, uv, steps[0], steps[1]); }
        @if(more_maps) case 5u { return textureSampleGrad(map_5, sampler_5, uv, steps[0], steps[1]); }
        @if(more_maps) case 6u { return textureSampleGrad(map_6, sampler_6, uv, steps[0], steps[1]); }
        @if(more_maps) case 7u { return textureSampleGrad(map_7, sampler_7, uv, steps[0], steps[1]); }
        @if(more_maps) case 8u { return textureSampleGrad(map_8, sampler_8, uv, steps[0], steps[1]); }
        @if(more_maps) case 9u { return textureSampleGrad(map_9, sampler_9, uv, steps[0], steps[1]); }
        // FXC does not count a return in a switch that has only a default.
        default {}
    }
    return vec4f(1.0);
}
