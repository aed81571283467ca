// glTF's materials, for the rasteriser and the tracers alike. Only the way a texel is fetched differs.

import package::common::{brdf::Surface, math::{facing, max3, normalize_or}};
import package::scene::vertex::Attributes;
@if(traced) import package::scene::trace::atlas::atlas_texel;
@if(!traced) import package::scene::textures::{bound_texel, uv_steps};

const BASE_COLOR = 0u;
const METALLIC_ROUGHNESS = 1u;
const NORMAL = 2u;
const EMISSIVE = 3u;
const SPECULAR = 4u;
const SPECULAR_COLOR = 5u;
const TRANSMISSION = 6u;
const SLOTS = 7;

const SPECULAR_GLOSSINESS = 1u;
const UNLIT = 2u;

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    workflow: u32,
    specular_color: vec3f,
    specular: f32,
    metallic: f32,
    roughness: f32,
    dielectric_f0: f32,
    transmission: f32,
    normal_scale: f32,
    alpha_cutoff: f32,
    blended: u32,
    double_sided: u32,
    // One bit per slot that has a texture.
    maps: u32,
    // Per slot: the columns of its UV transform; its offset and UV set; its place in the tracers' atlas.
    uv_matrices: array<vec4f, SLOTS>,
    uv_offsets: array<vec4f, SLOTS>,
    atlas_places: array<vec4u, SLOTS>,
}

var<storage> materials: array<Material>;

struct Shading {
    surface: Surface,
    // In cd/m².
    emission: vec3f,
    // The colour of an unlit surface.
    unlit: vec3f,
}

fn has_map(material: u32, slot: u32) -> bool {
    return (materials[material].maps & (1u << slot)) != 0u;
}

fn uv_of_set(uv_sets: vec4f, index: f32) -> vec2f {
    return select(uv_sets.xy, uv_sets.zw, index != 0.0);
}

// White where the slot has no texture.
fn material_texel(material: u32, slot: u32, uv_sets: vec4f) -> vec4f {
    if !has_map(material, slot) {
        return vec4f(1.0);
    }
    let columns = materials[material].uv_matrices[slot];
    let offset = materials[material].uv_offsets[slot];
    let matrix = mat2x2f(columns.xy, columns.zw);
    let uv = matrix * uv_of_set(uv_sets, offset.z) + offset.xy;
    @if(traced) return atlas_texel(materials[material].atlas_places[slot], uv);
    @if(!traced) return bound_texel(slot, uv, matrix * mat2x2f(uv_of_set(uv_steps[0], offset.z), uv_of_set(uv_steps[1], offset.z)));
}

fn material_base(material: u32, uv: vec4f, vertex_color: vec4f) -> vec4f {
    return materials[material].base_color * vertex_color * material_texel(material, BASE_COLOR, uv);
}

// The share of the surface that is there: 0 or 1 unless it is blended.
fn material_coverage(material: u32, alpha: f32) -> f32 {
    return select(step(materials[material].alpha_cutoff, alpha), saturate(alpha), materials[material].blended != 0u);
}

// The share of the diffuse light that passes through instead.
fn material_transmission(material: u32, uv: vec4f) -> f32 {
    return materials[material].transmission * material_texel(material, TRANSMISSION, uv).r;
}

// The share of light that the surface stops. A metal transmits nothing.
fn material_opacity(material: u32, uv: vec4f, vertex_color: vec4f) -> f32 {
    var passed = 0.0;
    if materials[material].transmission > 0.0 {
        let metallic = materials[material].metallic * material_texel(material, METALLIC_ROUGHNESS, uv).b;
        passed = material_transmission(material, uv) * (1.0 - metallic);
    }
    return material_coverage(material, material_base(material, uv, vertex_color).a) * (1.0 - passed);
}

fn material_emission(material: u32, uv: vec4f) -> vec3f {
    return materials[material].emissive * material_texel(material, EMISSIVE, uv).rgb;
}

fn mapped_normal(material: u32, point: Attributes) -> vec3f {
    let normal = normalize_or(point.normal, vec3f(0.0));
    // Bounced light shows nothing of a normal map.
    @if(coarse_hits) const READS_MAP = false;
    @if(!coarse_hits) const READS_MAP = true;
    if !READS_MAP || !has_map(material, NORMAL) {
        return normal;
    }
    let mapped = material_texel(material, NORMAL, point.uv).xyz * 2.0 - 1.0;
    let tangent = normalize_or(point.tangent.xyz - normal * dot(normal, point.tangent.xyz), vec3f(0.0));
    let across = tangent * mapped.x + cross(normal, tangent) * sign(point.tangent.w) * mapped.y;
    return normalize_or(across * materials[material].normal_scale + normal * mapped.z, normal);
}

// The back of a surface shades with the flipped normal.
fn shade_material(material: u32, point: Attributes, front: bool, to_eye: vec3f) -> Shading {
    let base = material_base(material, point.uv, point.color).rgb;
    let normal = facing(mapped_normal(material, point) * select(-1.0, 1.0, front), to_eye);
    let workflow = materials[material].workflow;
    let emission = material_emission(material, point.uv);
    if workflow == UNLIT || all(point.normal == vec3f(0.0)) {
        return Shading(Surface(normal, 1.0, vec3f(0.0), vec3f(0.0), 0.0), emission, base);
    }

    let specular_texel = material_texel(material, SPECULAR_COLOR, point.uv);
    let tint = materials[material].specular_color * specular_texel.rgb;
    if workflow == SPECULAR_GLOSSINESS {
        let roughness = 1.0 - (1.0 - materials[material].roughness) * specular_texel.a;
        return Shading(Surface(normal, roughness, base * (1.0 - max3(tint)), tint, 1.0), emission, vec3f(0.0));
    }

    let factors = material_texel(material, METALLIC_ROUGHNESS, point.uv);
    let metallic = materials[material].metallic * factors.b;
    let strength = materials[material].specular * material_texel(material, SPECULAR, point.uv).a;
    let dielectric_f0 = min(materials[material].dielectric_f0 * tint, vec3f(1.0)) * strength;
    let surface = Surface(
        normal,
        materials[material].roughness * factors.g,
        base * (1.0 - metallic) * (1.0 - max3(dielectric_f0)),
        mix(dielectric_f0, base, metallic),
        mix(strength, 1.0, metallic),
    );
    return Shading(surface, emission, vec3f(0.0));
}
