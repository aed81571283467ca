//! A deferred glTF renderer with real-time screen-space global illumination.
//!
//! A module imports only from those declared above it. Without default features the crate is the render graph and
//! the screen-space GI alone.

pub mod cvar;

#[cfg(feature = "scene")]
pub mod asset;

pub mod gpu;

pub mod graph;

pub mod frame;

#[cfg(feature = "scene")]
pub mod scene;

pub mod gi;

#[cfg(feature = "scene")]
pub mod passes;

#[cfg(feature = "scene")]
pub mod renderer;

#[cfg(feature = "scene")]
pub mod pipeline;

#[cfg(feature = "scene")]
pub mod measure;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod viewer;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;
