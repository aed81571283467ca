//! CPU scopes and GPU passes in one puffin profile, and its exports.

use std::collections::HashMap;

use puffin::{
    GlobalProfiler, NanoSecond, Reader, ScopeCollection, ScopeDetails, ScopeId, Stream, StreamInfo, ThreadInfo,
};
use serde_json::{Value, json};

use super::{Side, text};
use crate::{gpu::FrameTiming, graph::Name};

const RECENT_FRAMES: usize = 300;
const SLOWEST_FRAMES: usize = 32;

pub struct Profiler {
    pub ui: puffin_egui::GlobalProfilerUi,
    scopes: HashMap<Name, ScopeId>,
    frame_start: NanoSecond,
    /// Where each side's lane has got to.
    lane_ends: [NanoSecond; 2],
}

impl Profiler {
    pub fn new() -> Self {
        puffin::set_scopes_on(true);
        let ui = puffin_egui::GlobalProfilerUi::default();
        let mut frames = ui.global_frame_view().lock();
        frames.set_max_recent(RECENT_FRAMES);
        frames.set_max_slow(SLOWEST_FRAMES);
        frames.set_pack_frames(false);
        drop(frames);
        Self { ui, scopes: HashMap::new(), frame_start: puffin::now_ns(), lane_ends: [0; 2] }
    }

    pub fn new_frame(&mut self) {
        GlobalProfiler::lock().new_frame();
        self.frame_start = puffin::now_ns();
    }

    /// The GPU's clock is not the CPU's, so a frame's passes start with the CPU frame in which they came back.
    pub fn add_gpu_frame(&mut self, side: Side, timing: &FrameTiming) {
        let start = self.frame_start.max(self.lane_ends[side as usize]);
        let at = |ms: f64| start + (ms * 1e6) as NanoSecond;
        let mut stream = Stream::default();
        let (whole, _) = stream.begin_scope(|| start, self.scope(&"GPU frame".into()), "");
        let mut end = start;
        for pass in &timing.passes {
            // Passes may overlap on the GPU, but scopes of one lane may not.
            let (scope, begun) = stream.begin_scope(|| at(pass.start_ms).max(end), self.scope(&pass.name), "");
            end = at(pass.end_ms).max(begun);
            stream.end_scope(scope, end);
        }
        stream.end_scope(whole, end);
        self.lane_ends[side as usize] = end;
        if let Ok(info) = StreamInfo::parse(stream) {
            let lane = ThreadInfo { start_time_ns: None, name: format!("GPU {}", side.name()) };
            GlobalProfiler::lock().report_user_scopes(lane, &info.as_stream_into_ref());
        }
    }

    fn scope(&mut self, name: &Name) -> ScopeId {
        let register =
            || GlobalProfiler::lock().register_user_scopes(&[ScopeDetails::from_scope_name(name.clone())])[0];
        *self.scopes.entry(name.clone()).or_insert_with(register)
    }

    /// The recent frames as a file for `puffin_viewer`.
    pub fn to_puffin(&self) -> Result<Vec<u8>, String> {
        super::system::puffin_file(&self.ui.global_frame_view().lock())
    }

    /// The recent frames in Chrome's Trace Event Format.
    pub fn to_chrome_trace(&self) -> Result<Vec<u8>, String> {
        let frames = self.ui.global_frame_view().lock();
        let first = frames.recent_frames().next().map_or(0, |frame| frame.range_ns().0);
        let mut trace = Trace { names: frames.scope_collection(), first, lanes: Vec::new(), events: Vec::new() };
        for frame in frames.recent_frames() {
            for (thread, info) in &frame.unpacked().map_err(text)?.thread_streams {
                let lane = trace.lane(thread);
                trace.add(lane, &info.stream, 0).map_err(|error| format!("the profile is damaged: {error:?}"))?;
            }
        }
        serde_json::to_vec(&json!({ "traceEvents": trace.events })).map_err(text)
    }
}

struct Trace<'a> {
    names: &'a ScopeCollection,
    first: NanoSecond,
    lanes: Vec<ThreadInfo>,
    events: Vec<Value>,
}

impl Trace<'_> {
    fn lane(&mut self, thread: &ThreadInfo) -> usize {
        self.lanes.iter().position(|known| known == thread).map_or_else(
            || {
                self.lanes.push(thread.clone());
                let (tid, args) = (self.lanes.len(), json!({ "name": thread.name }));
                self.events.push(json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": args }));
                tid
            },
            |index| index + 1,
        )
    }

    fn add(&mut self, lane: usize, stream: &Stream, offset: u64) -> puffin::Result<()> {
        for scope in Reader::with_offset(stream, offset)? {
            let scope = scope?;
            let name = self.names.fetch_by_id(&scope.id).map_or("", |details| details.name());
            let [ts, dur] = [scope.record.start_ns - self.first, scope.record.duration_ns].map(|ns| ns as f64 / 1e3);
            self.events.push(json!({ "ph": "X", "name": name, "pid": 1, "tid": lane, "ts": ts, "dur": dur }));
            self.add(lane, stream, scope.child_begin_position)?;
        }
        Ok(())
    }
}
