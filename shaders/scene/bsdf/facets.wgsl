// GGX microfacets that may be rougher along one axis (Heitz 2014), and what they reflect and refract (Walter et al.
// 2007). Directions point away from the surface.

import package::common::{brdf::{LEAST_ALPHA, fresnel_shares}, math::{PI, basis_around, square}};

struct Facets {
    // The axes of `alpha`, and the normal.
    basis: mat3x3f,
    alpha: vec2f,
    f0: vec3f,
    f90: vec3f,
}

fn even_facets(normal: vec3f, roughness: f32, f0: vec3f, f90: vec3f) -> Facets {
    return Facets(basis_around(normal), vec2f(max(square(roughness), LEAST_ALPHA)), f0, f90);
}

fn facets_albedo(facets: Facets, to_eye: vec3f) -> vec3f {
    let shares = fresnel_shares(sqrt(facets.alpha.x * facets.alpha.y), dot(facets.basis[2], to_eye));
    return facets.f0 * shares.x + facets.f90 * shares.y;
}

// One way from the eye to the light.
struct Crossing {
    // The cosine between the eye and the facet that does it.
    cosine: f32,
    // The density with which `sample_facet` leads to the light's direction; 0 if no facet does.
    density: f32,
    // The share of the facets in view that the light reaches too.
    unshadowed: f32,
}

// Smith's 1 + 2 lambda.
fn masking_root(facets: Facets, direction: vec3f) -> f32 {
    let local = direction * facets.basis;
    return length(local * vec3f(facets.alpha, 1.0)) / max(abs(local.z), 1e-6);
}

// `spread` is the solid angle of facet normals per solid angle of light.
fn crossing_by(facets: Facets, facet: vec3f, to_eye: vec3f, to_light: vec3f, spread: f32) -> Crossing {
    let local = facet * facets.basis / vec3f(facets.alpha, 1.0);
    let distribution = 1.0 / (PI * facets.alpha.x * facets.alpha.y * square(dot(local, local)));
    let eye = masking_root(facets, to_eye);
    let cosine = dot(facet, to_eye);
    let visible = distribution * cosine * 2.0 / ((1.0 + eye) * max(dot(facets.basis[2], to_eye), 1e-6));
    let density = select(0.0, visible * spread, cosine > 0.0 && local.z > 0.0);
    return Crossing(cosine, density, (1.0 + eye) / (eye + masking_root(facets, to_light)));
}

fn reflection(facets: Facets, to_eye: vec3f, to_light: vec3f) -> Crossing {
    if dot(facets.basis[2], to_light) <= 0.0 {
        return Crossing(1.0, 0.0, 0.0);
    }
    let halfway = to_eye + to_light;
    return crossing_by(facets, normalize(halfway), to_eye, to_light, 0.5 / length(halfway));
}

// `eta` is the index beyond the surface over that on the eye's side. Exactly 1 stands for a thin wall, which passes
// what it would reflect, mirrored (KHR_materials_transmission).
fn refraction(facets: Facets, eta: f32, to_eye: vec3f, to_light: vec3f) -> Crossing {
    let normal = facets.basis[2];
    if eta == 1.0 {
        return reflection(facets, to_eye, reflect(to_light, normal));
    }
    let halfway = (to_eye + eta * to_light) * sign(1.0 - eta);
    let facet = normalize(halfway);
    let spread = square(eta) * -dot(facet, to_light) / dot(halfway, halfway);
    if dot(normal, to_light) >= 0.0 || spread <= 0.0 {
        return Crossing(1.0, 0.0, 0.0);
    }
    return crossing_by(facets, facet, to_eye, to_light, spread);
}

// Zero beyond the critical angle.
fn refracted_by(facets: Facets, facet: vec3f, eta: f32, to_eye: vec3f) -> vec3f {
    return select(refract(-to_eye, facet, 1.0 / eta), reflect(reflect(-to_eye, facet), facets.basis[2]), eta == 1.0);
}
