//! The viewer: its workbench and panels without a window, and the program in a real one.

mod edit_tab;
mod editing;
mod panels;
mod setups;
mod staging;
#[cfg(target_os = "linux")]
mod window;
mod workbench;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use glam::UVec2;
use wgpu_ssgi::{
    asset::{self, Asset},
    gpu::{Gpu, Pixels},
    renderer::Renderer,
    scene::{Scene, SceneOptions},
    viewer::{Host, Source, Start, Workbench},
};

use crate::common::{Builder, camera, lambert, settings};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(240);

struct Disk;

impl Host for Disk {
    fn read(&self, source: &Source) -> Result<(Asset, SceneOptions), String> {
        let loaded = asset::load(source.file.as_ref().unwrap(), &Default::default());
        let sky = source.environment.as_deref().map(asset::load_environment).transpose();
        let both = loaded.and_then(|asset| Ok((asset, SceneOptions { environment: sky?, ..Default::default() })));
        both.map_err(|error| error.to_string())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        std::fs::write(path, bytes).map_err(|error| error.to_string())
    }

    fn write_png(&self, path: &Path, picture: &Pixels) -> Result<(), String> {
        let saved = image::save_buffer(path, &picture.bytes, picture.size.x, picture.size.y, image::ColorType::Rgba8);
        saved.map_err(|error| error.to_string())
    }
}

/// A lamp in a bright room, where bounces are most of the light.
fn start(gpu: &Gpu, words: &str) -> Start {
    let room = Builder::default().room([-2.0; 3], [2.0; 3], lambert([0.7; 3])).lamp([0.0, 1.0, 0.0], 10.0);
    Start {
        host: Arc::new(Disk),
        renderer: Renderer::new(gpu),
        scene: Scene::new(gpu, room.into(), &Default::default()).unwrap(),
        source: Source::default(),
        camera: camera([0.0, 0.0, 1.5], [0.0; 3]),
        settings: settings(&format!("gi.mode=off view.scale=1 shadow.size=128 {words}")),
        time: 0.0,
        shaders: None,
        pipelines: Vec::new(),
        setup: None,
    }
}

fn workbench(start: Start) -> Workbench {
    let mut bench = Workbench::new(start);
    bench.size = UVec2::new(48, 32);
    bench
}

fn frame(bench: &mut Workbench) {
    let gpu = bench.gpu().clone();
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    bench.render(&mut encoder, 1.0 / 60.0);
    gpu.wait(Some(gpu.queue.submit([encoder.finish()]))).unwrap();
    bench.end_frame();
}

/// Renders until nothing is loading or being written.
fn settle(bench: &mut Workbench) {
    eventually(|| {
        frame(bench);
        (!bench.is_busy()).then_some(())
    });
}

#[track_caller]
fn run(bench: &mut Workbench, line: &str) -> String {
    bench.execute(line).unwrap()
}

/// Opens a file and waits for it.
fn open_file(bench: &mut Workbench, path: &Path) {
    run(bench, &format!("open {}", path.display()));
    settle(bench);
}

fn cornell() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/cornell.glb"))
}

/// Calls `attempt` until it gives something.
#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let since = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(since.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Compares a rendered picture with the screenshot `shown.png` beside it, and returns the former.
#[track_caller]
fn assert_shown_as_rendered(folder: &std::path::Path, name: &str) -> image::RgbImage {
    let [shown, rendered] = ["shown.png", name].map(|name| image::open(folder.join(name)).unwrap().into_rgb8());
    assert_eq!(shown.dimensions(), rendered.dimensions());
    let differing = shown.iter().zip(rendered.iter()).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(differing < shown.len() / 100, "{differing} values differ");
    rendered
}
