//! glTF files and images, decoded to plain CPU data.

mod basis;
mod budget;
mod coverage;
mod deform;
mod environment;
mod error;
mod files;
mod gltf;
pub mod limits;
mod mipmaps;
mod model;
mod pose;
mod raster;
mod spelling;
pub mod temperature;
#[cfg(test)]
mod tests;

pub use basis::{Basis, BlockFormat};
pub use environment::load_environment;
pub use error::AssetError;
pub use gltf::{LoadOptions, Pointers, load, load_bytes};
pub use model::*;
pub use pose::Pose;
