//! glTF files and images, decoded to plain CPU data.

mod basis;
mod budget;
mod coverage;
mod deform;
mod environment;
mod error;
mod files;
mod gltf;
#[doc(hidden)]
pub mod limits;
mod mipmaps;
mod model;
mod pose;
mod raster;
mod spelling;
#[doc(hidden)]
pub mod temperature;
#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use basis::{Basis, BlockFormat};
pub use environment::load_environment;
pub use error::AssetError;
#[doc(hidden)]
pub use gltf::Pointers;
pub use gltf::{LoadOptions, load, load_bytes};
pub use model::*;
#[doc(hidden)]
pub use pose::Pose;
