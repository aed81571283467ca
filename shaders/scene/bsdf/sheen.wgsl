// KHR_materials_sheen: the "Charlie" lobe of Estevez and Kulla 2017.

import package::common::math::{TAU, square};

// Within these the lobe gains no energy.
const LEAST_SHEEN_ROUGHNESS = 0.1;
const LEAST_SHEEN_COSINE = 0.06;

// The paper's fit of the shadowing term, blended by alpha.
fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let smoothness = square(1.0 - alpha);
    let fit = mix(vec4f(21.5473, 3.82987, 0.19823, -1.9776), vec4f(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    let x = vec2f(max(min(cosine, 1.0 - cosine), 1e-6), 0.5);
    let logs = fit.x / (1.0 + fit.y * pow(x, fit.zz)) + fit.w * x + mix(-4.32054, -4.85967, smoothness);
    return exp(select(2.0 * logs.y - logs.x, logs.x, cosine < 0.5));
}

// The BRDF of white sheen, times the cosine of the light.
fn sheen_reflectance(normal: vec3f, roughness: f32, to_eye: vec3f, to_light: vec3f) -> f32 {
    let n_l = dot(normal, to_light);
    if n_l <= 0.0 {
        return 0.0;
    }
    let alpha = square(max(roughness, LEAST_SHEEN_ROUGHNESS));
    let n_v = max(dot(normal, to_eye), LEAST_SHEEN_COSINE);
    let sine_squared = max(1.0 - square(dot(normal, normalize(to_eye + to_light))), 1e-8);
    let distribution = (2.0 + 1.0 / alpha) * pow(sine_squared, 0.5 / alpha) / TAU;
    return distribution / (4.0 * n_v * (1.0 + sheen_lambda(n_v, alpha) + sheen_lambda(n_l, alpha)));
}

// What that reflects of uniform light. This is our own fit, within 0.031: its root is a cubic in the roots of both.
fn sheen_albedo(roughness: f32, n_v: f32) -> f32 {
    const FIT = mat4x4f(
        5.8962, -23.6994, 26.444, -7.8977,
        -19.144, 93.821, -121.7896, 43.0737,
        24.3906, -124.8516, 175.9992, -68.8843,
        -10.0878, 54.1718, -80.8411, 33.8055,
    );
    let r = sqrt(max(roughness, LEAST_SHEEN_ROUGHNESS));
    let m = sqrt(max(n_v, LEAST_SHEEN_COSINE));
    return square(saturate(dot(vec4f(1.0, m, m * m, m * m * m), FIT * vec4f(1.0, r, r * r, r * r * r))));
}
