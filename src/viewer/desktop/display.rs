//! The window and its event loop.

use std::sync::Arc;

use glam::UVec2;
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

use crate::{
    gpu::{Gpu, GpuOptions},
    viewer::{Start, Workbench, screen::Screen, text, window::Viewer},
};

/// A connection to the desktop.
pub struct Display(EventLoop<()>);

impl Display {
    /// `None` where there is no desktop.
    pub fn connect() -> Option<Self> {
        EventLoop::new().ok().map(Self)
    }

    /// Opens a window of `size` points, and returns when it closes. `start` is given the window's device, and
    /// `failure` makes an error from a message.
    pub fn run<E>(
        self,
        size: UVec2,
        options: &GpuOptions,
        start: impl FnOnce(&Gpu) -> Result<Start, E>,
        failure: fn(String) -> E,
    ) -> Result<(), E> {
        let mut application = Application { size, options, start: Some(start), failure, viewer: None, result: Ok(()) };
        let ended = self.0.run_app(&mut application);
        application.result?;
        ended.map_err(|error| failure(format!("the window failed: {error}")))
    }
}

struct Application<'a, S, E> {
    size: UVec2,
    options: &'a GpuOptions,
    start: Option<S>,
    failure: fn(String) -> E,
    viewer: Option<Viewer>,
    result: Result<(), E>,
}

impl<S: FnOnce(&Gpu) -> Result<Start, E>, E> ApplicationHandler for Application<'_, S, E> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some(start) = self.start.take() else { return };
        let opened = Desktop::open(events, self.size, self.options).map_err(self.failure);
        self.result = opened.and_then(|desktop| {
            let mut bench = Workbench::new(start(&desktop.gpu)?);
            // FXC takes many seconds, and Windows offers to close a window that stands still for five.
            if desktop.gpu.adapter.get_info().backend == wgpu::Backend::Dx12 {
                bench.renderer.pipelines().build_in_background();
            }
            self.viewer = Some(Viewer::new(desktop.window, desktop.instance, desktop.screen, bench));
            Ok(())
        });
        if self.result.is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| !events.exiting()) else { return };
        self.result = viewer.handle(&event).map_err(self.failure);
        if self.result.is_err() || viewer.bench.is_quitting() {
            events.exit();
        }
    }

    /// The surface and the clipboard must go before the connection that they use.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        match self.viewer.take() {
            Some(viewer) if self.result.is_ok() => close(viewer),
            // A surface whose texture was never presented cannot be taken down, and the program is about to end.
            failed => std::mem::forget(failed),
        }
    }
}

/// A window, and the device that draws on it.
struct Desktop {
    screen: Screen,
    gpu: Gpu,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl Desktop {
    fn open(events: &ActiveEventLoop, size: UVec2, options: &GpuOptions) -> Result<Self, String> {
        let limit = wgpu::Limits::default().max_texture_dimension_2d;
        if size.max_element() > limit {
            return Err(format!("cannot open a window of {}x{}: each side must be at most {limit}", size.x, size.y));
        }
        let attributes =
            Window::default_attributes().with_title("ssgi").with_inner_size(LogicalSize::new(size.x, size.y));
        let window =
            Arc::new(events.create_window(attributes).map_err(|error| format!("cannot open a window: {error}"))?);
        let instance = Gpu::instance();
        let surface = instance.create_surface(window.clone());
        // Without a driver there is no surface either, and the missing adapter is the better thing to report.
        let gpu = Gpu::open(&instance, surface.as_ref().ok(), options).map_err(text)?;
        let screen = Screen::new(&gpu, surface.map_err(|error| format!("cannot draw to the window: {error}"))?)?;
        Ok(Self { screen, gpu, instance, window })
    }
}

/// Lets screenshots reach their files first.
fn close(mut viewer: Viewer) {
    viewer.bench.gpu().wait(None).ok();
    for mut screenshot in std::mem::take(&mut viewer.bench.instruments.screenshots) {
        screenshot.poll(&viewer.bench.host);
        if let Err(error) = screenshot.finish() {
            log::warn!("{error}");
        }
    }
}
