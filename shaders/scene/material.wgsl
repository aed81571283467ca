// glTF's materials and their textures, for the rasteriser and the tracers alike. Only the way a texel is fetched
// differs.

@if(traced) import package::scene::trace::atlas::{atlas_texel, uv_widths};
@if(!traced) import package::scene::textures::{bound_texel, uv_steps};

const BASE_COLOR = 0u;
const METALLIC_ROUGHNESS = 1u;
const NORMAL = 2u;
const EMISSIVE = 3u;
const SPECULAR = 4u;
const SPECULAR_COLOR = 5u;
const TRANSMISSION = 6u;
const OCCLUSION = 7u;
const THICKNESS = 8u;
const DIFFUSE_TRANSMISSION = 9u;
const DIFFUSE_TRANSMISSION_COLOR = 10u;
const CLEARCOAT = 11u;
const CLEARCOAT_ROUGHNESS = 12u;
const CLEARCOAT_NORMAL = 13u;
const SHEEN_COLOR = 14u;
const SHEEN_ROUGHNESS = 15u;
const ANISOTROPY = 16u;
const IRIDESCENCE = 17u;
const IRIDESCENCE_THICKNESS = 18u;
const SLOTS = 19u;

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
    // 1 if it has any lobe below, or a film.
    layered: u32,
    occlusion_strength: f32,
    ior: f32,
    // Per metre. The thickness is 0 unless the mesh encloses glass.
    absorption: vec3f,
    thickness: f32,
    back_color: vec3f,
    diffuse_transmission: f32,
    sheen_color: vec3f,
    sheen_roughness: f32,
    // Strength, roughness and normal scale.
    coat: vec3f,
    dispersion: f32,
    // The cosine and sine of its rotation, and its strength.
    anisotropy: vec3f,
    // Strength, index, and the least and greatest thickness.
    film: vec4f,
    // Per slot: the columns of its UV transform; its offset, UV set and binding; its place in the tracers' atlas.
    uv_matrices: array<vec4f, SLOTS>,
    uv_offsets: array<vec4f, SLOTS>,
    atlas_places: array<vec4u, SLOTS>,
}

var<storage> materials: array<Material>;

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
    @if(traced) {
        let width = select(uv_widths.x, uv_widths.y, offset.z != 0.0) * sqrt(abs(determinant(matrix)));
        return atlas_texel(materials[material].atlas_places[slot], uv, width);
    }
    @if(!traced) {
        let steps = matrix * mat2x2f(uv_of_set(uv_steps[0], offset.z), uv_of_set(uv_steps[1], offset.z));
        return bound_texel(select(slot, u32(offset.w), slot >= THICKNESS), uv, steps);
    }
}

fn material_base(material: u32, uv: vec4f, vertex_color: vec4f) -> vec4f {
    return materials[material].base_color * vertex_color * material_texel(material, BASE_COLOR, uv);
}

// The share of the surface that is there: 0 or 1 unless it is blended.
fn material_coverage(material: u32, uv: vec4f, vertex_color: vec4f) -> f32 {
    let alpha = material_base(material, uv, vertex_color).a;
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
    return material_coverage(material, uv, vertex_color) * (1.0 - passed);
}

fn material_emission(material: u32, uv: vec4f) -> vec3f {
    return materials[material].emissive * material_texel(material, EMISSIVE, uv).rgb;
}

// From this opacity on, a texel belongs in the GBuffer and in the shadow maps' depth. Exporters mark whole characters
// and trees as blended, and their solid parts need depth and GI like any other surface.
const SOLID = 0.99;

// Whether the back of a triangle scatters light. Else it is black.
fn has_back(material: u32) -> bool {
    var passes = false;
    @if(layered || glass) passes = materials[material].transmission + materials[material].diffuse_transmission > 0.0;
    return passes || materials[material].double_sided != 0u;
}

// What is left of light after this far through the material's solid.
fn absorbed_over(material: u32, distance: f32) -> vec3f {
    return exp(-materials[material].absorption * distance);
}

// The same distance for what cannot trace it, in the mesh's own units.
fn material_thickness(material: u32, uv: vec4f) -> f32 {
    return materials[material].thickness * material_texel(material, THICKNESS, uv).g;
}
