//! Loads a scene in the background.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread::JoinHandle,
    time::Instant,
};

use super::{Host, Source, text};
use crate::{
    cvar::GiMode,
    gpu::Gpu,
    scene::{Layout, Scene, TextureDetail},
};

const STAGES: [&str; 3] = ["reading and decoding", "uploading", "building the BVH"];

pub struct Loading {
    pub source: Source,
    pub since: Instant,
    stage: Arc<AtomicUsize>,
    thread: JoinHandle<Result<Scene, String>>,
}

impl Loading {
    /// It readies the scene for the rays of `mode` too, which its first frame would otherwise stop to do.
    pub fn start(host: Arc<dyn Host>, gpu: Gpu, source: Source, mode: GiMode) -> Self {
        let stage = Arc::new(AtomicUsize::new(0));
        let (reached, wanted) = (stage.clone(), source.clone());
        let thread = std::thread::spawn(move || {
            let (asset, options) = host.read(&wanted)?;
            reached.store(1, Ordering::Relaxed);
            let mut layout = Layout::new(asset, &options).map_err(text)?;
            layout.begin_tracing(mode);
            let mut scene = Scene::upload(&gpu, layout, options.environment.as_ref()).map_err(text)?;
            if let Some(detail) = TextureDetail::of_mode(mode) {
                reached.store(2, Ordering::Relaxed);
                // The view that needs the rays meets the same error, and says what it does instead.
                scene.prepare_tracing(detail).ok();
            }
            Ok(scene)
        });
        Self { source, since: Instant::now(), stage, thread }
    }

    /// The present stage, and the share of the stages that it stands for.
    pub fn progress(&self) -> (&'static str, f32) {
        let stage = self.stage.load(Ordering::Relaxed);
        (STAGES[stage], (stage as f32 + 0.5) / STAGES.len() as f32)
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<(Scene, Source), String> {
        let loaded = self.thread.join().map_err(|_| format!("loading {} failed", self.source.title()))?;
        Ok((loaded?, self.source))
    }
}
