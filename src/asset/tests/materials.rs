use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::builder::*;
use crate::asset::{Alpha, Material, Sampler, Slot, Workflow, Wrap};

fn load(material: Value) -> Material {
    let mut file = File::textured(&png());
    file.material(material);
    file.load().materials.remove(0)
}

#[test]
fn specular_glossiness_replaces_the_core_material() {
    let material = load(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "extensions": {"KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [0.5, 0.5, 0.5, 1], "specularFactor": [1, 0, 0], "glossinessFactor": 0.75,
            "specularGlossinessTexture": {"index": 0},
        }},
    }));
    assert_eq!((material.workflow, material.roughness), (Workflow::SpecularGlossiness, 0.25));
    assert_eq!((material.base_color, material.specular_color), (Vec4::new(0.5, 0.5, 0.5, 1.0), Vec3::X));
    assert!(material.textures[Slot::BaseColor as usize].is_none());
    assert!(material.textures[Slot::SpecularColor as usize].is_some());
}

#[test]
fn extension_factors_are_read() {
    let material = load(json!({"emissiveFactor": [1, 0, 0], "alphaMode": "MASK", "extensions": {
        "KHR_materials_emissive_strength": {"emissiveStrength": 20},
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [0, 2, 0]},
        "KHR_materials_transmission": {"transmissionFactor": 0.75},
    }}));
    assert_eq!((material.emissive, material.specular_color), (Vec3::X * 20.0, Vec3::Y * 2.0));
    assert_eq!((material.ior, material.specular, material.transmission), (1.25, 0.5, 0.75));
    assert_eq!(material.alpha, Alpha::Mask { cutoff: 0.5 });
}

#[test]
fn the_layers_factors_and_textures_are_read() {
    let map = json!({"index": 0});
    let material = load(json!({"occlusionTexture": {"index": 0, "strength": 0.5}, "extensions": {
        "KHR_materials_clearcoat": {"clearcoatFactor": 2, "clearcoatRoughnessFactor": 0.25, "clearcoatNormalTexture": map},
        "KHR_materials_sheen": {"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.5, "sheenColorTexture": map},
        "KHR_materials_volume": {"thicknessFactor": 3, "attenuationColor": [1, 0, 0], "attenuationDistance": 4},
        "KHR_materials_dispersion": {"dispersion": 0.5},
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.75, "anisotropyRotation": -1},
        "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMaximum": 900},
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.25},
    }}));
    assert_eq!((material.clearcoat, material.clearcoat_roughness, material.occlusion_strength), (1.0, 0.25, 0.5));
    assert_eq!((material.sheen_color, material.sheen_roughness, material.diffuse_transmission), (Vec3::Z, 0.5, 0.25));
    assert_eq!((material.thickness, material.attenuation_color, material.attenuation_distance), (3.0, Vec3::X, 4.0));
    assert_eq!((material.dispersion, material.anisotropy, material.anisotropy_rotation), (0.5, 0.75, -1.0));
    assert_eq!((material.iridescence_ior, material.iridescence_thickness), (1.3, [100.0, 900.0]));
    let slots = [Slot::Occlusion, Slot::ClearcoatNormal, Slot::SheenColor, Slot::Clearcoat];
    assert_eq!(slots.map(|slot| material.textures[slot as usize].is_some()), [true, true, true, false]);
}

#[test]
fn an_unlit_material_has_only_its_base_colour() {
    let material = load(
        json!({"emissiveFactor": [1, 1, 1], "normalTexture": {"index": 0}, "extensions": {"KHR_materials_unlit": {}}}),
    );
    assert_eq!((material.workflow, material.emissive), (Workflow::Unlit, Vec3::ZERO));
    assert_eq!(material.textures, [None; Slot::COUNT]);
}

#[test]
fn a_normal_map_keeps_its_transform_and_uv_set() {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f32::consts::FRAC_PI_2, "scale": [0.5, 2], "texCoord": 1});
    let material = load(json!({"normalTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}}}));
    let map = material.textures[Slot::Normal as usize].unwrap();
    assert_eq!(map.uv_set, 1);
    assert!(map.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(2.0, 0.5), 1e-6));
}

#[test]
fn samplers_are_read() {
    let mut file = File::textured(&png());
    file.json["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]);
    file.json["textures"][0]["sampler"] = 0.into();
    let sampler = file.load().materials[0].textures[0].unwrap().sampler;
    assert_eq!(sampler, Sampler { wrap: [Wrap::Clamp, Wrap::Mirror], nearest: true });
}

#[test]
fn any_two_uv_sets_reach_the_slots_and_a_third_is_reported() {
    let mut file = File::textured(&png());
    for set in 0..5 {
        file.attribute(&format!("TEXCOORD_{set}"), &[[set as f32; 2]; 3]);
    }
    let [a, b, c] = [4, 0, 2].map(|set| json!({"index": 0, "texCoord": set}));
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": a}, "normalTexture": b, "emissiveTexture": c}));
    let asset = file.load_warned("TEXCOORD_2");
    let uv = asset.meshes[0].primitives[0].vertices[0].uv;
    let set = |slot: Slot| asset.materials[0].textures[slot as usize].map(|map| uv[usize::from(map.uv_set)].x);
    assert_eq!([Slot::BaseColor, Slot::Normal, Slot::Emissive].map(set), [Some(4.0), Some(0.0), None]);
}

#[test]
fn variants_map_to_their_materials() {
    let mut file = File::triangle();
    file.json["extensions"]["KHR_materials_variants"] = json!({"variants": [{"name": "day"}, {"name": "night"}]});
    file.json["materials"] = json!([{"name": "unused"}, {"name": "dark"}]);
    file.primitive()["extensions"]["KHR_materials_variants"] = json!({"mappings": [{"material": 1, "variants": [1]}]});
    let asset = file.load();
    let (variant, material) = asset.meshes[0].primitives[0].variant_materials[0];
    assert_eq!([&asset.variants[variant], &asset.materials[material].name], ["night", "dark"]);
}
