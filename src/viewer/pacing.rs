//! Spreads the path tracer's samples over enough frames to keep the window live.

use std::time::Instant;

use glam::UVec2;

use crate::gpu::{FrameTiming, Gpu};

/// Each change restarts the picture, so it takes this many slow frames in a row.
const SLOW_FRAMES: u32 = 4;
const FEWEST_PATHS: f64 = 4096.0;
const MOST_SLICES: f64 = 1024.0;

#[derive(Debug)]
pub struct Pacing {
    budget_ms: f64,
    paths_per_frame: f64,
    /// The least time among the latest run of slow frames, and their count.
    slow: (f64, u32),
    last_frame: Option<Instant>,
}

pub fn is_software(gpu: &Gpu) -> bool {
    gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

impl Pacing {
    pub fn new(gpu: &Gpu) -> Self {
        if is_software(gpu) { Self::within(100.0, 65_536.0) } else { Self::within(16.0, 1_048_576.0) }
    }

    fn within(budget_ms: f64, paths_per_frame: f64) -> Self {
        Self { budget_ms, paths_per_frame, slow: (f64::INFINITY, 0), last_frame: None }
    }

    /// The value for `reference.slices`.
    pub fn slices(&self, size: UVec2) -> u32 {
        (size.as_dvec2().element_product() / self.paths_per_frame).ceil().clamp(1.0, MOST_SLICES) as u32
    }

    /// Takes in a frame of `reference`.
    pub fn observe(&mut self, size: UVec2, timing: &FrameTiming) {
        self.observe_ms(size, timing.passes.iter().map(|pass| pass.ms()).fold(0.0, f64::max));
    }

    /// The same without timestamps, by the time since the last call.
    pub fn observe_clock(&mut self, size: UVec2) {
        if let Some(last) = self.last_frame.replace(Instant::now()) {
            // The clock counts the rest of the frame and the wait for the display too.
            self.observe_ms(size, last.elapsed().as_secs_f64() * 1e3 / 2.0);
        }
    }

    fn observe_ms(&mut self, size: UVec2, ms: f64) {
        self.slow = if ms > 2.0 * self.budget_ms { (self.slow.0.min(ms), self.slow.1 + 1) } else { (f64::INFINITY, 0) };
        if self.slow.1 == SLOW_FRAMES {
            let traced = size.as_dvec2().element_product() / f64::from(self.slices(size));
            *self = Self::within(self.budget_ms, (traced * self.budget_ms / self.slow.0).max(FEWEST_PATHS));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_frames_raise_the_slices_and_one_hitch_does_not() {
        let (mut pacing, size) = (Pacing::within(10.0, 1e6), UVec2::splat(1000));
        [900.0, 12.0, 12.0, 12.0, 12.0].into_iter().for_each(|ms| pacing.observe_ms(size, ms));
        assert_eq!(pacing.slices(size), 1);
        [900.0, 80.0, 80.0, 80.0].into_iter().for_each(|ms| pacing.observe_ms(size, ms));
        assert_eq!(pacing.slices(size), 8);
    }
}
