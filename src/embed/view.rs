//! What one of the host's views keeps from frame to frame.

use glam::Vec2;

use super::{HostFrame, Mode, Output, Quality, SPECULAR};
use crate::{
    frame::{Eye, ViewInfo},
    gi::{Moment, Timeline},
    gpu::FrameTiming,
    graph::ViewMemory,
};

/// One view's settings, history and timings. Keep one per camera; dropping it frees its memory.
#[derive(Debug)]
pub struct GiView {
    pub mode: Mode,
    /// Times each pass, where the device can. Without it no timestamp query is made.
    pub timing: bool,
    pub(super) memory: ViewMemory,
    timeline: Timeline,
    /// The latest frame's revision of the world, and its output.
    seen: Option<(u64, Output)>,
}

/// A timed view in `screen`.
impl Default for GiView {
    fn default() -> Self {
        Self::new(Mode::screen(Quality::Medium))
    }
}

impl GiView {
    /// A timed view.
    pub fn new(mode: Mode) -> Self {
        Self { mode, timing: true, memory: ViewMemory::default(), timeline: Timeline::default(), seen: None }
    }

    /// Forgets the history, as after a camera cut. A new size or mode does that by itself.
    pub fn cut(&mut self) {
        self.timeline.cut();
    }

    /// The specular light of the latest frame, if that asked for [`Output::Apart`].
    pub fn specular(&self) -> Option<&wgpu::Texture> {
        self.memory.export(SPECULAR)
    }

    /// The frames since the last fresh start. For `reference`, the samples that every pixel has.
    pub fn samples(&self) -> u32 {
        self.timeline.samples(&self.memory)
    }

    /// The per-pass timings of the frames that the GPU has finished since the last call, oldest first, up to the
    /// latest 256. There are none on a device without [`timing_features`](super::Requirements::timing_features).
    pub fn take_timings(&mut self) -> Vec<FrameTiming> {
        self.memory.take_timings()
    }

    /// The GPU memory that the latest frame held.
    pub fn bytes(&self) -> u64 {
        self.memory.gi_bytes()
    }

    pub(super) fn begin_frame(&mut self, eye: Eye, frame: &HostFrame, revision: u64) -> ViewInfo {
        self.memory.set_timing(self.timing);
        let (rect, seen) = (frame.view_rect(), Some((revision, frame.output)));
        let moment = Moment {
            eye,
            origin: rect.origin.into(),
            size: rect.size.into(),
            mode: Some(self.mode),
            is_same_setup: true,
            is_same_world: std::mem::replace(&mut self.seen, seen) == seen,
            first_turn: 0,
            spared: &[],
        };
        // Paths start all over their pixel.
        let jitter = if matches!(self.mode, Mode::Reference(_)) { Vec2::ZERO } else { eye.jitter };
        self.timeline.advance(moment, &mut self.memory, |_| jitter)
    }
}
