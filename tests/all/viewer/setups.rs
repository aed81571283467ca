//! Set-up files in the viewer and on the command line, and new exports of their scenes.

use std::{fs, path::Path};

use glam::DVec3;
use wgpu_ssgi::{
    cvar::vars,
    edit::Target,
    scene::{Layout, SceneOptions},
    setup::{Declared, TomlFile},
    viewer::{Side, Workbench},
};

use super::{
    cornell, eventually, frame, open_file,
    panels::{open, wait_for},
    run, start, workbench,
};
use crate::common::{gpu, ssgi};

const SMALL: &[&str] = &["--size", "16x12", "--frames", "1", "--set", "shadow.size=128"];

fn write_sky(path: &Path) {
    image::Rgb32FImage::from_pixel(8, 4, image::Rgb([0.5; 3])).save(path).unwrap();
}

/// A file of named nodes, the last of which is a camera.
fn export(names: &[&str]) -> String {
    let mut nodes: Vec<_> = names.iter().map(|name| serde_json::json!({"name": name})).collect();
    nodes.push(serde_json::json!({"camera": 0, "translation": [0, 0, names.len()]}));
    let camera = serde_json::json!({"name": "lens", "type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}});
    serde_json::json!({"asset": {"version": "2.0"}, "nodes": nodes, "cameras": [camera]}).to_string()
}

fn stderr_of_failure(folder: &Path, arguments: &[&str]) -> String {
    let output = ssgi(folder, &[arguments, SMALL].concat());
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_link_brings_back_the_view_and_a_bad_one_changes_nothing() {
    let mut bench = workbench(start(gpu(), ""));
    open_file(&mut bench, cornell());
    ["frame", "sky.color 0.1,2,3", "b light.scale 2", "flip"].iter().for_each(|line| drop(run(&mut bench, line)));
    let link = bench.setup().to_link();

    let mut other = workbench(start(gpu(), "tone.curve=agx"));
    let before = other.setup();
    assert!(other.follow_link("flip=on&gi.mode=best").unwrap_err().starts_with("the link: "));
    assert_eq!(other.setup(), before);
    other.follow_link(&link).unwrap();
    super::settle(&mut other);
    assert_eq!(Side::BOTH.map(|side| other.settings(side)), Side::BOTH.map(|side| bench.settings(side)));
    let [opened, saved] = [&other, &bench].map(Workbench::setup);
    assert_eq!((opened.source, opened.b), (saved.source, saved.b));
    assert_eq!(opened.camera.unwrap().eye, saved.camera.unwrap().eye);
}

#[test]
fn the_whole_set_up_comes_back_after_its_folder_has_moved() {
    let root = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| root.path().canonicalize().unwrap().join(name));
    ["models", "looks"].iter().for_each(|name| fs::create_dir_all(old.join(name)).unwrap());
    fs::copy(cornell(), old.join("models/my box.glb")).unwrap();
    write_sky(&old.join("sky.hdr"));
    for name in ["outline.toml", "outline.wgsl"] {
        fs::copy(cornell().with_file_name("../examples/pipelines").join(name), old.join("looks").join(name)).unwrap();
    }
    let mut bench = workbench(start(gpu(), ""));
    ["models/my box.glb", "sky.hdr", "looks/outline.toml"]
        .iter()
        .for_each(|file| open_file(&mut bench, &old.join(file)));
    let of_pipeline = bench.settings(Side::A).declarations().last().unwrap().name.to_string();
    assert!(of_pipeline.starts_with("outline."));
    let default = bench.settings(Side::A).value(&of_pipeline).unwrap();
    let lines = ["bookmark front on", "add area", "focus ball", "b light.scale 2", "flip", "exposure.bias 0.7"];
    lines.iter().copied().chain([&*format!("{of_pipeline} {default}")]).for_each(|line| drop(run(&mut bench, line)));
    run(&mut bench, &format!("save {}", old.join("looks/lit.toml").display()));
    assert!(bench.execute(&format!("save {}", old.join("looks/outline.toml").display())).is_err());
    let text = fs::read_to_string(old.join("looks/lit.toml")).unwrap();
    assert!(text.starts_with("version = 1\nscene = \"../models/my box.glb\"\nsky = \"../sky.hdr\"\n"), "{text}");
    assert_eq!(fs::read(old.join("models/my box.glb")).unwrap(), fs::read(cornell()).unwrap());

    // As an editor on Windows would leave it.
    fs::rename(&old, &new).unwrap();
    let mangled = format!("\u{feff}{}", text.replace("../models/", r"..\\models\\").replace('\n', "\r\n"));
    fs::write(new.join("looks/lit.toml"), mangled).unwrap();
    let mut other = workbench(start(gpu(), "tone.curve=agx"));
    open_file(&mut other, &new.join("looks/lit.toml"));
    assert!(!other.has_unsaved_edits() && other.view(Side::B).is_some());
    assert_eq!(Side::BOTH.map(|side| other.settings(side)), Side::BOTH.map(|side| bench.settings(side)));
    let [mut opened, mut saved] = [&other, &bench].map(Workbench::setup);
    let [seen, shown] =
        [&mut opened, &mut saved].map(|setup| setup.camera.take().unwrap().camera(other.scene()).unwrap());
    assert!(seen.position.abs_diff_eq(shown.position, 1e-5) && seen.forward().abs_diff_eq(shown.forward(), 1e-5));
    let file = new.join("looks/lit.toml");
    assert_eq!(opened.to_toml(&file), saved.to_toml(&old.join("looks/lit.toml")));
    run(&mut other, "exposure.bias 1");
    assert!(other.has_unsaved_edits());
}

#[test]
fn every_command_takes_a_set_up_and_its_options_win() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(cornell(), folder.path().join("box.glb")).unwrap();
    let text = "version = 1\nscene = 'box.glb'\nsize = [20, 10]\n\
        [bookmarks.away]\neye = [0, 1, 4]\ntarget = [0, 1, 9]\n\
        [variables]\ngi.mode = 'off'\nshadow.size = 128\n\
        sky.mode = 'uniform'\nsky.color = [0, 0, 0]\nemissive.scale = 0\n\
        [b.variables]\n'light.scale' = 0\n[nodes.gone]\nhidden = true\n[nodes.point]\ncolor = [0, 1, 0]\n";
    fs::write(folder.path().join("Green.TOML"), text).unwrap();
    let succeed = |arguments: &[&str]| {
        let output = ssgi(folder.path(), arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let render = |options: &[&str]| {
        let warnings = succeed(&[&["render", "Green.TOML", "-o", "out.exr", "--frames", "1"], options].concat());
        assert!(warnings.contains("the scene has no node `gone`"), "{warnings}");
        let picture = image::open(folder.path().join("out.exr")).unwrap().into_rgb32f();
        (picture.width(), [0, 1].map(|channel| picture.pixels().any(|pixel| pixel[channel] > 0.0)))
    };
    assert_eq!(render(&[]), (20, [false, true]));
    assert_eq!(render(&["--size", "8x8", "--set", "emissive.scale=1"]), (8, [true, true]));
    assert_eq!(render(&["--camera", "away"]), (20, [false, false]));
    assert_eq!(render(&["--side-b"]), (20, [false, false]));

    succeed(&["bench", "Green.TOML", "--modes", "off", "--frames", "1", "--json", "bench.json"]);
    let json = |name: &str| serde_json::from_slice::<serde_json::Value>(&fs::read(folder.path().join(name)).unwrap());
    assert_eq!(json("bench.json").unwrap()["size"], serde_json::json!([20, 10]));
    succeed(&["compare", "Green.TOML", "-o", "report", "--modes", "off", "--frames", "1", "--reference-samples", "2"]);
    assert_eq!(json("report/report.json").unwrap()["scene"], "Green.TOML");
    let refusal = stderr_of_failure(folder.path(), &["bench", "Green.TOML", "--json", "Green.TOML"]);
    assert!(refusal.contains("would overwrite the input"), "{refusal}");
}

#[test]
fn a_bad_set_up_is_refused_by_name_and_cause_and_leaves_the_viewer_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = open(start(gpu(), ""));
    let before = window.state().setup();
    for (text, cause) in [
        ("version = 2\nscene = 'x.glb'\nstars = 3", "is of version 2, and this ssgi reads version 1"),
        ("scene = 'x.glb'", "begins with `version = 1`"),
        ("version = 1\nscene = 'models/gone.glb'", "models/gone.glb: "),
        ("version = 1\n\nsceen = 'x.glb'", "line 3: unknown field `sceen`"),
        ("version = 1\n[nodes.a]\npostion = [1, 2, 3]", "line 3: node `a` has no `postion`"),
        ("version = 1\n[lights.a]\ntype = 'point'\nintensity = nan", "line 4: `nan` is not a value of intensity"),
        ("version = 1\n[lights.a]\nintensity = 1", "light `a` needs a type"),
        ("version = 1\n[camera]\neye = [0, 0, 0]", "the camera needs a name, or an eye and a target"),
        ("version = 1\n[b.variables]\nview.scale = 9", "`9` is not a value of view.scale"),
        ("version = 1\n[nodes.a", "line 2: "),
    ] {
        let file = folder.path().join("bad.toml");
        fs::write(&file, text).unwrap();
        let message = stderr_of_failure(folder.path(), &["render", "bad.toml", "-o", "out.png"]);
        assert!(message.contains("bad.toml: ") && message.contains(cause), "{message}");
        match window.state_mut().execute(&format!("open {}", file.display())) {
            Err(message) => assert!(message.contains("bad.toml: ") && message.contains(cause), "{message}"),
            Ok(_) => wait_for(&mut window, cause),
        }
    }
    assert_eq!(window.state().setup(), before);
}

#[test]
fn settings_files_open_as_settings_and_a_set_up_serves_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let [old, saved] = ["old.toml", "saved.toml"].map(|name| folder.path().join(name));
    fs::write(&old, "exposure.bias = 2\n[ssgi]\nmax_steps = 12\n").unwrap();
    let mut bench = workbench(start(gpu(), ""));
    run(&mut bench, "add point");
    assert!(run(&mut bench, &format!("open {}", old.display())).starts_with("Applied"));
    assert_eq!(bench.settings(Side::A).get(vars::MAX_STEPS), 12);
    assert!(bench.has_unsaved_edits());
    assert!(stderr_of_failure(folder.path(), &["render", "old.toml", "-o", "a.png"]).contains("with --config"));

    assert!(run(&mut bench, "copy").contains("It lacks the edits"));
    run(&mut bench, "sky.color 0,0,7");
    run(&mut bench, &format!("save {}", saved.display()));
    assert_eq!(bench.render_arguments(Side::A)[1], saved.display().to_string());
    fs::write(folder.path().join("empty.gltf"), export(&[])).unwrap();
    let output =
        ssgi(folder.path(), &[&["render", "empty.gltf", "--config", "saved.toml", "-o", "a.exr"], SMALL].concat());
    assert!(output.status.success(), "{output:?}");
    let sky = image::open(folder.path().join("a.exr")).unwrap().into_rgb32f().get_pixel(8, 6).0;
    assert!(sky[0] == 0.0 && (sky[2] - 7.0).abs() < 0.05, "{sky:?}");
}

#[test]
fn the_variables_of_a_missing_pipeline_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("foggy.toml");
    fs::write(folder.path().join("empty.gltf"), export(&[])).unwrap();
    let text =
        "version = 1\nscene = 'empty.gltf'\npipelines = ['fog.toml']\n[variables]\ngi.mode = 'off'\nfog.density = 0.5";
    fs::write(&file, text).unwrap();
    assert!(stderr_of_failure(folder.path(), &["render", "foggy.toml", "-o", "a.png"]).contains("fog.toml"));
    let mut bench = workbench(start(gpu(), ""));
    open_file(&mut bench, &file);
    run(&mut bench, "save");
    assert!(fs::read_to_string(&file).unwrap().contains("\"fog.density\" = 0.5"));
}

