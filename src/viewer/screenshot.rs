//! Saves the picture without holding up the frame.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Host, Outcome};
use crate::{
    gpu::{Pixels, Readback},
    task::Task,
};

pub enum Screenshot {
    Asked(PathBuf),
    /// The pictures from left to right, and the divider as a share of the width.
    Reading(PathBuf, Vec<Readback>, f32),
    Writing(Task<Outcome>),
}

impl Screenshot {
    /// Records the copies, if that is still to do.
    pub fn capture(&mut self, read: impl FnOnce() -> Vec<Readback>, divider: f32) {
        if let Self::Asked(path) = self {
            *self = Self::Reading(std::mem::take(path), read(), divider);
        }
    }

    /// Starts writing once the pictures have arrived. Returns whether the file is done.
    pub fn poll(&mut self, host: &Arc<dyn Host>) -> bool {
        if let Self::Reading(path, readbacks, divider) = self
            && let Some(pictures) = readbacks.iter().map(Readback::pixels).collect::<Option<Vec<_>>>()
        {
            let (host, path, divider) = (host.clone(), std::mem::take(path), *divider);
            *self = Self::Writing(Task::spawn(move || write(&*host, &path, pictures, divider)));
        }
        matches!(self, Self::Writing(task) if task.is_done())
    }

    /// Waits for the file, if it is being written.
    pub fn finish(self) -> Outcome {
        let Self::Writing(task) = self else { return Err("the screenshot was not taken".into()) };
        task.wait()
    }
}

fn write(host: &dyn Host, path: &Path, pictures: Vec<Pixels>, divider: f32) -> Outcome {
    let picture = pictures.into_iter().reduce(|left, right| join(left, &right, divider));
    host.write_png(path, &picture.ok_or("there is no picture to save yet")?)?;
    Ok(format!("Wrote {}", path.display()))
}

fn join(mut left: Pixels, right: &Pixels, divider: f32) -> Pixels {
    let (row, split) = (4 * left.size.x as usize, 4 * (divider * left.size.x as f32).round() as usize);
    if left.size == right.size {
        for (left, right) in left.bytes.chunks_mut(row).zip(right.bytes.chunks(row)) {
            left[split..].copy_from_slice(&right[split..]);
        }
    }
    left
}
