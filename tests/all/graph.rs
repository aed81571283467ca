//! The graph on a GPU: indirect dispatch, mip and layer views, timings, and what a view holds.

use std::{collections::BTreeSet, sync::Mutex, time::Duration};

use glam::{DVec3, UVec2, Vec3};
use wgpu_ssgi::{
    asset::Transform,
    cvar::GiMode,
    gpu::{BuildProgress, FrameTiming, Gpu, GpuOptions, Readback},
    graph::{Executor, Graph, GraphError, TextureDesc, ViewMemory},
    measure::bench::Bench,
    renderer::{Offscreen, RenderError, View},
    scene::Scene,
};

use crate::common::{Builder, Rig, camera, difference, gpu, lambert, settings};

const ORDER: &str = "var<storage, read_write> groups: array<u32, 3>;
    @compute @workgroup_size(1) fn main() { groups = array(3u, 1u, 1u); }";
const FILL: &str = "var filled: texture_storage_2d<rgba32float, write>;
    @compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) { textureStore(filled, vec2(0), vec4f(f32(count.x))); }";
const FETCH: &str = "var layers: texture_2d_array<f32>; var fetched: texture_storage_2d<rgba32float, write>;
    @compute @workgroup_size(1) fn main() { textureStore(fetched, vec2(0), textureLoad(layers, vec2(0), 1, 2)); }";

/// Fills one mip of one layer with the workgroup count of an indirect dispatch, and reads it back.
fn run_three_passes(memory: &mut ViewMemory, fetched_name: &'static str) -> Result<f32, GraphError> {
    let mut executor = Executor::new(&gpu().device, &gpu().queue);
    [("order", ORDER), ("fill", FILL), ("fetch", FETCH)]
        .into_iter()
        .for_each(|(path, source)| executor.pipelines.add_shader(path, source));
    let mut graph = Graph::new(memory);
    let desc = TextureDesc::new(UVec2::ONE, wgpu::TextureFormat::Rgba32Float);
    let groups = graph.buffer("groups", 12);
    let layers = graph.texture("layers", TextureDesc { size: UVec2::splat(4), mips: 3, layers: 2, ..desc });
    let fetched = graph.texture("fetched", desc);
    graph.compute("order").write("groups", groups).dispatch(UVec2::ONE);
    graph.gi(|graph| graph.compute("fill").write("filled", layers.layer(1).mip(2)).dispatch_indirect(groups));
    graph.compute("fetch").read("layers", layers).write(fetched_name, fetched).dispatch(UVec2::ONE);
    graph.export("result", fetched);

    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    executor.execute(graph, &mut encoder)?;
    let readback = Readback::start(&gpu().device, &mut encoder, memory.export("result").unwrap());
    assert!(readback.pixels().is_none() && memory.take_timings().is_empty());
    gpu().queue.submit([encoder.finish()]);
    let arrived = std::iter::repeat_with(|| gpu().wait(None).map(|()| readback.pixels()).unwrap()).flatten().next();
    Ok(arrived.unwrap().to_floats().unwrap()[0].x)
}

/// Waits for timings, which on Metal take two trips to the GPU.
fn timings(memory: &mut ViewMemory) -> Vec<FrameTiming> {
    let mut trip = || gpu().wait(None).map(|()| memory.take_timings()).unwrap();
    [trip(), trip()].concat()
}

#[test]
fn passes_see_each_others_writes_and_each_is_timed() {
    let mut memory = ViewMemory::default();
    assert_eq!(run_three_passes(&mut memory, "fetched").unwrap(), 3.0);
    let timing = std::iter::repeat_with(|| timings(&mut memory).pop()).take(1_000_000).flatten().next().unwrap();
    let passes: Vec<_> = timing.passes.iter().map(|pass| (&*pass.name, pass.gi)).collect();
    assert_eq!(passes, [("order", false), ("fill", true), ("fetch", false)]);
}

#[test]
fn a_binding_that_nothing_fills_is_named() {
    let error = run_three_passes(&mut ViewMemory::default(), "fecthed").unwrap_err();
    assert_eq!(error.to_string(), "pass fetch: nothing is bound to `fetched`");
}

