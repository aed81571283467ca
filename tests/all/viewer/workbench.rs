//! The workbench, driven by console lines.

use glam::{UVec2, Vec2};
use wgpu_ssgi::{
    asset,
    cvar::{GiMode, Settings, vars},
    gpu::{Gpu, GpuOptions},
    renderer::Offscreen,
    scene::Scene,
    viewer::{Side, Start, Workbench},
};

use super::{frame, run, settle, start, workbench};
use crate::common::{Builder, gpu, lambert, ssgi};

#[test]
fn a_bad_line_names_its_fault_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("half good.cfg");
    std::fs::write(&script, "# tuning\nssgi.max_steps 9\nview.scale 7\n").unwrap();
    let mut bench = workbench(start(gpu(), ""));
    frame(&mut bench);
    let before = bench.settings(Side::A);
    for (line, fault) in [
        ("gi.mdoe off", "did you mean `gi.mode`"),
        ("b ssgi.max_steps 0", "from 1 to 256"),
        ("view.show nothing", "no buffer `nothing`"),
        ("sky.mode map", "needs an environment map"),
        ("save", "usage: save FILE"),
        ("compare perhaps", "neither on nor off"),
        ("screenshot a.gif", "must end in .png"),
        ("camera 7", "no camera `7`"),
        (&format!("exec {}", script.display()), "line 3"),
    ] {
        let error = bench.execute(line).unwrap_err();
        assert!(error.contains(fault), "{line}: {error}");
    }
    assert_eq!(bench.settings(Side::A), before);
    assert!(bench.view(Side::B).is_none());
}

#[test]
fn variables_are_printed_found_saved_and_restored() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("saved.toml");
    let mut bench = workbench(start(gpu(), ""));
    assert_eq!(run(&mut bench, "Exposure.Bias = 1.5"), "exposure.bias = 1.5");
    assert!(run(&mut bench, "exposure.bias").contains("1.5 stops (default 0;"));
    assert!(run(&mut bench, "find brightens").starts_with("exposure.bias"));
    assert!(run(&mut bench, "diff").contains("exposure.bias = 1.5 (default 0)"));
    let saved = bench.settings(Side::A);
    run(&mut bench, &format!("save {}", file.display()));
    run(&mut bench, "reset all");
    assert_eq!(bench.settings(Side::A), Settings::default());
    run(&mut bench, &format!("exec \"{}\"", file.display()));
    assert_eq!(bench.settings(Side::A), saved);
    assert_eq!(bench.completions("b gi.mode c"), ["b gi.mode classic"]);
    assert_eq!(bench.completions("max_st"), ["ssgi.max_steps"]);
}

#[test]
fn b_follows_a_but_for_its_own_values_and_flip_swaps_them() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = workbench(start(gpu(), "exposure.auto=false"));
    run(&mut bench, "b light.scale 0");
    run(&mut bench, "exposure.bias 1");
    let b = bench.settings(Side::B);
    assert_eq!((b.get(vars::LIGHT_SCALE), b.get(vars::EXPOSURE_BIAS)), (0.0, 1.0));
    let lit_halves = |bench: &mut Workbench| {
        let path = folder.path().join("split.png");
        run(bench, &format!("screenshot {}", path.display()));
        settle(bench);
        let picture = image::open(path).unwrap().into_rgb8();
        [12, 36].map(|x| picture.get_pixel(x, 16)[0] > 8)
    };
    assert_eq!(lit_halves(&mut bench), [true, false]);
    run(&mut bench, "flip");
    assert_eq!(lit_halves(&mut bench), [false, true]);
}

#[test]
fn b_takes_the_automatic_exposure_of_a_unless_it_is_given_its_own() {
    let mut bench = workbench(start(gpu(), "aa.mode=off light.scale=50"));
    let mut halves_after = |line: &str| {
        run(&mut bench, line);
        (0..6).for_each(|_| frame(&mut bench));
        let reader = Offscreen::new(gpu());
        Side::BOTH.map(|side| i32::from(reader.read(bench.picture(side).unwrap()).unwrap().bytes[4 * (16 * 48 + 24)]))
    };
    let [a, same] = halves_after("b gi.mode off");
    let [_, dimmer] = halves_after("b light.scale 10");
    let [_, metered] = halves_after("b exposure.auto true");
    assert!((a - same).abs() <= 2 && dimmer < a - 30 && metered > dimmer + 20, "{a} {same} {dimmer} {metered}");
}

#[test]
fn freezing_holds_history_and_a_step_adds_one_frame() {
    let mut bench = workbench(start(gpu(), ""));
    let mut samples_after = |line: &str| {
        run(&mut bench, line);
        (0..3).for_each(|_| frame(&mut bench));
        bench.view(Side::A).unwrap().samples()
    };
    assert_eq!(["", "freeze", "step", "restart", "freeze off"].map(&mut samples_after), [3, 3, 4, 1, 4]);
}

#[test]
fn the_error_figure_is_large_without_gi_and_small_for_the_reference() {
    let mut bench = workbench(start(gpu(), ""));
    run(&mut bench, "b gi.mode reference");
    run(&mut bench, "error");
    (0..64).for_each(|_| frame(&mut bench));
    let [off, reference] = Side::BOTH.map(|side| bench.error(side).unwrap());
    // Direct light is 1 - albedo of all the light in a closed room.
    assert!((0.55..0.85).contains(&off) && reference < 0.15, "{off} {reference}");
}

