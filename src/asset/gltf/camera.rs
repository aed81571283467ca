//! Cameras.

use std::f32::consts::PI;

use gltf::json::camera::{self, Orthographic, Perspective};

use super::document::{Document, lookup, name_of, name_or_index};
use super::nodes::Nodes;
use crate::asset::error::{Context, Result, bail, ensure};
use crate::asset::{Camera, Lens};

/// Each with its index in the file.
pub fn read(document: &Document, nodes: &Nodes) -> Result<Vec<(usize, Camera)>> {
    let mut placed: Vec<_> =
        nodes.shown(document.root).filter_map(|(json, node)| Some((json.camera?.value(), node))).collect();
    placed.sort_by_key(|&(index, _)| index);
    let mut cameras = Vec::new();
    for (index, node) in placed {
        let json = lookup(&document.root.cameras, index, "camera")?;
        if let Some(lens) = document.tolerate(lens(json).at(format_args!("camera {index}")), "it is skipped") {
            let name = name_or_index(&[name_of(&json.name), &nodes.list[node].name], index);
            // Each node that places the camera gets a copy.
            document.budget.claim::<u8>(name.len() as u64).at(format_args!("camera {index}"))?;
            cameras.push((index, Camera { name, node, lens }));
        }
    }
    Ok(cameras)
}

pub fn lens(json: &camera::Camera) -> Result<Lens> {
    match (&json.perspective, &json.orthographic) {
        (&Some(Perspective { yfov, znear, .. }), _) => {
            ensure!(yfov > 0.0 && yfov < PI, "a field of view of {yfov} radians is out of range");
            ensure!(znear > 0.0 && znear.is_finite(), "a near plane at {znear} is out of range");
            Ok(Lens::Perspective { y_fov: yfov, near: znear })
        }
        (None, &Some(Orthographic { ymag, znear, zfar, .. })) => {
            ensure!(
                ymag.is_normal() && zfar > znear && (zfar - znear).is_finite(),
                "its view volume is empty or endless"
            );
            Ok(Lens::Orthographic { half_height: ymag.abs(), near: znear, far: zfar })
        }
        (None, None) => bail!("it has no projection"),
    }
}
