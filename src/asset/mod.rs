//! glTF files and images, decoded to plain CPU data.

mod model;

pub use model::*;
