// glTF's BRDF: Lambert under a GGX lobe with height-correlated Smith masking and Schlick's Fresnel.

import package::common::math::{PI, TAU, basis_around, luminance, max3, square};

struct Surface {
    normal: vec3f,
    // Perceptual: the square root of GGX's alpha.
    roughness: f32,
    // Diffuse reflectance, less what the specular layer takes at normal incidence.
    albedo: vec3f,
    f0: vec3f,
    f90: f32,
}

// Keeps a perfect mirror's lobe within single precision.
const LEAST_ALPHA = 1e-3;
// Keeps a light straight behind the surface from giving 0 / 0.
const LEAST_LOBE_DIVISOR = 1e-36;

fn ggx_alpha(surface: Surface) -> f32 {
    return max(square(surface.roughness), LEAST_ALPHA);
}

fn schlick(cosine: f32) -> f32 {
    let m = saturate(1.0 - cosine);
    return square(m * m) * m;
}

// The sum of the directions to the eye and the light, by its parts along the normal and the surface. The latter keeps
// its precision near the peak, where a cosine would not.
struct Halfway {
    height: f32,
    aside_squared: f32,
    length_squared: f32,
}

fn split_halfway(normal: vec3f, halfway: vec3f) -> Halfway {
    let height = dot(normal, halfway);
    let aside = halfway - normal * height;
    return Halfway(height, dot(aside, aside), dot(aside, aside) + height * height);
}

// GGX's distribution over alpha² / pi, as a numerator and a denominator.
fn ggx_fraction(halfway: Halfway, alpha: f32) -> vec2f {
    let spread = halfway.aside_squared + alpha * alpha * square(halfway.height);
    return vec2f(square(halfway.length_squared), square(spread));
}

fn ggx_distribution(normal: vec3f, halfway: vec3f, alpha: f32) -> f32 {
    let fraction = ggx_fraction(split_halfway(normal, halfway), alpha);
    return alpha * alpha / PI * fraction.x / (fraction.y + LEAST_LOBE_DIVISOR);
}

fn smith_root(cosine: f32, alpha: f32) -> f32 {
    return sqrt(mix(cosine * cosine, 1.0, alpha * alpha));
}

// The inverse of the masking-shadowing term, times 2 (n·v)(n·l).
fn smith_divisor(n_v: f32, n_l: f32, alpha: f32) -> f32 {
    return n_l * smith_root(n_v, alpha) + n_v * smith_root(n_l, alpha);
}

// The masking-shadowing term over 4 (n·v)(n·l).
fn ggx_visibility(n_v: f32, n_l: f32, alpha: f32) -> f32 {
    return 0.5 / smith_divisor(n_v, n_l, alpha);
}

// What a surface reflects of light of this irradiance, in three parts that can be summed over many lights before
// `weigh_parts` colours them: the diffuse, the specular, and the specular times Schlick's weight.
fn reflected_parts(surface: Surface, to_eye: vec3f, to_light: vec3f, irradiance: f32) -> vec3f {
    let halfway = split_halfway(surface.normal, to_eye + to_light);
    let n_v = dot(surface.normal, to_eye);
    let n_l = saturate(halfway.height - n_v);
    let alpha = ggx_alpha(surface);
    let fraction = ggx_fraction(halfway, alpha);
    let grazing = schlick(0.5 * sqrt(halfway.length_squared));
    let arriving = irradiance * n_l;
    let lobe = arriving * (fraction.x / (fraction.y * smith_divisor(max(n_v, 1e-4), n_l, alpha) + LEAST_LOBE_DIVISOR));
    return vec3f(arriving * (1.0 - surface.f90 * grazing), lobe, lobe * grazing);
}

fn weigh_parts(surface: Surface, diffuse: vec3f, specular: vec3f, grazing: vec3f) -> vec3f {
    let lobe = surface.f0 * (specular - grazing) + surface.f90 * grazing;
    return (surface.albedo * diffuse + lobe * (0.5 * square(ggx_alpha(surface)))) * (1.0 / PI);
}

// The BRDF times the cosine of the light.
fn reflectance(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    return select(vec3f(0.0), facing_reflectance(surface, to_eye, to_light), dot(surface.normal, to_light) > 0.0);
}

