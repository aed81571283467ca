use exr::meta::attribute::Chromaticities;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use glam::Vec3;

use crate::asset::{AssetError, Environment, load_environment};

fn load(bytes: &[u8]) -> Result<Environment, AssetError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    load_environment(file.path())
}

/// Grey texels of these whole values.
fn hdr(header: &str, values: &[u8]) -> Vec<u8> {
    header.bytes().chain(values.iter().flat_map(|&value| [value, value, value, 136])).collect()
}

/// One texel.
fn exr(channels: &[(&str, f32)], primaries: Option<[(f32, f32); 4]>) -> Vec3 {
    let channels = channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value])));
    let mut image = Image::from_channels((1, 1), AnyChannels::sort(channels.collect()));
    let primaries = primaries.map(|all| all.map(Into::into));
    image.attributes.chromaticities =
        primaries.map(|[red, green, blue, white]| Chromaticities { red, green, blue, white });
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    load(bytes.get_ref()).unwrap().texels[0].into()
}

#[test]
fn every_signature_and_order_of_a_radiance_file_gives_the_same_map() {
    for (header, values) in [
        ("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 3\n", [4, 5, 6, 7, 8, 9]),
        ("#?RGBE\r\nPRIMARIES=0 0 0 0 0 0 0 0\r\n\r\n-Y 2 +X 3\r\n", [4, 5, 6, 7, 8, 9]),
        ("#?RGBE\n\n+Y 2 +X 3\n", [7, 8, 9, 4, 5, 6]),
        ("#?RGBE\n\n-Y 2 -X 3\n", [6, 5, 4, 9, 8, 7]),
        ("#?RGBE\n\n+X 3 +Y 2\n", [7, 4, 8, 5, 9, 6]),
        ("#?RGBE\nEXPOSURE=8\n\tEXPOSURE=3\nEXPOSURE= 0.5\n\n-Y 2 +X 3\n", [16, 20, 24, 28, 32, 36]),
        ("#?RGBE\nCOLORCORR=2 2 2\n\n-Y 2 +X 3\n", [8, 10, 12, 14, 16, 18]),
    ] {
        let map = load(&hdr(header, &values)).unwrap();
        assert_eq!((map.width, map.texels), (3, (4..10).map(|value| [value as f32; 3]).collect()), "{header}");
    }
}

#[test]
fn a_broken_radiance_file_is_refused_with_its_cause() {
    for (header, cause) in [
        ("#?RGBE\n\n-Y 2 +X 3\n", "cut short"),
        ("#?RGBE\n\n-Y 1 +Y 1\n", "resolution"),
        ("#?RGBE\n\n-Y 0 +X 1\n", "empty"),
        ("#?RGBE\nEXPOSURE=-1\n\n-Y 1 +X 1\n", "EXPOSURE=-1"),
    ] {
        let message = load(&hdr(header, &[9])).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn luminance_layers_and_other_primaries_give_rec_709() {
    let rgb = |[r, g, b]: [f32; 3], primaries| exr(&[("R", r), ("G", g), ("B", b)], Some(primaries));
    let rec_2020 = [(0.708, 0.292), (0.17, 0.797), (0.131, 0.046), (0.3127, 0.329)];
    let aces_cg = [(0.713, 0.293), (0.165, 0.83), (0.128, 0.044), (0.32168, 0.33767)];
    let xyz = [(1.0, 0.0), (0.0, 1.0), (0.0, 0.0), (1.0 / 3.0, 1.0 / 3.0)];
    let xyze = [b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n", &[95, 100, 109, 136][..]].concat();
    for (got, expected) in [
        (exr(&[("Y", 2.5)], None), Vec3::splat(2.5)),
        (exr(&[("Y", 0.2126), ("RY", 1.0 / 0.2126 - 1.0), ("BY", -1.0)], None), Vec3::X),
        (exr(&[("Layer.R", 1.0), ("Layer.G", 2.0), ("Layer.B", 3.0)], None), Vec3::new(1.0, 2.0, 3.0)),
        (rgb([0.6274, 0.0691, 0.0164], rec_2020), Vec3::X),
        (rgb([0.3395, 0.9164, 0.1096], aces_cg), Vec3::Y),
        (rgb([0.9505, 1.0, 1.089], xyz), Vec3::ONE),
        (Vec3::from(load(&xyze).unwrap().texels[0]) / 100.0, Vec3::ONE),
    ] {
        assert!(got.abs_diff_eq(expected, 3e-3), "{got} is not {expected}");
    }
}
