//! `EXT_mesh_gpu_instancing`.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use gltf::json::{self, Index, Node};
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::{Document, lookup, to_usize};
use super::extensions;
use crate::asset::Transform;
use crate::asset::error::{Context, Result, ensure};
use crate::asset::pose::unit_rotation;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instancing {
    attributes: BTreeMap<String, Index<json::Accessor>>,
}

fn instancing(node: &Node) -> Result<Instancing> {
    let others = node.extensions.as_ref().map(|all| &all.others);
    extensions::read(others, "EXT_mesh_gpu_instancing").map(Option::unwrap_or_default)
}

/// How many instances the node has, or `None` if it is not instanced.
pub fn count(document: &Document, node: &Node) -> Result<Option<usize>> {
    let mut count = None;
    for index in instancing(node)?.attributes.values() {
        let found = to_usize(lookup(&document.root.accessors, index.value(), "accessor")?.count);
        ensure!(*count.get_or_insert(found) == found, "its instance attributes differ in length");
    }
    Ok(count)
}

/// Each instance's transform within the node.
pub fn transforms(document: &Document, node: &Node) -> Result<Option<Vec<Transform>>> {
    let Some(count) = count(document, node)? else { return Ok(None) };
    let attributes = instancing(node)?.attributes;
    let read = |name: &str, width| match attributes.get(name) {
        Some(&index) => Accessor::new(document, index, &[width]).and_then(|values| values.finite_floats()).at(name),
        None => Ok(Vec::new()),
    };
    let mut transforms = vec![Transform::default(); count];
    for (transform, &xyz) in transforms.iter_mut().zip(read("TRANSLATION", 3)?.as_chunks::<3>().0) {
        transform.translation = Vec3::from(xyz).as_dvec3();
    }
    for (transform, &xyzw) in transforms.iter_mut().zip(read("ROTATION", 4)?.as_chunks::<4>().0) {
        transform.rotation = unit_rotation(Vec4::from(xyzw).as_dvec4());
    }
    for (transform, &xyz) in transforms.iter_mut().zip(read("SCALE", 3)?.as_chunks::<3>().0) {
        transform.scale = Vec3::from(xyz).as_dvec3();
    }
    Ok(Some(transforms))
}
