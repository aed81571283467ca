// From a material at a point to its BSDF.

import package::common::{
    brdf::{Surface, fresnel_shares, schlick},
    math::{facing, max3, mean3, normalize_or, square},
};
import package::scene::{
    bsdf::{
        facets::even_facets,
        film::film_reflectance,
        lobes::{Bsdf, Scattered, glass_albedo, glossy_albedo, plain_bsdf, scatter, separate_specular, weighted},
        sheen::sheen_albedo,
    },
    floor::{floor_surface, stage_floor},
    material::{
        ANISOTROPY, CLEARCOAT, CLEARCOAT_NORMAL, CLEARCOAT_ROUGHNESS, DIFFUSE_TRANSMISSION, DIFFUSE_TRANSMISSION_COLOR,
        IRIDESCENCE, IRIDESCENCE_THICKNESS, METALLIC_ROUGHNESS, NORMAL, SHEEN_COLOR, SHEEN_ROUGHNESS, SLOTS, SPECULAR,
        SPECULAR_COLOR, SPECULAR_GLOSSINESS, UNLIT, has_map, material_base, material_emission, material_texel,
        material_transmission, materials,
    },
    vertex::Attributes,
};

struct Shading {
    bsdf: Bsdf,
    // What clear, thin glass lets straight through. It is no part of the BSDF.
    straight: vec3f,
    // In cd/m².
    emission: vec3f,
    // The colour of an unlit surface.
    unlit: vec3f,
}

// Thin glass is clear below this roughness. Any glass is clear below this index, which bends nothing.
const CLEAR_ROUGHNESS = 0.04;
const CLEAR_IOR = 1.01;
const COAT_F0 = 0.04;
// From green to red or blue, an index changes by this times the dispersion and the index less 1.
const DISPERSION_SPREAD = 0.025;

// 1, 2 or 3 once a ray carries red, green or blue alone; before that 0.
var<private> ray_channel: u32;

// Call it before shading glass. It returns the factor on the ray's light, and picks a channel by `u` if need be.
fn disperse(material: u32, u: f32) -> vec3f {
    if ray_channel != 0u || materials[material].dispersion * materials[material].thickness == 0.0 {
        return vec3f(1.0);
    }
    ray_channel = 1u + min(u32(3.0 * u), 2u);
    return 3.0 * vec3f(vec3u(1u, 2u, 3u) == vec3u(ray_channel));
}

fn refractive_index(material: u32) -> f32 {
    let spread = (materials[material].ior - 1.0) * DISPERSION_SPREAD * materials[material].dispersion;
    return materials[material].ior + select(0.0, (f32(ray_channel) - 2.0) * spread, ray_channel != 0u);
}

// Tangent, bitangent and normal. The back of a surface shades with all three flipped.
fn tangent_frame(point: Attributes, front: bool) -> mat3x3f {
    let normal = normalize_or(point.normal, vec3f(0.0));
    let tangent = normalize_or(point.tangent.xyz - normal * dot(normal, point.tangent.xyz), vec3f(0.0));
    return mat3x3f(tangent, cross(normal, tangent) * sign(point.tangent.w), normal) * select(-1.0, 1.0, front);
}

fn mapped_normal(frame: mat3x3f, texel: vec4f, scale: f32) -> vec3f {
    return normalize_or(frame * ((texel.xyz * 2.0 - 1.0) * vec3f(scale, scale, 1.0)), frame[2]);
}

// The texels of the slots from `DIFFUSE_TRANSMISSION` on.
alias LayerTexels = array<vec4f, SLOTS - DIFFUSE_TRANSMISSION>;

fn layer_texels(material: u32, uv: vec4f) -> LayerTexels {
    var texels: LayerTexels;
    for (var slot = DIFFUSE_TRANSMISSION; slot < SLOTS; slot++) {
        texels[slot - DIFFUSE_TRANSMISSION] = material_texel(material, slot, uv);
    }
    return texels;
}

fn layer_texel(texels: LayerTexels, slot: u32) -> vec4f {
    return texels[slot - DIFFUSE_TRANSMISSION];
}

// What the base was made from.
struct Makeup {
    color: vec3f,
    metallic: f32,
    dielectric_f0: vec3f,
    dielectric_f90: f32,
}

fn stretch_facets(bsdf: ptr<function, Bsdf>, material: u32, frame: mat3x3f, texel: vec4f) {
    let own = materials[material].anisotropy;
    let mapped = select(vec2f(1.0, 0.0), texel.xy * 2.0 - 1.0, has_map(material, ANISOTROPY));
    let along = frame * vec3f(mat2x2f(own.x, own.y, -own.y, own.x) * mapped, 0.0);
    let normal = (*bsdf).base.normal;
    let tangent = normalize_or(along - normal * dot(normal, along), (*bsdf).facets.basis[0]);
    (*bsdf).facets.basis = mat3x3f(tangent, cross(normal, tangent), normal);
    (*bsdf).facets.alpha.x = mix((*bsdf).facets.alpha.y, 1.0, square(own.z * texel.b));
}

