// The one BSDF: evaluate, sample and density. It is a sum of lobes, as seen from one direction: what a coat or sheen
// takes from the layers under it depends on the eye alone, and is already taken.
//
// `layered` and `glass` say whether any material has the lobes beyond `base`.

import package::common::{
    brdf::{Surface, reflectance, sample_cosine, sample_facet, schlick, specular_albedo},
    math::{PI, TAU, basis_around, max3, mean3, square},
};
import package::scene::bsdf::{
    facets::{Facets, even_facets, facets_albedo, reflection, refracted_by, refraction},
    sheen::{sheen_albedo, sheen_reflectance},
};

struct Bsdf {
    // The lobes that the GBuffer can hold.
    base: Surface,
    // The base's microfacets. They have a reflectance of their own where `base` cannot express their lobe.
    facets: Facets,
    coat: Facets,
    sheen: vec3f,
    sheen_roughness: f32,
    // Diffuse transmittance.
    back: vec3f,
    // Specular transmittance at normal incidence, and the share of it that is lost at grazing incidence.
    glass: vec3f,
    glass_f90: f32,
    // See `refraction`.
    eta: f32,
}

// A faint specular lobe gets more than its share of samples, for the sake of highlights.
const LEAST_FACET_CHANCE = 0.15;

fn plain_bsdf(base: Surface) -> Bsdf {
    let bare = even_facets(base.normal, base.roughness, vec3f(0.0), vec3f(0.0));
    return Bsdf(base, bare, bare, vec3f(0.0), 0.0, vec3f(0.0), vec3f(0.0), 0.0, 1.0);
}

// Moves the base's specular lobe to its facets.
fn separate_specular(bsdf: ptr<function, Bsdf>) {
    (*bsdf).facets.f0 += (*bsdf).base.f0;
    (*bsdf).facets.f90 += (*bsdf).base.f90;
    (*bsdf).base.f0 = vec3f(0.0);
    (*bsdf).base.f90 = 0.0;
}

// Scales the diffuse lobes, the reflecting ones and the refracting one.
fn weighted(whole: Bsdf, diffuse: f32, glossy: f32, refracting: f32) -> Bsdf {
    var bsdf = whole;
    bsdf.base.albedo *= diffuse;
    bsdf.back *= diffuse;
    bsdf.base.f0 *= glossy;
    bsdf.base.f90 *= glossy;
    bsdf.facets.f0 *= glossy;
    bsdf.facets.f90 *= glossy;
    bsdf.coat.f0 *= glossy;
    bsdf.coat.f90 *= glossy;
    bsdf.sheen *= glossy;
    bsdf.glass *= refracting;
    return bsdf;
}

fn roughened(sharp: Bsdf, least: f32) -> Bsdf {
    var bsdf = sharp;
    bsdf.base.roughness = max(bsdf.base.roughness, least);
    bsdf.facets.alpha = max(bsdf.facets.alpha, vec2f(square(least)));
    bsdf.coat.alpha = max(bsdf.coat.alpha, vec2f(square(least)));
    return bsdf;
}

// Schlick's weight, which takes the cosine on the side of the lower index. It is 1 beyond the critical angle.
fn grazing_weight(bsdf: Bsdf, cosine: f32) -> f32 {
    @if(glass) if bsdf.eta < 1.0 {
        return schlick(sqrt(saturate(1.0 - (1.0 - square(cosine)) / square(bsdf.eta))));
    }
    return schlick(cosine);
}

// What a facet at this cosine lets through.
fn passed_by(bsdf: Bsdf, cosine: f32) -> vec3f {
    return bsdf.glass * (1.0 - bsdf.glass_f90 * grazing_weight(bsdf, cosine));
}

// About what the refracting lobe passes of uniform light.
fn glass_albedo(bsdf: Bsdf, to_eye: vec3f) -> vec3f {
    return passed_by(bsdf, dot(bsdf.base.normal, to_eye));
}

// The same for the base's specular lobe, the coat and the sheen, in that order.
fn glossy_albedos(bsdf: Bsdf, to_eye: vec3f) -> mat3x3f {
    let n_v = dot(bsdf.base.normal, to_eye);
    var albedos = mat3x3f(specular_albedo(bsdf.base, n_v), vec3f(0.0), vec3f(0.0));
    @if(layered || glass) albedos[0] += facets_albedo(bsdf.facets, to_eye);
    @if(layered) albedos[1] = facets_albedo(bsdf.coat, to_eye);
    @if(layered) albedos[2] = bsdf.sheen * sheen_albedo(bsdf.sheen_roughness, n_v);
    return albedos;
}

