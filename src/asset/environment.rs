//! Sky maps from Radiance HDR and OpenEXR files.

use std::path::Path;

use image::ImageFormat;

use super::budget::Budget;
use super::error::{AssetError, Context, Result, ensure};
use super::{Environment, files, limits, raster};

/// Loads an equirectangular `.hdr` or `.exr` file. Negative and non-finite values become 0.
pub fn load_environment(path: &Path) -> Result<Environment, AssetError> {
    files::read(path, u64::MAX).and_then(|bytes| decode(&bytes)).at(path.display())
}

fn decode(bytes: &[u8]) -> Result<Environment> {
    let is_radiance = matches!(image::guess_format(bytes), Ok(ImageFormat::Hdr | ImageFormat::OpenExr));
    ensure!(is_radiance, "not a Radiance HDR or OpenEXR image");
    let (width, height) = raster::dimensions(bytes)?;
    limits::check_image((width, height))?;
    // The decoder's texels and the cleaned ones are held together.
    Budget::new(bytes.len() as u64).claim::<[f32; 3]>(2 * u64::from(width) * u64::from(height))?;
    let image = raster::decode(bytes)?.into_rgb32f();
    let usable = |value: f32| if value.is_finite() { value.max(0.0) } else { 0.0 };
    let texels = image.pixels().map(|texel| texel.0.map(usable)).collect();
    Ok(Environment { width: image.width(), height: image.height(), texels })
}
