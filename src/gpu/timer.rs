//! Per-pass GPU timestamps, read back some frames later.

use std::{
    borrow::Cow,
    collections::VecDeque,
    sync::{Arc, OnceLock},
};

use super::version;

/// Timings that nobody takes are dropped, oldest first, beyond this many frames.
const MOST_WAITING: usize = 256;

/// When one pass ran, in milliseconds since its frame's first timestamp.
#[derive(Clone, Debug, PartialEq)]
pub struct PassTiming {
    pub name: Cow<'static, str>,
    /// The pass runs only because of GI.
    pub gi: bool,
    pub start_ms: f64,
    pub end_ms: f64,
}

impl PassTiming {
    /// The pass's duration.
    pub fn ms(&self) -> f64 {
        self.end_ms - self.start_ms
    }
}

/// The passes of one frame of one view, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameTiming {
    pub passes: Vec<PassTiming>,
}

impl FrameTiming {
    /// From the first timestamp to the last.
    pub fn frame_ms(&self) -> f64 {
        span(&self.passes)
    }

    /// The GI passes, with the gaps between consecutive ones.
    pub fn gi_ms(&self) -> f64 {
        self.passes.chunk_by(|a, b| a.gi == b.gi).filter(|run| run[0].gi).map(span).fold(0.0, |sum, ms| sum + ms)
    }

    /// `None` if the adapter wrote zero or reversed timestamps.
    fn from_ticks(mut passes: Vec<PassTiming>, ticks: &[[u64; 2]], tick_ms: f64) -> Option<Self> {
        let pairs = || ticks.iter();
        let first = pairs().map(|pair| pair[0]).min()?;
        if first == 0 || pairs().any(|pair| pair[1] < pair[0]) || pairs().all(|pair| pair[1] == first) {
            return None;
        }
        for (pass, pair) in passes.iter_mut().zip(ticks) {
            (pass.start_ms, pass.end_ms) = ((pair[0] - first) as f64 * tick_ms, (pair[1] - first) as f64 * tick_ms);
        }
        Some(Self { passes })
    }
}

fn span(passes: &[PassTiming]) -> f64 {
    let start = passes.iter().map(|pass| pass.start_ms).reduce(f64::min);
    start.map_or(0.0, |start| passes.iter().map(|pass| pass.end_ms).fold(start, f64::max) - start)
}

/// Where one frame's timestamps go.
#[derive(Debug)]
pub(crate) struct Slot {
    pub queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

#[derive(Debug)]
struct InFlight {
    slot: Slot,
    passes: Vec<PassTiming>,
    /// The queries at each pass's start and end.
    stamps: Vec<[u32; 2]>,
    tick_ms: f64,
    /// Set once mapping has ended, to whether it succeeded.
    mapped: Arc<OnceLock<bool>>,
}

#[derive(Debug, Default)]
pub(crate) struct Timer {
    /// A frame resolves its queries before the next begins, so all share one set. Metal allows a process only 32.
    queries: Option<(wgpu::QuerySet, u32)>,
    free: Vec<Slot>,
    in_flight: VecDeque<InFlight>,
    finished: VecDeque<FrameTiming>,
    /// The adapter has no timestamps, or its latest were unusable.
    pub broken: bool,
}

impl Timer {
    /// Queries for a frame of `passes` passes, if the device has any.
    pub fn begin(&mut self, device: &wgpu::Device, passes: usize) -> Option<Slot> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.broken = true;
            return None;
        }
        self.collect();
        let needed = 2 * passes as u32;
        if !(1..=wgpu::QUERY_SET_MAX_QUERIES).contains(&needed) {
            return None;
        }
        self.queries.take_if(|(_, count)| *count < needed);
        let label = Some("timestamps");
        let (queries, count) = &*self.queries.get_or_insert_with(|| {
            let (ty, count) = (wgpu::QueryType::Timestamp, needed.next_power_of_two().max(64));
            (device.create_query_set(&wgpu::QuerySetDescriptor { label, ty, count }), count)
        });
        self.free.pop().filter(|slot| slot.queries == *queries).or_else(|| {
            use wgpu::BufferUsages as Usage;
            let size = u64::from(count * wgpu::QUERY_SIZE);
            let buffer =
                |usage| device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false });
            Some(Slot {
                queries: queries.clone(),
                resolved: buffer(Usage::QUERY_RESOLVE | Usage::COPY_SRC),
                readable: buffer(Usage::MAP_READ | Usage::COPY_DST),
            })
        })
    }

    /// Sends the frame's timestamps on their way back.
    pub fn end(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        slot: Slot,
        passes: Vec<PassTiming>,
        stamps: Vec<[u32; 2]>,
    ) {
        encoder.resolve_query_set(&slot.queries, 0..stamps.last().map_or(0, |[_, end]| end + 1), &slot.resolved, 0);
        encoder.copy_buffer_to_buffer(&slot.resolved, 0, &slot.readable, 0, None);
        let mapped = Arc::new(OnceLock::new());
        let signal = mapped.clone();
        encoder.map_buffer_on_submit(&slot.readable, wgpu::MapMode::Read, .., move |result| {
            signal.get_or_init(|| result.is_ok());
        });
        let tick_ms = f64::from(queue.get_timestamp_period()) * 1e-6;
        self.in_flight.push_back(InFlight { slot, passes, stamps, tick_ms, mapped });
    }

    /// The frames that have come back since the last call, oldest first.
    pub fn take(&mut self) -> Vec<FrameTiming> {
        self.collect();
        self.finished.drain(..).collect()
    }

    fn collect(&mut self) {
        // A frame whose encoder was dropped never signals, and has let go of its half of the signal.
        let over = |frame: &mut InFlight| frame.mapped.get().is_some() || Arc::strong_count(&frame.mapped) == 1;
        while let Some(InFlight { slot, passes, stamps, tick_ms, mapped }) = self.in_flight.pop_front_if(over) {
            let bytes = mapped.get().filter(|&&mapped| mapped).and_then(|_| version::mapped(&slot.readable));
            let Some(ticks) = bytes.map(|bytes| bytemuck::pod_collect_to_vec::<_, u64>(&bytes)) else { continue };
            let pairs: Vec<_> = stamps.iter().map(|pair| pair.map(|query| ticks[query as usize])).collect();
            let timing = FrameTiming::from_ticks(passes, &pairs, tick_ms);
            slot.readable.unmap();
            self.free.push(slot);
            self.broken = timing.is_none();
            self.finished.extend(timing);
            if self.finished.len() > MOST_WAITING {
                self.finished.pop_front();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(gi: &[bool], ticks: &[u64]) -> Option<FrameTiming> {
        let passes = gi.iter().map(|&gi| PassTiming { name: "pass".into(), gi, start_ms: 0.0, end_ms: 0.0 });
        FrameTiming::from_ticks(passes.collect(), ticks.as_chunks().0, 1.0)
    }

    #[test]
    fn gi_time_counts_the_gaps_between_consecutive_gi_passes_only() {
        let timing = timed(&[true, false, true, true], &[10, 12, 13, 20, 21, 24, 26, 30]).unwrap();
        assert_eq!((timing.gi_ms(), timing.frame_ms()), (2.0 + 9.0, 20.0));
    }

    #[test]
    fn zero_reversed_and_frozen_timestamps_are_no_timing() {
        for ticks in [[0, 0, 0, 0], [5, 9, 0, 12], [5, 9, 12, 11], [7, 7, 7, 7]] {
            assert_eq!(timed(&[false, true], &ticks), None, "{ticks:?}");
        }
    }
}
