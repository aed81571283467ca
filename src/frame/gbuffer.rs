//! The surfaces that a view sees.

use super::FrameView;
use crate::graph::{Pass, Texture};

/// All that screen-space GI knows of a scene. Each texture is read at the view's rectangle.
#[derive(Clone, Copy, Debug)]
pub struct GBuffer {
    pub view: FrameView,
    /// Device depth. The far plane is sky.
    pub depth: Texture,
    /// World-space shading normal in RGB, and perceptual roughness in alpha.
    pub normal: Texture,
    /// Diffuse reflectance: black for a metal.
    pub albedo: Texture,
    /// Specular reflectance at normal incidence in RGB, and at grazing incidence in alpha.
    pub specular: Texture,
    /// Last frame's UV minus this frame's, without jitter. Without it only the camera is taken to move.
    pub motion: Option<Texture>,
}

impl GBuffer {
    /// Binds what `common/gbuffer.wgsl` and `common/view.wgsl` declare.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.view
            .bind(pass)
            .read("gbuffer_depth", self.depth)
            .read("gbuffer_normal", self.normal)
            .read("gbuffer_albedo", self.albedo)
            .read("gbuffer_specular", self.specular)
            .read_if("has_motion", "gbuffer_motion", self.motion)
            .with(|pass| match self.view.packing {
                Some(packing) => packing.bind(pass),
                None => pass,
            })
    }
}
