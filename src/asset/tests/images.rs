use image::{ImageFormat, Rgb32FImage, RgbaImage};
use serde_json::json;

use super::builder::*;
use crate::asset::{Image, load_environment};

#[test]
fn webp_and_ktx2_textures_decode_to_their_texels() {
    for (extension, bytes) in [("EXT_texture_webp", orange(ImageFormat::WebP)), ("KHR_texture_basisu", ktx2())] {
        let mut file = File::textured(&bytes);
        file.require(extension);
        file.json["textures"] = json!([{"extensions": {extension: {"source": 0}}}]);
        let asset = file.load();
        assert_eq!(asset.warnings, [""; 0]);
        assert_eq!(*asset.images[0].levels, [16, 4, 1].map(|texels| ORANGE.repeat(texels)));
    }
}

#[test]
fn ktx2_stays_compressed_unless_it_lacks_mips_or_whole_blocks_or_is_a_mask() {
    for (side, mips, mode, kept) in
        [(8, 4, "OPAQUE", true), (8, 3, "OPAQUE", false), (6, 3, "OPAQUE", false), (8, 4, "MASK", false)]
    {
        let mut file = File::textured(&super::uastc::ktx2(side, &vec![ORANGE; mips]));
        file.json["materials"][0]["alphaMode"] = mode.into();
        assert_eq!(file.load().images[0].basis.is_some(), kept, "{side} {mips} {mode}");
    }
}

#[test]
fn only_images_in_use_are_read_once_for_each_encoding() {
    let mut file = File::textured(&png());
    file.push("images", json!({"uri": "missing.png"}));
    file.push("textures", json!({"source": 1}));
    let used = json!({"index": 0});
    let core = json!({"baseColorTexture": used});
    file.material(
        json!({"pbrMetallicRoughness": core, "emissiveTexture": used, "normalTexture": used, "occlusionTexture": used}),
    );
    let asset = file.load();
    assert_eq!(asset.images.iter().map(|image| image.srgb).collect::<Vec<_>>(), [true, false]);
    assert!(asset.warnings.is_empty());
}

#[test]
fn mips_average_light_not_codes() {
    let texels = [[0; 4], [255; 4]].concat();
    assert_eq!(Image::new("", 2, 1, true, texels.clone()).levels[1], [188, 188, 188, 128]);
    assert_eq!(Image::new("", 1, 2, false, texels).levels[1], [128; 4]);
}

#[test]
fn mips_keep_every_flat_colour() {
    for code in 0..=255 {
        assert_eq!(Image::new("", 7, 3, true, vec![code; 84]).levels[1..], [vec![code; 12], vec![code; 4]]);
    }
}

#[test]
fn every_texel_of_an_odd_size_has_an_equal_share() {
    for lit in 0..15 {
        let mut texels = vec![[0; 4]; 15];
        texels[lit] = [225; 4];
        assert_eq!(Image::new("", 5, 3, false, texels.into_flattened()).levels[2], [15; 4], "texel {lit}");
    }
}

#[test]
fn only_masked_base_colours_keep_their_coverage_in_mips() {
    let patterns: [fn(u32, u32) -> bool; 2] = [|x, _| x.is_multiple_of(4), |x, y| (x * x + 3 * y * y + x * y) % 23 < 5];
    for (opaque, (cutoff, factor)) in patterns.into_iter().zip([(0.5, 1.0), (0.6, 0.75)]) {
        let leaves = RgbaImage::from_fn(64, 50, |x, y| [0, 99, 0, 255 * u8::from(opaque(x, y))].into());
        let load = |mode| {
            let mut file = File::textured(&encode(&leaves, ImageFormat::Png));
            let core = json!({"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 1, 1, factor]});
            file.material(json!({"pbrMetallicRoughness": core, "alphaMode": mode, "alphaCutoff": cutoff}));
            file.load().images.remove(0).levels
        };
        let coverage = |level: &[u8]| {
            let passes = |texel: &&[u8]| f32::from(texel[3]) / 255.0 * factor >= cutoff;
            level.chunks(4).filter(passes).count() as f32 / (level.len() / 4) as f32
        };
        let (masked, plain) = (load("MASK"), Image::new("", 64, 50, true, leaves.to_vec()).levels);
        assert_eq!((&masked[0], &load("BLEND")), (&plain[0], &plain));
        assert_eq!(coverage(&plain[3]), 0.0);
        for level in &*masked {
            let one_texel = 4.0 / level.len() as f32;
            assert!(coverage(level) > 0.0 && (coverage(level) - coverage(&plain[0])).abs() <= one_texel);
        }
    }
}

#[test]
fn what_alpha_cuts_out_does_not_darken_the_mips() {
    let leaves = RgbaImage::from_fn(16, 16, |x, _| [255 * u8::from(x.is_multiple_of(4)); 4].into());
    for mode in ["MASK", "BLEND"] {
        let mut file = File::textured(&encode(&leaves, ImageFormat::Png));
        file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": mode}));
        assert_eq!(file.load().images[0].levels[4][..3], [255; 3], "{mode}");
    }
}

#[test]
fn environments_load_without_unusable_values() {
    let folder = tempfile::tempdir().unwrap();
    let round_trip = |name, values: [f32; 6]| {
        let path = folder.path().join(name);
        Rgb32FImage::from_raw(1, 2, values.into()).unwrap().save(&path).unwrap();
        load_environment(&path).unwrap().texels
    };
    assert_eq!(round_trip("sky.hdr", [4.0, 2.0, 1.0, 0.5, 0.5, 0.5]), [[4.0, 2.0, 1.0], [0.5; 3]]);
    assert_eq!(
        round_trip("sky.exr", [1e5, -1.0, f32::NAN, f32::INFINITY, 1.0, 2.0]),
        [[1e5, 0.0, 0.0], [0.0, 1.0, 2.0]]
    );
}

#[test]
fn an_oversized_or_low_range_environment_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sky.hdr");
    let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n".to_vec();
    let hollow = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n".to_vec();
    for (bytes, cause) in [(huge, "exceed the limit"), (hollow, "decoded bytes"), (png(), "not a Radiance HDR")] {
        std::fs::write(&path, bytes).unwrap();
        let message = load_environment(&path).unwrap_err().to_string();
        assert!(message.contains("sky.hdr") && message.contains(cause), "{message}");
    }
}

#[test]
fn large_plain_textures_open_however_small_their_files_and_take_one_texel() {
    let plain = encode(&RgbaImage::from_pixel(4096, 4096, ORANGE.into()), ImageFormat::WebP);
    assert!(plain.len() < 80_000);
    let mut file = File::textured(&plain);
    file.json["images"] = vec![file.json["images"][0].clone(); 4].into();
    file.json["textures"] = (0..4).map(|source| json!({"source": source})).collect();
    let core = json!({"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}});
    file.material(
        json!({"pbrMetallicRoughness": core, "emissiveTexture": {"index": 2}, "normalTexture": {"index": 3}}),
    );
    assert_eq!(file.load().images.into_iter().map(|image| image.levels.to_vec()).collect::<Vec<_>>(), [[ORANGE]; 4]);
}
