//! Encoded images to texels. The format is told by the bytes, as names and media types are often wrong.

use std::io::Cursor;

use image::{DynamicImage, ImageReader};

use super::error::{AssetError, Result, contain_panic, ensure};
use super::{basis, limits};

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

/// Decodes an image whose [`dimensions`] the caller has found to be within the limits.
pub fn decode(bytes: &[u8]) -> Result<DynamicImage> {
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
