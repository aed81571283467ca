//! Per-pass GPU timestamps, read back some frames later.

use std::{
    borrow::Cow,
    collections::VecDeque,
    sync::{Arc, OnceLock},
};

use super::{
    queries::{Lease, Queries},
    version,
};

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

/// The passes of one frame of one view, in order. A pass whose timestamps were unusable is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameTiming {
    pub passes: Vec<PassTiming>,
    /// The share of a sample per pixel that the frame traced, if it is a frame of `reference`.
    pub share: Option<f64>,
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

    /// The times of a whole sample per pixel, made of frames like this one.
    pub fn per_sample(mut self) -> Self {
        let share = self.share.take().unwrap_or(1.0);
        for pass in &mut self.passes {
            (pass.start_ms, pass.end_ms) = (pass.start_ms / share, pass.end_ms / share);
        }
        self
    }

    /// Fills in the times. `None` if no pass has usable timestamps, or the clock stood still.
    fn with_ticks(self, ticks: &[[u64; 2]], tick_ms: f64) -> Option<Self> {
        // Metal gives zero or all ones for a sample that failed.
        let is_written = |&[start, end]: &[u64; 2]| 0 < start && start <= end && end < u64::MAX;
        // A query that this frame did not write may still hold an earlier frame's time.
        let [began, _] = *ticks.iter().find(|pair| is_written(pair))?;
        let is_usable = |pair: &&[u64; 2]| is_written(pair) && pair[1] >= began;
        let first = ticks.iter().filter(is_usable).map(|pair| pair[0]).min()?;
        let ms = |tick: u64| (tick - first) as f64 * tick_ms;
        let usable = self.passes.into_iter().zip(ticks).filter(|(_, pair)| is_usable(pair));
        let passes = usable.map(|(pass, &[start, end])| PassTiming { start_ms: ms(start), end_ms: ms(end), ..pass });
        Some(Self { passes: passes.collect(), share: self.share }).filter(|timing| timing.frame_ms() > 0.0)
    }
}

fn span(passes: &[PassTiming]) -> f64 {
    let start = passes.iter().map(|pass| pass.start_ms).reduce(f64::min);
    start.map_or(0.0, |start| passes.iter().map(|pass| pass.end_ms).fold(start, f64::max) - start)
}

/// A value that another party sets later, or never if it lets go of its half first.
#[derive(Debug)]
pub(crate) struct Promise<T>(Arc<OnceLock<T>>);

impl<T> Promise<T> {
    /// The promise, and the half that keeps it.
    pub fn new() -> (Self, Arc<OnceLock<T>>) {
        let value = Arc::default();
        (Self(Arc::clone(&value)), value)
    }

    pub fn is_settled(&self) -> bool {
        self.get().is_some() || Arc::strong_count(&self.0) == 1
    }

    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }
}

/// A frame whose passes write timestamps.
#[derive(Debug)]
pub(crate) struct Stamped {
    /// Without its times.
    pub timing: FrameTiming,
    /// The queries at each pass's start and end, counted from the first that was leased.
    pub stamps: Vec<[u32; 2]>,
    /// Gets a copy of the result.
    pub listener: Option<Arc<OnceLock<FrameTiming>>>,
}

/// Where one frame's timestamps go.
#[derive(Debug)]
struct Buffers {
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
}

/// A frame whose queries are resolved once the GPU has finished it.
#[derive(Debug)]
struct Unresolved {
    frame: Stamped,
    lease: Lease,
    done: Promise<()>,
    gpu: (wgpu::Device, wgpu::Queue),
}

#[derive(Debug)]
struct InFlight {
    frame: Stamped,
    buffers: Buffers,
    tick_ms: f64,
    /// Whether mapping succeeded.
    mapped: Promise<bool>,
}

#[derive(Debug)]
pub(crate) struct Timer {
    /// Keeps the executor's set alive between frames.
    set: Option<Arc<wgpu::QuerySet>>,
    /// Apple's GPUs resolve a query to zero if that was asked for before its pass had finished, even in a later
    /// command buffer (wgpu#9414).
    resolves_late: bool,
    is_on: bool,
    free: Vec<Buffers>,
    unresolved: VecDeque<Unresolved>,
    in_flight: VecDeque<InFlight>,
    finished: VecDeque<FrameTiming>,
    /// It is off, the adapter has no timestamps, or its latest were unusable.
    pub broken: bool,
}

impl Default for Timer {
    fn default() -> Self {
        Self::new(true)
    }
}

