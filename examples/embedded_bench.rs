//! Times the stand-alone GI beside the renderer's own `screen`, on the same GBuffer in the same frames.
//!
//!     cargo run --release --example embedded_bench -- scenes/gallery.glb 1920 1080 240

use std::{
    error::Error,
    sync::{Arc, Mutex},
};

use wgpu_ssgi::{
    asset,
    cvar::GiMode,
    embed::{Camera, Channel, Gi, GiView, HostFrame, Material, Motion, Output},
    frame::{Extension, Frame, InjectionPoint},
    gi::screen::Ambient,
    glam::UVec2,
    gpu::{FrameTiming, Gpu},
    graph::Graph,
    renderer::{Offscreen, Sway, View},
    scene::Scene,
};

const USAGE: &str = "usage: embedded_bench SCENE WIDTH HEIGHT FRAMES";
const INPUTS: [&str; 6] = ["depth", "normal", "albedo", "specular", "motion", "lit"];

/// Exports the GI's inputs, and leaves the frame's camera.
struct Tap(Arc<Mutex<Option<Camera>>>);

impl Extension for Tap {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        let (InjectionPoint::AfterDirectLight, Some(gbuffer)) = (point, frame.gbuffer) else { return };
        let textures = [gbuffer.depth, gbuffer.normal, gbuffer.albedo, gbuffer.specular];
        let all = textures.into_iter().chain(gbuffer.motion).chain(frame.color);
        INPUTS.into_iter().zip(all).for_each(|(name, texture)| graph.export(name, texture));
        *self.0.lock().expect("nothing panics under the lock") = Some(frame.view.info.eye.into());
        // A host has no sky visibility maps, so the renderer does without them too.
        frame.share(Ambient::None);
    }

    fn priority(&self) -> i32 {
        -1
    }
}

/// The median GI time of the frames after the first quarter.
fn median_ms(timings: &[FrameTiming]) -> Result<f64, &'static str> {
    let mut times: Vec<f64> = timings.iter().skip(timings.len() / 4).map(FrameTiming::gi_ms).collect();
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied().ok_or("this adapter gives no timestamps")
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, width, height, frames] = &arguments[..] else { return Err(USAGE.into()) };
    let (size, frames) = (UVec2::new(width.parse()?, height.parse()?), frames.parse::<u32>()?);
    let gpu = Gpu::new(&Default::default())?;
    let mut scene = Scene::new(&gpu, asset::load(path.as_ref(), &Default::default())?, &Default::default())?;
    let mut view = View::new(size, scene.default_camera(size.x as f32 / size.y as f32));
    view.settings = view.settings.with_mode(GiMode::Screen);
    let sway = Sway::new(&scene, view.camera);
    let (mut offscreen, camera) = (Offscreen::new(&gpu), Arc::default());
    let _tap = offscreen.renderer.add_extension(Tap(Arc::clone(&camera)));
    let mut gi = Gi::new(&gpu.device, &gpu.queue)?;
    let (mut native, mut decoded) = (GiView::default(), GiView::default());
    let mut timings = [const { Vec::new() }; 3];

    for frame in 0..frames {
        view.camera = sway.at(frame.into());
        offscreen.frame(&mut scene, &mut view)?;
        let camera = camera.lock().expect("nothing panics under the lock").expect("the tap runs in every frame");
        let [depth, normal, albedo, f0, motion, lit] =
            INPUTS.map(|name| view.memory.export(name).expect("the tap exports it"));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        // Without F90 in alpha, the GI takes the path that decodes any host's packing.
        for (view, f90_in_alpha) in [(&mut native, true), (&mut decoded, false)] {
            let material = Material::Specular { albedo, f0, f90_in_alpha };
            let inputs = HostFrame {
                motion: Some(Motion { texture: motion, scale: [1.0; 2] }),
                output: Output::Combined,
                ..HostFrame::new(camera, depth, normal, Channel::A(normal), material, lit)
            };
            gi.render(&mut encoder, view, &inputs)?;
        }
        gpu.queue.submit([encoder.finish()]);
        let arrived = [view.memory.take_timings(), native.take_timings(), decoded.take_timings()];
        timings.iter_mut().zip(arrived).for_each(|(all, arrived)| all.extend(arrived));
    }

    let own = median_ms(&timings[0])?;
    println!("{}, {}x{}, {frames} frames, median GI time", gpu.name(), size.x, size.y);
    println!("{:32}{own:8.3} ms", "renderer, gi.mode=screen");
    for (name, timings) in ["stand-alone", "stand-alone, another packing"].into_iter().zip(&timings[1..]) {
        let ms = median_ms(timings)?;
        println!("{name:32}{ms:8.3} ms{:+7.1}%", 100.0 * (ms / own - 1.0));
    }
    Ok(())
}
