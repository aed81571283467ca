//! Adding, moving and removing instances.

use glam::{Affine3A, Mat4, Vec4};

use super::{Contents, InstanceId, MaterialId, MeshId, World, WorldError, new_stamp};

/// A mesh with a material, in one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub mesh: MeshId,
    pub material: MaterialId,
    /// Column-major and affine. It may scale and mirror.
    pub world_from_mesh: [f32; 16],
    /// Rays pass through it.
    pub hidden: bool,
    /// Says that it will move. Without this, rays miss a large mesh for a few frames when it first does.
    pub moves: bool,
}

impl Instance {
    /// An instance that is shown, and not known to move.
    pub fn new(mesh: MeshId, material: MaterialId, world_from_mesh: [f32; 16]) -> Self {
        Self { mesh, material, world_from_mesh, hidden: false, moves: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StoredInstance {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub transform: Affine3A,
    pub hidden: bool,
    pub moves: bool,
    /// Changes when it stops being what a tree in world space may hold of it.
    pub stamp: u64,
    /// For a rasteriser.
    previous: Affine3A,
    node: u32,
}

crate::gpu_struct! {
    /// See `scene/vertex.wgsl`.
    pub(crate) struct GpuInstance {
        transform: [Vec4; 3],
        previous: [Vec4; 3],
        material: u32,
        node: u32,
        pub is_gone: u32,
    }
}

/// The rows of a transform, as a `mat3x4f` holds them.
pub(super) fn rows(transform: &Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(*transform).row(row))
}

impl StoredInstance {
    pub fn on_gpu(&self) -> GpuInstance {
        let (transform, previous) = (rows(&self.transform), rows(&self.previous));
        GpuInstance { transform, previous, material: self.material.slot, node: self.node, is_gone: 0 }
    }
}

impl Contents {
    fn checked(&mut self, instance: &Instance) -> Result<StoredInstance, WorldError> {
        let Instance { mesh, material, hidden, moves, .. } = *instance;
        self.meshes.get_mut(mesh)?;
        self.materials.get_mut(material)?;
        let matrix = Mat4::from_cols_array(&instance.world_from_mesh);
        let is_affine = matrix.is_finite() && matrix.row(3).abs_diff_eq(Vec4::W, 1e-4);
        WorldError::require(is_affine, "instance", "world_from_mesh", "finite, column-major and affine")?;
        let transform = Affine3A::from_mat4(matrix);
        Ok(StoredInstance { mesh, material, transform, hidden, moves, stamp: 0, previous: transform, node: 0 })
    }

    fn count_instance(&mut self, instance: &StoredInstance, more: i32) {
        self.meshes.count_users(instance.mesh, more);
        self.materials.count_users(instance.material, more);
    }
}

impl World {
    pub fn add_instance(&mut self, instance: &Instance) -> Result<InstanceId, WorldError> {
        let stored = StoredInstance { stamp: new_stamp(), ..self.contents.checked(instance)? };
        self.contents.count_instance(&stored, 1);
        let id = self.contents.instances.add(stored);
        self.note_instance(id, true);
        Ok(id)
    }

    /// Changes anything about an instance. Once it has moved, it counts as one that [`moves`](Instance::moves).
    pub fn set_instance(&mut self, id: InstanceId, instance: &Instance) -> Result<(), WorldError> {
        let mut new = self.contents.checked(instance)?;
        let stored = self.contents.instances.get_mut(id)?;
        let old = *stored;
        new.moves |= old.moves || new.transform != old.transform;
        let place = |each: &StoredInstance| (each.moves, each.hidden && !each.moves);
        let look = |each: &StoredInstance| (each.mesh, each.material);
        if (place(&new), look(&new), new.hidden, new.transform) == (place(&old), look(&old), old.hidden, old.transform)
        {
            return Ok(());
        }
        *stored = StoredInstance { stamp: if place(&new) == place(&old) { old.stamp } else { new_stamp() }, ..new };
        self.contents.count_instance(&new, 1);
        self.contents.count_instance(&old, -1);
        self.changes.emitters |= new.hidden != old.hidden;
        self.note_instance(id, (place(&new), look(&new)) != (place(&old), look(&old)));
        Ok(())
    }

    pub fn move_instance(&mut self, id: InstanceId, world_from_mesh: [f32; 16]) -> Result<(), WorldError> {
        let StoredInstance { mesh, material, hidden, moves, .. } = *self.contents.instances.get_mut(id)?;
        self.set_instance(id, &Instance { mesh, material, world_from_mesh, hidden, moves })
    }

    /// Rays pass through it from the next update on.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<(), WorldError> {
        let old = self.contents.instances.remove(id, "")?;
        self.contents.count_instance(&old, -1);
        self.note_instance(id, true);
        Ok(())
    }

    /// Adds what only a rasteriser reads: last frame's transform, and a node's number.
    pub(crate) fn annotate(&mut self, id: InstanceId, previous: Affine3A, node: u32) -> Result<(), WorldError> {
        let stored = self.contents.instances.get_mut(id)?;
        (stored.previous, stored.node) = (previous, node);
        self.changes.instances.push(id.slot);
        Ok(())
    }

    fn note_instance(&mut self, id: InstanceId, needs_other_trees: bool) {
        self.changes.instances.push(id.slot);
        self.changes.structure |= needs_other_trees;
        self.changes.emitters |= needs_other_trees;
        self.changes.pose = true;
        self.touch();
    }
}
