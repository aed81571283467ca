//! Times the embedded GI beside the renderer's own, on the same GBuffer in the same frames.
//!
//!     cargo run --release --example embedded_bench -- scenes/cornell.glb 1920 1080 240 gi.mode=hybrid
//!
//! Further arguments set variables. `camera=NAME` chooses one of the scene's, and `out=FOLDER` saves the indirect light
//! of each as raw RGBA floats. The sky is uniform.

mod filling;

use std::{
    error::Error,
    path::Path,
    sync::{Arc, Mutex},
};

use wgpu_ssgi::{
    asset,
    cvar::vars,
    embed::{Ambient, Camera, Channel, FrameTiming, Gi, GiView, HostFrame, Material, Mode, Motion, Output},
    frame::{COLOR_FORMAT, Extension, Frame, InjectionPoint},
    glam::UVec2,
    gpu::Gpu,
    graph::{Graph, Texture, TextureDesc},
    renderer::{Offscreen, View},
    scene::Scene,
    world::Sky,
};

const USAGE: &str = "usage: embedded_bench SCENE WIDTH HEIGHT FRAMES [NAME=VALUE]...";
const INPUTS: [&str; 7] = ["depth", "normal", "albedo", "specular", "motion", "lit", "glow"];
const NAMES: [&str; 3] = ["renderer", "embedded", "repacked"];
const UNPACK: &str = "
    import package::common::packing::unpack_rgb9e5;
    var source: texture_2d<u32>;
    var floats: texture_storage_2d<rgba16float, write>;
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(floats, id.xy, vec4f(unpack_rgb9e5(textureLoad(source, id.xy, 0).x), 0.0));
    }";

/// Exports the GI's inputs and its result, and leaves the frame's camera.
struct Tap(Arc<Mutex<Option<Camera>>>);

impl Extension for Tap {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        if let (InjectionPoint::AfterGi, Some(color)) = (point, frame.color) {
            graph.export("result", color);
        }
        let (InjectionPoint::AfterDirectLight, Some(gbuffer)) = (point, frame.gbuffer) else { return };
        let textures = [gbuffer.depth, gbuffer.normal, gbuffer.albedo, gbuffer.specular];
        let all = textures.into_iter().chain(gbuffer.motion).chain(frame.color).chain(unpacked_emission(graph));
        INPUTS.into_iter().zip(all).for_each(|(name, texture)| graph.export(name, texture));
        *self.0.lock().expect("nothing panics under the lock") = Some(frame.view.info.eye.into());
        // A host has no sky visibility maps, so the renderer does without them too.
        frame.share(Ambient::None);
    }

    fn priority(&self) -> i32 {
        -1
    }
}

/// The renderer's emission as floats, which is how a host gives it.
fn unpacked_emission(graph: &mut Graph) -> Option<Texture> {
    let packed = graph.exposed().iter().find(|each| each.name == "emission")?.texture;
    let floats = graph.texture("glow", TextureDesc::new(packed.size(), COLOR_FORMAT));
    graph.compute("unpack").read("source", packed).write("floats", floats).dispatch(packed.size());
    Some(floats)
}

/// The median GI time of the frames after the first quarter.
fn median_ms(timings: &[FrameTiming]) -> Result<f64, &'static str> {
    let mut times: Vec<f64> = timings.iter().skip(timings.len() / 4).map(FrameTiming::gi_ms).collect();
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied().ok_or("this adapter gives no timestamps")
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, width, height, frames, options @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let (size, frames) = (UVec2::new(width.parse()?, height.parse()?), frames.parse::<u32>()?);
    let gpu = Gpu::new(&Default::default())?;
    let mut scene = Scene::new(&gpu, asset::load(path.as_ref(), &Default::default())?, &Default::default())?;
    let (mut view, mut folder) = (View::new(size, scene.default_camera(size.x as f32 / size.y as f32)), None);
    for option in
        ["gi.mode=screen", "sky.mode=uniform", "aa.mode=off"].into_iter().chain(options.iter().map(|each| &**each))
    {
        match option.split_once('=') {
            Some(("camera", name)) => view.camera = scene.camera(name)?,
            Some(("out", path)) => folder = Some(Path::new(path)),
            _ => view.settings.assign(option)?,
        }
    }
    let mode = Mode::from_variables(&view.settings).ok_or("gi.mode=off has nothing to time")?;
    let (mut world, _) = filling::fill(&scene)?;
    scene.illumination(&view.settings)?.lights.iter().try_for_each(|light| world.add_light(light).map(drop))?;
    world.set_sky(Sky { radiance: view.settings.get(vars::SKY_COLOR), turn: 0.0 })?;
    world.update(&gpu.device, &gpu.queue)?;

    let (mut offscreen, seen) = (Offscreen::new(&gpu), Arc::default());
    offscreen.renderer.pipelines().add_shader("unpack", UNPACK);
    let _tap = offscreen.renderer.add_extension(Tap(Arc::clone(&seen)));
    let (mut gi, mut views) = (Gi::new(&gpu.device, &gpu.queue)?, [GiView::new(mode), GiView::new(mode)]);
    let (mut timings, mut results) = ([const { Vec::new() }; 3], Vec::new());
    let camera = || seen.lock().expect("nothing panics under the lock").expect("the tap runs in every frame");
    let export = |view: &View, name| view.memory.export(name).expect("the tap exports it").clone();
    for _ in 0..frames {
        offscreen.frame(&mut scene, &mut view)?;
        let [depth, normal, albedo, f0, motion, lit, emission] = &INPUTS.map(|name| export(&view, name));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        results = vec![export(&view, "result")];
        // Without F90 in alpha, the GI takes the path that decodes any host's packing.
        for (view, f90_in_alpha) in views.iter_mut().zip([true, false]) {
            let material = Material::Specular { albedo, f0, f90_in_alpha };
            let inputs = HostFrame {
                motion: Some(Motion { texture: motion, scale: [1.0; 2] }),
                emission: Some(emission),
                world: Some(&world),
                output: Output::Combined,
                ..HostFrame::new(camera(), depth, normal, Channel::A(normal), material, lit)
            };
            results.push(gi.render(&mut encoder, view, &inputs)?);
        }
        gpu.queue.submit([encoder.finish()]);
        let arrived = [view.memory.take_timings(), views[0].take_timings(), views[1].take_timings()];
        timings.iter_mut().zip(arrived).for_each(|(all, arrived)| all.extend(arrived));
    }

    println!("{}, {}x{}, {frames} frames, median GI time", gpu.name(), size.x, size.y);
    let (own, read) = (median_ms(&timings[0])?, |texture| offscreen.read(texture).map(|each| each.to_floats()));
    let lit = export(&view, "lit");
    for ((name, timings), result) in NAMES.into_iter().zip(&timings).zip(&results) {
        let ms = median_ms(timings)?;
        println!("{name:12}{ms:8.3} ms{:+7.1}%", 100.0 * (ms / own - 1.0));
        if let (Some(folder), Some(all), Some(direct)) = (folder, read(result)?, read(&lit)?) {
            let added: Vec<_> =
                all.iter().zip(direct).map(|(&all, direct)| (all - direct) / camera().pre_exposure).collect();
            std::fs::write(folder.join(name), bytemuck::cast_slice(&added))?;
        }
    }
    Ok(())
}
