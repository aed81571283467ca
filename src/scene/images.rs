//! An asset's images as textures for the rasteriser, block-compressed where the file and the adapter allow.

use glam::{UVec2, UVec3};
use wgpu::{AstcBlock, AstcChannel, TextureFormat};

use crate::{
    asset::{BlockFormat, Image},
    graph::TextureDesc,
    world::Link,
};

/// The best first: UASTC is a subset of ASTC, and ETC2 loses the most of it.
const BLOCK_FORMATS: [(BlockFormat, TextureFormat); 3] = [
    (BlockFormat::Astc, TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm }),
    (BlockFormat::Bc7, TextureFormat::Bc7RgbaUnorm),
    (BlockFormat::Etc2, TextureFormat::Etc2Rgba8Unorm),
];

/// An image larger than the adapter allows starts at the first mip that fits.
pub(super) fn upload_image(link: &Link, image: &Image) -> wgpu::Texture {
    let (first, size) = image.shared().mip_within(link.limits.max_texture_dimension_2d);
    let blocks = blocks(link, image, size);
    let (format, levels) =
        blocks.as_ref().map_or((TextureFormat::Rgba8Unorm, &*image.levels), |(format, levels)| (*format, levels));
    let format = if image.srgb { format.add_srgb_suffix() } else { format };
    let desc = TextureDesc { mips: (levels.len() - first) as u32, ..TextureDesc::new(size, format) };
    let texture = link.create_texture(&image.name, desc);
    for (mip, texels) in (0..).zip(&levels[first..]) {
        link.write_texels(&texture, mip, UVec3::ZERO, desc.mip_size(mip), texels);
    }
    texture
}

/// The image's mips in the best block format that the device has. `size` is that of the first one to upload.
fn blocks(link: &Link, image: &Image, size: UVec2) -> Option<(TextureFormat, Vec<Vec<u8>>)> {
    let basis = image.basis.as_ref()?;
    let (target, format) = BLOCK_FORMATS.into_iter().find(|(_, format)| {
        link.device.features().contains(format.required_features())
            && size % UVec2::from(format.block_dimensions()) == UVec2::ZERO
    })?;
    let rebuilt = |error: &_| log::warn!("image {}: {error}; its mipmaps are made anew", image.name);
    Some((format, basis.blocks(target).inspect_err(rebuilt).ok()?))
}
