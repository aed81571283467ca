//! Morphing and skinning.

use glam::{DAffine3, DMat4, Mat3A, Mat4, Vec3};
use rayon::prelude::*;

use super::{Asset, MorphTarget, Pose, Primitive, Skin, Vertex};
use crate::world::VERTICES_PER_TASK;

#[doc(hidden)]
impl Asset {
    /// Whether the primitive's vertices depend on the pose when `node` draws it.
    pub fn deforms(&self, node: usize, primitive: &Primitive) -> bool {
        !primitive.targets.is_empty() || self.skin_of(node, primitive).is_some()
    }

    /// The transform to draw a primitive with: its node's, unless that would flatten a skin, which glTF says ignores it.
    pub fn drawn_transform(&self, node: usize, primitive: &Primitive, world: &[DAffine3]) -> DAffine3 {
        match self.skin_of(node, primitive) {
            Some(_) if !world[node].inverse().is_finite() => DAffine3::from_translation(world[node].translation),
            _ => world[node],
        }
    }

    /// The primitive's vertices, morphed and then skinned. `world` is [`Self::world_transforms`] of `pose`.
    ///
    /// They are in the node's own space: [`Self::drawn_transform`] cancels the node's transform on a skinned mesh,
    /// as glTF demands, and they stay small however far the scene is from the origin.
    pub fn deform(&self, node: usize, primitive: &Primitive, pose: &Pose, world: &[DAffine3]) -> Vec<Vertex> {
        let weighted = primitive.targets.iter().zip(pose.weights[node].iter().copied());
        let targets: Vec<_> = weighted.filter(|&(_, weight)| weight != 0.0).collect();
        let drawn = self.drawn_transform(node, primitive, world);
        let joints = self.skin_of(node, primitive).map(|skin| joint_matrices(skin, drawn, world));
        let per_vertex = primitive.influences_per_vertex();
        let vertices = primitive.vertices.par_iter().with_min_len(VERTICES_PER_TASK).enumerate();
        vertices
            .map(|(index, rest)| {
                let mut vertex = *rest;
                morph(&mut vertex, index, &targets);
                if let Some(joints) = &joints {
                    skin(&mut vertex, &primitive.influences[index * per_vertex..][..per_vertex], joints);
                }
                vertex.normal = vertex.normal.normalize_or(rest.normal);
                vertex.tangent = vertex.tangent.truncate().normalize_or(Vec3::X).extend(vertex.tangent.w);
                vertex
            })
            .collect()
    }

    fn skin_of(&self, node: usize, primitive: &Primitive) -> Option<&Skin> {
        self.nodes[node].skin.filter(|_| !primitive.influences.is_empty()).map(|skin| &self.skins[skin])
    }
}

impl Primitive {
    /// How many of [`Self::influences`] belong to each vertex.
    pub fn influences_per_vertex(&self) -> usize {
        self.influences.len() / self.vertices.len().max(1)
    }
}

/// From the bind pose to the skinned node's space, for each joint.
fn joint_matrices(skin: &Skin, world_from_node: DAffine3, world: &[DAffine3]) -> Vec<Mat4> {
    let node_from_world = world_from_node.inverse();
    let matrix = |&(joint, inverse_bind): &(usize, Mat4)| {
        (DMat4::from(node_from_world * world[joint]) * inverse_bind.as_dmat4()).as_mat4()
    };
    skin.joints.iter().map(matrix).collect()
}

fn morph(vertex: &mut Vertex, index: usize, targets: &[(&MorphTarget, f32)]) {
    for &(target, weight) in targets {
        let offset = |displacements: &[Vec3]| displacements.get(index).map_or(Vec3::ZERO, |offset| offset * weight);
        vertex.position += offset(&target.positions);
        vertex.normal += offset(&target.normals);
        vertex.tangent += offset(&target.tangents).extend(0.0);
    }
}

fn skin(vertex: &mut Vertex, influences: &[(u16, f32)], joints: &[Mat4]) {
    let blend = influences.iter().fold(Mat4::ZERO, |sum, &(joint, weight)| sum + joints[usize::from(joint)] * weight);
    let linear @ Mat3A { x_axis: x, y_axis: y, z_axis: z } = Mat3A::from_mat4(blend);
    // The cofactors are the inverse transpose times the determinant, and exist where the inverse does not.
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let mirror = x.dot(cofactors.x_axis).signum();
    vertex.position = linear * vertex.position + blend.w_axis.truncate();
    vertex.normal = cofactors * vertex.normal * mirror;
    vertex.tangent = (linear * vertex.tangent.truncate()).extend(vertex.tangent.w * mirror);
}