// Anisotropy and iridescence. The film's colour is that of the mirror direction.
fn reshape_specular(
    bsdf: ptr<function, Bsdf>, material: u32, makeup: Makeup, frame: mat3x3f, texels: LayerTexels, n_v: f32,
) {
    separate_specular(bsdf);
    stretch_facets(bsdf, material, frame, layer_texel(texels, ANISOTROPY));
    let shares = fresnel_shares((*bsdf).facets.alpha.y, n_v);
    let head_on = max3(makeup.dielectric_f0);
    var taken = head_on * shares.x + makeup.dielectric_f90 * shares.y;
    let film = materials[material].film;
    let strength = film.x * layer_texel(texels, IRIDESCENCE).r;
    let thickness = mix(film.z, film.w, layer_texel(texels, IRIDESCENCE_THICKNESS).g);
    if strength > 0.0 && thickness > 0.0 {
        let on_dielectric = film_reflectance(film.y, thickness, makeup.dielectric_f0, n_v);
        let color = mix(on_dielectric, film_reflectance(film.y, thickness, makeup.color, n_v), makeup.metallic);
        (*bsdf).facets.f0 = mix((*bsdf).facets.f0, color, strength);
        (*bsdf).facets.f90 = mix((*bsdf).facets.f90, color, strength);
        (*bsdf).glass *= mix(1.0, (1.0 - max3(on_dielectric)) / max(1.0 - head_on, 1e-4), strength);
        (*bsdf).glass_f90 *= 1.0 - strength;
        taken = mix(taken, max3(on_dielectric), strength);
    }
    (*bsdf).base.albedo *= saturate(1.0 - taken) / max(1.0 - head_on, 1e-4);
}

fn add_layers(
    shading: ptr<function, Shading>, material: u32, makeup: Makeup, frame: mat3x3f, uv: vec4f, to_eye: vec3f,
) {
    let texels = layer_texels(material, uv);
    var bsdf = (*shading).bsdf;
    let n_v = dot(bsdf.base.normal, to_eye);

    let passed = materials[material].diffuse_transmission * layer_texel(texels, DIFFUSE_TRANSMISSION).a;
    let entering =
        (1.0 - makeup.metallic) * (1.0 - max3(makeup.dielectric_f0)) * (1.0 - material_transmission(material, uv));
    bsdf.back =
        materials[material].back_color * layer_texel(texels, DIFFUSE_TRANSMISSION_COLOR).rgb * (passed * entering);
    bsdf.base.albedo *= 1.0 - passed;
    if materials[material].anisotropy.z + materials[material].film.x > 0.0 {
        reshape_specular(&bsdf, material, makeup, frame, texels, n_v);
    }

    let sheen = materials[material].sheen_color * layer_texel(texels, SHEEN_COLOR).rgb;
    let sheen_roughness = materials[material].sheen_roughness * layer_texel(texels, SHEEN_ROUGHNESS).a;
    let under_sheen = 1.0 - max3(sheen) * sheen_albedo(sheen_roughness, n_v);

    let coat = materials[material].coat;
    let mapped = mapped_normal(frame, layer_texel(texels, CLEARCOAT_NORMAL), coat.z);
    let normal = facing(select(frame[2], mapped, has_map(material, CLEARCOAT_NORMAL)), to_eye);
    let mirrored = coat.x * layer_texel(texels, CLEARCOAT).r * mix(COAT_F0, 1.0, schlick(dot(normal, to_eye)));

    let kept = under_sheen * (1.0 - mirrored);
    bsdf = weighted(bsdf, kept, kept, kept);
    bsdf.sheen = sheen * (1.0 - mirrored);
    bsdf.sheen_roughness = sheen_roughness;
    bsdf.coat =
        even_facets(normal, coat.y * layer_texel(texels, CLEARCOAT_ROUGHNESS).g, vec3f(mirrored), vec3f(mirrored));
    (*shading).bsdf = bsdf;
    (*shading).emission *= 1.0 - mirrored;
}

// Glass takes its share of the diffuse light, and the specular lobe stays.
fn add_glass(bsdf: ptr<function, Bsdf>, material: u32, makeup: Makeup, uv: vec4f, front: bool) {
    let share = material_transmission(material, uv);
    (*bsdf).glass = (*bsdf).base.albedo * share;
    (*bsdf).glass_f90 = makeup.dielectric_f90;
    (*bsdf).base.albedo *= 1.0 - share;
    let index = refractive_index(material);
    if materials[material].thickness > 0.0 && index >= CLEAR_IOR {
        (*bsdf).eta = select(1.0 / index, index, front);
        if !front {
            // Total reflection is total, whatever the specular factor.
            separate_specular(bsdf);
            (*bsdf).facets.f90 = vec3f(1.0);
            (*bsdf).glass_f90 = 1.0;
        }
    }
}

