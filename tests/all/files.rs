//! What the program does to files, and how it ends when the machine fails it.

#![cfg(unix)]

use std::{
    collections::BTreeMap,
    fs,
    os::unix::{
        fs::{PermissionsExt, symlink},
        process::ExitStatusExt,
    },
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::{Value, json};
use tempfile::TempDir;

const SMALL: &str = "--size 16x9 --frames 1 --set gi.mode=off --set shadow.size=128";

/// A scene of one textured triangle whose buffer is a file too, a sky, settings and a pipeline.
fn project() -> TempDir {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("scene.gltf", triangle(3).to_string().as_bytes());
    write("mesh.bin", bytemuck::cast_slice(&[0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]));
    write("look.toml", b"aa.mode = 'off'");
    write("paint.wgsl", b"@compute @workgroup_size(1) fn main() { textureStore(copy_out, vec2u(), vec4f()); }");
    let pass = "[[pass]]\nshader = 'paint.wgsl'\nat = 'view_end'\nwrites = ['copy']";
    let buffer = "buffers.copy = { format = 'rgba8unorm', export = 'png' }";
    let images = "images = { film.path = 'film#.png', old.path = 'shot.paint.copy.png' }";
    write("paint.toml", format!("version = 1\n{images}\n{buffer}\n{pass}").as_bytes());
    for name in ["wood.png", "film2.png", "shot.paint.copy.png"] {
        image::RgbImage::new(2, 2).save(folder.path().join(name)).unwrap();
    }
    image::Rgb32FImage::from_pixel(4, 2, [1.0; 3].into()).save(folder.path().join("sky.exr")).unwrap();
    folder
}

fn triangle(vertices: usize) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"emissiveTexture": {"index": 0}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "wood.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": vertices, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 12 * vertices}],
        "buffers": [{"uri": "mesh.bin", "byteLength": 12 * vertices}],
    })
}

/// The program, after a line of shell such as `ulimit -f 1`.
fn command(folder: &Path, before: &str, words: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", &format!("{before}\nexec \"$0\" {words}"), env!("CARGO_BIN_EXE_ssgi")]);
    command
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// It fails with one message, and leaves the folder as it was.
#[track_caller]
fn assert_harmless(folder: &Path, before: &str, words: &str, cause: &str) {
    let old = contents(folder);
    let Output { status, stderr, .. } = command(folder, before, words).output().unwrap();
    let message = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(1) && message.contains(cause), "{words}: {status}: {message}");
    assert!(message.matches("error:").count() == 1 && !message.contains("panicked"), "{words}: {message}");
    assert!(contents(folder) == old, "{words} changed the folder");
}

#[test]
fn no_command_overwrites_an_input_under_any_name() {
    let folder = project();
    let path = |name| folder.path().join(name);
    symlink("sky.exr", path("link.exr")).unwrap();
    fs::hard_link(path("scene.gltf"), path("twin.png")).unwrap();
    fs::create_dir(path("out")).unwrap();
    symlink("../mesh.bin", path("out/report.json")).unwrap();
    for words in [
        "render -o out/../sky.exr",
        "render -o link.exr",
        "render -o twin.png",
        "render -o wood.png",
        "render -o shot.png",
        "render -o film%d.png --duration 1",
        "bench --modes off --json look.toml",
        "bench --modes off --json paint.wgsl",
        "compare -o out",
    ] {
        let words = format!("{words} scene.gltf --env sky.exr --config look.toml --pipeline paint.toml {SMALL}");
        assert_harmless(folder.path(), "", &words, "would overwrite the input");
    }
}

#[test]
fn a_read_only_file_stays_and_a_replaced_one_keeps_its_permissions() {
    let folder = project();
    let (path, words) = (folder.path().join("film2.png"), format!("render scene.gltf {SMALL}"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    assert_harmless(folder.path(), "", &format!("{words} -o film2.png"), "read-only");
    assert_harmless(folder.path(), "", &format!("{words} -o film%d.png --duration 1"), "read-only");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    assert!(command(folder.path(), "", &format!("{words} -o film2.png")).output().unwrap().status.success());
    assert_eq!(image::image_dimensions(&path).unwrap(), (16, 9));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_comparison_that_runs_out_of_disk_leaves_the_old_report_and_no_new_folder() {
    let folder = project();
    fs::create_dir(folder.path().join("old")).unwrap();
    for name in ["0-view.truth.png", "report.json", "report.html"] {
        fs::write(folder.path().join("old").join(name), "old").unwrap();
    }
    // The pictures fit in 8 blocks, and the page does not. The driver's cache would meet the limit first.
    let before = "export MESA_SHADER_CACHE_DISABLE=true; ulimit -f 8";
    for output in ["old", "new/deep"] {
        let view = "--eye 0.3,0.3,0.1 --target 0.3,0.3,0 --env sky.exr --modes off --reference-samples 2";
        assert_harmless(
            folder.path(),
            before,
            &format!("compare scene.gltf -o {output} {view} {SMALL}"),
            "report.html",
        );
    }
}

#[test]
fn a_sequence_that_is_stopped_leaves_only_whole_pictures() {
    let folder = project();
    let old = contents(folder.path());
    let words = format!("render scene.gltf -o new%d.exr --duration 1000 {SMALL}");
    let mut child = command(folder.path(), "", &words).spawn().unwrap();
    let is_draft =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().as_encoded_bytes().starts_with(b".");
    while !(folder.path().join("new0.exr").exists() && fs::read_dir(folder.path()).unwrap().any(is_draft)) {
        assert_eq!(child.try_wait().unwrap(), None);
    }
    // SAFETY: the process is this test's child, and has not been waited for.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    for path in contents(folder.path()).keys().filter(|path| !old.contains_key(*path)) {
        assert!(image::open(path).is_ok(), "{path:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_one_message() {
    let words = "render scene.gltf -o new.png --size 16000x16000 --frames 1 --set gi.mode=off";
    assert_harmless(project().path(), "ulimit -v 3000000", words, "memory");
}

#[test]
fn bench_names_the_mode_that_ran() {
    let limit = wgpu_ssgi::gpu::Gpu::new(&Default::default()).unwrap().device.limits().max_storage_buffer_binding_size;
    // Rays cannot bind this many vertices. On an adapter that binds gigabytes, a small scene is traced as asked.
    let (vertices, mode) = if limit <= 1 << 27 { (3_000_000, "screen") } else { (3, "hybrid") };
    let folder = project();
    let mut scene = triangle(vertices);
    scene["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}, "mode": 1});
    fs::write(folder.path().join("scene.gltf"), scene.to_string()).unwrap();
    fs::write(folder.path().join("mesh.bin"), vec![0; 12 * vertices]).unwrap();
    let words = format!(
        "bench scene.gltf --modes hybrid --baseline hybrid --json times.json --still --eye 0,0,1 --target 0,0,2 {SMALL}"
    );
    let table = String::from_utf8(command(folder.path(), "", &words).output().unwrap().stdout).unwrap();
    let times: Value = serde_json::from_slice(&fs::read(folder.path().join("times.json")).unwrap()).unwrap();
    assert_eq!(times["modes"].as_object().unwrap().keys().collect::<Vec<_>>(), [mode]);
    assert!(table.contains(&format!("of {mode}")) && table.contains("hybrid") == (mode == "hybrid"), "{table}");
}
