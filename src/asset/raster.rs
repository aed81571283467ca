//! Encoded images to texels. The format is told by the bytes, as names and media types are often wrong.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::{DynamicImage, ImageReader, RgbaImage};

use super::error::{AssetError, Result, bail, contain_panic, ensure};
use super::limits;

// KTX 2.0 specification, section 3: the identifier, and byte offsets of fields.
const KTX2_IDENTIFIER: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";
const KTX2_WIDTH: usize = 20;
const KTX2_HEIGHT: usize = 24;
const KTX2_LAYERS: usize = 32;
const KTX2_FACES: usize = 36;
const KTX2_INFLATED_LENGTH: usize = 96;
const BASIS_BLOCK_BYTES: u64 = 16;

/// Width and height, from the header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    let (width, height) = if bytes.starts_with(KTX2_IDENTIFIER) {
        (u32::from_le_bytes(field(bytes, KTX2_WIDTH)?), u32::from_le_bytes(field(bytes, KTX2_HEIGHT)?))
    } else {
        contain_panic(|| reader(bytes)?.into_dimensions().map_err(AssetError::new))?
    };
    ensure!(width > 0 && height > 0, "the image is empty");
    Ok((width, height))
}

/// Decodes an image whose [`dimensions`] the caller has found to be within the limits.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    contain_panic(|| {
        if bytes.starts_with(KTX2_IDENTIFIER) {
            transcode(bytes)
        } else {
            reader(bytes)?.decode().map_err(AssetError::new)
        }
    })
}

fn reader(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(AssetError::new)?;
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::IMAGE_TEXELS.most * size_of::<[f32; 4]>() as u64);
    reader.limits(allowed);
    Ok(reader)
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N]> {
    let Some(field) = bytes.get(offset..).and_then(<[u8]>::first_chunk) else { bail!("the KTX2 header is cut short") };
    Ok(*field)
}

fn transcode(bytes: &[u8]) -> Result<DynamicImage> {
    let (width, height) = dimensions(bytes)?;
    // The transcoder allocates whatever these fields claim.
    for offset in [KTX2_LAYERS, KTX2_FACES] {
        ensure!(u32::from_le_bytes(field(bytes, offset)?) <= 1, "KTX2 arrays and cube maps are not 2D textures");
    }
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    let inflated = u64::from_le_bytes(field(bytes, KTX2_INFLATED_LENGTH)?);
    ensure!(inflated <= blocks * BASIS_BLOCK_BYTES, "the KTX2 level is too long to be Basis Universal data");

    let texels = Transcoder::new(bytes)
        .and_then(|transcoder| transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|cause| AssetError::new(format_args!("not usable Basis Universal data ({cause:?})")))?;
    let Some(image) = RgbaImage::from_raw(width, height, texels) else { bail!("the KTX2 level is cut short") };
    Ok(image.into())
}
