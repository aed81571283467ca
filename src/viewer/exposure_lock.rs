//! Writes a locked exposure into the variables, so that what is saved or copied gives the same picture.

use super::{exposure::SharedExposure, pane::Shot};
use crate::{
    cvar::{Settings, vars},
    passes::tonemap::{FRAMES_BEFORE_LOCK, LOCKED_STOPS, held_stops},
    renderer::View,
};

#[derive(Default)]
pub struct ExposureLock {
    /// While the exposure is on its way from the GPU.
    reader: Option<SharedExposure>,
    was_locked: bool,
}

impl ExposureLock {
    /// Call it after the view's frame is recorded. Unlocking forgets the stops.
    pub fn update(&mut self, shot: &mut Shot, view: &View, settings: &mut Settings) {
        let is_locked = settings.get(vars::EXPOSURE_LOCK);
        if std::mem::replace(&mut self.was_locked, is_locked) && !is_locked {
            settings.reset(LOCKED_STOPS).expect("the variable is built in");
        }
        if !is_locked || held_stops(settings).is_some() {
            self.reader = None;
            return;
        }
        match &mut self.reader {
            // What the view exports now may be from before the lock.
            None => self.reader = Some(SharedExposure::new(shot.renderer)),
            Some(reader) => {
                reader.update(&shot.renderer.gpu().device, shot.encoder, view);
                if let Some(stops) = reader.stops.filter(|_| reader.frames >= FRAMES_BEFORE_LOCK) {
                    // An exposure beyond the variable's range stays locked on the GPU alone.
                    settings.set(vars::EXPOSURE_STOPS, stops).ok();
                }
            }
        }
    }
}
