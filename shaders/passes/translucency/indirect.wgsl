// Indirect light for surfaces that the GI did not see.

import package::common::{
    brdf::{Surface, specular_albedo},
    samplers::linear_sampler,
    sky::{sky, sky_mip, sky_radiance},
    view::view,
};

// Over the view: light from all around in RGB, and in alpha the share of the sky's light that arrives too.
var light_probes: texture_2d<f32>;

// The sky's mean radiance around a normal. Leaning along the world's axes needs no tangent frame, and so has no seam.
fn diffuse_sky(normal: vec3f) -> vec3f {
    const LEAN = 0.95;
    var sum = vec3f(0.0);
    for (var side = 0u; side < 6u; side++) {
        let lean = select(vec3f(0.0), vec3f(select(LEAN, -LEAN, side >= 3u)), vec3u(side % 3u) == vec3u(0u, 1u, 2u));
        sum += sky_radiance(normalize(normal + lean), sky.blurred_mip + 1.0);
    }
    return sum / 6.0;
}

// The indirect light that a surface at `pixel` reflects. Directions are in world space.
fn indirect_light(pixel: vec2f, surface: Surface, to_eye: vec3f) -> vec3f {
    @if(!probes) return vec3f(0.0);
    @if(probes) {
        let probe = textureSampleLevel(light_probes, linear_sampler, pixel / vec2f(view.size), 0.0);
        let diffuse = diffuse_sky(surface.normal);
        let mirrored = sky_radiance(reflect(-to_eye, surface.normal), sky_mip(surface.roughness));
        let specular = mix(mirrored, diffuse, surface.roughness * surface.roughness);
        return surface.albedo * (probe.rgb + probe.a * diffuse)
            + specular_albedo(surface, dot(surface.normal, to_eye)) * (probe.rgb + probe.a * specular);
    }
}
