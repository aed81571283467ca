//! Timings, image error and reports.

pub mod bench;
pub mod budget;
pub mod candidate;
pub mod comparison;
mod pictures;
pub mod report;
pub mod shot;
pub mod statistics;
pub mod steadiness;
mod tone;
pub mod truth;
pub mod yardstick;

use crate::{cvar::CvarError, gpu::GpuError, renderer::RenderError};

/// Why a comparison could not be made.
#[derive(Debug, thiserror::Error)]
pub enum MeasureError {
    #[error("the picture of gi.mode={0} holds NaN or infinity")]
    NotFinite(crate::cvar::GiMode),
    #[error("cannot compute FLIP: {0}")]
    Flip(#[from] flip_rs::FlipError),
    #[error("cannot encode a picture: {0}")]
    Encode(#[from] image::ImageError),
    #[error("cannot encode the report: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Cvar(#[from] CvarError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}
