//! The viewer in a window or a canvas: its events and its frames.

use std::{mem::ManuallyDrop, sync::Arc, time::Duration};

use glam::UVec2;
use web_time::Instant;
use winit::{event::WindowEvent, window::Window};

use super::{Panels, Side, Workbench, screen::Screen, text};
use crate::gpu::GpuError;

/// A surface that gives no texture for this long will not come back.
const PATIENCE: Duration = Duration::from_secs(10);
/// A frame that took longer, as when shaders compile, moves the scene on by only this many seconds.
const LONGEST_STEP: f64 = 0.25;

pub struct Viewer {
    pub bench: Workbench,
    panels: Panels,
    screen: Screen,
    pub input: egui_winit::State,
    instance: wgpu::Instance,
    pub window: Arc<Window>,
    pub title: String,
    is_hidden: bool,
    last_frame: Instant,
    failing_since: Option<Instant>,
}

impl Viewer {
    pub fn new(window: Arc<Window>, instance: wgpu::Instance, screen: Screen, bench: Workbench) -> Self {
        let gpu = bench.gpu();
        let (scale, side) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input =
            egui_winit::State::new(Default::default(), egui::ViewportId::ROOT, &window, Some(scale), None, Some(side));
        window.request_redraw();
        Self {
            bench,
            panels: Panels::default(),
            screen,
            input,
            instance,
            window,
            title: String::new(),
            is_hidden: false,
            last_frame: Instant::now(),
            failing_since: None,
        }
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<(), String> {
        // egui is drawn in every frame, and nothing else wants the events.
        let _ = self.input.on_window_event(&self.window, event);
        match event {
            WindowEvent::CloseRequested => self.bench.run("quit"),
            WindowEvent::Destroyed => self.bench.run("quit force"),
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::Occluded(hidden) => self.is_hidden = *hidden,
            _ => {}
        }
        self.window.request_redraw();
        Ok(())
    }

    /// A hidden window asks for no further frame, and sleeps until its next event.
    fn redraw(&mut self) -> Result<(), String> {
        let size = UVec2::from_array(self.window.inner_size().into());
        if self.is_hidden || size.min_element() == 0 {
            self.failing_since = None;
            return Ok(());
        }
        let began = Instant::now();
        self.bench.end_frame();
        let profiling = began.elapsed();
        let acquired = self.screen.acquire(size, self.bench.requests.vsync);
        self.bench.gpu().check().map_err(text)?;
        match acquired {
            Ok(target) => self.draw(target, profiling).map_err(text)?,
            Err(error) => self.recover(&error)?,
        }
        self.window.request_redraw();
        self.bench.gpu().check().map_err(text)
    }

    fn recover(&mut self, error: &wgpu::SurfaceError) -> Result<(), String> {
        // An idle device reports that it was lost only when it is polled.
        self.bench.gpu().wait(None).map_err(text)?;
        if *error != wgpu::SurfaceError::Timeout
            && self.failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE
        {
            return Err(format!("cannot draw to the window: {error}"));
        }
        if *error == wgpu::SurfaceError::Lost
            && let Ok(surface) = self.instance.create_surface(self.window.clone())
        {
            self.screen.replace_surface(surface);
        }
        Ok(())
    }

    /// `profiling` is the time that the profiler has taken of this frame already.
    fn draw(&mut self, target: wgpu::SurfaceTexture, profiling: Duration) -> Result<(), GpuError> {
        // wgpu panics if a lost device's texture is presented, or even dropped.
        let target = ManuallyDrop::new(target);
        self.failing_since = None;
        let began = Instant::now();
        let seconds = (began - std::mem::replace(&mut self.last_frame, began)).as_secs_f64();
        let (meshes, textures, pixels_per_point) = self.run_panels();
        let laying_out = began.elapsed();

        let gpu = self.bench.gpu().clone();
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        self.bench.render(&mut encoder, seconds.min(LONGEST_STEP));
        // egui panics on a lost device.
        gpu.check()?;
        let rendered = Instant::now();
        Side::BOTH.into_iter().for_each(|side| self.screen.set_picture(side, self.bench.picture(side)));
        let uploads = self.screen.paint(&mut encoder, &target.texture, &meshes, &textures, pixels_per_point);
        self.panels.note_frame(seconds, profiling + laying_out + rendered.elapsed());

        puffin::profile_scope!("submit and present");
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        gpu.check()?;
        self.window.pre_present_notify();
        ManuallyDrop::into_inner(target).present();
        self.screen.free(&textures);
        self.update_title();
        Ok(())
    }

    fn run_panels(&mut self) -> (Vec<egui::ClippedPrimitive>, egui::TexturesDelta, f32) {
        puffin::profile_function!();
        let context = self.input.egui_ctx().clone();
        let mut input = self.input.take_egui_input(&self.window);
        self.input.egui_input_mut().events = input.events.split_off(events_for_one_frame(&input.events));
        let output = context.run(input, |context| self.panels.show(context, &mut self.bench));
        self.input.handle_platform_output(&self.window, output.platform_output);
        (context.tessellate(output.shapes, output.pixels_per_point), output.textures_delta, output.pixels_per_point)
    }

    fn update_title(&mut self) {
        let mode = self.bench.mode(Side::A);
        let mark = if self.bench.has_unsaved_edits() { "*" } else { "" };
        let title = format!("ssgi: {mark}{}, {mode}", self.bench.document.title().replace(char::is_control, " "));
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
    }
}

/// Some keys change where later ones go. When frames are slow, what was typed after them waits for the next frame.
fn events_for_one_frame(events: &[egui::Event]) -> usize {
    use egui::Key::{ArrowDown, ArrowUp, Backtick, Enter, Escape, Tab};
    let is_break = |event: &egui::Event| {
        matches!(
            event,
            egui::Event::Key { key: Backtick | Enter | Escape | Tab | ArrowUp | ArrowDown, pressed: true, .. }
        )
    };
    match events.iter().position(is_break) {
        Some(0) => 1,
        Some(before) => before,
        None => events.len(),
    }
}
