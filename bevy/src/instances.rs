//! Follows the entities that have a mesh and a `StandardMaterial`.

use bevy::{
    ecs::{
        entity::{EntityHashMap, EntityHashSet},
        system::SystemParam,
    },
    mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    platform::collections::HashMap,
    prelude::*,
    render::Extract,
};
use wgpu_ssgi::world::{self, Instance, InstanceId, MeshId};

use crate::{
    NotTraced,
    geometry::{Geometry, KeptMeshes},
    mirror::{Mirror, Tracing, or_warn},
};

/// Entities share a mesh, unless one skins it.
type MeshKey = (AssetId<Mesh>, Option<Entity>);

#[derive(Default)]
pub struct Instances {
    placed: EntityHashMap<(InstanceId, MeshKey)>,
    /// `None` for a mesh that the world has refused.
    meshes: HashMap<MeshKey, Option<MeshId>>,
    /// Each skinned entity's joint matrices, as its mesh has them.
    poses: EntityHashMap<Vec<Mat4>>,
    /// Those whose assets are not ready. `None` until all entities have been seen once.
    waiting: Option<EntityHashSet>,
}

type Parts = (
    Entity,
    &'static Mesh3d,
    &'static MeshMaterial3d<StandardMaterial>,
    &'static GlobalTransform,
    &'static InheritedVisibility,
    Option<&'static SkinnedMesh>,
);
type Touched = Or<(
    Changed<Mesh3d>,
    Changed<MeshMaterial3d<StandardMaterial>>,
    Changed<GlobalTransform>,
    Changed<InheritedVisibility>,
    Changed<SkinnedMesh>,
    Added<NotTraced>,
)>;

#[derive(SystemParam)]
pub struct Scene<'w, 's> {
    all: Query<'w, 's, Parts, Without<NotTraced>>,
    touched: Query<'w, 's, Entity, (With<Mesh3d>, Touched)>,
    joints: Query<'w, 's, &'static GlobalTransform>,
    meshes: Res<'w, Assets<Mesh>>,
    kept: Res<'w, KeptMeshes>,
    bindposes: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
    materials: Res<'w, Assets<StandardMaterial>>,
}

#[derive(SystemParam)]
pub struct Departures<'w, 's> {
    meshes: RemovedComponents<'w, 's, Mesh3d>,
    materials: RemovedComponents<'w, 's, MeshMaterial3d<StandardMaterial>>,
    skins: RemovedComponents<'w, 's, SkinnedMesh>,
    exemptions: RemovedComponents<'w, 's, NotTraced>,
}

impl Scene<'_, '_> {
    fn pose(&self, entity: Entity) -> Option<Vec<Mat4>> {
        let (.., skin) = self.all.get(entity).ok()?;
        let joints = skin?.joints.iter().zip(self.bindposes.get(&skin?.inverse_bindposes)?.iter());
        joints.map(|(&joint, bindpose)| Some(self.joints.get(joint).ok()?.to_matrix() * *bindpose)).collect()
    }

    fn geometry(&self, (id, skinned): MeshKey) -> Option<Geometry<'_>> {
        let geometry = Geometry::new(self.kept.get(&self.meshes, id)?);
        Some(if let Some(entity) = skinned { geometry.skinned(&self.pose(entity)?) } else { geometry })
    }
}

