// KHR_materials_iridescence: interference in a thin film, integrated over the spectrum in Fourier space (Belcour and
// Barla 2017). Thicknesses are in nanometres.

import package::common::{brdf::schlick, math::{PI, TAU, square}};

// The paper's Gaussian fit of the CIE matching functions, whose fourth term is a second lobe of X.
const MATCHING_HEIGHTS = vec4f(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14) / 1.0685e-7;
const MATCHING_CENTRES = vec4f(1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6);
const MATCHING_VARIANCES = vec4f(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
const RGB_FROM_XYZ =
    mat3x3f(3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556, 1.0572252);
// A film thinner than this fades to air.
const THINNEST_FILM = 0.03;

// The colour of a wave that lags by this path and phase.
fn interference(path: f32, shift: vec3f) -> vec3f {
    let phase = TAU * path * 1e-9;
    let terms = MATCHING_HEIGHTS * sqrt(TAU * MATCHING_VARIANCES) * cos(MATCHING_CENTRES * phase + shift.xyzx)
        * exp(-square(phase) * MATCHING_VARIANCES);
    return RGB_FROM_XYZ * vec3f(terms.x + terms.w, terms.yz);
}

// The reflectance of a film on a base that reflects `base_f0` when bare.
fn film_reflectance(film_ior: f32, thickness: f32, base_f0: vec3f, cosine: f32) -> vec3f {
    let ior = mix(1.0, film_ior, smoothstep(0.0, THINNEST_FILM, thickness));
    let inner_cosine = sqrt(saturate(1.0 - (1.0 - square(cosine)) / square(ior)));
    let top = mix(square((ior - 1.0) / (ior + 1.0)), 1.0, schlick(cosine));
    let root = sqrt(min(base_f0, vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let contrast = (base_ior - ior) / (base_ior + ior);
    let bottom = mix(contrast * contrast, vec3f(1.0), schlick(inner_cosine));
    let shift = PI + select(vec3f(0.0), vec3f(PI), base_ior < vec3f(ior));

    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let returned = square(1.0 - top) * bottom / (1.0 - round_trip);
    var sum = top + returned;
    var amplitude = returned - (1.0 - top);
    for (var order = 1.0; order <= 2.0; order += 1.0) {
        amplitude *= sqrt(round_trip);
        sum += 2.0 * amplitude * interference(order * 2.0 * ior * thickness * inner_cosine, order * shift);
    }
    return saturate(sum);
}
