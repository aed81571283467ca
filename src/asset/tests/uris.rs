use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use serde_json::json;

use super::builder::*;
use crate::asset::{Asset, LoadOptions, load, load_bytes};

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn with_image_uri(uri: &str) -> File {
    let mut file = File::textured(&[]);
    file.json["images"] = json!([{"uri": uri}]);
    file
}

fn load_in(folder: &Path, file: &File) -> Asset {
    let path = folder.join("SCENE.GLB");
    write(&path, &file.glb());
    load(&path, &LoadOptions::default()).unwrap()
}

#[test]
fn every_way_of_naming_a_file_finds_it() {
    for (uri, path) in [
        ("a%20b.png", "model/a b.png"),
        ("a b.png", "model/a b.png"),
        ("100%.png", "model/100%.png"),
        ("100%25.png", "model/100%.png"),
        ("50%beige.png", "model/50%beige.png"),
        ("maps\\a.png", "model/maps/a.png"),
        ("./maps/a.png", "model/maps/a.png"),
        ("../a.png", "a.png"),
        ("木❤.png", "model/木❤.png"),
        ("%E2%9D%A4.png", "model/❤.png"),
        ("Maps/Wood.PNG", "model/maps/wood.png"),
        ("..\\%C3%89t%C3%A9.png", "e\u{301}te\u{301}.png"),
        ("u\u{308}.png", "model/ü.png"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join(path), &png());
        let asset = load_in(&folder.path().join("model"), &with_image_uri(uri));
        assert_eq!(asset.images.len(), 1, "{uri}: {:?}", asset.warnings);
    }
}

#[test]
fn data_uris_decode_with_or_without_base64() {
    let escaped = percent_encoding::percent_encode(&png(), percent_encoding::NON_ALPHANUMERIC).to_string();
    let padded = BASE64_STANDARD.encode(png());
    for data in [
        format!(";base64,{padded}"),
        format!(";base64,{}", BASE64_STANDARD_NO_PAD.encode(png())),
        format!(",{escaped}"),
    ] {
        assert_eq!(with_image_uri(&format!("data:image/png{data}")).load().images[0].levels[2], ORANGE);
    }
}

#[test]
fn text_as_editors_save_it_loads_like_the_binary_form() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = File::textured(&png());
    let clean = file.load();
    write(&folder.path().join("data.bin"), &file.binary);
    file.json["buffers"][0]["uri"] = "data.bin".into();
    let text = format!("\u{feff}{:#}", file.json).replace('\n', "\r\n");
    let edited = load_bytes(text.as_bytes(), Some(folder.path()), &LoadOptions::default()).unwrap();
    assert_eq!(edited.files, [folder.path().join("data.bin").canonicalize().unwrap()]);
    assert_eq!(format!("{:?}", Asset { files: Vec::new(), ..edited }), format!("{clean:?}"));
}

/// These files are loaded with no folder, so nothing is opened whatever the outcome.
#[test]
fn uris_with_a_host_are_not_followed() {
    for uri in
        ["https://host.invalid/a.png", "//host.invalid/a.png", "\\\\host.invalid\\a.png", "file://host.invalid/a.png"]
    {
        with_image_uri(uri).load_warned("only data URIs and local files");
    }
}

#[test]
fn only_regular_files_are_read() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.png")).unwrap();
    assert!(
        load_in(folder.path(), &with_image_uri("folder.png")).warnings[0].contains("folder.png: not a regular file")
    );
    #[cfg(unix)]
    {
        let pipe = folder.path().join("pipe.gltf");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        assert!(
            load(&pipe, &LoadOptions::default()).unwrap_err().to_string().ends_with("pipe.gltf: not a regular file")
        );
    }
}

#[test]
fn a_missing_texture_is_named_and_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let asset = load_in(folder.path(), &with_image_uri("gone.png"));
    assert!(asset.warnings[0].contains("gone.png"));
    assert_eq!(asset.materials[0].textures[0], None);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_two_files_nearly_have_is_not_guessed() {
    let folder = tempfile::tempdir().unwrap();
    ["Wood.png", "WOOD.png"].iter().for_each(|name| write(&folder.path().join(name), &png()));
    let asset = load_in(folder.path(), &with_image_uri("wood.png"));
    assert!(asset.images.is_empty() && asset.warnings[0].contains("WOOD.png and"), "{:?}", asset.warnings);
    assert_eq!(load_in(folder.path(), &with_image_uri("Wood.png")).images.len(), 1);
}
