//! A floor that only catches shadows and reflections. It casts its own rays, and so is the same in every GI mode.

use wgpu::TextureFormat;

use crate::{
    frame::{COLOR_FORMAT, FrameView},
    gi::reference::bind_paths,
    graph::{Graph, Look, Texture, TextureDesc},
    scene::{Floor, Lighting, Tracer},
};

/// The weight of a new frame while something moves.
const MOVING_WEIGHT: f32 = 0.25;
/// The deviation in pixels of the filter for one frame's rays, and the most that its taps can serve. It narrows as the
/// noise falls.
const FIRST_DEVIATION: f32 = 6.0;
const MOST_DEVIATION: f32 = 1.5;

crate::gpu_struct! {
    struct CatcherParams {
        weight: f32,
        is_still: u32,
        spread: f32,
        reflects: u32,
    }
}

crate::gpu_struct! {
    struct FilterParams {
        deviation: f32,
    }
}

/// How a frame's samples join those before.
#[derive(Clone, Copy, Debug)]
pub struct Calm {
    /// The frames since the camera, the scene or its light last changed.
    pub frames: u32,
    /// Whether samples go all over their pixel, because no TAA follows.
    pub is_progressive: bool,
}

/// Returns the light that the floor reflects at each pixel, and in alpha the share of the background that it hides.
pub fn catcher(
    graph: &mut Graph,
    floor: Floor,
    view: &FrameView,
    tracer: &Tracer,
    lighting: &Lighting,
    calm: Calm,
) -> Texture {
    let (size, frame) = (view.info.size, view.info.frame);
    let [shadows, reflections] = ["stage/shadows", "stage/reflections"]
        .map(|name| graph.history(name, TextureDesc::new(size, TextureFormat::Rgba32Float)));
    // After a change, each frame counts by its number. What came before then fades with the square of the time.
    let forgetting = if calm.frames < frame { (2.0 / (calm.frames as f32 + 2.0)).min(MOVING_WEIGHT) } else { 0.0 };
    let weight = if shadows.valid { forgetting.max(1.0 / (frame as f32 + 1.0)) } else { 1.0 };
    let (spread, reflects) = (f32::from(calm.is_progressive), (floor.reflectance > 0.0).into());
    // Of the frames that share a sample of `reference`, only the first catches light.
    let params = match graph.is_midway() {
        true => CatcherParams { weight: 0.0, is_still: 1, spread, reflects },
        false => CatcherParams { weight, is_still: (calm.frames > 0).into(), spread, reflects },
    };
    graph
        .compute("passes/stage/catch")
        .label("stage/catch")
        .uniform("catcher", params)
        .uniform("stage_floor", floor)
        .with(|pass| bind_paths(view.bind(lighting.bind(tracer.bind(pass))), view.info.turn))
        .read("past_shadows", shadows.previous)
        .read("past_reflections", reflections.previous)
        .write("new_shadows", shadows.current)
        .write("new_reflections", reflections.current)
        .dispatch(size);

    let caught = graph.texture("stage/caught", TextureDesc::new(size, COLOR_FORMAT));
    graph
        .compute("passes/stage/filter_caught")
        .label("stage/filter")
        .uniform("params", FilterParams { deviation: (FIRST_DEVIATION * weight.sqrt()).min(MOST_DEVIATION) })
        .read("shadows", shadows.current)
        .read("reflections", reflections.current)
        .write("filtered", caught)
        .dispatch(size);
    graph.expose("stage.shadow", caught, Look::Alpha);
    graph.expose("stage.reflection", caught, Look::Radiance);
    caught
}
