//! Which extensions a file may use, and access to those that the `gltf` crate leaves as JSON.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::document::Document;
use crate::asset::error::{Context, Result, bail};

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub fn check(document: &Document) -> Result<()> {
    let is_unknown = |name: &&String| !SUPPORTED.contains(&name.as_str());
    if let Some(name) = document.root.extensions_required.iter().find(is_unknown) {
        bail!("the required extension {name} is not supported");
    }
    for name in document.root.extensions_used.iter().filter(is_unknown) {
        document.warn(format_args!("the extension {name} is not supported; it is ignored"));
    }
    Ok(())
}

/// The extension `name`, if it is among an element's `others`.
pub fn read<T: DeserializeOwned>(others: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>> {
    others.and_then(|others| others.get(name)).map_or(Ok(None), serde_path_to_error::deserialize).at(name)
}
