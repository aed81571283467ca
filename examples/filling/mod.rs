//! Fills a world from a glTF scene with nothing but public calls, as another engine would from its own.

use std::error::Error;

use wgpu_ssgi::{
    asset::Topology,
    glam::DMat4,
    scene::Layout,
    world::{Instance, InstanceId, Mesh, World},
};

/// The scene's meshes at rest, in its render space.
pub fn fill(scene: &Layout) -> Result<(World, Vec<InstanceId>), Box<dyn Error>> {
    let (asset, mut world, mut instances) = (scene.asset(), World::default(), Vec::new());
    let images: Vec<_> = asset.images.iter().map(|image| world.add_image(&image.shared())).collect();
    let materials = asset.materials.iter().map(|material| world.add_material(&material.map_images(|at| images[at])));
    let materials = materials.collect::<Result<Vec<_>, _>>()?;
    for (index, mesh) in asset.meshes.iter().enumerate() {
        for primitive in mesh.primitives.iter().filter(|primitive| primitive.topology == Topology::Triangles) {
            let mesh = world.add_mesh(&Mesh::interleaved(&primitive.vertices, &primitive.indices))?;
            for node in (0..asset.nodes.len()).filter(|&node| asset.nodes[node].mesh == Some(index)) {
                let matrix = DMat4::from_translation(-scene.origin()) * scene.world_transform(Some(node));
                let instance = Instance::new(mesh, materials[primitive.material], matrix.as_mat4().to_cols_array());
                instances.push(world.add_instance(&instance)?);
            }
        }
    }
    Ok((world, instances))
}
