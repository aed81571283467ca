//! Exposure and the tone curve.

use glam::UVec2;

use super::bloom::Bloom;
use crate::{
    cvar::{Settings, vars},
    frame::FrameView,
    graph::{Buffer, Graph, Texture, TextureDesc},
};

/// The format of a finished picture. Its values are sRGB-encoded.
pub const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

crate::gpu_struct! {
    struct ExposureParams {
        automatic: u32,
        gain: f32,
        frames: u32,
    }
}

crate::gpu_struct! {
    struct ToneParams {
        curve: u32,
    }
}

/// Meters `color`. Returns a buffer for `passes/display.wgsl`, whose first number turns scene colour into exposed colour.
pub fn exposure(graph: &mut Graph, view: &FrameView, color: Texture, settings: &Settings) -> Buffer {
    let exposure = graph.kept_buffer("exposure", 16);
    let params = ExposureParams {
        automatic: settings.get(vars::EXPOSURE_AUTO).into(),
        gain: settings.get(vars::EXPOSURE_BIAS).exp2(),
        frames: if exposure.valid { view.info.frame } else { 0 },
    };
    graph
        .compute("passes/exposure")
        .label("exposure")
        .uniform("params", params)
        .with(|pass| view.bind(pass))
        .read("scene_color", color)
        .modify("metered", exposure.resource)
        .dispatch(UVec2::ONE);
    exposure.resource
}

/// Turns scene colour into a picture of `size` pixels, with bloom.
pub fn tonemap(graph: &mut Graph, color: Texture, exposure: Buffer, size: UVec2, settings: &Settings) -> Texture {
    let picture = graph.texture("picture", TextureDesc::new(size, PICTURE_FORMAT));
    let strength = settings.get(vars::BLOOM);
    let bloom = (strength > 0.0).then(|| Bloom::new(graph, color, strength));
    graph
        .compute("passes/tonemap")
        .label("tonemap")
        .uniform("tone", ToneParams { curve: settings.get(vars::TONE_CURVE) as u32 })
        .read("exposure", exposure)
        .read("scene_color", color)
        .with(|pass| bloom.iter().fold(pass, |pass, bloom| bloom.bind(pass)))
        .write("picture", picture)
        .dispatch(size);
    picture
}
