//! The extensions that a renderer runs.

use std::sync::{Arc, Weak};

use crate::frame::{Extension, Frame};

/// Keeps an extension in the frame.
#[must_use = "dropping the handle removes the extension"]
pub struct ExtensionHandle {
    _extension: Arc<dyn Extension>,
}

#[derive(Default)]
pub(super) struct Extensions(Vec<Weak<dyn Extension>>);

impl Extensions {
    pub fn add(&mut self, extension: impl Extension + 'static) -> ExtensionHandle {
        let extension: Arc<dyn Extension> = Arc::new(extension);
        self.0.retain(|known| known.strong_count() > 0);
        self.0.push(Arc::downgrade(&extension));
        ExtensionHandle { _extension: extension }
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|known| known.strong_count() > 0).count()
    }

    /// Those that take part in this frame, in the order in which they run.
    pub fn active(&self, frame: &Frame) -> Vec<Arc<dyn Extension>> {
        let mut active: Vec<_> = self.0.iter().filter_map(Weak::upgrade).filter(|each| each.is_active(frame)).collect();
        active.sort_by_key(|extension| extension.priority());
        active
    }
}
