//! `ssgi compare`, and the truth that it measures against.

use std::{fs, path::Path, process::Output};

use glam::{UVec2, Vec3};
use serde_json::{Value, json};
use wgpu_ssgi::{
    measure::{
        shot::Studio,
        truth::{Allowance, Truth},
        yardstick::Yardstick,
    },
    renderer::{Offscreen, Radiance},
    scene::Scene,
};

use crate::common::{Builder, Rig, camera, difference, gpu, lambert, mean, settings, ssgi};

const CORNELL: &[u8] = include_bytes!("../../scenes/cornell.glb");

/// Runs `compare` on a small picture of `scene.glb`, into `out`.
fn compare(folder: &Path, words: &str) -> Output {
    let small = "compare scene.glb --size 32x24 --frames 6 --reference-samples 32 --set shadow.size=256";
    let output = if words.contains("-o ") { "" } else { "-o out" };
    ssgi(folder, &[small, output, words].iter().flat_map(|words| words.split_whitespace()).collect::<Vec<_>>())
}

/// Returns stdout and `report.json`.
fn report(folder: &Path, words: &str) -> (String, Value) {
    let output = compare(folder, words);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let json = fs::read(folder.join("out/report.json")).unwrap();
    (String::from_utf8(output.stdout).unwrap(), serde_json::from_slice(&json).unwrap())
}

/// A folder with the Cornell box as `scene.glb`, its JSON changed by `edit`.
fn cornell(edit: impl FnOnce(&mut Value)) -> tempfile::TempDir {
    let mut glb = gltf::Glb::from_slice(CORNELL).unwrap();
    let mut root = serde_json::from_slice(&glb.json).unwrap();
    edit(&mut root);
    glb.json = root.to_string().into_bytes().into();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.glb"), glb.to_vec().unwrap()).unwrap();
    folder
}

fn gallery() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.glb"), include_bytes!("../../scenes/gallery.glb")).unwrap();
    folder
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_truth_splits_direct_from_indirect_light_and_knows_its_noise() {
    let room = Builder::default().room([-1.0; 3], [1.0; 3], lambert([0.5; 3])).lamp([0.0; 3], 1.0);
    let (camera, size) = (camera([0.0, 0.0, 0.9], [0.0, 0.0, -1.0]), UVec2::new(32, 24));
    let (mut offscreen, mut scene) =
        (Offscreen::new(gpu()), Scene::new(gpu(), room.clone().into(), &Default::default()).unwrap());
    let mut studio = Studio { offscreen: &mut offscreen, scene: &mut scene, size };
    let mut trace = |words, seconds, samples| {
        Truth::trace(&mut studio, camera, &settings(words), Allowance { seconds, samples }, |_| ()).unwrap()
    };
    let (rough, fine) = (trace("", 1e9, 8), trace("reference.seed=8", 1e9, 256));
    assert_eq!((rough.effort.samples, trace("", 1e-9, 256).effort.samples), (8, 2));
    assert!(fine.effort.rays_per_second > 3.0 * fine.effort.paths_per_second);

    let off = Rig::new(room, camera, size.to_array(), "gi.mode=off aa.mode=off").run(1);
    assert!(difference(&fine.direct, &off) < 0.03, "{}", difference(&fine.direct, &off));
    // In a closed room of albedo 1/2, the bounces add up to as much as the direct light: 4 pi lm over 24 m².
    let expected = 0.5 * 4.0 / 24.0;
    assert!((mean(&fine.indirect) / expected - 1.0).abs() < 0.15, "{}", mean(&fine.indirect));

    let yardstick = Yardstick::new(&rough.direct, &rough.indirect).unwrap();
    let [estimated, actual] = [&rough.half, &fine.indirect].map(|light| yardstick.error(&yardstick.cells(light)));
    assert!((0.7..1.4).contains(&(estimated / actual)), "{estimated} against {actual}");
}

