//! Rasterises the scene's opaque surfaces, and the solid texels of all others.

use glam::{Mat4, UVec2};
use wgpu::TextureFormat;

use super::tonemap::metering;
use crate::{
    frame::{FrameView, GBuffer},
    graph::{Buffer, Graph, Look, Pass, RasterPass, Texture, TextureDesc},
    scene::{DrawView, Draws, Lighting, Purpose, Scene},
};

crate::gpu_struct! {
    /// See `passes/raster.wgsl`.
    struct Raster {
        clip_from_world: Mat4,
        previous_clip_from_world: Mat4,
        mip_bias: f32,
    }
}

/// Returns the GBuffer, and pre-exposed emission as RGB9E5. `mip_bias` sharpens textures that TAA will average.
pub fn gbuffer(
    graph: &mut Graph,
    scene: &Scene,
    lighting: &Lighting,
    view: FrameView,
    mip_bias: f32,
) -> (GBuffer, Texture) {
    let size = view.info.size;
    let mut target = |name: &'static str, format, look| {
        let texture = graph.texture(name, TextureDesc::new(size, format));
        graph.expose(name, texture, look);
        texture
    };
    // These fill the 32 bytes of colour attachments that WebGPU allows.
    let albedo = target("albedo", TextureFormat::Rgba8UnormSrgb, Look::Color);
    let specular = target("specular", TextureFormat::Rgba8UnormSrgb, Look::Color);
    let normal = target("normal", TextureFormat::Rgba16Float, Look::Direction);
    let motion = target("motion", TextureFormat::Rg16Float, Look::Motion);
    let emission = target("emission", TextureFormat::R32Uint, Look::PackedFirst);
    let depth = target("depth", TextureFormat::Depth32Float, Look::DeviceDepth);
    graph.expose("roughness", normal, Look::Alpha);

    let draws = ViewDraws::new(graph, scene, Purpose::GBuffer, view, mip_bias);
    let pass = lighting.bind(graph.raster("passes/gbuffer").label("gbuffer"));
    draws.run([albedo, specular, normal, motion, emission, depth].into_iter().fold(pass, Pass::clear));
    (GBuffer { view, depth, normal, albedo, specular, motion: Some(motion) }, emission)
}

/// What the camera sees of the scene, and what `passes/raster.wgsl` declares.
#[derive(Clone)]
pub(super) struct ViewDraws {
    pub draws: Draws,
    view: FrameView,
    raster: Buffer,
    exposure: Option<Buffer>,
}

impl ViewDraws {
    pub fn new(graph: &mut Graph, scene: &Scene, purpose: Purpose, view: FrameView, mip_bias: f32) -> Self {
        let (eye, size) = (view.info.eye, view.info.size);
        let jittered = eye.jittered_clip_from_view(size).as_dmat4() * eye.world_from_view.inverse();
        let draws =
            scene.draws(graph, purpose, &[DrawView { clip_from_world: jittered.as_mat4(), origin: UVec2::ZERO, size }]);
        let raster = graph.uniform(&Raster {
            clip_from_world: eye.clip_from_world().as_mat4(),
            previous_clip_from_world: view.info.previous.clip_from_world().as_mat4(),
            mip_bias,
        });
        let exposure = draws.has_feature("hairline").then(|| metering(graph).resource);
        Self { draws, view, raster, exposure }
    }

    pub fn run(self, pass: Pass<'_, '_, RasterPass>) {
        let pass = self.view.bind(pass).read("raster", self.raster);
        self.draws.run(self.exposure.into_iter().fold(pass, |pass, exposure| pass.read("exposure", exposure)));
    }
}
