//! Images, for materials to sample.

use std::sync::Arc;

use glam::UVec2;

use super::{ImageId, World, WorldError, mipmaps::mip_chain};

/// An image with its mipmaps. Making one takes milliseconds for each million texels, on any thread; clones share them.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) size: UVec2,
    pub(crate) srgb: bool,
    /// RGBA8 texels from full size down to 1x1.
    pub(crate) levels: Arc<Vec<Vec<u8>>>,
}

impl Image {
    /// `rgba8` has the top row first. With `srgb` its colour channels are sRGB-encoded.
    pub fn new(width: u32, height: u32, srgb: bool, rgba8: &[u8]) -> Result<Self, WorldError> {
        let size = UVec2::new(width, height);
        if rgba8.is_empty() || rgba8.len() as u128 != 4 * u128::from(width) * u128::from(height) {
            let unit = "bytes, where each texel takes 4";
            return Err(WorldError::Texels { kind: "image", width, height, count: rgba8.len(), unit });
        }
        Ok(Self { size, srgb, levels: Arc::new(mip_chain(size, srgb, rgba8.into())) })
    }

    /// The first mip with no side longer than `most`, and its size.
    pub(crate) fn mip_within(&self, most: u32) -> (usize, UVec2) {
        let size = |mip: usize| (self.size >> mip as u32).max(UVec2::ONE);
        let mip = (0..self.levels.len()).find(|&mip| size(mip).max_element() <= most).unwrap_or(0);
        (mip, size(mip))
    }
}

impl World {
    /// Adds an image for materials to sample. The next update packs all images anew, so add them together.
    pub fn add_image(&mut self, image: &Image) -> ImageId {
        self.changes.images = true;
        self.touch();
        self.contents.images.add(image.clone())
    }

    /// Removes an image that no material samples.
    pub fn remove_image(&mut self, id: ImageId) -> Result<(), WorldError> {
        self.contents.images.remove(id, "materials").map(drop)
    }
}
