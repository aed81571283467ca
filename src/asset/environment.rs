//! Sky maps from Radiance HDR and OpenEXR files.

mod openexr;
mod primaries;
mod radiance;

use std::path::Path;

use glam::{Mat3, Vec3};

use super::budget::Budget;
use super::error::{AssetError, Context, Result, bail, contain_panic, ensure};
use super::{Environment, files, limits};

/// Loads an equirectangular `.hdr` or `.exr` file, in Rec. 709 primaries. Negative and non-finite values become 0.
pub fn load_environment(path: &Path) -> Result<Environment, AssetError> {
    files::read(path, u64::MAX).and_then(|bytes| contain_panic(|| decode(&bytes))).at(path.display())
}

/// A map with the file's values, and what makes Rec. 709 radiance of them.
type Stored = (Environment, Mat3);

fn decode(bytes: &[u8]) -> Result<Environment> {
    let (mut map, to_radiance) = match bytes {
        [b'#', b'?', ..] => radiance::decode(bytes)?,
        _ if bytes.starts_with(&exr::meta::magic_number::BYTES) => openexr::decode(bytes)?,
        _ => bail!("not a Radiance HDR or OpenEXR image"),
    };
    let finite = |color: Vec3| Vec3::select(color.is_finite_mask(), color, Vec3::ZERO);
    for texel in &mut map.texels {
        *texel = finite(to_radiance * finite((*texel).into())).max(Vec3::ZERO).into();
    }
    Ok(map)
}

/// A black map, if a file of `stored` bytes may claim one of this size.
fn blank(width: usize, height: usize, stored: usize) -> Result<Environment> {
    let [width, height] = [width, height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    ensure!(width > 0 && height > 0, "the image is empty");
    limits::check_image((width, height))?;
    // A decoder's texels and these are held together.
    Budget::new(stored as u64).claim::<[f32; 3]>(2 * u64::from(width) * u64::from(height))?;
    Ok(Environment { width, height, texels: vec![[0.0; 3]; width as usize * height as usize] })
}
