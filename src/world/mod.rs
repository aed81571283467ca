//! Meshes, instances, materials, lights and sky, with the BVH that `hybrid` and `reference` trace. It knows no glTF.
//!
//! ```no_run
//! use wgpu_ssgi::{glam::Vec3, world::*};
//!
//! # fn host(device: &wgpu::Device, queue: &wgpu::Queue, matrix: [f32; 16]) -> Result<(), WorldError> {
//! let mut world = World::default();
//! let mesh = world.add_mesh(&Mesh::new(&[[0.0; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]], &[0, 1, 2]))?;
//! let material = world.add_material(&Material { metallic: 0.0, ..Default::default() })?;
//! let instance = world.add_instance(&Instance::new(mesh, material, matrix))?;
//! world.add_light(&Light::point(Vec3::Y, Vec3::splat(100.0)))?;
//!
//! // In every frame, before the GI:
//! world.move_instance(instance, matrix)?;
//! world.update(device, queue)?;
//! # Ok(())
//! # }
//! ```

// The glTF renderer shares much of this module's insides.
#![cfg_attr(not(feature = "scene"), allow(dead_code, unused_imports))]

mod alias;
mod bounds;
pub(crate) mod cwbvh;
mod error;
mod gloss;
mod gpu_material;
mod image;
mod instances;
mod lighting;
mod lights;
mod link;
mod material;
mod materials;
mod mesh;
mod meshes;
pub(crate) mod mipmaps;
mod panorama;
mod resident;
mod sky;
mod slots;
mod space;
mod tracing;

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicU64, Ordering},
};

#[doc(hidden)]
pub use bounds::Bounds;
pub(crate) use bounds::frustum_planes;
pub use error::WorldError;
pub(crate) use gpu_material::GpuMaterial;
pub use image::Image;
pub(crate) use instances::GpuInstance;
pub use instances::Instance;
pub(crate) use lighting::{Lighting, Scales};
pub use lights::{Light, LightKind};
pub(crate) use link::Link;
pub use material::{Alpha, Material, Sampler, Slot, TextureUse, Workflow, Wrap};
pub use mesh::{Mesh, Vertex};
pub(crate) use mesh::{VERTEX_LAYOUT, VERTICES_PER_TASK};
pub(crate) use panorama::Panorama;
pub use sky::Sky;
pub(crate) use sky::SkyMap;
use slots::Slots;
pub use slots::{ImageId, InstanceId, LightId, MaterialId, MeshId};
#[doc(hidden)]
pub use tracing::{TextureDetail, Tracer};

/// All that rays can meet. Change it at any time, and call [`World::update`] once in each frame.
///
/// It keeps its own copy of what it is given. A call that fails changes nothing. Lengths are in metres.
#[derive(Debug, Default)]
pub struct World {
    contents: Contents,
    lights: Slots<LightId, Light>,
    sky: sky::HostSky,
    changes: Changes,
    revision: u64,
    resident: Option<resident::Resident>,
    tracing: tracing::Tracing,
}

/// What the BVH and the buffers are made from.
#[derive(Debug, Default)]
struct Contents {
    meshes: Slots<MeshId, meshes::StoredMesh>,
    images: Slots<ImageId, Image>,
    materials: Slots<MaterialId, materials::StoredMaterial>,
    instances: Slots<InstanceId, instances::StoredInstance>,
    /// Which vertices of the buffer are taken.
    vertex_space: space::Space,
    /// It is meant to stay as it is: buffers get no spare room, and shaders no code for what may come.
    is_settled: bool,
}

/// What has not reached the GPU yet. Items go by their slots.
#[derive(Debug, Default)]
struct Changes {
    meshes: BTreeSet<u32>,
    instances: Vec<u32>,
    materials: BTreeSet<u32>,
    images: bool,
    /// Instances may need other trees.
    structure: bool,
    /// Something has moved, or emits anew.
    pose: bool,
    /// Other instances may emit.
    emitters: bool,
    any: bool,
}

impl World {
    /// A world for a scene that is loaded whole, and seldom gains or loses anything.
    pub(crate) fn settled() -> Self {
        Self { contents: Contents { is_settled: true, ..Default::default() }, ..Default::default() }
    }

    /// Sends the changes to the GPU. Call it once in each frame, before recording the GI, and always with one device.
    ///
    /// The first call builds the BVH and waits for it. Later ones leave that to other threads, so rays meet a new mesh
    /// some frames late. It may submit a few copies to `queue`.
    pub fn update(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), WorldError> {
        self.send(device, queue, self.resident.is_none())
    }

    /// The same, but it waits until rays meet every mesh, in the quickest BVH. Use it after loading a level.
    pub fn update_and_wait(&mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(), WorldError> {
        self.send(device, queue, true)
    }

    fn send(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, waits: bool) -> Result<(), WorldError> {
        puffin::profile_function!();
        let link = Link::new(device, queue);
        self.changes.any = true;
        self.prepare_tracing(&link, waits)?;
        self.sky.upload(&link);
        self.changes.any = false;
        Ok(())
    }

    /// A number that changes with anything that rays can see. `None` unless `device` has all changes.
    pub(crate) fn revision_on(&self, device: &wgpu::Device) -> Option<u64> {
        self.resident
            .as_ref()
            .filter(|resident| resident.link.device == *device && !self.changes.any)
            .map(|_| self.revision)
    }

    fn touch(&mut self) {
        (self.revision, self.changes.any) = (new_stamp(), true);
    }
}

/// A number that nothing has had yet, in any world.
pub(crate) fn new_stamp() -> u64 {
    static LATEST: AtomicU64 = AtomicU64::new(0);
    LATEST.fetch_add(1, Ordering::Relaxed) + 1
}

/// Rec. 709 luminance.
pub(crate) fn luminance(color: glam::Vec3) -> f32 {
    color.dot(glam::Vec3::new(0.2126, 0.7152, 0.0722))
}