#[test]
fn modes_and_swept_values_get_figures_and_pictures() {
    let folder = cornell(|_| ());
    let (stdout, report) = report(folder.path(), "--modes off,screen,reference,off --sweep SSGI.Unseen=0,1,1.0 --sway");
    let camera = &report["cameras"][0];
    assert_eq!((&camera["name"], &camera["motion"]), (&json!("front"), &json!("swaying")));
    let modes = camera["modes"].as_object().unwrap();
    let labels = ["off", "screen", "screen ssgi.unseen=0", "screen ssgi.unseen=1", "reference"];
    assert_eq!(modes.keys().collect::<Vec<_>>(), labels);

    let figure = |label: &str, name: &str| number(&modes[label][name]);
    assert!((figure("off", "error") - 1.0).abs() < 0.01);
    assert_eq!(["energy", "flicker", "gi_ms"].map(|name| figure("off", name)), [0.0; 3]);
    assert!(figure("screen", "error") < 0.9 && figure("screen", "flip") < figure("off", "flip"));
    assert!(figure("screen", "flicker") > 0.0 && figure("screen", "error") != figure("screen", "still_error"));
    assert!(figure(labels[2], "energy") < figure(labels[3], "energy"));
    assert!((figure("reference", "energy") - 1.0).abs() < 0.15);

    for (label, row) in modes {
        let error = format!("{:.1}%", 100.0 * number(&row["error"]));
        assert!(stdout.lines().any(|line| line.starts_with(label) && line.contains(&error)), "{stdout}");
        for file in row["files"].as_object().unwrap().values() {
            let path = folder.path().join("out").join(file.as_str().unwrap());
            assert_eq!(image::image_dimensions(path).unwrap(), (32, 24));
        }
    }
}

#[test]
fn every_camera_is_covered_and_its_name_stays_text() {
    let name = "../</script><b>{data}";
    let folder = cornell(|root| {
        root["cameras"][0]["name"] = name.into();
        let nodes = root["nodes"].as_array_mut().unwrap();
        let index = nodes.len();
        nodes.push(json!({"camera": 0, "translation": [0.2, 1, 2]}));
        root["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
    });
    let (_, report) = report(folder.path(), "--modes off --camera all");
    let cameras = report["cameras"].as_array().unwrap();
    assert_eq!(cameras.iter().map(|camera| &camera["name"]).collect::<Vec<_>>(), [name, name]);
    let flips: Vec<_> = cameras.iter().map(|camera| number(&camera["modes"]["off"]["flip"])).collect();
    assert_ne!(flips[0], flips[1]);
    assert!((number(&report["mean"]["off"]["flip"]) - flips[0].midpoint(flips[1])).abs() < 1e-9);

    let page = fs::read_to_string(folder.path().join("out/report.html")).unwrap();
    let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once('<').unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["report"], report);
    assert_eq!(data["pictures"].as_object().unwrap().len(), 12);
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 14);
}

#[test]
fn an_animated_camera_is_measured_in_motion() {
    let folder = gallery();
    let (_, report) = report(folder.path(), "--modes classic --camera walk --time 2");
    let camera = &report["cameras"][0];
    assert_eq!(camera["motion"], "animated");
    assert!((number(&camera["time"]) - (2.0 + 5.0 / 60.0)).abs() < 1e-9);
    assert_ne!(camera["modes"]["classic"]["error"], camera["modes"]["classic"]["still_error"]);
}

