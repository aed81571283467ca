//! Timings, image error and reports.

pub mod bench;
pub mod statistics;