fn glossy_albedo(bsdf: Bsdf, to_eye: vec3f) -> vec3f {
    return glossy_albedos(bsdf, to_eye) * vec3f(1.0);
}

// The BSDF times the cosine, of light that stays on the eye's side.
fn reflected(bsdf: Bsdf, to_eye: vec3f, to_light: vec3f) -> vec3f {
    var value = reflectance(bsdf.base, to_eye, to_light);
    @if(layered || glass) if max3(bsdf.facets.f0 + bsdf.facets.f90) > 0.0 {
        let way = reflection(bsdf.facets, to_eye, to_light);
        value += mix(bsdf.facets.f0, bsdf.facets.f90, grazing_weight(bsdf, way.cosine)) * way.density * way.unshadowed;
    }
    @if(layered) if bsdf.coat.f0.x > 0.0 {
        let way = reflection(bsdf.coat, to_eye, to_light);
        value += bsdf.coat.f0 * way.density * way.unshadowed;
    }
    @if(layered) if max3(bsdf.sheen) > 0.0 {
        value += bsdf.sheen * sheen_reflectance(bsdf.base.normal, bsdf.sheen_roughness, to_eye, to_light);
    }
    return value;
}

// The same of light that crosses the surface. The narrowing of a refracted beam is left out, since leaving the solid
// undoes it.
fn transmitted(bsdf: Bsdf, to_eye: vec3f, to_light: vec3f) -> vec3f {
    var value = vec3f(0.0);
    @if(layered) value += bsdf.back * saturate(-dot(bsdf.base.normal, to_light)) / PI;
    @if(glass) if max3(bsdf.glass) > 0.0 {
        let way = refraction(bsdf.facets, bsdf.eta, to_eye, to_light);
        value += passed_by(bsdf, way.cosine) * way.density * way.unshadowed;
    }
    return value;
}

fn bsdf_value(bsdf: Bsdf, to_eye: vec3f, to_light: vec3f, crosses: bool) -> vec3f {
    if crosses {
        return transmitted(bsdf, to_eye, to_light);
    }
    return reflected(bsdf, to_eye, to_light);
}

// With which `sample_bsdf` draws from each lobe.
struct Chances {
    diffuse: f32,
    back: f32,
    sheen: f32,
    coat: f32,
    facets: f32,
}

fn lobe_chances(bsdf: Bsdf, to_eye: vec3f) -> Chances {
    let glossy = vec3f(1.0 / 3.0) * glossy_albedos(bsdf, to_eye);
    let wide = vec3f(mean3(bsdf.base.albedo), mean3(bsdf.back), glossy.z);
    var narrow = vec2f(glossy.y, glossy.x + mean3(bsdf.glass));
    let least = LEAST_FACET_CHANCE * (dot(wide, vec3f(1.0)) + narrow.x + narrow.y);
    narrow = select(narrow, max(narrow, vec2f(least)), narrow > vec2f(0.0));
    let scale = 1.0 / max(dot(wide, vec3f(1.0)) + narrow.x + narrow.y, 1e-20);
    return Chances(wide.x * scale, wide.y * scale, wide.z * scale, narrow.x * scale, narrow.y * scale);
}

// The chance that a sample passes a facet at this cosine, and is not reflected.
fn passing_chance(bsdf: Bsdf, cosine: f32) -> f32 {
    @if(!glass) return 0.0;
    @if(glass) {
        let f0 = mean3(bsdf.base.f0 + bsdf.facets.f0);
        let mirrored = mix(f0, bsdf.base.f90 + mean3(bsdf.facets.f90), grazing_weight(bsdf, cosine));
        let passed = mean3(passed_by(bsdf, cosine));
        return passed / max(passed + mirrored, 1e-20);
    }
}

