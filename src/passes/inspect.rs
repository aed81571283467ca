//! Shows one of the frame's buffers in place of the picture.

use glam::UVec2;

use super::tonemap::PICTURE_FORMAT;
use crate::{
    frame::FrameView,
    graph::{Buffer, Exposed, Graph, Texture, TextureDesc},
};

crate::gpu_struct! {
    struct Params {
        origin: UVec2,
        size: UVec2,
        look: u32,
        depth_scale: f32,
    }
}

/// Returns the buffer as a picture of `size` pixels, and its decoded values at that size. `depth_scale` is the depth
/// that shows as mid grey.
pub fn inspect(
    graph: &mut Graph,
    view: &FrameView,
    shown: &Exposed,
    exposure: Buffer,
    size: UVec2,
    depth_scale: f32,
) -> (Texture, Texture) {
    let picture = graph.texture("inspected picture", TextureDesc::new(size, PICTURE_FORMAT));
    let values = graph.texture("inspected values", TextureDesc::new(size, wgpu::TextureFormat::Rgba32Float));
    let sample_type = shown.texture.desc().format.sample_type(None, None);
    graph
        .compute("passes/inspect")
        .label("inspect")
        .feature("packed_source", sample_type == Some(wgpu::TextureSampleType::Uint))
        .uniform("params", Params { origin: shown.origin, size: shown.size, look: shown.look as u32, depth_scale })
        .with(|pass| view.bind(pass))
        .read("exposure", exposure)
        .read("source", shown.texture)
        .write("picture", picture)
        .write("values", values)
        .dispatch(size);
    (picture, values)
}
