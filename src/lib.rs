#[cfg(feature = "scene")]
pub mod asset;
