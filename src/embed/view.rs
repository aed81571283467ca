//! What one of the host's views keeps from frame to frame.

use super::Rect;
use crate::{
    cvar::{GiMode, Settings, vars},
    frame::{Eye, ViewInfo},
    gpu::FrameTiming,
    graph::ViewMemory,
};

/// One view's settings, history and timings. Keep one per camera; dropping it frees its memory.
#[derive(Debug)]
pub struct GiView {
    /// The `gi.*` and `ssgi.*` variables. `gi.mode` starts as `screen`.
    pub settings: Settings,
    pub(super) memory: ViewMemory,
    /// The latest frame, with the mode and the downscale that its history is good for.
    last: Option<(ViewInfo, (GiMode, u32))>,
}

impl Default for GiView {
    fn default() -> Self {
        Self { settings: Settings::default().with_mode(GiMode::Screen), memory: ViewMemory::default(), last: None }
    }
}

impl GiView {
    /// Forgets the history, as after a camera cut. A new size or mode does that by itself.
    pub fn cut(&mut self) {
        self.last = None;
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

    pub(super) fn begin_frame(&mut self, eye: Eye, rect: Rect) -> ViewInfo {
        let shape = (self.settings.get(vars::GI_MODE), self.settings.get(vars::DOWNSCALE));
        let mut info =
            ViewInfo { eye, previous: eye, origin: rect.origin.into(), size: rect.size.into(), frame: 0, turn: 0 };
        match self.last.filter(|(last, last_shape)| (last.size, *last_shape) == (info.size, shape)) {
            Some((last, _)) => {
                let next = last.frame.wrapping_add(1);
                (info.previous, info.frame, info.turn) = (last.eye, next, next);
            }
            None => self.memory.clear(),
        }
        self.last = Some((info, shape));
        info
    }
}
