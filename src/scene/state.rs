//! A scene on the GPU, and how it changes from frame to frame.

use std::ops::{Deref, DerefMut};

use super::{Layout, SceneError, SceneOptions, materials::Materials, sky::Skies};
use crate::{
    asset::{Asset, Environment},
    edit::Edits,
    gpu::Gpu,
    world::{Link, WorldError},
};

/// A [`Layout`] on the GPU, with all of its methods. Change it, call [`Scene::advance`] once, then render its views.
#[derive(Debug)]
pub struct Scene {
    pub(super) layout: Layout,
    pub(super) link: Link,
    /// Of every shape, each counting from its own first vertex.
    pub(super) indices: wgpu::Buffer,
    pub(super) materials: Materials,
    pub(super) skies: Skies,
    pub(super) is_traced: bool,
    pub(super) never_waits: bool,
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
        let link = Link::new(&gpu.device, &gpu.queue);
        let mut scene = Self {
            indices: index_buffer(&link, &layout)?,
            materials: Materials::new(gpu, &link, &layout.asset),
            skies: Skies::new(&link, environment),
            is_traced: false,
            never_waits: false,
            layout,
            link,
        };
        scene.send(true)?;
        Ok(scene)
    }

    /// The rasteriser's texture for each of the asset's images.
    pub fn textures(&self) -> &[wgpu::Texture] {
        &self.materials.textures
    }

    /// Puts these edits in the place of all earlier ones. It stays the same scene, so views keep their history.
    pub fn set_edits(&mut self, edits: &Edits) -> Result<(), SceneError> {
        let (shapes, instances) = (self.shapes.len(), self.instances.len());
        self.layout.overlay(edits)?;
        if self.shapes.len() > shapes {
            self.indices = index_buffer(&self.link, &self.layout)?;
        }
        if self.instances.len() > instances {
            self.layout.fill()?;
            self.layout.filling.world.upload(&self.link)?;
            self.materials.grow(&self.link, &self.layout.asset);
        }
        Ok(())
    }

    /// Sends the changes since the last call to the GPU. Velocities span from one call to the next.
    pub fn advance(&mut self) {
        if self.is_stale() {
            self.send(false).ok();
        }
    }

    /// The same without velocities, as after a jump in time.
    pub fn jump(&mut self) {
        self.send(true).ok();
    }

    /// It fails only if the world has outgrown its buffers, which whatever added to it has reported.
    fn send(&mut self, cut: bool) -> Result<(), WorldError> {
        self.layout.place(cut);
        for index in std::mem::take(&mut self.layout.changed_materials) {
            self.layout.send_material(index);
            self.materials.write(&self.link, &self.layout.asset, index);
        }
        self.layout.filling.world.upload(&self.link)
    }
}

fn index_buffer(link: &Link, layout: &Layout) -> Result<wgpu::Buffer, WorldError> {
    let indices: Vec<u32> =
        layout.shapes.iter().flat_map(|shape| &shape.source(&layout.asset).indices).copied().collect();
    WorldError::check_size("indices", size_of_val(indices.as_slice()) as u64, link.limits.max_buffer_size)?;
    Ok(link.create_buffer("indices", bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX))
}
