//! An image's mip chain.

use std::sync::Arc;

use glam::UVec2;

use super::Image;
use crate::world::{self, mipmaps};

impl Image {
    /// An image with the whole mip chain of `rgba8`, whose top row comes first.
    ///
    /// # Panics
    /// If a side is 0, or `rgba8` does not hold `width * height` texels.
    pub fn new(name: impl Into<String>, width: u32, height: u32, srgb: bool, rgba8: Vec<u8>) -> Self {
        let is_filled = !rgba8.is_empty() && rgba8.len() == width as usize * height as usize * 4;
        assert!(is_filled, "texels do not fill {width}x{height}");
        let levels = Arc::new(mipmaps::mip_chain(UVec2::new(width, height), srgb, rgba8));
        Self { name: name.into(), width, height, srgb, levels, basis: None }
    }

    /// The same texels, for a world.
    pub fn shared(&self) -> world::Image {
        world::Image { size: UVec2::new(self.width, self.height), srgb: self.srgb, levels: self.levels.clone() }
    }

    /// See [`mipmaps::weigh_colors`].
    pub(super) fn weigh_colors(&mut self, weight: impl Fn(u8) -> f32 + Sync) {
        let size = UVec2::new(self.width, self.height);
        mipmaps::weigh_colors(Arc::make_mut(&mut self.levels).as_mut_slice(), size, self.srgb, weight);
    }
}
