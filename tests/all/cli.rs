//! The program's commands and its answers to bad input.

use std::{fs, path::Path};

use serde_json::Value;

use crate::common::ssgi;

const SMALL: [&str; 6] = ["--size", "48x27", "--set", "shadow.size=128", "--frames", "2"];

fn succeed(folder: &Path, arguments: &[&str]) -> String {
    let output = ssgi(folder, arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_same_arguments_give_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["a.exr", "b.EXR"].map(|name| {
        succeed(folder.path(), &[&["render", "-o", name, "--sway", "--set", "gi.mode=screen"], &SMALL[..]].concat());
        image::open(folder.path().join(name)).unwrap().into_rgb32f()
    });
    assert!(first == second && first.dimensions() == (48, 27) && first.iter().any(|&channel| channel > 1.0));
}

#[test]
fn bench_writes_every_pass_of_every_mode() {
    let folder = tempfile::tempdir().unwrap();
    let table =
        succeed(folder.path(), &[&["bench", "--modes", "off,Classic", "--json", "times.json"], &SMALL[..]].concat());
    let json: Value = serde_json::from_slice(&fs::read(folder.path().join("times.json")).unwrap()).unwrap();
    let gi_passes =
        |mode: &str| json["modes"][mode]["passes"].as_array().unwrap().iter().filter(|pass| pass["gi"] == true).count();
    // Three of its own, and three that light the scene's glass and coats.
    assert_eq!((gi_passes("off"), gi_passes("classic"), &json["modes"]["off"]["gi_bytes"]), (0, 6, &0.into()));
    assert!(table.contains("gi/classic/march") && table.contains("of classic"), "{table}");
}

#[test]
fn the_page_of_variables_is_current() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(here.join("docs/cvars.md")).unwrap();
    assert!(
        succeed(here, &["cvars", "--markdown"]).lines().eq(page.lines()),
        "run: ssgi cvars --markdown > docs/cvars.md"
    );
    let list: Value = serde_json::from_str(&succeed(here, &["cvars", "--json"])).unwrap();
    assert_eq!((&list[1]["name"], &list[1]["default"]), (&"gi.quality".into(), &"medium".into()));
}

#[test]
fn bad_input_gets_one_message_and_harms_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let scene = include_bytes!("../../scenes/gallery.glb");
    let files: [(&str, &[u8]); 4] = [
        ("old.png", b"old"),
        ("cut.glb", &scene[..scene.len() / 2]),
        ("bad.gltf", b"{\"asset\":"),
        ("bad.toml", b"\ngi.mod = 1"),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    for (words, status, cause) in [
        ("missing.glb -o old.png", 1, "missing.glb"),
        ("cut.glb -o old.png", 1, "cut.glb"),
        ("bad.gltf -o old.png", 1, "bad.gltf"),
        ("-o old.png --set gi.mdoe=off", 2, "did you mean `gi.mode`"),
        ("-o old.png --set ssgi.max_steps=0", 2, "from 1 to 256"),
        ("-o old.png --config bad.toml", 1, "bad.toml: line 2"),
        ("-o old.png --size 0x10", 2, "--size"),
        ("-o old.png --size 100000x10", 1, "100000x10"),
        ("-o old.png --camera nowhere", 1, "no camera `nowhere`"),
        ("-o old.png --eye 1,2,3 --target 1,2,3", 2, "its own target"),
        ("-o old.png --adapter abacus", 1, "no adapter matches `abacus`"),
        ("-o old.png --set sky.mode=map", 1, "--env"),
        ("-o old.png --set view.show=nothing", 1, "no buffer `nothing`"),
        ("-o nowhere/new.png", 1, "cannot write nowhere/new.png"),
        ("-o new.jpg", 2, ".png or .exr"),
    ] {
        let output = ssgi(folder.path(), &[vec!["render"], words.split(' ').collect()].concat());
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && message.contains(cause) && output.stdout.is_empty(),
            "{words}: {message}"
        );
        assert_eq!(message.matches("error:").count(), 1, "{words}: {message}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), files.len());
    assert_eq!(fs::read(folder.path().join("old.png")).unwrap(), b"old");
}

#[test]
fn without_a_display_it_says_so_and_writes_the_modes_side_by_side() {
    let folder = tempfile::tempdir().unwrap();
    let output = ssgi(folder.path(), &["--size", "64x36", "--set", "shadow.size=128"]);
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("display")
            && String::from_utf8_lossy(&output.stdout).contains("gi/hybrid/trace")
    );
    assert_eq!(image::image_dimensions(folder.path().join("ssgi-modes.png")).unwrap(), (64, 36));
}
