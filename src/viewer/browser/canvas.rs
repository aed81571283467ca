//! Starts the viewer on the page's canvas, and runs its event loop.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use winit::{
    application::ApplicationHandler,
    event::{DeviceId, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys},
    window::{Window, WindowId},
};

use super::{
    address::Address,
    clipboard::Clipboard,
    downloads::Downloads,
    drops::{self, Drops},
    messages::{self, Messages},
    page,
};
use crate::{
    gpu::Gpu,
    renderer::Renderer,
    scene::Scene,
    viewer::{Source, Start, Workbench, screen::Screen, text, window::Viewer},
};

/// A browser lets frames pile up before a slow GPU, and the picture would lag behind the pointer.
const MOST_FRAMES_IN_FLIGHT: usize = 2;

/// Returns at once. The browser calls the viewer from then on.
pub fn run_in_page() {
    messages::report_panics_and_warnings();
    wasm_bindgen_futures::spawn_local(async { start().await.unwrap_or_else(|error| page::stop(&error)) });
}

async fn start() -> Result<(), String> {
    let instance = Gpu::instance();
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    let adapter = instance.request_adapter(&options).await.map_err(text)?;
    let gpu = Gpu::request(adapter, &Default::default()).await.map_err(text)?;
    EventLoop::new().map_err(text)?.spawn_app(Application { instance, gpu, tab: None });
    Ok(())
}

struct Application {
    instance: wgpu::Instance,
    gpu: Gpu,
    tab: Option<Tab>,
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.tab.is_none() {
            self.tab = Tab::open(events, &self.instance, &self.gpu).map_err(|error| stop(events, &error)).ok();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, mut event: WindowEvent) {
        let Some(tab) = self.tab.as_mut().filter(|_| !events.exiting()) else { return };
        if let WindowEvent::Touch(touch) = &mut event {
            // winit makes each finger a device here, and egui looks for gestures on one.
            touch.device_id = DeviceId::dummy();
        }
        match if event == WindowEvent::RedrawRequested { tab.frame() } else { tab.viewer.handle(&event) } {
            Err(error) => stop(events, &error),
            Ok(()) if tab.viewer.bench.is_quitting() => stop(events, "You closed it."),
            Ok(()) => {}
        }
    }
}

fn stop(events: &ActiveEventLoop, cause: &str) {
    page::stop(cause);
    events.exit();
}

struct Tab {
    viewer: Viewer,
    address: Address,
    drops: Drops,
    messages: Messages,
    in_flight: Arc<AtomicUsize>,
}

impl Tab {
    fn open(events: &ActiveEventLoop, instance: &wgpu::Instance, gpu: &Gpu) -> Result<Self, String> {
        // The page's script chooses which keys the browser keeps, such as those that reload and paste.
        let attributes = Window::default_attributes().with_canvas(Some(page::canvas())).with_prevent_default(false);
        let window = Arc::new(events.create_window(attributes).map_err(text)?);
        let screen = Screen::new(gpu, instance.create_surface(window.clone()).map_err(text)?)?;
        let mut bench = Workbench::new(built_in(gpu)?);
        // These are the files that the browser kept from the last visit.
        drops::receive();
        let address = Address::follow(&mut bench);
        let viewer = Viewer::new(window, instance.clone(), screen, bench);
        viewer.input.egui_ctx().add_plugin(Clipboard);
        Ok(Self { viewer, address, drops: Drops::default(), messages: Messages::default(), in_flight: Arc::default() })
    }

    fn frame(&mut self) -> Result<(), String> {
        let Self { viewer, address, drops, messages, in_flight } = self;
        if in_flight.load(Ordering::Relaxed) >= MOST_FRAMES_IN_FLIGHT {
            viewer.window.request_redraw();
            return viewer.bench.gpu().check().map_err(text);
        }
        let paths = drops::receive();
        if !paths.is_empty() && !address.claims(&paths, &mut viewer.bench) {
            drops.choose(&paths);
        }
        drops.open_next(&mut viewer.bench);
        viewer.handle(&WindowEvent::RedrawRequested)?;

        let (bench, in_flight) = (&viewer.bench, in_flight.clone());
        in_flight.fetch_add(1, Ordering::Relaxed);
        bench.gpu().queue.on_submitted_work_done(move || _ = in_flight.fetch_sub(1, Ordering::Relaxed));
        address.update(bench);
        messages.announce(&bench.log);
        page::show_state(&viewer.title, bench.is_busy() || drops.is_busy(), bench.has_unsaved_edits());
        Ok(())
    }
}

fn built_in(gpu: &Gpu) -> Result<Start, String> {
    let (source, canvas) = (Source::default(), page::canvas());
    let (asset, options) = source.read().map_err(text)?;
    let scene = Scene::new(gpu, asset, &options).map_err(text)?;
    Ok(Start {
        host: Arc::new(Downloads),
        renderer: Renderer::new(gpu),
        camera: scene.default_camera(canvas.client_width().max(1) as f32 / canvas.client_height().max(1) as f32),
        settings: Default::default(),
        time: 0.0,
        shaders: None,
        pipelines: Vec::new(),
        setup: None,
        scene,
        source,
    })
}