pub fn extract(
    scene: Extract<Scene>,
    mut departures: Extract<Departures>,
    mut events: Extract<MessageReader<AssetEvent<Mesh>>>,
    mut tracing: ResMut<Tracing>,
) {
    let Some(mirror) = &mut tracing.0 else { return };
    let mut dirty = mirror.instances.waiting.take().unwrap_or_else(|| scene.all.iter().map(|parts| parts.0).collect());
    let Departures { meshes, materials, skins, exemptions } = &mut *departures;
    dirty.extend(meshes.read().chain(materials.read()).chain(skins.read()).chain(exemptions.read()));
    dirty.extend(scene.touched.iter());

    let modified: Vec<_> = events
        .read()
        .filter_map(|event| if let AssetEvent::Modified { id } = event { Some(*id) } else { None })
        .collect();
    mirror.instances.reshape(&mut mirror.world, &scene, &modified);

    // A new instance may take over a mesh or a material from one that has left.
    let mut left = Vec::new();
    dirty.retain(|&entity| {
        let (before, is_done) = (mirror.instances.placed.get(&entity).copied(), place(mirror, &scene, entity));
        let after = mirror.instances.placed.get(&entity).copied();
        left.extend(before.filter(|_| before != after).map(|(_, key)| key));
        !is_done
    });
    mirror.instances.waiting = Some(dirty);
    left.into_iter().for_each(|key| mirror.instances.release(&mut mirror.world, key));
}

/// Returns false if the entity must wait for its assets.
fn place(mirror: &mut Mirror, scene: &Scene, entity: Entity) -> bool {
    let Mirror { world, instances, materials, pictures, surroundings, .. } = mirror;
    let Ok((_, mesh, material, transform, visible, skin)) = scene.all.get(entity) else {
        instances.placed.remove(&entity).and_then(|(id, _)| or_warn(world.remove_instance(id), entity));
        return true;
    };
    let key = (mesh.id(), skin.map(|_| entity));
    let material = materials.id(world, pictures, &scene.materials, material.id(), surroundings.exposure);
    let Some((material, mesh)) = material.and_then(|material| Some((material, instances.mesh(world, scene, key)?)))
    else {
        return false;
    };
    let matrix = if skin.is_some() { Mat4::IDENTITY } else { transform.to_matrix() };
    let instance = Instance { hidden: !visible.get(), ..Instance::new(mesh, material, matrix.to_cols_array()) };
    let id = match instances.placed.get(&entity) {
        Some(&(id, _)) => or_warn(world.set_instance(id, &instance), entity).map(|()| id),
        None => or_warn(world.add_instance(&instance), entity),
    };
    instances.placed.extend(id.map(|id| (entity, (id, key))));
    true
}

impl Instances {
    fn mesh(&mut self, world: &mut world::World, scene: &Scene, key: MeshKey) -> Option<MeshId> {
        if !self.meshes.contains_key(&key) {
            let added = world.add_mesh(&scene.geometry(key)?.mesh().deforming(key.1.is_some()));
            self.meshes.insert(key, or_warn(added, key.0));
            self.poses.extend(key.1.and_then(|entity| Some((entity, scene.pose(entity)?))));
        }
        self.meshes[&key]
    }

    /// Brings meshes to their modified assets, and skinned ones to their joints.
    fn reshape(&mut self, world: &mut world::World, scene: &Scene, modified: &[AssetId<Mesh>]) {
        let mut stale = Vec::new();
        if !modified.is_empty() {
            self.meshes.retain(|key, id| id.is_some() || !modified.contains(&key.0));
            stale.extend(self.meshes.keys().filter(|key| modified.contains(&key.0)));
        }
        for (&entity, held) in &mut self.poses {
            if let Some(pose) = scene.pose(entity).filter(|pose| pose != held) {
                *held = pose;
                stale.extend(self.placed.get(&entity).map(|&(_, key)| key));
            }
        }
        for key in stale {
            if let (Some(&Some(id)), Some(geometry)) = (self.meshes.get(&key), scene.geometry(key)) {
                or_warn(world.set_mesh(id, &geometry.mesh()), key.0);
            }
        }
    }

    /// Removes a mesh, unless other instances still show it.
    fn release(&mut self, world: &mut world::World, key: MeshKey) {
        if self.meshes.get(&key).copied().flatten().is_some_and(|id| world.remove_mesh(id).is_ok()) {
            self.meshes.remove(&key);
        }
        if let Some(entity) = key.1.filter(|entity| self.placed.get(entity).is_none_or(|(_, now)| now.1.is_none())) {
            self.poses.remove(&entity);
        }
    }
}
