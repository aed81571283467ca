//! Loads a scene in the background.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use web_time::Instant;

use super::{
    Host, Source,
    opening::Occasion,
    system::{Job, let_window_draw},
    text,
};
use crate::{
    cvar::GiMode,
    edit::Edits,
    gpu::Gpu,
    scene::{Layout, Scene, SceneOptions, TextureDetail},
};

const STAGES: [&str; 3] = ["reading and decoding", "uploading", "building the BVH"];

/// What to load.
#[derive(Clone)]
pub struct Order {
    pub source: Source,
    pub animation: Option<String>,
    pub edits: Edits,
    /// The scene is readied for this mode's rays too, which its first frame would otherwise stop to do.
    pub mode: GiMode,
}

pub struct Loading {
    order: Order,
    occasion: Occasion,
    pub since: Instant,
    stage: Arc<AtomicUsize>,
    job: Job<Result<Scene, String>>,
}

impl Loading {
    pub fn start(host: Arc<dyn Host>, gpu: Gpu, order: Order, occasion: Occasion) -> Self {
        let stage = Arc::new(AtomicUsize::new(0));
        let (reached, Order { source, animation, edits, mode }) = (stage.clone(), order.clone());
        let job = Job::spawn(async move || {
            let reach = async |stage| {
                reached.store(stage, Ordering::Relaxed);
                let_window_draw().await;
            };
            reach(0).await;
            let (asset, options) = host.read(&source)?;
            let options = SceneOptions { animation, edits, ..options };
            reach(1).await;
            let mut layout = Layout::new(asset, &options).map_err(text)?;
            layout.begin_tracing(mode);
            let mut scene = Scene::upload(&gpu, layout, options.environment.as_ref()).map_err(text)?;
            if let Some(detail) = TextureDetail::of_mode(mode) {
                reach(2).await;
                // The view that needs the rays meets the same error, and says what it does instead.
                scene.prepare_tracing(detail).ok();
            }
            Ok(scene)
        });
        Self { order, occasion, since: Instant::now(), stage, job }
    }

    /// The file that the user is waiting for.
    pub fn title(&self) -> String {
        let sky = self.order.source.environment.as_deref().filter(|_| matches!(self.occasion, Occasion::Sky));
        sky.map_or_else(|| self.order.source.title(), crate::setup::title)
    }

    /// The present stage, and the share of the stages that it stands for.
    pub fn progress(&self) -> (&'static str, f32) {
        let stage = self.stage.load(Ordering::Relaxed);
        (STAGES[stage], (stage as f32 + 0.5) / STAGES.len() as f32)
    }

    pub fn is_finished(&mut self) -> bool {
        self.job.is_finished()
    }

    pub fn finish(self) -> (Result<Scene, String>, Order, Occasion) {
        let failure = format!("loading {} failed", self.title());
        (self.job.finish().unwrap_or(Err(failure)), self.order, self.occasion)
    }
}
