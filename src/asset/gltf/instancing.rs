//! `EXT_mesh_gpu_instancing`.

use glam::{Vec3, Vec4};

use super::accessor::Accessor;
use super::document::{Document, lookup};
use super::schema::Node;
use crate::asset::Transform;
use crate::asset::error::{Context, Result, ensure};
use crate::asset::pose::unit_rotation;

/// How many instances the node has, or `None` if it is not instanced.
pub fn count(document: &Document, node: &Node) -> Result<Option<usize>> {
    let mut count = None;
    for &index in node.extensions.instancing.attributes.values() {
        let found = lookup(&document.root.accessors, index, "accessor")?.count as usize;
        ensure!(*count.get_or_insert(found) == found, "its instance attributes differ in length");
    }
    Ok(count)
}

/// Each instance's transform within the node.
pub fn transforms(document: &Document, node: &Node) -> Result<Option<Vec<Transform>>> {
    let Some(count) = count(document, node)? else { return Ok(None) };
    let read = |name: &str, width| match node.extensions.instancing.attributes.get(name) {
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