fn shade_material(material: u32, point: Attributes, front: bool, to_eye: vec3f) -> Shading {
    @if(has_floor && traced) if material == stage_floor.material {
        return Shading(plain_bsdf(floor_surface()), vec3f(0.0), vec3f(0.0), vec3f(0.0));
    }
    let base = material_base(material, point.uv, point.color).rgb;
    let frame = tangent_frame(point, front);
    var normal = frame[2];
    // Bounced light shows nothing of a normal map.
    @if(!coarse_hits) if has_map(material, NORMAL) {
        normal = mapped_normal(frame, material_texel(material, NORMAL, point.uv), materials[material].normal_scale);
    }
    normal = facing(normal, to_eye);
    let workflow = materials[material].workflow;
    let emission = material_emission(material, point.uv);
    let black = vec3f(0.0);
    if is_unlit(material, point) {
        return Shading(plain_bsdf(Surface(normal, 1.0, black, black, 0.0)), black, emission, base);
    }

    let specular_texel = material_texel(material, SPECULAR_COLOR, point.uv);
    let tint = materials[material].specular_color * specular_texel.rgb;
    if workflow == SPECULAR_GLOSSINESS {
        let roughness = 1.0 - (1.0 - materials[material].roughness) * specular_texel.a;
        return Shading(
            plain_bsdf(Surface(normal, roughness, base * (1.0 - max3(tint)), tint, 1.0)), black, emission, black,
        );
    }

    let factors = material_texel(material, METALLIC_ROUGHNESS, point.uv);
    let metallic = materials[material].metallic * factors.b;
    let strength = materials[material].specular * material_texel(material, SPECULAR, point.uv).a;
    let makeup = Makeup(base, metallic, min(materials[material].dielectric_f0 * tint, vec3f(1.0)) * strength, strength);
    let surface = Surface(
        normal,
        materials[material].roughness * factors.g,
        base * (1.0 - metallic) * (1.0 - max3(makeup.dielectric_f0)),
        mix(makeup.dielectric_f0, base, metallic),
        mix(strength, 1.0, metallic),
    );
    var shading = Shading(plain_bsdf(surface), black, emission, black);
    @if(glass) if materials[material].transmission > 0.0 {
        var bsdf = shading.bsdf;
        add_glass(&bsdf, material, makeup, point.uv, front);
        shading.bsdf = bsdf;
    }
    @if(layered) if materials[material].layered != 0u {
        add_layers(&shading, material, makeup, frame, point.uv, to_eye);
    }
    @if(glass) if shading.bsdf.eta == 1.0
        && (surface.roughness < CLEAR_ROUGHNESS || materials[material].ior < CLEAR_IOR) {
        shading.straight = glass_albedo(shading.bsdf, to_eye);
        shading.bsdf.glass = black;
    }
    return shading;
}

// Lines and points without normals are unlit too.
fn is_unlit(material: u32, point: Attributes) -> bool {
    return materials[material].workflow == UNLIT || all(point.normal == vec3f(0.0));
}

// As `scatter`, but a ray may also go straight on through clear glass, and then has a density of 0.
fn scatter_or_pass(shading: Shading, to_eye: vec3f, outward: vec3f, u: vec4f) -> Scattered {
    var chance = 0.0;
    @if(glass) if max3(shading.straight) > 0.0 {
        let turned = shading.bsdf.base.albedo + shading.bsdf.back + glossy_albedo(shading.bsdf, to_eye);
        chance = mean3(shading.straight) / mean3(shading.straight + turned);
        if u.w < chance {
            return Scattered(-to_eye, shading.straight / chance, 0.0, true, 0.0);
        }
    }
    var next = scatter(shading.bsdf, to_eye, outward, u);
    next.weight /= 1.0 - chance;
    return next;
}

// What passes a surface for a shadow's purposes, as though glass bent nothing.
struct Unbent {
    clear: vec3f,
    // With what is refracted or blurred.
    all: vec3f,
}

fn unbent_passage(material: u32, point: Attributes, direction: vec3f) -> Unbent {
    // Either side is taken for the outside, because a ray that is not bent is never totally reflected.
    let to_eye = select(direction, -direction, dot(point.normal, direction) < 0.0);
    let shading = shade_material(material, point, true, to_eye);
    return Unbent(shading.straight, shading.straight + glass_albedo(shading.bsdf, to_eye));
}
