//! How a host engine's GBuffer differs from the renderer's own.

use glam::{Vec2, Vec4};

use crate::graph::{Buffer, Pass, Texture};

/// A decoder's textures take the place of the four that hold a surface.
pub(crate) const MOST_DECODED: usize = 4;

crate::gpu_struct! {
    /// See `common/gbuffer.wgsl`.
    pub(crate) struct PackingUniform {
        pub roughness_channel: Vec4,
        pub metallic_channel: Vec4,
        pub motion_scale: Vec2,
        pub unsigned_normals: u32,
        pub octahedral_normals: u32,
        pub view_space_normals: u32,
        pub metallic: u32,
        pub f90_in_alpha: u32,
    }
}

/// Lets passes decode a host's textures as they read them, which saves a pass that converts them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    pub uniform: Buffer,
    pub roughness: Texture,
    /// What the host's decoder reads, if it has one.
    pub decoded: Option<[Option<(&'static str, Texture)>; MOST_DECODED]>,
}

impl Packing {
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let pass =
            self.decoded.iter().flatten().flatten().fold(pass, |pass, &(name, texture)| pass.read(name, texture));
        pass.feature("host_packing", true)
            .feature("host_decoder", self.decoded.is_some())
            .read("gbuffer_packing", self.uniform)
            .read("gbuffer_roughness", self.roughness)
    }
}
