//! Pipelines from files.

use std::path::{Path, PathBuf};

use glam::{UVec2, Vec3, Vec4};
use tempfile::TempDir;
use wgpu_ssgi::{
    asset::Asset,
    cvar::Value,
    pipeline::{ImageFormat, Source},
    renderer::{Offscreen, RenderError, Rendered, View},
    scene::Scene,
};

use crate::common::{Builder, Rig, camera, gpu, lambert, settings, ssgi};

const SIZE: UVec2 = UVec2::new(64, 36);
const CENTRE: usize = 18 * 64 + 32;

/// A pipeline with one pass that fills an exported buffer. `top` goes in before it, from line 2.
fn probe(top: &str, reads: &str) -> String {
    format!(
        "version = 1\n{top}\n[buffers.result]\nformat = 'rgba32float'\nexport = 'texture'\n\
        [[pass]]\nshader = 'probe.wgsl'\nat = 'after_taa'\nreads = [{reads}]\nwrites = ['result']\n"
    )
}

/// A shader that stores an expression, which is on line 3.
fn storing(buffer: &str, value: &str) -> String {
    format!(
        "@compute @workgroup_size(1)\nfn main(@builtin(global_invocation_id) id: vec3u) {{\n\
        textureStore({buffer}_out, id.xy, {value});\n}}\n"
    )
}

fn shipped(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/pipelines").join(name)
}

/// A block named Hero before a wall, and a renderer of its own, since pipelines stay loaded.
struct Bench {
    folder: TempDir,
    offscreen: Offscreen,
    scene: Scene,
    view: View,
}

