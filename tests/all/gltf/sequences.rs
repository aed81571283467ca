use std::{path::Path, process::Output};

use serde_json::json;
use tempfile::TempDir;

use crate::common::ssgi;

/// A glowing triangle, and a camera that slides past it in a second.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let numbers: [f32; 17] = [-1., -1., 0., 1., -1., 0., 0., 1., 0., 0., 1., -1., 0., 4., 1., 0., 4.];
    let accessor = |first: u32, count: u32, kind: &str| json!({"bufferView": 0, "byteOffset": 4 * first, "count": count, "type": kind, "componentType": 5126});
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data.bin", "byteLength": 68}],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "accessors": [accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR"), accessor(11, 2, "VEC3")],
        "materials": [{"emissiveFactor": [1, 1, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}],
        "nodes": [{"mesh": 0}, {"camera": 0}],
        "animations": [{
            "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
        }],
    });
    std::fs::write(folder.path().join("data.bin"), bytemuck::cast_slice(&numbers)).unwrap();
    std::fs::write(folder.path().join("scene.gltf"), file.to_string()).unwrap();
    folder
}

fn render(folder: &TempDir, words: &str) -> Output {
    let words = format!("render scene.gltf --size 32x32 --set gi.mode=off {words}");
    ssgi(folder.path(), &words.split(' ').collect::<Vec<_>>())
}

fn saved(folder: &TempDir, words: &str, prefix: &str) -> Vec<String> {
    let output = render(folder, words);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let names = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
    names.sort();
    names
}

fn brightness(path: &Path) -> Vec<f32> {
    image::open(path).unwrap().to_luma32f().into_raw()
}

fn centre_column(path: &Path) -> f32 {
    let pixels = brightness(path);
    (0..).zip(&pixels).map(|(index, pixel)| (index % 32) as f32 * pixel).sum::<f32>() / pixels.iter().sum::<f32>()
}

#[test]
fn a_share_has_the_same_pictures_as_the_whole() {
    let folder = folder();
    let whole = saved(&folder, "-o all_%03d.png --duration 0.7 --fps 50", "all");
    assert_eq!(whole, (0..35).map(|number| format!("all_{number:03}.png")).collect::<Vec<_>>());
    assert_eq!(saved(&folder, "-o part_%d.png --duration 0.7 --fps 50 --frame-range 34..99", "part"), ["part_34.png"]);
    let [before, all, part] =
        ["all_033.png", "all_034.png", "part_34.png"].map(|name| brightness(&folder.path().join(name)));
    let gap = |other: &[f32]| all.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(gap(&part) < 0.01 && gap(&before) > 0.05, "{} {}", gap(&part), gap(&before));
}

#[test]
fn the_reference_follows_an_animated_camera() {
    let folder = folder();
    let in_the_dark = "--set gi.mode=reference --set sky.mode=uniform --set sky.color=0,0,0";
    let names = saved(&folder, &format!("-o f%d.exr --duration 1 --fps 2 --frames 4 {in_the_dark}"), "f");
    assert_eq!(names, ["f0.exr", "f1.exr"]);
    let shift = centre_column(&folder.path().join("f0.exr")) - centre_column(&folder.path().join("f1.exr"));
    let wanted = 16.0 / (4.0 * 0.5_f32.tan());
    assert!((shift - wanted).abs() < 0.3, "{shift} {wanted}");
}

#[test]
fn a_picture_that_cannot_be_saved_ends_the_sequence_with_its_name() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("f1.png")).unwrap();
    let output = render(&folder, "-o f%d.png --duration 1 --frames 1");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write f1.png"));
}

#[test]
fn a_sequence_that_makes_no_sense_is_wrong_usage() {
    let folder = folder();
    for (words, cause) in [
        ("-o f.png --duration 1", "%04d"),
        ("-o f%04d.png", "--duration"),
        ("-o f%d.png --duration 1 --fps 0", "above 0"),
        ("-o f%d.png --duration 1 --frame-range 5..5", "rising"),
        ("-o f%d.png --duration 1 --frame-range 30..40", "the last picture is 29"),
    ] {
        let output = render(&folder, words);
        assert_eq!(output.status.code(), Some(2), "{words}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{words}");
    }
}

#[test]
fn each_picture_exports_the_image_of_its_own_number_in_any_share() {
    let folder = folder();
    let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/pipelines");
    let toml = std::fs::read_to_string(shipped.join("compositor.toml")).unwrap();
    std::fs::write(folder.path().join("mix.toml"), toml.replace("backdrop.png", "take#.png")).unwrap();
    std::fs::copy(shipped.join("compositor.wgsl"), folder.path().join("compositor.wgsl")).unwrap();
    for number in 0..5 {
        let grey = image::GrayImage::from_pixel(1, 1, [50 * number].into());
        grey.save(folder.path().join(format!("take{number}.png"))).unwrap();
    }
    let words = "--pipeline mix.toml --frames 3";
    let names = saved(&folder, &format!("{words} -o f%d.png --duration 1 --frame-range 2..4"), "f");
    assert_eq!(names, ["f2.mix.result.png", "f2.png", "f3.mix.result.png", "f3.png"]);
    assert_eq!(saved(&folder, &format!("{words} -o one.png"), "one"), ["one.mix.result.png", "one.png"]);
    for (name, grey) in [("f2", 100), ("f3", 150), ("one", 0)] {
        let exported = image::open(folder.path().join(format!("{name}.mix.result.png"))).unwrap();
        assert_eq!(exported.to_luma8()[(0, 0)].0, [grey], "{name}");
    }
}