// The same for a light that is known to be above the surface.
fn facing_reflectance(surface: Surface, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let parts = reflected_parts(surface, to_eye, to_light, 1.0);
    return weigh_parts(surface, parts.xxx, parts.yyy, parts.zzz);
}

// The shares of F0 and of F90 in what a lobe of alpha `a` reflects of uniform light. These are our own rational fits to
// its two split-sum integrals, each within 0.011 where n·v > 0.2.
fn fresnel_shares(a: f32, n_v: f32) -> vec2f {
    let m = clamp(n_v, 0.04, 1.0);
    let lost = a * (0.1037 * m + a * (0.035 + m * (2.7193 * a - 0.2136)))
        / (m * m * (0.897 - 1.0584 * a) + a * (a + m * (3.9429 * a - 1.0119)));
    let slant = a * square(1.0 - m);
    let grazing = schlick(m) * (m + 0.4954) / (m + 0.4954 + slant * (5.2543 + 23.1687 * a))
        + 1.2199 * slant / (1.0 + 400.7 * a * a);
    return vec2f(1.0 - lost - grazing, grazing);
}

// The share of uniform light that the specular lobe reflects.
fn specular_albedo(surface: Surface, n_v: f32) -> vec3f {
    let shares = fresnel_shares(ggx_alpha(surface), n_v);
    return surface.f0 * shares.x + surface.f90 * shares.y;
}

// The specular lobe's share of the reflected energy.
fn specular_share(surface: Surface, n_v: f32) -> f32 {
    let specular = luminance(specular_albedo(surface, n_v));
    return specular / max(specular + luminance(surface.albedo), 1e-6);
}

fn has_specular(surface: Surface) -> bool {
    return max(max3(surface.f0), surface.f90) > 0.0;
}

// A direction with density cos / pi.
fn sample_cosine(normal: vec3f, u: vec2f) -> vec3f {
    let turn = TAU * u.x;
    return basis_around(normal) * vec3f(vec2f(cos(turn), sin(turn)) * sqrt(u.y), sqrt(1.0 - u.y));
}

// A visible microfacet's normal, by spherical caps (Dupuy and Benyoub 2023). `alpha` is along the first two axes.
fn sample_facet(basis: mat3x3f, alpha: vec2f, to_eye: vec3f, u: vec2f) -> vec3f {
    let stretch = vec3f(alpha, 1.0);
    let eye = normalize((to_eye * basis) * stretch);
    let z = mix(1.0, -eye.z, u.y);
    let turn = TAU * u.x;
    let on_cap = vec3f(vec2f(cos(turn), sin(turn)) * sqrt(saturate(1.0 - z * z)), z);
    return basis * normalize((on_cap + eye) * stretch);
}

// A reflection off such a facet. It may point below the surface.
fn sample_ggx(surface: Surface, to_eye: vec3f, u: vec2f) -> vec3f {
    return reflect(-to_eye, sample_facet(basis_around(surface.normal), vec2f(ggx_alpha(surface)), to_eye, u));
}

// The density of `sample_ggx`.
fn ggx_density(surface: Surface, to_eye: vec3f, to_light: vec3f) -> f32 {
    let alpha = ggx_alpha(surface);
    let n_v = max(dot(surface.normal, to_eye), 1e-4);
    return ggx_distribution(surface.normal, to_eye + to_light, alpha) * 0.5 / (n_v + smith_root(n_v, alpha));
}

// A direction above the surface, spread as the specular lobe is. Light from such directions needs no weight but
// `specular_albedo`.
fn sample_lobe(surface: Surface, to_eye: vec3f, u: vec2f) -> vec3f {
    // Smaller `u.y` is nearer the mirror direction, which always lies above the surface.
    var direction = sample_ggx(surface, to_eye, u);
    if dot(direction, surface.normal) <= 0.0 {
        direction = sample_ggx(surface, to_eye, vec2f(fract(u.x * 16.0), fract(u.y * 16.0) * 0.6));
    }
    return select(reflect(-to_eye, surface.normal), direction, dot(direction, surface.normal) > 0.0);
}
