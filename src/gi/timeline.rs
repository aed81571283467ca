//! The rules by which a frame builds on a view's history, or starts anew.

use glam::{UVec2, Vec2};

use super::{HybridSettings, Mode, ReferenceSettings};
use crate::{
    cvar::GiMode,
    frame::{Eye, ViewInfo},
    graph::ViewMemory,
};

/// A frame that is about to be declared.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub eye: Eye,
    pub origin: UVec2,
    pub size: UVec2,
    pub mode: Option<Mode>,
    /// Whether all else that the caller's history depends on is as in the last frame.
    pub is_same_setup: bool,
    /// Whether the world and its light are.
    pub is_same_world: bool,
    /// The turn of a fresh start.
    pub first_turn: u32,
    /// The resources that outlast a fresh start.
    pub spared: &'static [&'static str],
}

/// A view's latest frame.
#[derive(Debug, Default)]
pub(crate) struct Timeline {
    last: Option<(ViewInfo, Option<Mode>)>,
    /// The frames since the camera, the world or its light last changed.
    pub calm_frames: u32,
}

/// What of a mode decides the form of its history.
fn form(mode: Option<Mode>) -> Option<(GiMode, [u32; 2])> {
    mode.map(|mode| match mode {
        Mode::Ambient(chain) | Mode::Screen(chain) | Mode::Hybrid(HybridSettings { chain, .. }) => {
            (mode.kind(), [chain.downscale, chain.least_rows])
        }
        _ => (mode.kind(), [0; 2]),
    })
}

/// What `reference` converges on, and by which random numbers.
fn subject(mode: Option<Mode>) -> Option<ReferenceSettings> {
    if let Some(Mode::Reference(settings)) = mode { Some(ReferenceSettings { slices: 1, ..settings }) } else { None }
}

impl Timeline {
    /// Makes the next frame a fresh start.
    pub fn cut(&mut self) {
        self.last = None;
    }

    /// The frames since the last fresh start. For `reference`, the samples that every pixel has.
    pub fn samples(&self, memory: &ViewMemory) -> u32 {
        self.last.map_or(0, |(last, _)| last.frame.wrapping_add(u32::from(!memory.sweep.is_midway())))
    }

    /// Moves on to a frame, and clears what it cannot build on. `jitter` gives the eye's for a turn.
    pub fn advance(&mut self, moment: Moment, memory: &mut ViewMemory, jitter: impl FnOnce(u32) -> Vec2) -> ViewInfo {
        let Moment { eye, origin, size, mode, .. } = moment;
        let fits = |&(last, last_mode): &(ViewInfo, _)| (last.size, form(last_mode)) == (size, form(mode));
        let last = self.last.filter(|last| moment.is_same_setup && fits(last));
        let is_calm =
            moment.is_same_world && last.is_some_and(|(last, _)| Eye { jitter: eye.jitter, ..last.eye } == eye);
        let converges = |last_mode| subject(mode).is_none() || (is_calm && subject(last_mode) == subject(mode));

        let mut info = ViewInfo { eye, previous: eye, origin, size, frame: 0, turn: moment.first_turn };
        let followed = last.filter(|&(_, last_mode)| converges(last_mode)).map(|(last, _)| last);
        // The frames of one sample count as one, so that the picture does not depend on how many there are.
        let step = u32::from(!memory.sweep.is_midway());
        match followed {
            Some(last) => (info.frame, info.turn) = (last.frame.wrapping_add(step), last.turn.wrapping_add(step)),
            // A restarted `reference` overwrites its means, so a moving camera allocates nothing.
            None if last.is_some() => memory.sweep.restart(),
            None => memory.clear_except(moment.spared),
        }
        self.calm_frames = if is_calm && followed.is_some() { self.calm_frames.saturating_add(step) } else { 0 };
        info.eye.jitter = jitter(info.turn);
        info.previous = followed.map_or(info.eye, |last| last.eye);
        self.last = Some((info, mode));
        info
    }
}
