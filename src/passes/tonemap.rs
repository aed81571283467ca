//! Exposure and the tone curve.

use glam::{FloatExt, Mat4, UVec2};

use super::{bloom::Bloom, stage::Matte, white_balance::white_balance};
use crate::{
    cvar::{Settings, vars},
    frame::FrameView,
    graph::{Buffer, Graph, Kept, Texture, TextureDesc},
    scene::Illumination,
};

/// The format of a finished picture. Its values are sRGB-encoded.
pub const PICTURE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The name of the buffer that [`metering`] gives.
pub const METERING: &str = "exposure";
/// `exposure.lock` holds the exposure once it has metered this many frames.
pub const FRAMES_BEFORE_LOCK: u32 = 24;
/// The name of [`vars::EXPOSURE_STOPS`], which counts only if it is set.
pub const LOCKED_STOPS: &str = "exposure.stops";

/// The radiance of a mid grey model as a share of that of lit white. It faces a sun only in part, and a sky all round.
const GREY_UNDER_SUN: f32 = 0.135;
const GREY_UNDER_SKY: f32 = 0.35;
/// A scene whose sky gives this share of its light is in the open. Daylight gives more, and a mere fill far less.
const OPEN_AIR_SKY_SHARE: f32 = 0.12;

crate::gpu_struct! {
    struct ExposureParams {
        automatic: u32,
        gain: f32,
        frames: u32,
        open_air: f32,
        grey_card: f32,
        most_metered: u32,
        is_given: u32,
        given_stops: f32,
    }
}

crate::gpu_struct! {
    struct ToneParams {
        curve: u32,
        unlit_gain: f32,
        balance: Mat4,
    }
}

/// The buffer that [`exposure`] keeps from frame to frame.
pub fn metering(graph: &mut Graph) -> Kept<Buffer> {
    graph.kept_buffer(METERING, 16)
}

/// The exposure to hold in place of the metered one, if the settings give one.
pub fn held_stops(settings: &Settings) -> Option<f32> {
    (settings.get(vars::EXPOSURE_LOCK) && settings.chosen_value(LOCKED_STOPS).is_some())
        .then(|| settings.get(vars::EXPOSURE_STOPS))
}

/// Meters `color`. Returns a buffer for `passes/display.wgsl`, whose first number turns scene colour into exposed colour.
pub fn exposure(
    graph: &mut Graph,
    view: &FrameView,
    color: Texture,
    illumination: &Illumination,
    settings: &Settings,
) -> Buffer {
    let exposure = metering(graph);
    let open_air = (illumination.sky_share / OPEN_AIR_SKY_SHARE).min(1.0).powi(4);
    let grey = GREY_UNDER_SUN.lerp(GREY_UNDER_SKY, illumination.sky_share.powi(2));
    let held = held_stops(settings);
    let is_locked = settings.get(vars::EXPOSURE_LOCK);
    // `reference` adapts once for each sample, however many frames that takes.
    let waits = graph.is_midway() && exposure.valid && (is_locked || view.info.frame > 0);
    let params = ExposureParams {
        automatic: settings.get(vars::EXPOSURE_AUTO).into(),
        gain: settings.get(vars::EXPOSURE_BIAS).exp2(),
        frames: if exposure.valid { view.info.frame } else { 0 },
        open_air,
        grey_card: open_air * grey * illumination.white,
        most_metered: if waits {
            0
        } else if is_locked {
            FRAMES_BEFORE_LOCK
        } else {
            u32::MAX
        },
        is_given: held.is_some().into(),
        given_stops: held.unwrap_or(0.0),
    };
    graph
        .compute("passes/exposure")
        .label("exposure")
        .uniform("params", params)
        .with(|pass| view.bind(pass))
        .read("scene_color", color)
        .modify("metered", exposure.resource)
        .dispatch(UVec2::ONE);
    exposure.resource
}

/// Turns scene colour into a picture of `size` pixels, with bloom. `unlit_white` is pre-exposed. Over a transparent
/// background, the encoded values are premultiplied by alpha.
pub fn tonemap(
    graph: &mut Graph,
    color: Texture,
    matte: Option<Matte>,
    exposure: Buffer,
    unlit_white: f32,
    size: UVec2,
    settings: &Settings,
) -> Texture {
    let picture = graph.texture("picture", TextureDesc::new(size, PICTURE_FORMAT));
    let strength = settings.get(vars::BLOOM);
    let bloom = (strength > 0.0).then(|| Bloom::new(graph, color, strength));
    let balance = white_balance(settings);
    graph
        .compute("passes/tonemap")
        .label("tonemap")
        .feature("balanced", balance.is_some())
        .uniform(
            "tone",
            ToneParams {
                curve: settings.get(vars::TONE_CURVE) as u32,
                unlit_gain: settings.get(vars::EXPOSURE_BIAS).exp2() / unlit_white,
                balance: Mat4::from_mat3(balance.unwrap_or_default()),
            },
        )
        .read("exposure", exposure)
        .read("scene_color", color)
        .with(|pass| bloom.iter().fold(pass, |pass, bloom| bloom.bind(pass)))
        .with(|pass| matte.iter().fold(pass, |pass, matte| matte.bind(pass, 1.0)))
        .write("picture", picture)
        .dispatch(size);
    picture
}
