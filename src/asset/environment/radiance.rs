//! Radiance HDR. `image` decodes the scanlines, but takes one signature, one order of texels and no XYZ.

use std::io::Read;

use glam::{Mat3, Vec2, Vec3};
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageError};

use super::primaries::{self, Primaries, rec_709_from};
use super::{Stored, blank};
use crate::asset::error::{AssetError, Result, bail};

/// One half of the resolution line, such as `-Y 512`.
struct Axis {
    is_vertical: bool,
    /// It runs from the bottom or from the right.
    is_reversed: bool,
    length: usize,
}

impl Axis {
    fn parse(name: &str, length: &str) -> Option<Self> {
        let order = ["+X", "-X", "-Y", "+Y"].iter().position(|&known| known == name)?;
        Some(Self { is_vertical: order >= 2, is_reversed: order % 2 == 1, length: length.parse().ok()? })
    }

    fn place(&self, step: usize) -> usize {
        if self.is_reversed { self.length - 1 - step } else { step }
    }
}

pub fn decode(bytes: &[u8]) -> Result<Stored> {
    let mut rest = bytes;
    let mut lines = std::iter::from_fn(|| {
        let line = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
        Some(String::from_utf8_lossy(line.trim_ascii_end()))
    });
    let to_radiance = to_radiance(lines.by_ref().take_while(|line| !line.is_empty()))?;
    let resolution = lines.next().unwrap_or_default();
    let axes = match resolution.split_whitespace().collect::<Vec<_>>()[..] {
        [first, lines, second, texels] => Axis::parse(first, lines).zip(Axis::parse(second, texels)),
        _ => None,
    };
    let Some((across, along)) = axes.filter(|(across, along)| across.is_vertical != along.is_vertical) else {
        bail!("its header does not end in a resolution such as -Y 512 +X 1024")
    };
    let (rows, columns) = if across.is_vertical { (&across, &along) } else { (&along, &across) };
    let mut map = blank(columns.length, rows.length, bytes.len())?;

    let header = format!("#?RADIANCE\n\n-Y {} +X {}\n", across.length, along.length);
    let image = match HdrDecoder::new(header.as_bytes().chain(rest)).and_then(DynamicImage::from_decoder) {
        Err(ImageError::IoError(_)) => bail!("the file is cut short"),
        decoded => decoded.map_err(AssetError::new)?.into_rgb32f(),
    };
    for (step, line, texel) in image.enumerate_pixels() {
        let (line, step) = (across.place(line as usize), along.place(step as usize));
        let (row, column) = if across.is_vertical { (line, step) } else { (step, line) };
        map.texels[row * columns.length + column] = texel.0;
    }
    Ok((map, to_radiance))
}

/// Each `EXPOSURE` and `COLORCORR` is a factor that the stored values have been multiplied by.
fn to_radiance(header: impl Iterator<Item = impl AsRef<str>>) -> Result<Mat3> {
    let (mut gain, mut primaries, mut is_xyz) = (Vec3::ONE, primaries::REC_709, false);
    for line in header {
        let Some((key, value)) = line.as_ref().split_once('=') else { continue };
        let numbers: Vec<f32> = value.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let is_gain = numbers.iter().all(|&number| number > 0.0 && number.is_finite());
        // An indented key is from the header of a file that this one was made from, and does not count.
        match (key, &numbers[..]) {
            ("FORMAT", _) if value.trim() == "32-bit_rle_rgbe" => is_xyz = false,
            ("FORMAT", _) if value.trim() == "32-bit_rle_xyze" => is_xyz = true,
            ("FORMAT", _) => bail!("its format {} is neither RGBE nor XYZE", value.trim()),
            ("EXPOSURE", &[exposure]) if is_gain => gain *= exposure,
            ("COLORCORR", &[red, green, blue]) if is_gain => gain *= Vec3::new(red, green, blue),
            // Some writers leave a zero for "not set".
            ("EXPOSURE", [0.0]) => {}
            ("EXPOSURE" | "COLORCORR", _) => bail!("{key}={value} is not a positive factor"),
            ("PRIMARIES", xy) if xy.len() == 8 => primaries = pairs(xy),
            _ => {}
        }
    }
    Ok(rec_709_from(if is_xyz { primaries::XYZ } else { primaries }) * Mat3::from_diagonal(gain.recip()))
}

fn pairs(xy: &[f32]) -> Primaries {
    std::array::from_fn(|index| Vec2::from_slice(&xy[2 * index..]))
}
