//! Encoded images to texels. The format is told by the bytes, as names and media types are often wrong.

use std::io::Cursor;

use image::{DynamicImage, ImageReader, RgbaImage};

use super::error::{AssetError, Result, contain_panic, ensure};
use super::{basis, limits};

const MOST_PLAIN_TEXELS: usize = 256 * 256;

/// Width and height, from the header alone.
pub fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    let (width, height) = if basis::is_ktx2(bytes) {
        basis::dimensions(bytes)?
    } else {
        contain_panic(|| reader(bytes)?.into_dimensions().map_err(AssetError::new))?
    };
    ensure!(width > 0 && height > 0, "the image is empty");
    Ok((width, height))
}

/// The texels of an image whose [`dimensions`] the caller has found to be within the limits. A large one of a single
/// colour becomes one texel, which samples alike.
pub fn texture(bytes: &[u8]) -> Result<RgbaImage> {
    let image = decode(bytes)?.into_rgba8();
    let (texels, _) = image.as_chunks::<4>();
    let is_plain =
        !basis::is_ktx2(bytes) && texels.len() > MOST_PLAIN_TEXELS && texels.iter().all(|each| *each == texels[0]);
    Ok(if is_plain { RgbaImage::from_pixel(1, 1, texels[0].into()) } else { image })
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    contain_panic(|| {
        if basis::is_ktx2(bytes) {
            basis::decode(bytes).map(Into::into)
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