impl Timer {
    fn new(is_on: bool) -> Self {
        Self {
            set: None,
            resolves_late: cfg!(target_vendor = "apple"),
            is_on,
            free: Vec::new(),
            unresolved: VecDeque::new(),
            in_flight: VecDeque::new(),
            finished: VecDeque::new(),
            broken: !is_on,
        }
    }

    /// A change drops all that it holds.
    pub fn switch(&mut self, on: bool) {
        if on != self.is_on {
            *self = Self::new(on);
        }
    }

    /// Queries for a frame of `passes` passes, if it can be timed.
    pub fn begin(&mut self, device: &wgpu::Device, queries: &mut Queries, passes: usize) -> Option<Lease> {
        if !self.is_on || !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.broken = true;
            return None;
        }
        self.collect();
        let lease = queries.lease(device, u32::try_from(2 * passes).ok().filter(|&count| count > 0)?)?;
        self.set = Some(lease.set.clone());
        Some(lease)
    }

    /// Sends the frame's timestamps on their way back.
    pub fn end(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        lease: Lease,
        frame: Stamped,
    ) {
        if self.resolves_late {
            let (done, signal) = Promise::new();
            encoder.on_submitted_work_done(move || _ = signal.set(()));
            self.unresolved.push_back(Unresolved { frame, lease, done, gpu: (device.clone(), queue.clone()) });
        } else {
            self.resolve(device, queue, encoder, &lease, frame);
        }
    }

    /// The frames that have come back since the last call, oldest first.
    pub fn take(&mut self) -> Vec<FrameTiming> {
        self.collect();
        self.finished.drain(..).collect()
    }

    fn resolve(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        Lease { set, range }: &Lease,
        frame: Stamped,
    ) {
        let written = frame.stamps.last().map_or(0, |[_, end]| end + 1);
        let size = u64::from(written.next_power_of_two().max(64) * wgpu::QUERY_SIZE);
        let buffers = self.free.pop().filter(|free| free.readable.size() >= size).unwrap_or_else(|| {
            use wgpu::BufferUsages as Usage;
            let label = Some("timestamps");
            let buffer =
                |usage| device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false });
            Buffers {
                resolved: buffer(Usage::QUERY_RESOLVE | Usage::COPY_SRC),
                readable: buffer(Usage::MAP_READ | Usage::COPY_DST),
            }
        });
        encoder.resolve_query_set(set, range.start..range.start + written, &buffers.resolved, 0);
        encoder.copy_buffer_to_buffer(&buffers.resolved, 0, &buffers.readable, 0, None);
        let (mapped, signal) = Promise::new();
        let on_mapped = move |result: Result<(), _>| _ = signal.set(result.is_ok());
        encoder.map_buffer_on_submit(&buffers.readable, wgpu::MapMode::Read, .., on_mapped);
        let tick_ms = f64::from(queue.get_timestamp_period()) * 1e-6;
        self.in_flight.push_back(InFlight { frame, buffers, tick_ms, mapped });
    }

    /// A frame whose encoder was dropped settles its promise with nothing.
    fn collect(&mut self) {
        while let Some(Unresolved { frame, lease, done, gpu: (device, queue) }) =
            self.unresolved.pop_front_if(|frame| frame.done.is_settled())
        {
            if done.get().is_some() {
                let mut encoder = device.create_command_encoder(&Default::default());
                self.resolve(&device, &queue, &mut encoder, &lease, frame);
                queue.submit([encoder.finish()]);
                // The next frame to write these queries must not begin before they are read.
                queue.on_submitted_work_done(move || drop(lease.range));
            }
        }
        while let Some(InFlight { frame, buffers, tick_ms, mapped }) =
            self.in_flight.pop_front_if(|frame| frame.mapped.is_settled())
        {
            let bytes = mapped.get().filter(|&&mapped| mapped).and_then(|_| version::mapped(&buffers.readable));
            let Some(ticks) = bytes.map(|bytes| bytemuck::pod_collect_to_vec::<_, u64>(&bytes)) else { continue };
            let pairs: Vec<_> = frame.stamps.iter().map(|pair| pair.map(|query| ticks[query as usize])).collect();
            let timing = frame.timing.with_ticks(&pairs, tick_ms);
            buffers.readable.unmap();
            self.free.push(buffers);
            self.broken = timing.is_none();
            if let (Some(listener), Some(timing)) = (frame.listener, &timing) {
                listener.get_or_init(|| timing.clone());
            }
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
    use crate::gpu::Gpu;

    fn untimed(gi: &[bool]) -> FrameTiming {
        let pass =
            |(index, &gi): (usize, _)| PassTiming { name: index.to_string().into(), gi, start_ms: 0.0, end_ms: 0.0 };
        FrameTiming { passes: gi.iter().enumerate().map(pass).collect(), share: None }
    }

    fn timed(gi: &[bool], ticks: &[u64]) -> Option<FrameTiming> {
        untimed(gi).with_ticks(ticks.as_chunks().0, 1.0)
    }

    #[test]
    fn gi_time_counts_the_gaps_between_consecutive_gi_passes_only() {
        let timing = timed(&[true, false, true, true], &[10, 12, 13, 20, 21, 24, 26, 30]).unwrap();
        assert_eq!((timing.gi_ms(), timing.frame_ms()), (2.0 + 9.0, 20.0));
    }

    #[test]
    fn zero_reversed_and_frozen_timestamps_are_no_timing() {
        for ticks in [[0, 0, 0, 0], [9, 5, 12, 11], [7, 7, 7, 7]] {
            assert_eq!(timed(&[false, true], &ticks), None, "{ticks:?}");
        }
    }

    #[test]
    fn one_bad_pair_costs_only_its_own_pass() {
        for [start, end] in [[0, 0], [0, 56], [55, 0], [56, 55], [55, u64::MAX], [u64::MAX; 2], [20, 25]] {
            let timing = timed(&[false; 3], &[50, 54, start, end, 57, 60]).unwrap();
            let passes: Vec<_> = timing.passes.iter().map(|pass| (&*pass.name, pass.ms())).collect();
            assert_eq!((passes, timing.frame_ms()), (vec![("0", 4.0), ("2", 3.0)], 10.0), "{start} to {end}");
        }
        assert_eq!(timed(&[false; 2], &[0, 0, 57, 60]).unwrap().frame_ms(), 3.0);
    }

    /// Records a frame of one pass, unless the timer gives it no queries.
    fn record(gpu: &Gpu, queries: &mut Queries, timer: &mut Timer) -> Option<wgpu::CommandEncoder> {
        let lease = timer.begin(&gpu.device, queries, 1)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let source = wgpu::ShaderSource::Wgsl("@compute @workgroup_size(1) fn main() {}".into());
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
            query_set: &lease.set,
            beginning_of_pass_write_index: Some(lease.range.start),
            end_of_pass_write_index: Some(lease.range.start + 1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&pipeline);
        pass.dispatch_workgroups(64, 1, 1);
        drop(pass);
        let frame = Stamped { timing: untimed(&[false]), stamps: vec![[0, 1]], listener: None };
        timer.end(&gpu.device, &gpu.queue, &mut encoder, lease, frame);
        Some(encoder)
    }

    #[test]
    fn forty_views_share_one_set_and_resolve_late_only_what_has_finished() {
        let (gpu, mut queries) = (Gpu::new(&Default::default()).unwrap(), Queries::default());
        let mut timers: Vec<_> = (0..40).map(|_| Timer { resolves_late: true, ..Timer::default() }).collect();
        let mut encoders: Vec<_> = timers.iter_mut().map(|timer| record(&gpu, &mut queries, timer).unwrap()).collect();
        assert!(timers.iter().all(|timer| timer.set == timers[0].set));
        gpu.wait(None).unwrap();
        assert!(timers.iter_mut().all(|timer| timer.take().is_empty() && timer.in_flight.is_empty()));

        encoders.pop();
        gpu.queue.submit(encoders.into_iter().map(wgpu::CommandEncoder::finish));
        let mut arrived = [0; 40];
        for _ in 0..2 {
            gpu.wait(None).unwrap();
            timers.iter_mut().zip(&mut arrived).for_each(|(timer, count)| *count += timer.take().len());
        }
        assert_eq!((&arrived[..39], arrived[39]), (&[1; 39][..], 0));
        assert!(queries.lease(&gpu.device, wgpu::QUERY_SET_MAX_QUERIES).is_some(), "some queries are still leased");
    }

    #[test]
    fn a_timer_that_is_off_holds_no_query_set() {
        let (gpu, mut queries) = (Gpu::new(&Default::default()).unwrap(), Queries::default());
        let mut timer = Timer::default();
        record(&gpu, &mut queries, &mut timer).unwrap();
        let set = Arc::downgrade(timer.set.as_ref().unwrap());
        timer.switch(false);
        assert!(record(&gpu, &mut queries, &mut timer).is_none() && set.strong_count() == 0);
        timer.switch(true);
        assert!(record(&gpu, &mut queries, &mut timer).is_some());
    }
}
