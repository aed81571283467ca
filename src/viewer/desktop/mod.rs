//! The viewer's edge on a desktop.

mod dialog;
mod display;
mod job;
mod watch;

pub use dialog::Dialog;
pub use display::Display;
pub use job::{Job, let_window_draw};
pub use watch::Watch;

/// The recent frames as a file for `puffin_viewer`.
pub fn puffin_file(frames: &puffin::FrameView) -> Result<Vec<u8>, String> {
    let mut bytes = b"PUF0".to_vec();
    // `FrameView::write` would lose the names of scopes whose first frame is no longer kept.
    let mut names = Some(frames.scope_collection());
    frames.recent_frames().try_for_each(|frame| frame.write_into(names.take(), &mut bytes)).map_err(super::text)?;
    Ok(bytes)
}
