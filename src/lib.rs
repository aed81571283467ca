//! A deferred glTF renderer with real-time screen-space global illumination.
//!
//! - [`embed`] adds the GI to another wgpu engine, and `world` holds what its rays trace.
//! - `renderer` is the whole renderer, which a [`frame::Extension`] or a `pipeline` file adds passes to.
//!
//! A module imports only from those declared above it. With no feature but a version of wgpu, the crate is the
//! render graph and the screen-space GI alone. What these pages do not show may change in any release.

#[cfg(any(all(feature = "wgpu-27", feature = "wgpu-30"), not(any(feature = "wgpu-27", feature = "wgpu-30"))))]
compile_error!("turn on one of the features `wgpu-27` and `wgpu-30`; the default feature `app` includes `wgpu-27`");

pub use glam;
#[cfg(feature = "wgpu-27")]
pub use wgpu;
#[cfg(all(feature = "wgpu-30", not(feature = "wgpu-27")))]
pub extern crate wgpu30 as wgpu;

mod task;

#[cfg(feature = "scene")]
mod platform;

pub mod cvar;

pub mod gpu;

pub mod graph;

pub mod frame;

#[cfg(feature = "world")]
pub mod world;

#[doc(hidden)]
pub mod gi;

pub mod embed;

#[cfg(feature = "scene")]
pub mod asset;

#[cfg(feature = "scene")]
#[doc(hidden)]
pub mod edit;

#[cfg(feature = "scene")]
pub mod scene;

#[cfg(feature = "scene")]
mod passes;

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

#[cfg(all(feature = "app", not(target_family = "wasm")))]
#[doc(hidden)]
pub mod cli;

/// Compiles the examples in the manual.
#[cfg(all(doctest, feature = "scene"))]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/pipelines.md")]
struct Manual;
