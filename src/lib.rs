//! A deferred glTF renderer with real-time screen-space global illumination.
//!
//! - [`embed`] adds the GI to another wgpu engine.
//! - `renderer` is the whole renderer, which a [`frame::Extension`] or a `pipeline` file adds passes to.
//!
//! A module imports only from those declared above it. Without default features the crate is the render graph and
//! the screen-space GI alone.

#[cfg(any(all(feature = "wgpu-27", feature = "wgpu-30"), not(any(feature = "wgpu-27", feature = "wgpu-30"))))]
compile_error!("turn on one of the features `wgpu-27` and `wgpu-30`; the default feature `app` includes `wgpu-27`");

pub use glam;
#[cfg(feature = "wgpu-27")]
pub use wgpu;
#[cfg(all(feature = "wgpu-30", not(feature = "wgpu-27")))]
pub extern crate wgpu30 as wgpu;

mod task;

pub mod cvar;

pub mod gpu;

pub mod graph;

pub mod frame;

#[cfg(feature = "world")]
pub mod world;

pub mod gi;

pub mod embed;

#[cfg(feature = "scene")]
pub mod asset;

#[cfg(feature = "scene")]
pub mod edit;

#[cfg(feature = "scene")]
pub mod scene;

#[cfg(feature = "scene")]
pub mod passes;

#[cfg(feature = "scene")]
pub mod pipeline;

#[cfg(feature = "scene")]
pub mod renderer;

#[cfg(feature = "scene")]
pub mod measure;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod setup;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod viewer;

#[cfg(feature = "app")]
#[doc(hidden)]
pub mod cli;

/// Compiles the examples in the manual.
#[cfg(all(doctest, feature = "scene"))]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/pipelines.md")]
struct Manual;
