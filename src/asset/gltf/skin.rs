//! Skins.

use glam::Mat4;
use gltf::json;

use super::accessor::Accessor;
use super::document::{Document, name_or_index};
use super::nodes::Nodes;
use crate::asset::error::{Context, Result, ensure};
use crate::asset::{Asset, Skin};

pub fn read(document: &Document, nodes: &Nodes) -> Result<Vec<Skin>> {
    let read = |&index: &usize| read_one(document, nodes, &document.root.skins[index]).at(format_args!("skin {index}"));
    nodes.skins.keys().iter().map(read).collect()
}

fn read_one(document: &Document, nodes: &Nodes, json: &json::Skin) -> Result<Skin> {
    let count = json.joints.len();
    let inverse_binds = match json.inverse_bind_matrices {
        Some(index) => {
            let values = Accessor::new(document, index, &[16])?.truncated(count).finite_floats()?;
            values.as_chunks().0.iter().map(Mat4::from_cols_array).collect()
        }
        None => vec![Mat4::IDENTITY; count],
    };
    ensure!(inverse_binds.len() == count, "it has fewer inverse bind matrices than joints");
    // The tree keeps every joint of a skin in use, so all are placed.
    let joints = json.joints.iter().flat_map(|joint| &nodes.placements[joint.value()]).map(|placement| placement.node);
    Ok(Skin { joints: joints.zip(inverse_binds).collect() })
}

/// Meshes and skins meet only on nodes, so only there can a vertex's joints be checked.
pub fn check_joints(asset: &Asset) -> Result<()> {
    let highest: Vec<_> = (asset.meshes.iter())
        .map(|mesh| mesh.primitives.iter().flat_map(|part| &part.influences).map(|&(joint, _)| joint).max())
        .collect();
    for (index, node) in asset.nodes.iter().enumerate() {
        let (Some(joint), Some(skin)) = (node.mesh.and_then(|mesh| highest[mesh]), node.skin) else { continue };
        let count = asset.skins[skin].joints.len();
        let name = || name_or_index(&[&node.name], index);
        ensure!(usize::from(joint) < count, "node {}: its mesh uses joint {joint}, but its skin has {count}", name());
    }
    Ok(())
}
