//! Which extensions a file may use, and access to those that the `gltf` crate leaves as JSON.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::document::Document;
use crate::asset::error::{Context, Result, ensure};

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// These add to a base material that stands without them, so even a file that requires one opens.
const MATERIAL_LAYERS: &[&str] = &[
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_volume",
];

pub fn check(document: &Document) -> Result<()> {
    let (used, required) = (&document.root.extensions_used, &document.root.extensions_required);
    for name in required.iter().map(String::as_str) {
        let known = SUPPORTED.contains(&name) || MATERIAL_LAYERS.contains(&name);
        ensure!(known, "the required extension {name} is not supported");
    }
    for name in used.iter().chain(required).map(String::as_str).filter(|name| !SUPPORTED.contains(name)) {
        let consequence = if MATERIAL_LAYERS.contains(&name) { "the base material is used" } else { "it is ignored" };
        document.warn(format_args!("the extension {name} is not supported; {consequence}"));
    }
    Ok(())
}

/// The extension `name`, if it is among an element's `others`.
pub fn read<T: DeserializeOwned>(others: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>> {
    others.and_then(|others| others.get(name)).map_or(Ok(None), serde_path_to_error::deserialize).at(name)
}
