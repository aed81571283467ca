//! The device, and what turns shader files into pipelines.

mod constants;
mod device;
mod layout;
mod locate;
mod numbering;
mod pipeline;
mod queries;
mod readback;
mod reflect;
mod shaders;
mod timer;
mod upload;
mod version;
mod wording;

pub(crate) use constants::{literal, wgsl};
pub use device::{Gpu, GpuError, GpuOptions};
#[doc(hidden)]
pub use layout::{Field, FieldInfo, Scalar, write_field};
pub use layout::{GpuStruct, pack};
pub use pipeline::{BuildProgress, PipelineKey, Pipelines, RasterState};
pub(crate) use pipeline::{Pipeline, Program};
pub(crate) use queries::Queries;
pub use readback::{Pixels, Readback};
#[doc(hidden)]
pub use reflect::Linked;
pub(crate) use reflect::{Binding, SamplerKind, is_filterable};
pub(crate) use shaders::DECODER;
pub use shaders::{ShaderError, Shaders};
pub use timer::{FrameTiming, PassTiming};
pub(crate) use timer::{Promise, Stamped, Timer};
pub(crate) use upload::Uploader;
#[cfg(feature = "world")]
pub(crate) use version::write_with;
pub(crate) use version::{MipFilter, binding_limit, given};
