//! Reads side A's automatic exposure, for B to use. Metered apart, a darker mode would be brightened to match.

use glam::UVec2;

use crate::{
    frame::{Extension, Frame, InjectionPoint},
    gpu::Readback,
    graph::{Graph, TextureDesc},
    passes::tonemap::metering,
    renderer::{ExtensionHandle, Renderer, View},
};

const EXPORT: &str = "metered stops";

pub struct SharedExposure {
    /// What A's automatic exposure was a few frames ago, without its bias.
    pub stops: Option<f32>,
    /// The frames that had been metered by then.
    pub frames: u32,
    pending: Option<Readback>,
    _tap: ExtensionHandle,
}

impl SharedExposure {
    pub fn new(renderer: &mut Renderer) -> Self {
        Self { stops: None, frames: 0, pending: None, _tap: renderer.add_extension(Tap) }
    }

    /// Call it after A's frame is recorded.
    pub fn update(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, a: &View) {
        if let Some(texels) = self.pending.as_ref().and_then(|pending| pending.pixels()?.to_floats()) {
            (self.stops, self.pending) = (texels.first().map(|texel| texel.x), None);
            self.frames = texels.first().map_or(0, |texel| texel.y as u32);
        }
        if self.pending.is_none() {
            self.pending = a.memory.export(EXPORT).map(|texture| Readback::start(device, encoder, texture));
        }
    }
}

/// Copies the stops out of the buffer that the exposure pass keeps.
struct Tap;

impl Extension for Tap {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        // One serves all readers.
        if point == InjectionPoint::ViewEnd && frame.shared::<Self>().is_none() {
            frame.share(Self);
            let metered = metering(graph).resource;
            let stops = graph.texture(EXPORT, TextureDesc::new(UVec2::ONE, wgpu::TextureFormat::Rgba32Float));
            graph.compute("viewer/share_exposure").read("metered", metered).write("stops", stops).dispatch(UVec2::ONE);
            graph.export(EXPORT, stops);
        }
    }
}
