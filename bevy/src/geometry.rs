//! From Bevy's meshes to plain slices.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values},
    platform::collections::HashMap,
    prelude::*,
};
use wgpu_ssgi::world;

/// Copies of the meshes whose data Bevy drops from the main world.
#[derive(Resource, Default)]
pub struct KeptMeshes(HashMap<AssetId<Mesh>, Mesh>);

impl KeptMeshes {
    pub fn get<'a>(&'a self, meshes: &'a Assets<Mesh>, id: AssetId<Mesh>) -> Option<&'a Mesh> {
        self.0.get(&id).or_else(|| meshes.get(id))
    }
}

pub fn keep_meshes(
    mut events: MessageReader<AssetEvent<Mesh>>,
    meshes: Res<Assets<Mesh>>,
    mut kept: ResMut<KeptMeshes>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => match meshes.get(id) {
                Some(mesh) if mesh.asset_usage.contains(RenderAssetUsages::MAIN_WORLD) => drop(kept.0.remove(&id)),
                Some(mesh) if mesh.try_attributes().is_ok() => drop(kept.0.insert(id, mesh.clone())),
                _ => {}
            },
            AssetEvent::Unused { id } => drop(kept.0.remove(&id)),
            _ => {}
        }
    }
}

/// What rays need of a mesh. Lines and points have no triangles.
pub struct Geometry<'a> {
    source: &'a Mesh,
    positions: std::borrow::Cow<'a, [[f32; 3]]>,
    normals: std::borrow::Cow<'a, [[f32; 3]]>,
    indices: Vec<u32>,
}

/// An attribute's values, or none if it is missing or in another format.
macro_rules! values {
    ($mesh:expr, $attribute:ident: $format:ident) => {
        match attribute($mesh, Mesh::$attribute) {
            Some(Values::$format(values)) => values.as_slice(),
            _ => &[],
        }
    };
}

fn attribute(mesh: &Mesh, attribute: MeshVertexAttribute) -> Option<&Values> {
    mesh.try_attribute(attribute).ok()
}

impl<'a> Geometry<'a> {
    pub fn new(source: &'a Mesh) -> Self {
        let positions = values!(source, ATTRIBUTE_POSITION: Float32x3);
        if positions.is_empty() && attribute(source, Mesh::ATTRIBUTE_POSITION).is_some_and(|all| !all.is_empty()) {
            warn_once!("GI rays pass through meshes whose positions are compressed");
        }
        let listed: Vec<u32> = match source.try_indices() {
            Ok(indices) if !positions.is_empty() => indices.iter().map(|index| index as u32).collect(),
            _ => (0..positions.len() as u32).collect(),
        };
        let indices = match source.primitive_topology() {
            PrimitiveTopology::TriangleList => listed,
            PrimitiveTopology::TriangleStrip => {
                // An index beyond the vertices starts a new strip.
                let strips = listed.split(|&index| index as usize >= positions.len());
                let triangles = strips.flat_map(|strip| strip.array_windows().enumerate());
                triangles.flat_map(|(place, &[a, b, c])| if place % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect()
            }
            _ => Vec::new(),
        };
        let normals = values!(source, ATTRIBUTE_NORMAL: Float32x3).into();
        Self { source, positions: positions.into(), normals, indices }
    }

    /// Moves the vertices into world space, given each joint's matrix.
    pub fn skinned(mut self, joints: &[Mat4]) -> Self {
        let indices = values!(self.source, ATTRIBUTE_JOINT_INDEX: Uint16x4);
        let weights = values!(self.source, ATTRIBUTE_JOINT_WEIGHT: Float32x4);
        let mut normals = self.normals.to_mut().iter_mut();
        for (position, (indices, weights)) in self.positions.to_mut().iter_mut().zip(indices.iter().zip(weights)) {
            let weighted = |(&joint, &weight): (&u16, &f32)| Some(*joints.get(usize::from(joint))? * weight);
            let matrix: Mat4 = indices.iter().zip(weights).filter_map(weighted).sum();
            *position = matrix.mul_vec4(Vec3::from(*position).extend(1.0)).truncate().into();
            if let Some(normal) = normals.next() {
                *normal = matrix.mul_vec4(Vec3::from(*normal).extend(0.0)).truncate().normalize_or_zero().into();
            }
        }
        self
    }

    pub fn mesh(&self) -> world::Mesh<'_> {
        world::Mesh::new(&self.positions, &self.indices)
            .with_normals(&self.normals)
            .with_uvs(values!(self.source, ATTRIBUTE_UV_0: Float32x2))
            .with_second_uvs(values!(self.source, ATTRIBUTE_UV_1: Float32x2))
            .with_colors(values!(self.source, ATTRIBUTE_COLOR: Float32x4))
    }
}
