//! A scene on the GPU, and how it changes from frame to frame.

use std::ops::{Deref, DerefMut, Range};

use glam::{Affine3A, Mat4, Vec4};

use super::{
    Layout, SceneError, SceneOptions, geometry::Geometry, gloss::least_roughness, layout::Instance,
    materials::Materials, sky::Skies, trace::Traceable, upload::create_buffer,
};
use crate::{
    asset::{Asset, Environment},
    edit::Edits,
    gpu::{Gpu, pack},
};

crate::gpu_struct! {
    /// See `scene/vertex.wgsl`.
    pub(super) struct GpuInstance {
        transform: [Vec4; 3],
        previous: [Vec4; 3],
        material: u32,
        node: u32,
    }
}

/// The rows of a transform, as a `mat3x4f` holds them.
pub(super) fn rows(transform: &Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(*transform).row(row))
}

/// A [`Layout`] on the GPU, with all of its methods. Change it, call [`Scene::advance`] once, then render its views.
#[derive(Debug)]
pub struct Scene {
    pub(super) layout: Layout,
    pub(super) gpu: Gpu,
    pub(super) geometry: Geometry,
    pub(super) materials: Materials,
    pub(super) skies: Skies,
    pub(super) instance_buffer: wgpu::Buffer,
    pub(super) traceable: Traceable,
}

impl Deref for Scene {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl DerefMut for Scene {
    fn deref_mut(&mut self) -> &mut Layout {
        &mut self.layout
    }
}

impl Scene {
    /// Uploads an asset, posed at time 0.
    pub fn new(gpu: &Gpu, asset: Asset, options: &SceneOptions) -> Result<Self, SceneError> {
        Self::upload(gpu, Layout::new(asset, options)?, options.environment.as_ref())
    }

    /// Uploads a layout in its present pose. `environment` is the sky of `sky.mode=map`.
    pub fn upload(gpu: &Gpu, layout: Layout, environment: Option<&Environment>) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let mut scene = Self {
            gpu: gpu.clone(),
            instance_buffer: instance_buffer(gpu, &layout)?,
            geometry: Geometry::new(gpu, &layout)?,
            materials: Materials::new(gpu, &layout.asset),
            skies: Skies::new(gpu, environment),
            traceable: Traceable::default(),
            layout,
        };
        scene.jump();
        Ok(scene)
    }

    /// The rasteriser's texture for each of the asset's images.
    pub fn textures(&self) -> &[wgpu::Texture] {
        &self.materials.textures
    }

    /// Puts these edits in the place of all earlier ones. It stays the same scene, so views keep their history.
    pub fn set_edits(&mut self, edits: &Edits) -> Result<(), SceneError> {
        let (shapes, instances, materials) = (self.shapes.len(), self.instances.len(), self.material_revision());
        self.layout.overlay(edits)?;
        if self.shapes.len() > shapes {
            self.geometry = Geometry::new(&self.gpu, &self.layout)?;
        }
        if self.instances.len() > instances {
            self.instance_buffer = instance_buffer(&self.gpu, &self.layout)?;
            self.send_instances(0..self.instances.len());
            self.grow_materials();
        }
        if self.material_revision() != materials {
            self.traceable.forget_blurred_textures(&self.layout.asset);
        }
        Ok(())
    }

    /// Sends the changes since the last call to the GPU. Velocities span from one call to the next.
    pub fn advance(&mut self) {
        if self.is_stale() {
            self.send(false);
        }
    }

    /// The same without velocities, as after a jump in time.
    pub fn jump(&mut self) {
        self.send(true);
    }

    fn send(&mut self, cut: bool) {
        let Self { gpu, geometry, layout, .. } = self;
        let changed = layout.place(cut, |shape, vertices, before| geometry.replace(gpu, shape, vertices, before));
        self.send_instances(changed);
        for index in std::mem::take(&mut self.layout.changed_materials) {
            self.send_material(index);
            let roughness = least_roughness(&self.asset, &self.asset.materials[index]);
            self.materials.smoothest = self.materials.smoothest.min(roughness);
        }
    }

    fn send_instances(&self, changed: Range<usize>) {
        let on_gpu = |instance: &Instance| GpuInstance {
            transform: rows(&instance.transform),
            previous: rows(&instance.previous),
            material: instance.material as u32,
            node: instance.node as u32,
        };
        if !changed.is_empty() {
            let bytes = pack(&self.instances[changed.clone()].iter().map(on_gpu).collect::<Vec<_>>());
            let offset = changed.start * (bytes.len() / changed.len());
            self.gpu.queue.write_buffer(&self.instance_buffer, offset as u64, &bytes);
        }
    }
}

/// A blank one.
fn instance_buffer(gpu: &Gpu, layout: &Layout) -> Result<wgpu::Buffer, SceneError> {
    let blank = pack(&vec![GpuInstance::default(); layout.instances.len()]);
    let limit = gpu.device.limits().max_storage_buffer_binding_size.into();
    SceneError::check_size("instances", blank.len() as u64, limit)?;
    Ok(create_buffer(gpu, "instances", &blank, wgpu::BufferUsages::empty()))
}
