//! Flicker, and the frames that a picture takes to settle.

use serde::Serialize;

use super::{
    statistics::mean,
    yardstick::{Cells, Yardstick},
};

/// Flicker is the mean change over this many last frames.
const FLICKER_FRAMES: u32 = 8;
/// A picture has settled once its added light stays within this share of the last frame's. Its error would not tell:
/// a mode that adds little light has nearly the same error however noisy it is.
const SETTLED_WITHIN: f64 = 0.1;
/// Reading every frame back would take far longer than rendering, so each one read is this much later than the last.
const STOP_SPACING: f64 = 1.15;

/// How a mode behaves while nothing moves.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Steadiness {
    pub still_error: f64,
    /// The change in added light from one frame to the next, as a share of true indirect light. `None` for one frame.
    pub flicker: Option<f64>,
    /// `None` if the light was still changing in the second half of the frames.
    pub settle_frames: Option<u32>,
}

/// The numbers of the frames to read: ever fewer, and then each of the last.
pub(super) fn stops(frames: u32) -> Vec<u32> {
    let tail = frames.saturating_sub(FLICKER_FRAMES).max(1);
    let spaced =
        std::iter::successors(Some(1), |&frame| Some((frame + 1).max((f64::from(frame) * STOP_SPACING) as u32)));
    spaced.take_while(|&frame| frame < tail).chain(tail..=frames).collect()
}

pub(super) fn steadiness(yardstick: &Yardstick, stops: &[u32], added: &[Cells]) -> Steadiness {
    let last = &added[added.len() - 1];
    let last_pairs = added.windows(2).rev().take(FLICKER_FRAMES as usize);
    let changes: Vec<f64> = last_pairs.map(|pair| yardstick.amount(&pair[0].minus(&pair[1]))).collect();
    let limit = SETTLED_WITHIN * yardstick.amount(last);
    let near: Vec<bool> = added.iter().map(|cells| yardstick.amount(&cells.minus(last)) <= limit).collect();
    Steadiness {
        still_error: yardstick.error(last),
        flicker: (!changes.is_empty()).then(|| mean(&changes)),
        settle_frames: settle_frames(stops, &near),
    }
}

/// The stop from which all are near the last. Late frames are near it anyway, so those prove nothing.
fn settle_frames(stops: &[u32], near: &[bool]) -> Option<u32> {
    let (&first, _) = stops.iter().zip(near).rev().take_while(|&(_, &near)| near).last()?;
    (2 * first <= *stops.last()?).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_ascend_from_the_first_frame_and_end_on_consecutive_ones() {
        assert_eq!((stops(1), stops(3)), (vec![1], vec![1, 2, 3]));
        let many = stops(4000);
        assert!(many.len() < 100 && many.is_sorted_by(|a, b| a < b));
        assert!(many.starts_with(&[1, 2, 3]) && many.ends_with(&Vec::from_iter(3992..=4000)));
    }

    #[test]
    fn a_picture_settles_when_it_stays_near_the_last() {
        let stops = [1, 2, 4, 8, 16];
        assert_eq!(settle_frames(&stops, &[false, true, false, true, true]), Some(8));
        assert_eq!(settle_frames(&stops, &[true; 5]), Some(1));
        assert_eq!(settle_frames(&stops, &[false, false, false, false, true]), None);
    }
}
