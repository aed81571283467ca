//! The most that a file may claim. Each limit is checked before the memory is taken.

use super::error::{Result, ensure};

/// An upper bound on one kind of thing.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub what: &'static str,
    pub most: u64,
}

pub const FILE_BYTES: Limit = Limit { what: "bytes in one file", most: 1 << 32 };
pub const BUFFER_BYTES: Limit = Limit { what: "bytes in buffers", most: 1 << 33 };
pub const IMAGE_FILE_BYTES: Limit = Limit { what: "bytes in image files", most: 1 << 33 };
pub const MESHOPT_BYTES: Limit = Limit { what: "bytes of decoded meshopt data", most: 1 << 32 };
/// Flat shading counts three for each triangle.
pub const VERTICES: Limit = Limit { what: "vertices", most: 1 << 26 };
pub const INDICES: Limit = Limit { what: "indices", most: 1 << 28 };
/// One for each vertex of each morph target attribute and each set of joints.
pub const DEFORMATIONS: Limit = Limit { what: "morph displacements and joint sets", most: 1 << 27 };
pub const MORPH_WEIGHTS: Limit = Limit { what: "morph weights on nodes", most: 1 << 26 };
pub const KEY_VALUES: Limit = Limit { what: "numbers in animation keys", most: 1 << 28 };
pub const CHANNELS: Limit = Limit { what: "animation channels", most: 1 << 22 };
/// Each GPU instance of each primitive counts as one.
pub const INSTANCES: Limit = Limit { what: "instances", most: 1 << 22 };
pub const NESTING: Limit = Limit { what: "levels of nested nodes", most: 1 << 12 };
pub const IMAGE_SIDE: Limit = Limit { what: "texels along an image's side", most: 1 << 15 };
pub const IMAGE_TEXELS: Limit = Limit { what: "texels in one image", most: 1 << 28 };
pub const TOTAL_TEXELS: Limit = Limit { what: "texels in all images", most: 1 << 31 };

/// Bytes of decoded data that any file may claim, however small it is.
pub const BASE_MEMORY: u64 = 1 << 28;
/// Further bytes of decoded data for each byte of the file and of those that it names. About the best ratio of Deflate.
pub const EXPANSION: u64 = 1 << 10;
/// Bytes of decoded images that any file may claim besides, in images of up to [`ORDINARY_TEXELS`]. Palette PNG and
/// WebP store a plain texture in next to nothing.
pub const IMAGE_MEMORY: u64 = 1 << 31;
pub const ORDINARY_TEXELS: u64 = 1 << 26;

impl Limit {
    pub(super) fn check(self, claimed: u64) -> Result<()> {
        ensure!(claimed <= self.most, "{claimed} {} exceed the limit of {}", self.what, self.most);
        Ok(())
    }

    pub(super) fn check_sum(self, claims: impl IntoIterator<Item = u64>) -> Result<()> {
        self.check(claims.into_iter().fold(0, u64::saturating_add))
    }
}

pub(super) fn check_image((width, height): (u32, u32)) -> Result<()> {
    IMAGE_SIDE.check(width.max(height).into())?;
    IMAGE_TEXELS.check(u64::from(width) * u64::from(height))
}
