//! Spaces out the redrawing of what static geometry casts, while a drag changes that in every frame.

const FRAMES_APART: u32 = 8;

#[derive(Debug, Default)]
pub(super) struct Pace {
    /// The frames until the next change may show.
    wait: u32,
    is_owed: bool,
}

impl Pace {
    /// Takes in a frame, and returns whether the changes so far should show in it. A lone change shows at once.
    pub fn is_due(&mut self, has_changed: bool, is_urgent: bool) -> bool {
        self.wait = if is_urgent { 0 } else { self.wait.saturating_sub(1) };
        self.is_owed |= has_changed;
        let is_due = self.wait == 0 && std::mem::take(&mut self.is_owed);
        if is_due && !is_urgent {
            self.wait = FRAMES_APART;
        }
        is_due
    }

    /// Whether it needs to see more frames.
    pub fn is_waiting(&self) -> bool {
        self.wait > 0
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_drag_shows_at_once_then_every_few_frames_and_where_it_ends() {
        let mut pace = super::Pace::default();
        let shown: Vec<_> = (0..40).filter(|&frame| pace.is_due(frame < 11, false)).collect();
        assert_eq!(shown, [0, 8, 16]);
        assert!(!pace.is_waiting());
    }
}
