//! Fills a world from a layout, by the calls that any engine uses.

use glam::{Affine3A, Mat4};

use super::{Layout, SceneError};
use crate::{
    asset::{Primitive, Topology, Vertex},
    world::{ImageId, Instance, InstanceId, MaterialId, Mesh, MeshId, World},
};

/// A world, and its handle for each of the layout's items. Nothing is ever removed, so shaders find a material or an
/// instance in the world's buffers by its index in the layout.
#[derive(Debug)]
pub(super) struct Filling {
    pub world: World,
    images: Vec<ImageId>,
    materials: Vec<MaterialId>,
    meshes: Vec<MeshId>,
    instances: Vec<InstanceId>,
}

impl Default for Filling {
    fn default() -> Self {
        Self { world: World::settled(), images: vec![], materials: vec![], meshes: vec![], instances: vec![] }
    }
}

/// Lines and points have vertices in the world, and nothing for rays to meet.
fn mesh<'a>(source: &'a Primitive, vertices: &'a [Vertex]) -> Mesh<'a> {
    let triangles = if source.topology == Topology::Triangles { source.indices.as_chunks::<3>().0 } else { &[] };
    Mesh::interleaved(vertices, triangles.as_flattened())
}

impl Filling {
    /// Replaces a shape's vertices. A pose that overflows is skipped.
    pub fn deform(&mut self, shape: usize, source: &Primitive, vertices: &[Vertex], has_motion: bool) {
        if let Some(&id) = self.meshes.get(shape) {
            self.world.replace_mesh(id, &mesh(source, vertices), has_motion).ok();
        }
    }

    pub fn first_vertex(&self, shape: usize) -> u32 {
        self.world.first_vertex(self.meshes[shape])
    }
}

impl Layout {
    /// Adds what the world lacks.
    pub(super) fn fill(&mut self) -> Result<(), SceneError> {
        puffin::profile_function!();
        let Filling { world, images, materials, meshes, .. } = &mut self.filling;
        images.extend(self.asset.images[images.len()..].iter().map(|image| world.add_image(&image.shared())));
        for material in &self.asset.materials[materials.len()..] {
            materials.push(world.add_material(&material.map_images(|image| images[image]))?);
        }
        for shape in &self.shapes[meshes.len()..] {
            let source = shape.source(&self.asset);
            let posed = shape.deformed_by.map(|node| self.asset.deform(node, source, &self.pose, &self.world));
            let mesh = mesh(source, posed.as_ref().unwrap_or(&source.vertices));
            meshes.push(world.add_mesh(&mesh.deforming(posed.is_some()))?);
        }
        for index in self.filling.instances.len()..self.instances.len() {
            let instance = self.for_world(index);
            self.filling.instances.push(self.filling.world.add_instance(&instance)?);
        }
        Ok(())
    }

    pub(super) fn send_instance(&mut self, index: usize) {
        let Some(&id) = self.filling.instances.get(index) else { return };
        let (instance, own) = (self.for_world(index), &self.instances[index]);
        let world = &mut self.filling.world;
        let sent = world.set_instance(id, &instance).and_then(|()| world.annotate(id, own.previous, own.node as u32));
        sent.expect("the handles are the world's own, and the transform is finite");
    }

    /// A material that an animation has driven to overflow stays as it was.
    pub(super) fn send_material(&mut self, index: usize) {
        let Filling { world, images, materials, .. } = &mut self.filling;
        world.set_material(materials[index], &self.asset.materials[index].map_images(|image| images[image])).ok();
    }

    /// What lies beyond single precision shrinks to a point.
    fn for_world(&self, index: usize) -> Instance {
        let own = &self.instances[index];
        let transform = if own.transform.is_finite() { own.transform } else { Affine3A::ZERO };
        Instance {
            mesh: self.filling.meshes[own.shape],
            material: self.filling.materials[own.material],
            world_from_mesh: Mat4::from(transform).to_cols_array(),
            hidden: own.hidden,
            moves: !own.is_fixed(),
        }
    }
}