// Per steradian, of the samples that do or do not cross the surface.
fn bsdf_density(bsdf: Bsdf, chances: Chances, to_eye: vec3f, to_light: vec3f, crosses: bool) -> f32 {
    let n_l = dot(bsdf.base.normal, to_light);
    if crosses {
        var density = chances.back * saturate(-n_l) / PI;
        @if(glass) {
            let way = refraction(bsdf.facets, bsdf.eta, to_eye, to_light);
            density += chances.facets * passing_chance(bsdf, way.cosine) * way.density;
        }
        return density;
    }
    let way = reflection(bsdf.facets, to_eye, to_light);
    var density = chances.diffuse * saturate(n_l) / PI
        + chances.facets * (1.0 - passing_chance(bsdf, way.cosine)) * way.density;
    @if(layered) density += chances.sheen * f32(n_l > 0.0) / TAU;
    @if(layered) density += chances.coat * reflection(bsdf.coat, to_eye, to_light).density;
    return density;
}

struct Bounce {
    direction: vec3f,
    crosses: bool,
    // False if the facet sent it to the wrong side, which is how light is lost between facets.
    valid: bool,
    // Of the lobe that it came from.
    roughness: f32,
}

// `u.xy` places the direction, `u.z` chooses the lobe, and `u.w` the side.
fn sample_bsdf(bsdf: Bsdf, chances: Chances, to_eye: vec3f, u: vec4f) -> Bounce {
    let normal = bsdf.base.normal;
    var left = u.z - chances.diffuse - chances.back;
    if left < 0.0 {
        let crosses = u.z < chances.back;
        return Bounce(sample_cosine(select(normal, -normal, crosses), u.xy), crosses, true, 1.0);
    }
    var facets = bsdf.facets;
    var is_coat = false;
    @if(layered) {
        left -= chances.sheen;
        if left < 0.0 {
            let across = vec2f(cos(TAU * u.x), sin(TAU * u.x)) * sqrt(1.0 - square(u.y));
            return Bounce(basis_around(normal) * vec3f(across, u.y), false, true, 1.0);
        }
        is_coat = left < chances.coat;
        if is_coat {
            facets = bsdf.coat;
        }
    }
    let facet = sample_facet(facets.basis, facets.alpha, to_eye, u.xy);
    let crosses = !is_coat && u.w < passing_chance(bsdf, dot(facet, to_eye));
    let direction = select(reflect(-to_eye, facet), refracted_by(facets, facet, bsdf.eta, to_eye), crosses);
    let height = dot(direction, facets.basis[2]);
    return Bounce(direction, crosses, select(height, -height, crosses) > 0.0, sqrt(facets.alpha.y));
}

// A shading normal can send light to the wrong side of its triangle, where it would be lost. It is mirrored back.
// `outward` is the triangle's normal on the eye's side.
fn folded(bounce: Bounce, outward: vec3f) -> vec3f {
    let is_astray = (dot(bounce.direction, outward) < 0.0) != bounce.crosses;
    return select(bounce.direction, reflect(bounce.direction, outward), is_astray);
}

// The value times the cosine, and in W the density, with what `folded` adds to this direction.
fn folded_bsdf(bsdf: Bsdf, chances: Chances, to_eye: vec3f, to_light: vec3f, outward: vec3f) -> vec4f {
    let crosses = dot(to_light, outward) < 0.0;
    var sum = vec4f(0.0);
    var direction = to_light;
    for (var side = 0u; side < 2u; side++) {
        let heights = vec2f(dot(bsdf.base.normal, direction), dot(bsdf.coat.basis[2], direction));
        if select(max(heights.x, heights.y), -heights.x, crosses) > 0.0 {
            let density = bsdf_density(bsdf, chances, to_eye, direction, crosses);
            sum += vec4f(bsdf_value(bsdf, to_eye, direction, crosses), density);
        }
        direction = reflect(direction, outward);
    }
    return sum;
}

struct Scattered {
    direction: vec3f,
    // The value times the cosine, over the density.
    weight: vec3f,
    density: f32,
    crosses: bool,
    roughness: f32,
}

// Where a ray goes on.
fn scatter(bsdf: Bsdf, to_eye: vec3f, outward: vec3f, u: vec4f) -> Scattered {
    let chances = lobe_chances(bsdf, to_eye);
    let bounce = sample_bsdf(bsdf, chances, to_eye, u);
    if !bounce.valid {
        return Scattered(outward, vec3f(0.0), 1.0, false, 1.0);
    }
    let direction = folded(bounce, outward);
    let found = folded_bsdf(bsdf, chances, to_eye, direction, outward);
    let density = max(found.w, 1e-10);
    return Scattered(direction, found.rgb / density, density, bounce.crosses, bounce.roughness);
}
