//! Adding, changing and removing meshes.

use std::{ops::Range, sync::Arc};

use glam::{Affine3A, Vec3};

use super::{Bounds, Contents, Mesh, MeshId, World, WorldError, mesh::PackedVertex, new_stamp};

#[derive(Clone, Debug)]
pub(super) struct StoredMesh {
    pub vertices: Arc<Vec<PackedVertex>>,
    pub indices: Arc<[u32]>,
    /// Its place in the buffer of all vertices.
    pub first_vertex: u32,
    pub bounds: Bounds,
    pub deforms: bool,
    /// The first changes with its triangles, and the second with its vertices too.
    pub shape: u64,
    pub pose: u64,
}

impl StoredMesh {
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// Each triangle's corners under `transform`, and their indices in the buffer of all vertices.
    pub fn triangles(&self, transform: Affine3A) -> impl Iterator<Item = ([Vec3; 3], [u32; 3])> {
        let positions: Vec<_> = self.vertices.iter().map(|each| transform.transform_point3(each.position)).collect();
        self.indices.as_chunks().0.iter().map(move |corners: &[u32; 3]| {
            (corners.map(|index| positions[index as usize]), corners.map(|index| index + self.first_vertex))
        })
    }

    /// A vertex by its index in the buffer of all.
    pub fn vertex(&self, index: u32) -> &PackedVertex {
        &self.vertices[(index - self.first_vertex) as usize]
    }

    fn place(&self) -> Range<u32> {
        self.first_vertex..self.first_vertex + self.vertices.len() as u32
    }
}

fn bounds_of(vertices: &[PackedVertex]) -> Bounds {
    Bounds::around(vertices.iter().map(|vertex| vertex.position))
}

impl Contents {
    fn store(&mut self, mesh: &Mesh) -> Result<StoredMesh, WorldError> {
        let count = u64::from(self.vertex_space.end) + mesh.vertex_count() as u64;
        WorldError::check_size("vertices", count * size_of::<PackedVertex>() as u64, u32::MAX.into())?;
        mesh.check_indices()?;
        let (vertices, stamp) = (mesh.pack(&[])?, new_stamp());
        Ok(StoredMesh {
            first_vertex: self.vertex_space.take(vertices.len() as u32),
            bounds: bounds_of(&vertices),
            vertices: Arc::new(vertices),
            indices: mesh.indices.into(),
            deforms: mesh.deforms,
            shape: stamp,
            pose: stamp,
        })
    }
}

impl World {
    /// Adds a mesh for instances to show.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId, WorldError> {
        puffin::profile_function!();
        let stored = self.contents.store(mesh)?;
        let id = self.contents.meshes.add(stored);
        self.changes.meshes.insert(id.slot);
        self.touch();
        Ok(id)
    }

    /// Replaces a mesh in all its instances. With the same indices and as many vertices, as in skinning, its tree is
    /// only refitted.
    pub fn set_mesh(&mut self, id: MeshId, mesh: &Mesh) -> Result<(), WorldError> {
        self.replace_mesh(id, mesh, false)
    }

    /// The same. With `has_motion`, a rasteriser finds in the vertices how far they have moved.
    pub(crate) fn replace_mesh(&mut self, id: MeshId, mesh: &Mesh, has_motion: bool) -> Result<(), WorldError> {
        let old = self.contents.meshes.get_mut(id)?;
        if old.vertices.len() == mesh.vertex_count() && *old.indices == *mesh.indices {
            let vertices = mesh.pack(if has_motion { &old.vertices } else { &[] })?;
            (old.bounds, old.vertices, old.pose) = (bounds_of(&vertices), Arc::new(vertices), new_stamp());
            self.changes.structure |= !std::mem::replace(&mut old.deforms, true);
        } else {
            let new = self.contents.store(mesh)?;
            let old = std::mem::replace(self.contents.meshes.get_mut(id)?, new);
            self.contents.vertex_space.give_back(old.place());
            (self.changes.structure, self.changes.emitters) = (true, true);
        }
        self.changes.meshes.insert(id.slot);
        self.changes.pose = true;
        self.touch();
        Ok(())
    }

    /// Removes a mesh that no instance shows.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<(), WorldError> {
        let old = self.contents.meshes.remove(id, "instances")?;
        self.contents.vertex_space.give_back(old.place());
        Ok(())
    }

    /// Where a mesh starts in the buffer of all vertices.
    pub(crate) fn first_vertex(&self, id: MeshId) -> u32 {
        self.contents.meshes[id].first_vertex
    }
}
