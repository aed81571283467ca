//! What passes agree on: the view, the GBuffer, and the points at which a frame can be extended.

mod extension;
mod gbuffer;
mod packing;
mod sky;
mod view;

pub use extension::{Extension, Frame, InjectionPoint};
pub use gbuffer::GBuffer;
pub(crate) use packing::{MOST_DECODED, Packing, PackingUniform};
pub use sky::Sky;
pub use view::{Eye, FrameView, ViewInfo};

/// The format of scene colour: pre-exposed radiance.
pub const COLOR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
