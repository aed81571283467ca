//! What the tests share.

mod builder;

use std::{
    process::{Command, Output},
    sync::{LazyLock, Mutex},
};

pub use builder::{Builder, glowing, lambert};
use glam::{DVec3, UVec2, Vec3};
use wgpu_ssgi::{
    asset::{Asset, Lens},
    cvar::Settings,
    gpu::{Gpu, GpuOptions},
    renderer::{Offscreen, Radiance, View},
    scene::{Camera, Scene},
};

/// One device within WebGPU's default limits.
pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> =
        LazyLock::new(|| Gpu::new(&GpuOptions { default_limits: true, ..Default::default() }).unwrap());
    &GPU
}

/// Runs the program in `folder`, without a display.
pub fn ssgi(folder: &std::path::Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ssgi"));
    command.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").args(arguments).output().unwrap()
}

/// A 60 degree camera.
pub fn camera(eye: [f64; 3], target: [f64; 3]) -> Camera {
    let (eye, target) = (DVec3::from(eye), DVec3::from(target));
    Camera::looking_at(
        eye,
        target,
        Lens::Perspective { y_fov: 60_f32.to_radians(), near: eye.distance(target) as f32 * 0.01 },
    )
}

/// Settings from `NAME=VALUE` words, over a black uniform sky and small shadow maps.
pub fn settings(words: &str) -> Settings {
    let mut settings = Settings::default();
    let base = "sky.mode=uniform sky.color=0,0,0 shadow.size=512 hybrid.cache_rays=4096 bloom.strength=0";
    base.split(' ').chain(words.split_whitespace()).for_each(|word| settings.assign(word).unwrap());
    settings
}

/// Renderers that tests have finished with. Building pipelines is most of a small test's time.
static SPARE: Mutex<Vec<Offscreen>> = Mutex::new(Vec::new());

/// A scene and a view of it.
pub struct Rig {
    offscreen: Option<Offscreen>,
    pub scene: Scene,
    pub view: View,
}

impl Rig {
    pub fn new(asset: impl Into<Asset>, camera: Camera, size: [u32; 2], words: &str) -> Self {
        let spare = SPARE.lock().unwrap().pop();
        Self {
            offscreen: Some(spare.unwrap_or_else(|| Offscreen::new(gpu()))),
            scene: Scene::new(gpu(), asset.into(), &Default::default()).unwrap(),
            view: View::new(UVec2::from(size), camera).with_settings(settings(words)),
        }
    }

    pub fn offscreen(&mut self) -> &mut Offscreen {
        self.offscreen.as_mut().unwrap()
    }

    pub fn parts(&mut self) -> (&mut Offscreen, &mut Scene) {
        (self.offscreen.as_mut().unwrap(), &mut self.scene)
    }

    pub fn set(&mut self, words: &str) -> &mut Self {
        words.split_whitespace().for_each(|word| self.view.settings.assign(word).unwrap());
        self
    }

    /// Renders some frames and returns the last one's radiance, or the buffer that `view.show` names.
    pub fn run(&mut self, frames: u32) -> Radiance {
        let offscreen = self.offscreen.as_mut().unwrap();
        let sample = |_| {
            self.scene.advance();
            offscreen.sample(&mut self.scene, &mut self.view).unwrap()
        };
        let last = (0..frames).map(sample).reduce(|_, later| later).unwrap();
        offscreen.radiance(&last).unwrap()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        SPARE.lock().unwrap().extend(self.offscreen.take());
    }
}

pub fn grey(pixel: Vec3) -> f32 {
    pixel.element_sum() / 3.0
}

/// The mean over pixels and channels.
pub fn mean(image: &Radiance) -> f32 {
    (image.pixels.iter().map(|&pixel| f64::from(grey(pixel))).sum::<f64>() / image.pixels.len() as f64) as f32
}

/// The summed absolute difference, over the sum of `truth`.
pub fn difference(image: &Radiance, truth: &Radiance) -> f32 {
    let pixels = image.pixels.iter().zip(&truth.pixels).map(|(&a, &b)| (a - b).abs()).collect();
    mean(&Radiance { size: image.size, pixels }) / mean(truth)
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, share: f32) {
    assert!((value - expected).abs() <= share * expected, "{value} is not within {share} of {expected}");
}

#[track_caller]
pub fn assert_below(value: f32, limit: f32) {
    assert!(value < limit, "{value} is not below {limit}");
}

/// The error over the pixels that `keep` picks.
pub fn difference_where(image: &Radiance, truth: &Radiance, keep: impl Fn(usize) -> bool) -> f32 {
    let pick = |from: &Radiance| Radiance {
        size: from.size,
        pixels: (0..from.pixels.len()).filter(|&i| keep(i)).map(|i| from.pixels[i]).collect(),
    };
    assert!(pick(truth).pixels.len() >= 20, "too few pixels to judge");
    difference(&pick(image), &pick(truth))
}
