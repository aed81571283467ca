//! Basis Universal textures in KTX2 files, which transcode to texels or to the blocks that a GPU samples.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::RgbaImage;

use super::error::{AssetError, Result, bail, contain_panic, ensure};

// KTX 2.0 specification, section 3: the identifier, and byte offsets of fields.
const IDENTIFIER: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";
const WIDTH: usize = 20;
const HEIGHT: usize = 24;
const LAYERS: usize = 32;
const FACES: usize = 36;
const LEVELS: usize = 40;
const FIRST_INFLATED_LENGTH: usize = 96;
const BYTES_PER_LEVEL_ENTRY: usize = 24;

const BLOCK_SIDE: u32 = 4;
const BLOCK_BYTES: u64 = 16;

/// A GPU format that holds 4x4 RGBA texels in 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    Astc,
    Bc7,
    Etc2,
}

/// A KTX2 file that can stay compressed on a GPU: its sides are whole blocks, and it has every mip.
#[derive(Clone, Debug)]
pub struct Basis(Vec<u8>);

impl Basis {
    /// `None` for any other image.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let (width, height) = is_ktx2(bytes).then(|| dimensions(bytes).ok())??;
        let has_every_mip = word(bytes, LEVELS).ok()? == width.max(height).checked_ilog2()? + 1;
        (has_every_mip && width.is_multiple_of(BLOCK_SIDE) && height.is_multiple_of(BLOCK_SIDE))
            .then(|| Self(bytes.into()))
    }

    /// The blocks of each mip, from full size down.
    pub fn blocks(&self, format: BlockFormat) -> Result<Vec<Vec<u8>>, AssetError> {
        let target = match format {
            BlockFormat::Astc => TargetFormat::Astc4x4Rgba,
            BlockFormat::Bc7 => TargetFormat::Bc7Rgba,
            BlockFormat::Etc2 => TargetFormat::Etc2Rgba,
        };
        contain_panic(|| transcode(&self.0, word(&self.0, LEVELS)?, target))
    }
}

pub(super) fn is_ktx2(bytes: &[u8]) -> bool {
    bytes.starts_with(IDENTIFIER)
}

pub(super) fn dimensions(bytes: &[u8]) -> Result<(u32, u32)> {
    Ok((word(bytes, WIDTH)?, word(bytes, HEIGHT)?))
}

/// The texels of the first mip.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let (width, height) = dimensions(bytes)?;
    let texels = transcode(bytes, 1, TargetFormat::Rgba32)?.swap_remove(0);
    let Some(image) = RgbaImage::from_raw(width, height, texels) else { bail!("the KTX2 level is cut short") };
    Ok(image)
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N]> {
    let Some(field) = bytes.get(offset..).and_then(<[u8]>::first_chunk) else { bail!("the KTX2 header is cut short") };
    Ok(*field)
}

fn word(bytes: &[u8], offset: usize) -> Result<u32> {
    field(bytes, offset).map(u32::from_le_bytes)
}

/// The first `levels` mips.
fn transcode(bytes: &[u8], levels: u32, target: TargetFormat) -> Result<Vec<Vec<u8>>> {
    let (width, height) = dimensions(bytes)?;
    // The transcoder allocates whatever these fields claim.
    for offset in [LAYERS, FACES] {
        ensure!(word(bytes, offset)? <= 1, "KTX2 arrays and cube maps are not 2D textures");
    }
    for level in 0..levels {
        let blocks = |side: u32| u64::from((side >> level).max(1).div_ceil(BLOCK_SIDE));
        let inflated =
            u64::from_le_bytes(field(bytes, FIRST_INFLATED_LENGTH + level as usize * BYTES_PER_LEVEL_ENTRY)?);
        let most = blocks(width) * blocks(height) * BLOCK_BYTES;
        ensure!(inflated <= most, "the KTX2 level is too long to be Basis Universal data");
    }
    Transcoder::new(bytes)
        .and_then(|file| (0..levels).map(|level| file.transcode(level, target, DecodeFlags::NONE)).collect())
        .map_err(|cause| AssetError::new(format_args!("not usable Basis Universal data ({cause:?})")))
}