impl Bench {
    fn new() -> Self {
        let builder = Builder::default().block([-0.5; 3], [0.5; 3], lambert([0.8; 3]));
        let mut asset: Asset =
            builder.block([-9.0, -9.0, -3.0], [9.0, 9.0, -2.0], lambert([0.3; 3])).lamp([0.0, 1.0, 4.0], 20.0).into();
        asset.nodes[0].name = "Hero".into();
        Self {
            folder: TempDir::new().unwrap(),
            offscreen: Offscreen::new(gpu()),
            scene: Scene::new(gpu(), asset, &Default::default()).unwrap(),
            view: View::new(SIZE, camera([0.0, 0.0, 3.0], [0.0; 3]))
                .with_settings(settings("gi.mode=off aa.mode=off exposure.auto=off")),
        }
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    fn load(&mut self, name: &str, text: &str) {
        let path = self.write(name, text);
        self.offscreen.renderer.load_pipeline(&path).unwrap();
    }

    fn with_probe(top: &str, reads: &str, value: &str) -> Self {
        let mut bench = Self::new();
        bench.write("probe.wgsl", &storing("result", value));
        bench.load("probe.toml", &probe(top, reads));
        bench
    }

    fn set(&mut self, assignment: &str) {
        self.view.settings.assign(assignment).unwrap();
    }

    fn frame(&mut self) -> Rendered {
        self.offscreen.frame(&mut self.scene, &mut self.view).unwrap()
    }

    fn read(&self, texture: &wgpu::Texture) -> Vec<Vec4> {
        self.offscreen.read(texture).unwrap().to_floats().unwrap()
    }

    fn picture(&mut self) -> Vec<Vec4> {
        let picture = self.frame().picture;
        self.read(&picture)
    }

    /// The centre of the probe's buffer in a new frame, if the probe ran.
    fn probed(&mut self) -> Option<Vec4> {
        self.frame();
        Some(self.read(self.view.memory.export("probe.result")?)[CENTRE])
    }
}

#[test]
fn sources_blend_in_ascending_priority_and_the_console_wins() {
    let top = "[parameters]\nlevel = { default = 1.0 }\non = { default = false }\ncount = { default = 0 }\n\
        [[source]]\npriority = 5\nweight = 0.25\noverrides = { level = 11.0, on = true, count = 7 }";
    let mut bench = Bench::with_probe(top, "", "vec4f(params.level, f32(params.on), f32(params.count), params.weight)");
    assert_eq!(bench.probed(), Some(Vec4::new(3.5, 0.0, 2.0, 0.25)));

    let overrides = vec![("level".into(), Value::Float(5.0)), ("on".into(), Value::Bool(true))];
    let lower = Source { weight: 0.5, overrides, ..Default::default() };
    let handle = bench.offscreen.renderer.activate_pipeline("probe", lower).unwrap();
    assert_eq!(bench.probed(), Some(Vec4::new(5.0, 1.0, 2.0, 0.5)));
    let timing = bench.view.memory.take_timings().pop().unwrap();
    assert_eq!(timing.passes.iter().filter(|pass| pass.name == "probe/probe").count(), 1);
    handle.set_weight(0.49);
    assert_eq!(bench.probed().unwrap().y, 0.0);
    drop(handle);
    assert_eq!(bench.probed().unwrap().x, 3.5);
    bench.set("Probe.Level=9");
    assert_eq!(bench.probed().unwrap().x, 9.0);

    let unknown = Source { overrides: vec![("lvl".into(), Value::Float(1.0))], ..Default::default() };
    assert!(bench.offscreen.renderer.activate_pipeline("probe", unknown).unwrap_err().to_string().contains("`lvl`"));
}

#[test]
fn a_pipeline_runs_only_in_its_views_above_weight_zero_and_its_export_is_cleared() {
    let mut bench = Bench::with_probe("views = ['main']", "", "vec4f(1.0)");
    assert_eq!(bench.probed(), Some(Vec4::ONE));
    let held = bench.view.memory.export("probe.result").unwrap().clone();
    bench.view.name = "map".into();
    assert_eq!(bench.probed(), None);
    assert_eq!(bench.read(&held)[CENTRE], Vec4::ZERO);

    bench.view.name = "main".into();
    bench.set("probe.weight=0");
    assert_eq!(bench.probed(), None);
    bench.set("probe.weight=1");
    let source = bench.offscreen.renderer.activate_pipeline("probe", Source::default()).unwrap();
    assert!(bench.probed().is_some());
    source.set_weight(0.0);
    assert_eq!(bench.probed(), None);
}

#[test]
fn a_pipeline_waits_for_the_buffers_it_requires_and_history_is_last_frames_copy() {
    let top = "tags = ['nobody', 'her*']\nrequires = ['counter.count', 'mask']";
    let value = "vec4f(textureLoad(counter_count, vec2u(0), 0).x, textureLoad(mask, id.xy, 0).x, vec2f(textureDimensions(counter_count)))";
    let mut bench = Bench::with_probe(top, "'counter.count', 'mask'", value);
    assert_eq!(bench.probed(), None);

    bench.write("counter.wgsl", &storing("count", "textureLoad(count_previous, id.xy, 0) + 1.0"));
    let counter = "version = 1\nbuffers.count = { format = 'r32float', scale = 0.5, history = true }\n\
        [[pass]]\nshader = 'counter.wgsl'\nat = 'view_begin'\nreads = ['count.previous']\nwrites = ['count']";
    bench.load("counter.toml", counter);
    assert_eq!(bench.probed(), Some(Vec4::new(1.0, 2.0, 32.0, 18.0)));
    assert_eq!(bench.probed().unwrap().x, 2.0);
    bench.view.cut();
    assert_eq!(bench.probed().unwrap().x, 1.0);
    bench.set("probe.tags=nobody");
    assert_eq!(bench.probed(), None);
}

#[test]
fn passes_run_by_point_then_by_priority_then_in_file_order() {
    let mut bench = Bench::with_probe("priority = 9", "'color'", "textureLoad(color, id.xy, 0)");
    let pass = |digit: u32, at: &str| {
        let before = if digit == 1 { "0.0" } else { "10.0" };
        bench.write(
            &format!("{digit}.wgsl"),
            &storing("color", &format!("textureLoad(color, id.xy, 0) * {before} + {digit}.0")),
        );
        format!("[[pass]]\nshader = '{digit}.wgsl'\nat = '{at}'\nreads = ['color']\nwrites = ['color']\n")
    };
    let late =
        format!("version = 1\npriority = 1\n{}{}{}", pass(3, "after_taa"), pass(4, "after_taa"), pass(1, "after_gi"));
    let early = format!("version = 1\n{}", pass(2, "after_taa"));
    bench.load("late.toml", &late);
    bench.load("early.toml", &early);
    assert_eq!(bench.probed().unwrap().x, 1234.0);
}

#[test]
fn a_changed_file_is_reloaded_and_a_broken_one_is_left_out_until_it_is_mended() {
    let mut bench = Bench::with_probe("", "", "vec4f(1.0)");
    assert!(bench.offscreen.renderer.reload_pipelines().is_empty());
    assert_eq!(bench.probed(), Some(Vec4::ONE));
    bench.write("probe.wgsl", &storing("result", "vec4f(params.level)"));
    let errors = bench.offscreen.renderer.reload_pipelines();
    assert!(errors.len() == 1 && errors[0].to_string().contains("probe.wgsl:3: "), "{errors:?}");
    assert_eq!(bench.probed(), None);

    bench.write("probe.toml", &probe("parameters.level.default = 2.0", ""));
    assert!(bench.offscreen.renderer.reload_pipelines().is_empty());
    assert_eq!(bench.probed(), Some(Vec4::splat(2.0)));
    bench.set("probe.level=3");
    assert_eq!(bench.probed(), Some(Vec4::splat(3.0)));
}

#[test]
fn an_error_names_the_file_and_line() {
    let (plain, fine) = (probe("", ""), storing("result", "vec4f(1.0)"));
    let nested = "import package::common::view::view;\n// A comment.\n@compute @workgroup_size(1) fn main() {\n\
        if view.frame > 0u {\nlet a = 1.0;\n\nlet b: u32 = a;\n}\n}";
    let filtered = format!(
        "var linear_sampler: sampler;\n{}",
        storing("result", "textureSampleLevel(depth, linear_sampler, vec2f(), 0.0)")
    );
    let cases = [
        (plain.clone(), storing("result", "vec4f(1.0"), "probe.wgsl:3: "),
        (plain.clone(), storing("result", "nowhere"), "probe.wgsl:3: "),
        (plain.clone(), storing("result", "1u"), "probe.wgsl:3: "),
        (
            plain.clone(),
            storing("result", "vec4f(f32(id.x) * id.y)"),
            "3: Operation Multiply can't work with `f32` and `u32`",
        ),
        (
            plain.clone(),
            format!("var<workgroup> big: array<vec4f, 9000>;{}", storing("result", "big[id.x]")),
            "workgroup memory",
        ),
        (probe("requires = ['mask']", ""), fine.clone(), "probe.toml:2: the required `mask` can never be there"),
        (plain.replace("'probe.wgsl'", r#""looks\tint.wgsl""#), fine.clone(), "probe.toml:7: in double quotes"),
        (plain.replace("'probe.wgsl'", r#""looks\probe.wgsl""#), fine.clone(), "probe.toml:7: in double quotes"),
        (plain.clone(), nested.into(), "probe.wgsl:7: "),
        (plain.clone(), format!("import package::none::a;\n{}", storing("result", "a")), "probe.wgsl:1: "),
        (plain.clone(), fine.replace("size(1)", "size(64, 64)"), "workgroup size"),
        (
            plain.clone(),
            format!("var own: texture_2d<f32>;{}", storing("result", "textureLoad(own, id.xy, 0)")),
            "unknown buffer `own`",
        ),
        (plain.clone(), "@compute @workgroup_size(1) fn main() {}".into(), "never stores to `result_out`"),
        (probe("", "'depth'"), filtered, "`depth` cannot be filtered"),
        (probe("", "'colour'"), fine.clone(), "probe.toml:9: unknown buffer `colour`"),
        (probe("", "'result'"), fine.clone(), "probe.toml:9: cannot read `result`: no earlier pass"),
        (probe("", "'result.previous'"), fine.clone(), "probe.toml:9: cannot read `result.previous`"),
        (probe("", "'color'").replace("after_taa", "view_begin"), fine.clone(), "probe.toml:9: cannot read `color`"),
        (plain.replace("after_taa", "later"), fine.clone(), "probe.toml:8: unknown variant `later`"),
        (plain.replace("probe.wgsl", "none.wgsl"), fine.clone(), "probe.toml:7: "),
        (plain.replace("version = 1", "version = 2\nnew = 1"), fine.clone(), "probe.toml:1: the file has version 2"),
        (plain.replace("version = 1", ""), fine.clone(), "probe.toml:1: the file must begin with `version = 1`"),
        (probe("veiws = []", ""), fine.clone(), "probe.toml:2: unknown field `veiws`"),
        (probe("parameters.a = { default = 2, range = [-5, 5] }", ""), fine.clone(), "probe.toml:2: a whole-number"),
        (probe("parameters.a = { default = 2.0, range = [0, 1] }", ""), fine.clone(), "probe.toml:2: `2.0` is not"),
        (probe("source = [{ weight = 2.0 }]", ""), fine.clone(), "probe.toml:2: a source's weight"),
        (probe("images.a.path = 'none-#.png'", ""), fine.clone(), "probe.toml:2: "),
    ];
    let bench = Bench::new();
    let wrong = cases.iter().filter_map(|(pipeline, shader, expected)| {
        bench.write("probe.wgsl", shader);
        let result = Offscreen::new(gpu()).renderer.load_pipeline(&bench.write("probe.toml", pipeline));
        let message = result.map_or_else(|error| error.to_string(), |()| "no error".into());
        println!("{message}");
        (!message.contains(expected) || message.len() > 250).then_some((expected, message))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn an_image_sequence_advances_with_the_frames_and_a_bad_image_stops_only_its_pipeline() {
    let mut bench = Bench::new();
    for (name, red) in [("take9.png", 0), ("take10.png", 255)] {
        image::RgbImage::from_pixel(1, 1, image::Rgb([red, 0, 0])).save(bench.folder.path().join(name)).unwrap();
    }
    bench.write("take11.png", "not an image");
    bench.write("probe.wgsl", &storing("result", "textureLoad(film, vec2u(0), 0)"));
    bench.load("probe.toml", &probe("images.film = { path = 'take#.png', hold = 2 }", "'film'"));
    assert_eq!([(); 4].map(|()| bench.probed().unwrap().x), [0.0, 0.0, 1.0, 1.0]);
    let error = bench.offscreen.frame(&mut bench.scene, &mut bench.view).unwrap_err();
    assert!(matches!(error, RenderError::Pipeline(_)) && error.to_string().contains("take11.png"));
    assert_eq!(bench.probed(), None);
}

#[test]
fn fog_follows_beers_law_along_a_level_ray() {
    let mut bench = Bench::new();
    let radiance = |bench: &mut Bench| {
        let rendered = bench.frame();
        bench.read(&rendered.radiance)[CENTRE].x
    };
    let clear = radiance(&mut bench);
    bench.offscreen.renderer.load_pipeline(&shipped("fog.toml")).unwrap();
    wgpu_ssgi::pipeline::declare_variables(&shipped("fog.toml"), &mut bench.view.settings).unwrap();
    ["fog.color=0,0,0", "fog.density=0.2", "fog.falloff=0.5", "fog.base=1"]
        .into_iter()
        .for_each(|each| bench.set(each));
    let expected = (-0.2 * 0.5_f32.exp() * 2.5).exp();
    assert!((radiance(&mut bench) / clear - expected).abs() < 0.01);
}

#[test]
fn the_outline_lies_just_outside_the_tagged_object() {
    let mut bench = Bench::new();
    bench.offscreen.renderer.load_pipeline(&shipped("outline.toml")).unwrap();
    let plain = bench.picture();
    bench.set("outline.tags=Hero");
    bench.set("outline.color=1,0,1");
    let row = CENTRE - 32..CENTRE + 32;
    let outlined = bench.picture();
    let changed: Vec<_> = (0..).zip(row).filter(|&(_, index)| outlined[index] != plain[index]).collect();
    // The block's face spans 12.5 pixels around the centre.
    assert_eq!(changed.iter().map(|&(x, _)| x).collect::<Vec<_>>(), [24, 25, 38, 39]);
    assert!(changed.iter().all(|&(_, index)| outlined[index].truncate() == Vec3::new(1.0, 0.0, 1.0)));
}

#[test]
fn the_compositor_lays_the_tagged_object_over_the_image_and_exports_that() {
    let mut bench = Bench::new();
    let plain = bench.picture();
    bench.offscreen.renderer.load_pipeline(&shipped("compositor.toml")).unwrap();
    bench.frame();
    bench.set("compositor.tags=hero");
    let composed = bench.picture();
    let backdrop = image::open(shipped("backdrop.png")).unwrap().into_rgba32f();
    assert_eq!(composed[CENTRE], plain[CENTRE]);
    assert!(composed[0].abs_diff_eq(backdrop.get_pixel(0, 0).0.into(), 0.01));
    let [export] = &bench.offscreen.renderer.image_exports(&bench.view)[..] else { panic!("not one export") };
    assert_eq!((&*export.name, export.format), ("compositor.result", ImageFormat::Png));
    assert_eq!(bench.read(&export.texture), composed);
}

#[test]
fn render_sets_parameters_and_exits_1_on_a_broken_pipeline() {
    let bench = Bench::new();
    let pass = "[[pass]]\nshader = 'tint.wgsl'\nat = 'view_end'\nwrites = ['color']";
    bench.write("tint.toml", &format!("version = 1\nparameters.paint.default = [0, 0, 0]\n{pass}"));
    let words = "render --size 32x18 --frames 1 --set gi.mode=off --set shadow.size=128 --pipeline tint.toml \
        --pipeline ./tint.toml --set tint.paint=1,0,1 -o out.png";
    let render = || ssgi(bench.folder.path(), &words.split(' ').collect::<Vec<_>>());
    let out = bench.folder.path().join("out.png");

    bench.write("tint.wgsl", &storing("color", "params.paint"));
    let failed = render();
    assert_eq!(failed.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&failed.stderr).contains("error: tint.wgsl:3: ") && !out.exists(), "{failed:?}");
    bench.write("tint.wgsl", &storing("color", "vec4f(params.paint, 1.0)"));
    assert!(render().status.success());
    assert_eq!(image::open(out).unwrap().into_rgb8().get_pixel(5, 5).0, [255, 0, 255]);
}

#[test]
fn the_shipped_tags_fit_the_built_in_scene_and_a_tag_that_fits_nothing_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let [outline, compositor] = ["outline.toml", "compositor.toml"].map(|name| shipped(name).display().to_string());
    let warnings = |more: &[&str]| {
        let words = "render --size 32x18 --frames 2 --set gi.mode=off --set shadow.size=128 -o out.png".split(' ');
        let words: Vec<_> = words.chain(["--pipeline", &outline, "--pipeline", &compositor]).collect();
        let output = ssgi(folder.path(), &[&words, more].concat());
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{stderr}");
        stderr.lines().filter(|line| line.contains("no node fits")).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(warnings(&[]), [""; 0]);
    let [warning] = &warnings(&["--set", "outline.tags=knot,bnech"])[..] else { panic!("not one warning") };
    assert!(warning.contains(r#"["bnech"]"#) && warning.contains(r#""bench""#), "{warning}");
}

#[test]
fn requiring_a_buffer_that_can_never_be_there_is_an_error() {
    let mut bench = Bench::with_probe("", "", "vec4f(1.0)");
    bench.load("other.toml", &probe("priority = 1", ""));
    let mut errors = |pipeline: String| {
        // A change of length tells the watch, however soon it comes.
        let old = std::fs::read(bench.folder.path().join("probe.toml")).unwrap().len();
        bench.write("probe.toml", &format!("{pipeline}{}", " ".repeat(usize::from(old == pipeline.len()))));
        bench.offscreen.renderer.reload_pipelines().iter().map(ToString::to_string).collect::<String>()
    };
    for (pipeline, cause) in [
        (probe("requires = ['nobody.result']", ""), "no pipeline named nobody"),
        (probe("requires = ['gi.rwa']", ""), "the GI has no such buffer"),
        (probe("requires = ['other.reslut']", ""), "has no buffer `reslut`"),
        (probe("requires = ['other.result']", ""), "not written before"),
        (probe("requires = ['probe.result']", ""), "not written before"),
        (probe("requires = ['gi.raw']", "").replace("after_taa", "after_gbuffer"), "not written before"),
        (probe("requires = ['gi.age']", "'gi.age'"), "packed in every mode"),
    ] {
        let message = errors(pipeline);
        assert!(message.contains("probe.toml:2: ") && message.contains(cause), "{cause}: {message}");
    }
    assert_eq!(errors(probe("requires = ['other.result']\npriority = 2", "")), "");

    let room = Builder::default().room([-1.0; 3], [1.0; 3], lambert([0.5; 3]));
    let mut rig = Rig::new(room, camera([0.0; 3], [1.0; 3]), [16, 16], "");
    for mode in ["classic", "screen", "hybrid", "reference"] {
        rig.set(&format!("gi.mode={mode}")).run(1);
        let names: Vec<_> = rig.view.buffers().filter(|name| name.contains('.')).collect();
        assert_eq!(errors(probe(&format!("requires = {names:?}"), "")), "");
    }
}

#[test]
fn workgroup_memory_starts_at_zero() {
    let mut bench = Bench::new();
    let count = "var<workgroup> counts: array<f32, 4>;\nfn count(at: u32) -> f32 { counts[at % 4] += 1.0; return counts[0] + counts[1]; }";
    bench.write("probe.wgsl", &format!("{count}\n{}", storing("result", "vec4f(count(id.x))")));
    bench.load("probe.toml", &probe("", ""));
    assert_eq!(bench.probed(), Some(Vec4::ONE));
}

#[test]
fn names_in_any_script_stay_apart_and_paths_may_have_backslashes() {
    let mut bench = Bench::new();
    std::fs::create_dir(bench.folder.path().join("looks")).unwrap();
    bench.write("looks/level.wgsl", &storing("result", "vec4f(params.level)"));
    for name in ["Туман.toml", "дымка.toml", "brücke.toml"] {
        bench.load(name, &probe("parameters.level.default = 1.0", "").replace("probe.wgsl", r"looks\level.wgsl"));
    }
    bench.write("probe.wgsl", &storing("result", "textureLoad(туман_result, id.xy, 0)"));
    bench.load("probe.toml", &probe("requires = ['туман.result', 'br_cke.result']", "'туман.result'"));
    bench.frame();
    ["ТУМАН.level=2", "дымка.level=3", "br_cke.level=4"].into_iter().for_each(|each| bench.set(each));
    let saved = bench.view.settings.to_toml();
    bench.view.settings.apply_toml(&saved).unwrap();
    assert_eq!(bench.probed(), Some(Vec4::splat(2.0)));
    let level = |name| bench.read(bench.view.memory.export(name).unwrap())[CENTRE].x;
    assert_eq!(["дымка.result", "brücke.result"].map(level), [3.0, 4.0]);
}

#[test]
fn an_hdr_image_may_have_the_other_signature() {
    let mut bench = Bench::new();
    std::fs::write(bench.folder.path().join("sky.hdr"), b"#?RGBE\n\n+Y 1 +X 1\n\x04\x05\x06\x88").unwrap();
    bench.write("probe.wgsl", &storing("result", "textureLoad(sky, vec2u(0), 0)"));
    bench.load("probe.toml", &probe("images.sky.path = 'sky.hdr'", "'sky'"));
    assert_eq!(bench.probed(), Some(Vec4::new(4.0, 5.0, 6.0, 1.0)));
}