#[test]
fn a_scene_in_play_is_measured_on_the_picture_that_a_sequence_has_at_that_time() {
    let folder = gallery();
    let (_, report) = report(folder.path(), "--modes classic --play --camera walk --time 3 --reference-seconds 1e6");
    let camera = &report["cameras"][0];
    assert_eq!((&camera["motion"], number(&camera["time"])), (&json!("animated"), 3.0));

    let added = |frames: &str| {
        let [lit, plain] = ["classic", "off"].map(|mode| {
            let words = format!(
                "render scene.glb --size 32x24 --set shadow.size=256 --camera walk --time 3 \
                 --set gi.mode={mode} {frames}"
            );
            assert!(ssgi(folder.path(), &words.split(' ').collect::<Vec<_>>()).status.success());
            image::open(folder.path().join("0.exr")).unwrap().into_rgb32f()
        });
        let pixels = lit.pixels().zip(plain.pixels()).map(|(lit, plain)| Vec3::from(lit.0) - Vec3::from(plain.0));
        Radiance { size: UVec2::new(32, 24), pixels: pixels.collect() }
    };
    let asset = wgpu_ssgi::asset::load(&folder.path().join("scene.glb"), &Default::default()).unwrap();
    let (mut offscreen, mut scene) = (Offscreen::new(gpu()), Scene::new(gpu(), asset, &Default::default()).unwrap());
    let mut studio = Studio { offscreen: &mut offscreen, scene: &mut scene, size: UVec2::new(32, 24) };
    studio.jump_to(3.0);
    let (walk, allowance) = (studio.scene.camera("walk").unwrap(), Allowance { seconds: 1e9, samples: 32 });
    let truth = Truth::trace(&mut studio, walk, &Default::default(), allowance, |_| ()).unwrap();
    let yardstick = Yardstick::new(&truth.direct, &truth.indirect).unwrap();
    for (figure, frames) in
        [("error", "--frames 6 -o %d.exr --fps 60 --duration 0.01"), ("still_error", "--frames 6 -o 0.exr")]
    {
        let (found, wanted) =
            (number(&camera["modes"]["classic"][figure]), yardstick.error(&yardstick.cells(&added(frames))));
        assert!((found - wanted).abs() < 1e-4, "{figure}: {found} is not {wanted}");
    }
}

#[test]
fn a_scene_plays_before_a_camera_that_stands_still() {
    let folder = gallery();
    let (stdout, report) = report(folder.path(), "--modes classic --play --camera hall");
    let camera = &report["cameras"][0];
    assert!(stdout.contains("animated, at 2.00 s") && stdout.contains("if still"), "{stdout}");
    assert_ne!(camera["modes"]["classic"]["error"], camera["modes"]["classic"]["still_error"]);
}

#[test]
fn a_budget_gives_the_most_accurate_settings_or_none() {
    let folder = cornell(|_| ());
    let config = folder.path().join("out/budget.toml");
    let (stdout, none) = report(folder.path(), "--modes classic --budget-ms 1e-12");
    assert!(none["budget"]["best"].is_null() && !config.exists() && stdout.contains("none of 3 settings fits"));

    let (_, found) = report(folder.path(), "--modes classic --budget-ms 1e9");
    let errors = found["budget"]["trials"].as_array().unwrap().iter().map(|trial| number(&trial["error"]));
    let least = errors.fold(f64::MAX, f64::min);
    assert_eq!(number(&found["budget"]["best"]["error"]), least);
    let (_, again) = report(folder.path(), "--modes classic --config out/budget.toml");
    assert!((number(&again["mean"]["classic"]["error"]) - least).abs() < 1e-6);
}

#[test]
fn bad_input_gets_one_error_and_writes_nothing() {
    let folder = cornell(|_| ());
    for (words, status, cause) in [
        ("--sweep ssgi.max_steps", 2, "NAME=A,B,C"),
        ("--sweep ssgi.max_step=1,2", 2, "did you mean `ssgi.max_steps`"),
        ("--sweep ssgi.max_steps=4,0", 2, "`0` is not a value"),
        ("--sweep ssgi.rays=1 --sweep ssgi.rays=2", 2, "twice"),
        ("--sweep gi.mode=off", 2, "--modes"),
        ("--sweep light.scale=1,2", 2, "changes the scene's light"),
        ("--modes off --budget-ms 1", 2, "other than off"),
        ("--budget-ms 0", 2, "above 0"),
        ("--reference-seconds nan", 2, "not a number"),
        ("--play", 1, "needs an animation"),
        ("--play --time 0", 2, "a later --time"),
        ("--camera back", 1, "front"),
        ("-o scene.glb", 1, "not a folder"),
        ("-o scene.glb/out", 1, "cannot write"),
        ("--eye 0,1,5 --target 0,1,9", 1, "no indirect light"),
    ] {
        let output = compare(folder.path(), words);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{words}: {stderr}");
        assert!(stderr.contains(cause) && stderr.matches("error:").count() == 1, "{words}: {stderr}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "{words}");
    }
}