#[test]
fn a_file_that_fails_leaves_the_scene_and_a_good_one_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    let (bad, good) = (folder.path().join("bad.glb"), folder.path().join("good.gltf"));
    std::fs::write(&bad, "glTF").unwrap();
    std::fs::write(&good, r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{}]}"#).unwrap();
    let mut bench = workbench(start(gpu(), ""));
    let before = bench.render_arguments(Side::A);
    run(&mut bench, &format!("open {}", bad.display()));
    settle(&mut bench);
    assert_eq!(bench.render_arguments(Side::A), before);
    run(&mut bench, &format!("open {}", good.display()));
    settle(&mut bench);
    assert_eq!(bench.render_arguments(Side::A)[1], good.display().to_string());
}

#[test]
fn the_copied_command_line_renders_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = workbench(start(gpu(), "sky.mode=daylight aa.mode=off tone.curve=agx"));
    run(&mut bench, "play off");
    run(&mut bench, concat!("open ", env!("CARGO_MANIFEST_DIR"), "/scenes/gallery.glb"));
    settle(&mut bench);
    run(&mut bench, "frame");
    run(&mut bench, &format!("screenshot {}", folder.path().join("shown.png").display()));
    settle(&mut bench);
    let arguments = bench.render_arguments(Side::A);
    let output =
        ssgi(folder.path(), &arguments.iter().map(String::as_str).chain(["--frames", "1"]).collect::<Vec<_>>());
    assert!(output.status.success(), "{output:?}");
    super::assert_shown_as_rendered(folder.path(), "view.png");
}

#[test]
fn a_files_own_sun_moves() {
    let yard = Builder::default().block([-1.0; 3], [1.0; 3], lambert([0.5; 3])).sun([0.0, -1.0, -1.0], 3.0);
    let scene = Scene::new(gpu(), yard.into(), &Default::default()).unwrap();
    let mut bench = workbench(Start { scene, ..start(gpu(), "") });
    assert!(bench.sun().unwrap().abs_diff_eq(Vec2::new(0.0, 45.0), 0.01));
    run(&mut bench, "sun -70 20");
    frame(&mut bench);
    assert!(bench.sun().unwrap().abs_diff_eq(Vec2::new(-70.0, 20.0), 0.01));
}

#[test]
fn exports_hold_the_gpu_passes() {
    let folder = tempfile::tempdir().unwrap();
    let mut bench = workbench(start(gpu(), ""));
    (0..5).for_each(|_| frame(&mut bench));
    let [csv, trace, profile] = ["t.csv", "t.json", "t.puffin"].map(|name| {
        run(&mut bench, &format!("export {}", folder.path().join(name).display()));
        std::fs::read(folder.path().join(name)).unwrap()
    });
    assert!(String::from_utf8(csv).unwrap().contains(",\"gbuffer\",false,"));
    let trace: serde_json::Value = serde_json::from_slice(&trace).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let lane = &events.iter().find(|event| event["args"]["name"] == "GPU A").unwrap()["tid"];
    assert!(events.iter().any(|event| event["name"] == "gbuffer" && event["tid"] == *lane));
    let frames = puffin::FrameView::read(&mut profile.as_slice()).unwrap();
    assert!(frames.scope_collection().fetch_by_name("gbuffer").is_some());
}

#[test]
fn a_thousand_resizes_and_mode_switches_leave_memory_where_it_began() {
    let instance = Gpu::instance();
    let gpu = Gpu::open(&instance, None, &GpuOptions { default_limits: true, ..Default::default() }).unwrap();
    let mut bench = workbench(start(&gpu, "hybrid.cache_rays=1024"));
    let show = |bench: &mut Workbench, mode: GiMode, size: UVec2| {
        run(bench, &format!("gi.mode {mode}"));
        bench.size = size;
        frame(bench);
        assert!(bench.view(Side::A).unwrap().samples() > 0, "{mode} failed at {size}");
    };
    let held = |bench: &mut Workbench| {
        // The scene keeps what tracing needs once it is built.
        for mode in [GiMode::Hybrid, GiMode::Reference, GiMode::Screen, GiMode::Screen, GiMode::Screen] {
            show(bench, mode, UVec2::splat(16));
        }
        let hub = instance.generate_report().unwrap().hub;
        let bytes: u64 = bench.view(Side::A).unwrap().memory.uses().iter().map(|each| each.bytes).sum();
        (bytes, [hub.textures, hub.texture_views, hub.buffers, hub.bind_groups].map(|each| each.num_kept_from_user))
    };
    let before = held(&mut bench);
    let mut state = 1_u32;
    let mut random = |bound: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % bound
    };
    for _ in 0..1000 {
        let mode = GiMode::ALL[random(GiMode::ALL.len() as u32) as usize];
        show(&mut bench, mode, UVec2::new(1 + random(20), 1 + random(20)));
    }
    assert_eq!(held(&mut bench), before);
}

#[test]
fn both_sides_have_the_name_that_pipelines_know_the_program_by() {
    let mut bench = Workbench::new(start(gpu(), ""));
    bench.execute("compare on").unwrap();
    assert_eq!(Side::BOTH.map(|side| &*bench.view(side).unwrap().name), ["main"; 2]);
}

#[test]
fn the_command_line_names_the_right_camera_when_names_are_numbers() {
    let mut start = start(gpu(), "");
    let mut room = start.scene.asset().clone();
    let lens = start.camera.lens;
    room.cameras = [("1", 0), ("2", 1)].map(|(name, node)| asset::Camera { name: name.into(), node, lens }).into();
    start.scene = Scene::new(gpu(), room, &Default::default()).unwrap();
    let mut bench = Workbench::new(start);
    bench.execute("camera 2").unwrap();
    assert!(bench.render_arguments(Side::A).join(" ").contains("--camera 2"));
}
