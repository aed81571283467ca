//! Live error against the path tracer.

use glam::{UVec2, Vec4};
use wgpu::TextureFormat;

use super::{
    Side,
    pane::{Pane, Shot},
    variables::showing_final,
};
use crate::{
    cvar::{GiMode, Settings, vars},
    gpu::{Gpu, Pipelines, Readback},
    graph::{Executor, Graph, GraphError, TextureDesc, ViewMemory},
    passes::tonemap::PICTURE_FORMAT,
    renderer::Rendered,
    scene::Camera,
};

/// The relative error that the heat map shows at full strength.
pub const FULL_ERROR: f32 = 1.0;
/// The heat map's colours from no error to full, sRGB-encoded.
pub const RAMP: [[u8; 3]; 5] = [[0, 0, 8], [80, 20, 120], [190, 55, 85], [250, 145, 20], [255, 255, 190]];
/// The pixels across that one workgroup sums.
const TILE: u32 = crate::gpu::wgsl!("viewer/error", TILE) as u32;

crate::gpu_struct! {
    struct Params {
        ramp: [Vec4; 5],
        tested_scale: f32,
        truth_scale: f32,
        mean: f32,
        full_error: f32,
    }
}

/// The error of one side.
#[derive(Default)]
pub struct Measured {
    pub heat: Option<wgpu::Texture>,
    /// The summed absolute difference over the reference's sum.
    pub error: Option<f32>,
    /// The reference's mean, in cd/m².
    mean: f32,
    sums: Option<Readback>,
    memory: ViewMemory,
}

pub struct ErrorMap {
    /// At half the width and height that the view renders, where it settles four times as fast.
    pub reference: Pane,
    pub sides: [Measured; 2],
    executor: Executor,
}

impl ErrorMap {
    pub fn new(gpu: &Gpu, camera: Camera) -> Self {
        let executor = Executor::new(&gpu.device, &gpu.queue);
        Self { reference: Pane::new(gpu, camera), sides: Default::default(), executor }
    }

    pub fn pipelines(&mut self) -> &mut Pipelines {
        &mut self.executor.pipelines
    }

    /// Adds to the reference, unless the camera is moving.
    pub fn trace(&mut self, shot: &mut Shot, size: UVec2, settings: &Settings, running: bool) {
        self.reference.collect_timings();
        if std::mem::replace(&mut self.reference.view.camera, shot.camera) == shot.camera {
            let settings = showing_final(settings.with_mode(GiMode::Reference));
            let size = (size.as_vec2() * settings.get(vars::VIEW_SCALE) / 2.0).ceil().as_uvec2();
            self.reference.render(shot, size, settings, running);
        } else {
            self.reference.view.cut();
        }
    }

    pub fn measure(&mut self, shot: &mut Shot, side: Side, tested: &Rendered) -> Result<(), GraphError> {
        let measured = &mut self.sides[side as usize];
        let Some(truth) = self.reference.rendered.as_ref().filter(|_| self.reference.view.samples() > 0) else {
            (measured.heat, measured.error, measured.sums) = (None, None, None);
            return Ok(());
        };
        measured.take_sums();
        let mut graph = Graph::new(&mut measured.memory);
        declare(&mut graph, tested, truth, measured.mean);
        self.executor.execute(graph, shot.encoder)?;
        measured.memory.take_timings();
        measured.heat = measured.memory.export("heat").cloned();
        if measured.sums.is_none() {
            let device = &shot.renderer.gpu().device;
            measured.sums = measured.memory.export("sums").map(|sums| Readback::start(device, shot.encoder, sums));
        }
        Ok(())
    }
}

impl Measured {
    fn take_sums(&mut self) {
        if let Some(tiles) = self.sums.as_ref().and_then(|sums| sums.pixels()?.to_floats()) {
            let [difference, truth, pixels, _] = tiles.into_iter().sum::<Vec4>().to_array();
            (self.error, self.mean, self.sums) =
                ((truth > 0.0).then(|| difference / truth), truth / pixels.max(1.0), None);
        }
    }
}

fn declare(graph: &mut Graph, tested: &Rendered, truth: &Rendered, mean: f32) {
    let params = Params {
        ramp: RAMP.map(|[r, g, b]| Vec4::from_array([r, g, b, 255].map(f32::from)) / 255.0),
        tested_scale: tested.pre_exposure.recip(),
        truth_scale: truth.pre_exposure.recip(),
        mean,
        full_error: FULL_ERROR,
    };
    let (tested, truth) = (graph.import("tested", &tested.radiance), graph.import("truth", &truth.radiance));
    let tiles = truth.size().map(|side| side.div_ceil(TILE));
    let heat = graph.texture("heat", TextureDesc::new(truth.size(), PICTURE_FORMAT));
    let sums = graph.texture("sums", TextureDesc::new(tiles, TextureFormat::Rgba32Float));
    graph
        .compute("viewer/error")
        .uniform("params", params)
        .read("tested", tested)
        .read("truth", truth)
        .write("heat", heat)
        .write("tile_sums", sums)
        .dispatch(truth.size());
    graph.export("heat", heat);
    graph.export("sums", sums);
}