fn lit_box() -> Builder {
    Builder::default().room([-1.0; 3], [1.0; 3], lambert([0.5; 3])).lamp([0.0; 3], 1.0)
}

#[test]
fn off_frees_the_gi_and_runs_none_of_it() {
    for mode in ["naive", "classic", "ambient", "screen", "hybrid", "reference"] {
        let mut rig = Rig::new(lit_box(), camera([0.0, 0.0, 0.9], [0.0; 3]), [32, 18], &format!("gi.mode={mode}"));
        rig.run(2);
        assert!(rig.view.memory.gi_bytes() > 0, "{mode}");
        rig.set("gi.mode=off").run(2);
        assert_eq!(rig.view.memory.gi_bytes(), 0, "{mode}");
        assert!(timings(&mut rig.view.memory).last().unwrap().passes.iter().all(|pass| !pass.gi), "{mode}");
    }
}

#[test]
fn without_timestamps_frames_still_render_and_bench_uses_the_clock() {
    let gpu = Gpu::new(&GpuOptions { timestamps: false, default_limits: true, adapter: None }).unwrap();
    let mut scene = Scene::new(&gpu, lit_box().into(), &Default::default()).unwrap();
    let mut views =
        [View::new(UVec2::new(32, 18), camera([0.0, 0.0, 0.9], [0.0; 3])).with_settings(settings("gi.mode=classic"))];
    let figures = Bench { frames: 4, sway: true, time: 0.0 }
        .run(&mut Offscreen::new(&gpu), &mut scene, &mut views, |_| {})
        .unwrap();
    assert!(views[0].memory.lacks_timestamps() && figures[0].passes.is_empty() && figures[0].gi_bytes > 0);
    assert!(figures[0].frame_ms > 0.0);
}

#[test]
fn a_view_with_timing_off_gives_no_timings_while_another_does() {
    let mut rig = Rig::new(lit_box(), camera([0.0, 0.0, 0.9], [0.0; 3]), [32, 18], "gi.mode=off");
    let mut other = View::new(rig.view.size, rig.view.camera).with_settings(settings("gi.mode=off"));
    other.memory.set_timing(false);
    let (offscreen, scene) = rig.parts();
    offscreen.frame(scene, &mut other).unwrap();
    rig.run(1);
    assert!(other.memory.take_timings().is_empty() && other.memory.lacks_timestamps());
    assert!(!rig.view.memory.lacks_timestamps() && !timings(&mut rig.view.memory).is_empty());
}

#[test]
fn a_first_frame_builds_only_its_own_modes_shaders_and_counts_them() {
    static REPORTS: Mutex<Vec<BuildProgress>> = Mutex::new(Vec::new());
    let mut scene = Scene::new(gpu(), lit_box().into(), &Default::default()).unwrap();
    for (mode, wanted) in [("off", &[][..]), ("classic", &["classic"]), ("hybrid", &["hybrid", "screen"])] {
        let mut offscreen = Offscreen::new(gpu());
        offscreen.renderer.pipelines().watch(|progress| REPORTS.lock().unwrap().push(progress));
        let mut view = View::new(UVec2::new(32, 18), camera([0.0, 0.0, 0.9], [0.0; 3]))
            .with_settings(settings(&format!("gi.mode={mode}")));
        offscreen.frame(&mut scene, &mut view).unwrap();
        let pipelines = offscreen.renderer.pipelines();
        let folders: BTreeSet<_> =
            pipelines.keys().filter_map(|key| key.shader.strip_prefix("gi/")?.split('/').next()).collect();
        assert_eq!(Vec::from_iter(folders), wanted);
        let total = pipelines.keys().count();
        let reports = std::mem::take(&mut *REPORTS.lock().unwrap());
        assert_eq!(reports, Vec::from_iter((0..=total).map(|built| BuildProgress { built, total })));
    }
}

