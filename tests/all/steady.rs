//! A steady frame creates nothing on the device. wgpu logs each object that it creates, which is how that is seen.

use std::cell::RefCell;

use glam::{DVec3, Vec3};
use wgpu_ssgi::{
    asset::{Material, Transform},
    cvar::GiMode,
    gpu::{Gpu, GpuOptions},
    renderer::{Offscreen, Sway, View},
    scene::Scene,
};

use crate::common::{Builder, camera, lambert, settings};

thread_local! {
    /// What this thread has created, while it is watched.
    static CREATED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

struct Watcher;

impl log::Log for Watcher {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        CREATED.with_borrow_mut(|created| {
            let Some(created) = created else { return };
            let line = record.args().to_string();
            created.extend((line.contains("::create_") && !line.contains("command_encoder")).then_some(line));
        });
    }

    fn flush(&self) {}
}

fn created_by(work: impl FnOnce()) -> Vec<String> {
    CREATED.set(Some(Vec::new()));
    work();
    CREATED.take().unwrap()
}

#[test]
fn a_moving_camera_and_a_growing_emitter_need_no_new_texture_buffer_bind_group_or_pipeline() {
    log::set_logger(&Watcher).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    // The row of blocks reaches beyond the view, so that the lists of draws change as the camera turns.
    let glowing = Material { emissive: Vec3::ONE, ..lambert([0.0; 3]) };
    let emitter = Builder::default().block([1.0, 0.2, -1.0], [1.2, 0.4, -0.8], glowing);
    let room = emitter.room([-4.0; 3], [4.0; 3], lambert([0.5; 3])).lamp([0.0; 3], 1.0);
    let blocks = (-38..38).map(|place| place as f32 / 10.0);
    let row = blocks.fold(room, |scene, x| scene.block([x, -1.0, -2.0], [x + 0.05, 0.0, -1.9], lambert([0.5; 3])));
    // On a shared device another test's thread may hold this one's buffers back for a frame.
    let gpu = Gpu::new(&GpuOptions { default_limits: true, ..Default::default() }).unwrap();
    let mut offscreen = Offscreen::new(&gpu);
    for mode in GiMode::ALL {
        // A new scene, since one whose emitter has moved is no longer traced as a static one.
        let mut scene = Scene::new(&gpu, row.clone().into(), &Default::default()).unwrap();
        let sway = Sway::new(&scene, camera([1.5, 0.0, 1.0], [1.5, 0.0, 0.0]));
        let words = format!("gi.mode={mode} bloom.strength=0.03");
        let mut view = View::new([32, 18].into(), sway.at(0)).with_settings(settings(&words));
        let mut play = |frames: std::ops::Range<i64>, growing: bool| {
            for frame in frames {
                view.camera = sway.at(8 * frame);
                if growing {
                    let scale = DVec3::splat(1.0 + 0.01 * frame as f64);
                    scene.set_transform(0, Transform { scale, ..Default::default() }).unwrap();
                }
                scene.advance();
                offscreen.frame(&mut scene, &mut view).unwrap();
                gpu.wait(None).unwrap();
            }
            offscreen.renderer.pipelines().keys().count()
        };
        let mut pipelines = [0; 2];
        assert!(!created_by(|| pipelines[0] = play(0..4, false)).is_empty());
        assert_eq!(created_by(|| pipelines[1] = play(4..20, false)), [""; 0], "{mode}");
        assert_eq!(pipelines[0], pipelines[1], "{mode}");

        pipelines[0] = play(20..24, true);
        // Moving geometry goes through the queue, and wgpu stages each such write in a buffer of its own.
        let mut while_growing = created_by(|| pipelines[1] = play(24..40, true));
        while_growing.retain(|line| line != "Queue::create_staging_buffer");
        assert_eq!(while_growing, [""; 0], "{mode}");
        assert_eq!(created_by(|| _ = play(40..56, false)), [""; 0], "{mode}");
        assert_eq!(pipelines[0], pipelines[1], "{mode}");
    }
}
