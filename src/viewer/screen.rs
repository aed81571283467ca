//! The window's surface, and drawing egui on it.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
};

use egui::TextureId;
use glam::UVec2;

use super::Side;
use crate::{gpu::Gpu, graph::TextureDesc, passes::tonemap::PICTURE_FORMAT};

/// The texture under which egui knows a side's picture.
pub fn picture_id(side: Side) -> TextureId {
    TextureId::User(side as u64)
}

pub struct Screen {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    painter: egui_wgpu::Renderer,
    /// What each side's id stands for.
    pictures: [wgpu::Texture; 2],
    blank: wgpu::Texture,
}

impl Screen {
    pub fn new(gpu: &Gpu, surface: wgpu::Surface<'static>) -> Result<Self, String> {
        let unsupported = || format!("{} cannot draw to this window", gpu.name());
        let mut configuration = surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(unsupported)?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        configuration.format = egui_wgpu::preferred_framebuffer_format(&formats).map_err(|_| unsupported())?;
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut painter = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let blank = TextureDesc::new(UVec2::ONE, PICTURE_FORMAT).create(&gpu.device, "no picture", usage);
        let pictures = Side::BOTH.map(|side| {
            let view = blank.create_view(&Default::default());
            let id = painter.register_native_texture(&gpu.device, &view, wgpu::FilterMode::Nearest);
            assert_eq!(id, picture_id(side), "egui numbers user textures from 0");
            blank.clone()
        });
        Ok(Self { gpu: gpu.clone(), surface, configuration, is_configured: false, painter, pictures, blank })
    }

    /// Takes the place of a surface that was lost.
    pub fn replace_surface(&mut self, surface: wgpu::Surface<'static>) {
        (self.surface, self.is_configured) = (surface, false);
    }

    /// The next texture to draw on. After an error, the next call configures the surface anew.
    pub fn acquire(&mut self, size: UVec2, vsync: bool) -> Result<wgpu::SurfaceTexture, wgpu::SurfaceError> {
        puffin::profile_function!();
        let UVec2 { x: width, y: height } = size.min(UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d));
        let present_mode = if vsync { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        let wanted = wgpu::SurfaceConfiguration { width, height, present_mode, ..self.configuration.clone() };
        if !self.is_configured || wanted != self.configuration {
            self.configuration = wanted;
            // A surface can be lost, or change size, while it is being configured. That is no fault of the device.
            self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            self.surface.configure(&self.gpu.device, &self.configuration);
            // The answer is there at once, except in a browser, whose canvas does neither.
            let answer = pin!(self.gpu.device.pop_error_scope()).poll(&mut Context::from_waker(Waker::noop()));
            if matches!(answer, Poll::Ready(Some(_))) || self.gpu.check().is_err() {
                self.is_configured = false;
                return Err(wgpu::SurfaceError::Lost);
            }
        }
        let target = self.surface.get_current_texture();
        self.is_configured = target.as_ref().is_ok_and(|target| !target.suboptimal);
        target
    }

    pub fn set_picture(&mut self, side: Side, picture: Option<&wgpu::Texture>) {
        let picture = picture.unwrap_or(&self.blank);
        if self.pictures[side as usize] != *picture {
            self.pictures[side as usize] = picture.clone();
            let (view, filter) = (picture.create_view(&Default::default()), wgpu::FilterMode::Nearest);
            self.painter.update_egui_texture_from_wgpu_texture(&self.gpu.device, &view, filter, picture_id(side));
        }
    }

    /// Records the user interface. Returns commands to submit before `encoder`'s.
    pub fn paint(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        meshes: &[egui::ClippedPrimitive],
        textures: &egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> Vec<wgpu::CommandBuffer> {
        puffin::profile_function!();
        let Gpu { device, queue, .. } = &self.gpu;
        textures.set.iter().for_each(|(id, delta)| self.painter.update_texture(device, queue, *id, delta));
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let uploads = self.painter.update_buffers(device, queue, encoder, meshes, &screen);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("ui"),
            color_attachments: &[Some(attachment)],
            ..Default::default()
        };
        self.painter.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), meshes, &screen);
        uploads
    }

    /// Frees what egui has finished with, once the frame is submitted.
    pub fn free(&mut self, textures: &egui::TexturesDelta) {
        textures.free.iter().for_each(|id| self.painter.free_texture(id));
    }
}