#[test]
fn a_frame_waits_for_no_shader_that_is_built_in_the_background() {
    let mut rig = Rig::new(lit_box(), camera([0.0, 0.0, 0.9], [0.0; 3]), [32, 18], "gi.mode=off");
    let wanted = rig.run(1);
    let mut offscreen = Offscreen::new(gpu());
    offscreen.renderer.pipelines().build_in_background();
    let mut render = |offscreen: &mut Offscreen| {
        rig.view.cut();
        for attempt in 0.. {
            match offscreen.frame(&mut rig.scene, &mut rig.view) {
                Err(RenderError::Graph(GraphError::Building(progress))) => assert!(progress.total > 0),
                outcome => return (attempt, outcome),
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        unreachable!()
    };
    let (attempts, rendered) = render(&mut offscreen);
    assert!(attempts > 0 && offscreen.radiance(&rendered.unwrap()).unwrap() == wanted);

    offscreen.renderer.pipelines().add_shader("passes/taa", "fn main( {}");
    let error = render(&mut offscreen).1.unwrap_err().to_string();
    assert!(error.starts_with("shader passes/taa"), "{error}");
}

fn small_gpu() -> Gpu {
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 16, ..Default::default() };
    let request = gpu().adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
    let (device, queue) = pollster::block_on(request).unwrap();
    Gpu::from_device(gpu().adapter.clone(), device, queue)
}

#[test]
fn more_draws_than_a_buffer_can_list_are_refused() {
    let (small, mut crowd) = (small_gpu(), lit_box());
    crowd.0.nodes.resize(200, crowd.0.nodes[0].clone());
    let mut scene = Scene::new(&small, crowd.into(), &Default::default()).unwrap();
    let mut view =
        View::new(UVec2::new(32, 18), camera([0.0, 0.0, 0.9], [0.0; 3])).with_settings(settings("gi.mode=screen"));
    let error = Offscreen::new(&small).frame(&mut scene, &mut view).unwrap_err().to_string();
    assert!(error.contains("lists of draws") && error.contains("limit of 65536"), "{error}");
}

#[test]
fn a_scene_too_large_to_trace_opens_in_screen_and_reference_says_why() {
    let small = small_gpu();
    let mut large = lit_box();
    large.0.meshes[0].primitives[0].indices.resize(6000, 0);
    let mut scene = Scene::new(&small, large.into(), &Default::default()).unwrap();
    let mut view =
        View::new(UVec2::new(32, 18), camera([0.0, 0.0, 0.9], [0.0; 3])).with_settings(settings("gi.mode=hybrid"));
    let mut offscreen = Offscreen::new(&small);
    offscreen.frame(&mut scene, &mut view).unwrap();
    assert_eq!(view.running_mode(), GiMode::Screen);
    view.settings = settings("gi.mode=reference");
    assert!(offscreen.frame(&mut scene, &mut view).unwrap_err().to_string().contains("limit of 65536"));
}

#[test]
fn a_scaled_view_gives_radiance_at_its_full_size_without_taa() {
    let render = |scale| {
        let words = format!("gi.mode=off aa.mode=off view.scale={scale}");
        Rig::new(lit_box(), camera([0.0, 0.0, 0.9], [0.0; 3]), [64, 36], &words).run(2)
    };
    let (half, whole) = (render(0.5), render(1.0));
    assert!(half.size == whole.size && difference(&half, &whole) < 0.03, "{}", half.size);
}

#[test]
fn a_change_to_the_scene_that_makes_no_sense_is_an_error() {
    let mut scene = Scene::new(gpu(), lit_box().into(), &Default::default()).unwrap();
    let lost = Transform { translation: DVec3::NAN, ..Default::default() };
    for (result, message) in [
        (scene.set_light(1, Vec3::ONE), "the scene has no light 1; it has 1"),
        (scene.set_light(0, Vec3::INFINITY), "the intensity holds NaN or infinity"),
        (scene.set_transform(7, Transform::default()), "the scene has no node 7; it has 2"),
        (scene.set_transform(0, lost), "the transform holds NaN or infinity"),
    ] {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}
