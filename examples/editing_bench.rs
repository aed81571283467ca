//! Prints the CPU time of the viewer's frames while the gizmo drags a lamp and a mesh, and with a huge outliner.
//!
//!     cargo run --release --example editing_bench -- [SCENE NODE MODE...]
//!
//! A frame's time is that of laying out the panels and recording the views. It leaves out submitting and the GPU.

use std::{error::Error, path::Path, sync::Arc, time::Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use wgpu_ssgi::{
    asset::{self, Asset, Node},
    cvar::Settings,
    gpu::{Gpu, Pixels},
    renderer::Renderer,
    scene::{Scene, SceneOptions},
    viewer::{Host, Panels, Source, Start, Workbench},
};

const FRAMES: usize = 40;
const WINDOW: egui::Vec2 = vec2(1280.0, 720.0);

struct NoFiles;

impl Host for NoFiles {
    fn read(&self, _: &Source) -> Result<(Asset, SceneOptions), String> {
        Err("the benchmark opens no files".into())
    }

    fn write(&self, _: &Path, _: &[u8]) -> Result<(), String> {
        Err("the benchmark writes no files".into())
    }

    fn write_png(&self, path: &Path, _: &Pixels) -> Result<(), String> {
        self.write(path, &[])
    }
}

struct Window {
    bench: Workbench,
    panels: Panels,
    context: egui::Context,
    /// The middle of the picture.
    middle: Pos2,
}

impl Window {
    /// With the Edit tab open.
    fn new(gpu: &Gpu, asset: Asset, mode: &str) -> Result<Self, Box<dyn Error>> {
        let (scene, mut settings) = (Scene::new(gpu, asset, &Default::default())?, Settings::default());
        settings.set_text("gi.mode", mode)?;
        // Less work for a software adapter, in the same passes.
        ["shadow.size=128", "hybrid.cache_rays=1024"].into_iter().try_for_each(|each| settings.assign(each))?;
        let start = Start {
            host: Arc::new(NoFiles),
            renderer: Renderer::new(gpu),
            camera: scene.default_camera(1.0),
            source: Source::default(),
            time: 0.0,
            shaders: None,
            pipelines: Vec::new(),
            setup: None,
            scene,
            settings,
        };
        let (bench, panels, context) = (Workbench::new(start), Panels::default(), Default::default());
        let mut window = Self { bench, panels, context, middle: Pos2::ZERO };
        // G opens the tab, and three go round the tools.
        (0..3).for_each(|_| window.press(Key::G));
        Ok(window)
    }

    /// Returns milliseconds.
    fn frame(&mut self, events: Vec<Event>) -> f64 {
        let (gpu, began) = (self.bench.gpu().clone(), Instant::now());
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, WINDOW));
        let input = egui::RawInput { events, screen_rect, ..Default::default() };
        let output = self.context.run(input, |context| self.panels.show(context, &mut self.bench));
        self.context.tessellate(output.shapes, output.pixels_per_point);
        self.middle = Pos2::new(self.bench.size.x as f32, WINDOW.y) / 2.0;
        // Recording takes as long at any size, and a software adapter then has less to do.
        self.bench.size /= 16;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.bench.render(&mut encoder, 0.0);
        let commands = encoder.finish();
        let ms = began.elapsed().as_secs_f64() * 1e3;
        gpu.wait(Some(gpu.queue.submit([commands]))).expect("the device works");
        self.bench.end_frame();
        ms
    }

    fn press(&mut self, key: Key) {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
        self.frame([true, false].map(event).into());
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        let event = Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        self.frame(vec![Event::PointerMoved(pos), event]);
    }

    fn report(&mut self, name: &str, events: impl Fn(usize) -> Vec<Event>) {
        let mut times: Vec<f64> = (0..FRAMES).map(|frame| self.frame(events(frame))).collect();
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / FRAMES as f64;
        println!("{name:44}{:10.2}{mean:10.2}{:10.2}", times[FRAMES / 2], times[FRAMES - 1]);
    }

    /// Drags the selection, which is in the middle of the picture, in small circles.
    fn drag(&mut self, name: &str) {
        for _ in 0..10 {
            self.frame(Vec::new());
        }
        self.report(&format!("{name}, at rest"), |_| Vec::new());
        let (middle, before) = (self.middle, self.bench.setup().edits);
        self.button(middle, true);
        let place = |frame: usize| middle + 20.0 * egui::Vec2::angled(frame as f32 / 5.0);
        self.report(&format!("{name}, dragged"), |frame| vec![Event::PointerMoved(place(frame))]);
        self.button(place(FRAMES), false);
        assert_ne!(self.bench.setup().edits, before, "the drag missed the gizmo");
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let gpu = Gpu::new(&Default::default())?;
    println!("{:44}{:>10}{:>10}{:>10}", "CPU ms a frame", "median", "mean", "worst");
    for mode in arguments.iter().skip(2) {
        let (asset, node) = (asset::load(arguments[0].as_ref(), &Default::default())?, &arguments[1]);
        let mut window = Window::new(&gpu, asset, mode)?;
        window.bench.execute("add point")?;
        window.drag(&format!("{mode}, lamp"));
        // A hidden area light builds the shaders for a BVH of two levels beforehand.
        for line in ["delete", "add area", "hide", &format!("select {node}"), "focus"] {
            window.bench.execute(line)?;
            window.frame(Vec::new());
            while window.bench.is_busy() {
                window.frame(Vec::new());
            }
        }
        window.drag(&format!("{mode}, mesh"));
    }
    for count in [100, 100_000] {
        let nodes = (0..count).map(|number| Node { name: format!("Crate {number}"), ..Node::default() }).collect();
        let mut window = Window::new(&gpu, Asset { nodes, ..Asset::default() }, "off")?;
        window.bench.execute(&format!("select Crate {}", count / 2))?;
        window.report(&format!("outliner of {count} nodes"), |_| Vec::new());
        let search = Pos2::new(WINDOW.x - 100.0, 112.0);
        [true, false].into_iter().for_each(|pressed| window.button(search, pressed));
        assert!(window.context.wants_keyboard_input(), "the click missed the search field");
        let erase = Event::Key {
            key: Key::Backspace,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        let typing = |frame: usize| vec![if frame.is_multiple_of(2) { Event::Text("7".into()) } else { erase.clone() }];
        window.report(&format!("outliner of {count} nodes, a key a frame"), typing);
    }
    Ok(())
}
