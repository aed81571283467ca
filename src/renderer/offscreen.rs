//! Rendering without a window, where waiting for the GPU is what the caller wants.

use std::collections::VecDeque;

use glam::{UVec2, Vec3};

use super::{RenderError, Rendered, Renderer, View};
use crate::{
    gpu::{Gpu, GpuError, Pixels, Readback},
    scene::Scene,
};

/// Enough to keep the GPU busy while the CPU records the next.
const FRAMES_IN_FLIGHT: usize = 3;

/// A picture in cd/m², rows from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Radiance {
    pub size: UVec2,
    pub pixels: Vec<Vec3>,
}

impl Radiance {
    /// From the texels of [`Rendered::radiance`].
    pub fn new(pixels: &Pixels, pre_exposure: f32) -> Self {
        let texels = pixels.to_floats().unwrap_or_default();
        Self { size: pixels.size, pixels: texels.into_iter().map(|texel| texel.truncate() / pre_exposure).collect() }
    }
}

/// A renderer that submits its own frames.
pub struct Offscreen {
    pub renderer: Renderer,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Offscreen {
    /// A new renderer on `gpu`.
    pub fn new(gpu: &Gpu) -> Self {
        Self { renderer: Renderer::new(gpu), in_flight: VecDeque::new() }
    }

    /// Waits until the GPU is at most a few frames behind. [`Offscreen::frame`] does this itself.
    pub fn throttle(&mut self) -> Result<(), GpuError> {
        match self.in_flight.len() < FRAMES_IN_FLIGHT {
            true => Ok(()),
            false => self.renderer.gpu.wait(self.in_flight.pop_front()),
        }
    }

    /// Renders and submits one frame.
    pub fn frame(&mut self, scene: &mut Scene, view: &mut View) -> Result<Rendered, RenderError> {
        self.throttle()?;
        let mut encoder = self.renderer.gpu.device.create_command_encoder(&Default::default());
        let rendered = self.renderer.render(&mut encoder, scene, view)?;
        self.in_flight.push_back(self.renderer.gpu.queue.submit([encoder.finish()]));
        self.renderer.gpu.check()?;
        Ok(rendered)
    }

    /// Renders one more sample per pixel: a frame, or for `reference` as many frames as that takes.
    pub fn sample(&mut self, scene: &mut Scene, view: &mut View) -> Result<Rendered, RenderError> {
        loop {
            let rendered = self.frame(scene, view)?;
            if !view.memory.sweep.is_midway() {
                return Ok(rendered);
            }
        }
    }

    /// Waits for a texture's texels.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Pixels, GpuError> {
        let gpu = &self.renderer.gpu;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let readback = Readback::start(&gpu.device, &mut encoder, texture);
        gpu.queue.submit([encoder.finish()]);
        // Another thread that polls the device may be the one to run the mapping's callback.
        loop {
            gpu.wait(None)?;
            if let Some(pixels) = readback.pixels() {
                return Ok(pixels);
            }
        }
    }

    /// Waits for a frame's radiance.
    pub fn radiance(&self, rendered: &Rendered) -> Result<Radiance, GpuError> {
        Ok(Radiance::new(&self.read(&rendered.radiance)?, rendered.pre_exposure))
    }
}
