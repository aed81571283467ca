// Reads a shrunk picture without showing its texels.

import package::common::samplers::linear_sampler;

// `point` is in texels.
fn bilinear_at(image: texture_2d<f32>, point: vec2f) -> vec3f {
    return textureSampleLevel(image, linear_sampler, point / vec2f(textureDimensions(image)), 0.0).rgb;
}

// A cubic B-spline in four bilinear taps (Sigg and Hadwiger 2005).
fn magnified(image: texture_2d<f32>, point: vec2f) -> vec3f {
    let centre = floor(point - 0.5) + 0.5;
    let t = point - centre;
    let s = 1.0 - t;
    let later = (1.0 + t * (3.0 + t * (3.0 - 2.0 * t))) / 6.0;
    let low = centre - s * s * s / (6.0 * (1.0 - later));
    let high = centre + 1.0 + t * t * t / (6.0 * later);
    let above = mix(bilinear_at(image, low), bilinear_at(image, vec2f(high.x, low.y)), later.x);
    let below = mix(bilinear_at(image, vec2f(low.x, high.y)), bilinear_at(image, high), later.x);
    return mix(above, below, later.y);
}
