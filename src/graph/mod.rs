//! The render graph: passes are declared anew each frame, then culled, given pooled memory, timed and recorded.

mod bind;
mod builder;
mod execute;
mod memory;
mod pass;
mod plan;
mod record;
mod resource;
mod sweep;
#[cfg(test)]
mod tests;

pub use builder::{Exposed, Graph, History, Kept, Look};
pub use execute::Executor;
pub use memory::{MemoryUse, ViewMemory};
pub use pass::{Command, ComputePass, Pass, RasterPass, RasterVariant};
pub use resource::{Buffer, Resource, Texture, TextureDesc};
#[doc(hidden)]
pub use sweep::{Rows, Sweep};

/// A name that is nearly always a literal.
pub type Name = std::borrow::Cow<'static, str>;

/// Why a frame could not be recorded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GraphError {
    #[error(transparent)]
    Shader(#[from] crate::gpu::ShaderError),
    /// Only after [`Pipelines::build_in_background`](crate::gpu::Pipelines::build_in_background). Try again later.
    #[error("{0}")]
    Building(crate::gpu::BuildProgress),
    #[error("pass {pass} reads `{binding}`, which nothing has written")]
    Unwritten { pass: String, binding: String },
    #[error("pass {pass}: {cause}")]
    Binding { pass: String, cause: String },
    #[error("`{name}` would be {size}, beyond this adapter's limit of {limit}")]
    TooLarge { name: String, size: String, limit: u64 },
}