#[test]
fn a_new_export_keeps_the_camera_and_the_edits_and_half_of_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [file, sky, saved] = ["room.gltf", "dusk.hdr", "room.toml"].map(|name| folder.path().join(name));
    fs::write(&file, export(&["chair", "table"])).unwrap();
    let mut window = open(start(gpu(), ""));
    open_file(window.state_mut(), &file);
    for line in ["move chair 1,2,3", "move table 4,5,6", "add spot", "focus chair"] {
        run(window.state_mut(), line);
    }
    let before = window.state().setup();

    let whole = export(&["rug", "lamp", "table"]);
    fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    wait_for(&mut window, "The scene stays as it was");
    assert!(window.state().scene().node_of(&Target::Node("chair".into())).is_some());
    // Many programs write beside the file, and then rename.
    fs::write(file.with_extension("tmp"), whole).unwrap();
    fs::rename(file.with_extension("tmp"), &file).unwrap();
    wait_for(&mut window, "the scene has no node `chair`");
    let bench = window.state_mut();
    assert_eq!(bench.scene().world_transform(Some(2)).translation, DVec3::new(4.0, 5.0, 6.0));
    assert_eq!((bench.setup().camera, bench.scene().light_nodes().count()), (before.camera, 1));
    run(bench, &format!("save {}", saved.display()));
    assert_eq!(TomlFile::read(&saved).unwrap().setup().unwrap().edits, before.edits);
    run(bench, "undo");
    assert_eq!(bench.scene().light_nodes().count(), 0);

    run(bench, "camera lens");
    fs::write(&file, export(&["chair"])).unwrap();
    eventually(|| {
        frame(bench);
        (bench.view(Side::A).unwrap().camera.position == DVec3::Z).then_some(())
    });
    assert_eq!(bench.scene().world_transform(Some(0)).translation, DVec3::new(1.0, 2.0, 3.0));

    write_sky(&sky);
    run(bench, &format!("open {}", sky.display()));
    wait_for(&mut window, "Opened the sky dusk.hdr");
}

#[test]
fn the_shipped_set_ups_fit_their_scenes() {
    for name in ["day.toml", "night.toml", "product.toml"] {
        let setup = TomlFile::read(&cornell().with_file_name(name)).unwrap().setup().unwrap();
        setup.variables.apply(&mut Declared::new(&setup.pipelines).settings).unwrap();
        let asset = wgpu_ssgi::asset::load(&setup.source.file.unwrap(), &Default::default()).unwrap();
        let layout = Layout::new(asset, &SceneOptions { edits: setup.edits, ..Default::default() }).unwrap();
        assert_eq!(layout.lost_edits().collect::<Vec<_>>(), [""; 0], "{name}");
        setup.camera.unwrap().camera(&layout).unwrap();
    }
}
