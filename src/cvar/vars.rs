//! Every built-in console variable.

use std::{borrow::Cow, marker::PhantomData};

use glam::Vec3;

use super::{Cvar, CvarType, Declaration, Kind, Settings, choices::*};

macro_rules! cvars {
    ($(
        $(#[doc = $help:literal])+
        $handle:ident $name:literal: $type:ty $([$kind:ident $min:literal to $max:literal])? $(as $unit:literal)?
            = $default:expr;
    )*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($handle),* }

        $(
            $(#[doc = $help])+
            pub const $handle: Cvar<$type> = Cvar { index: Index::$handle as usize, value: PhantomData };
        )*

        pub(super) const DECLARATIONS: &[Declaration] = &[$(Declaration {
            name: Cow::Borrowed($name),
            kind: cvars!(@first $(Kind::$kind($min, $max),)? <$type>::KIND,),
            unit: cvars!(@first $($unit,)? "",),
            help: Cow::Borrowed(concat!($($help),+).trim_ascii()),
            default: |settings| {
                let default: fn(&Settings) -> $type = $default;
                default(settings).into_value()
            },
        }),*];
    };
    (@first $first:expr, $($rest:expr,)*) => { $first };
}

fn by_quality<T>(settings: &Settings, low: T, medium: T, high: T) -> T {
    match settings.get(GI_QUALITY) {
        Quality::Low => low,
        Quality::Medium => medium,
        Quality::High => high,
    }
}

/// The default for the published chain, for `screen` and `ambient`, or for `hybrid`.
fn by_chain<T>(settings: &Settings, baseline: T, screen: T, hybrid: T) -> T {
    match settings.get(GI_MODE) {
        GiMode::Naive | GiMode::Classic => baseline,
        GiMode::Hybrid => hybrid,
        _ => screen,
    }
}

fn is_naive(settings: &Settings) -> bool {
    settings.get(GI_MODE) == GiMode::Naive
}

cvars! {
    /// How indirect light is computed. `hybrid` and `reference` trace the scene's geometry; the others see only the
    /// screen.
    GI_MODE "gi.mode": GiMode = |_| GiMode::Hybrid;
    /// Trades time for error in `ambient`, `screen` and `hybrid`, by supplying the defaults of the variables below.
    GI_QUALITY "gi.quality": Quality = |_| Quality::Medium;

    /// How far a screen-space ray reaches. 0 is automatic: to the screen's edge in `screen`, a share of the view in
    /// `ambient` and `hybrid`, and 20 in `naive` and `classic`.
    MAX_RAY_LENGTH "ssgi.max_ray_length": f32 [Float 0.0 to 1e9] as "m" = |_| 0.0;
    /// Depth samples along a ray. Glossy rays in `screen` take half as many again.
    MAX_STEPS "ssgi.max_steps": u32 [Int 1 to 256] as "steps" = |s| by_chain(s, 40, by_quality(s, 6, 7, 12), 3);
    /// Diffuse screen-space rays per GI pixel and frame. `naive` and `classic` always cast one.
    RAYS "ssgi.rays": u32 [Int 1 to 16] as "rays" = |s| by_chain(s, 1, by_quality(s, 1, 1, 3), 1);
    /// The GI runs at the view's resolution divided by 2 to this power. Beyond 1, it does so only while 256 rows remain;
    /// or 64, if you set it or `gi.quality` is `low`. `naive` and `classic` always run at full resolution.
    DOWNSCALE "ssgi.downscale": u32 [Int 0 to 3] = |s| if s.get(GI_MODE).is_baseline() { 0 } else { by_quality(s, 3, 3, 1) };
    /// How deep a surface on the screen is taken to be, as a share of its distance from the ray's start. `naive` and
    /// `classic` use 2 m.
    THICKNESS "ssgi.thickness": f32 [Float 0.0 to 16.0] = |s| if s.get(GI_MODE) == GiMode::Screen { by_quality(s, 0.22, 0.22, 0.07) } else { 0.22 };
    /// Feeds last frame's indirect light back in, for further bounces in `screen` and `hybrid`.
    BOUNCES "ssgi.bounces": bool = |_| true;
    /// Radiance of what `screen` cannot see, as a share of the typical radiance at its border. 0 makes it black.
    UNSEEN "ssgi.unseen": f32 [Float 0.0 to 1.0] = |_| 0.98;
    /// Surfaces rougher than this cast no glossy ray, and take their specular light from the diffuse ones. `naive` and
    /// `classic` always cast one.
    MAX_ROUGHNESS "ssgi.max_roughness": f32 [Float 0.0 to 1.0] = |s| by_chain(s, 0.7, 0.7, 0.45);
    /// How `naive` and `classic` step along a ray: on the screen, or in space with a projection per step.
    MARCH "ssgi.march": March = |s| if is_naive(s) { March::World } else { March::Dda };
    /// The spatial filter: X then Y, one 11x11 kernel (`naive` and `classic` only), or none.
    DENOISE "ssgi.denoise": Denoise = |s| if is_naive(s) { Denoise::Square } else { Denoise::Separable };
    /// The least weight that a new frame of diffuse light gets. 1 turns accumulation off.
    DIFFUSE_ALPHA "ssgi.temporal.diffuse_alpha": f32 [Float 0.0001 to 1.0] = |s| by_chain(s, 0.0025, 0.03, 0.025);
    /// History gives way once it is this many standard deviations from the new light. 0 or less turns that off.
    CLAMP_GAMMA "ssgi.temporal.clamp_gamma": f32 [Float -1000.0 to 1000.0] = |s| by_chain(s, 99.0, 2.0, 2.0);

    /// The most diffuse world rays in a frame; where noise is low, half as many go. A larger view shares each ray among
    /// more pixels.
    WORLD_RAYS "hybrid.rays": u32 [Int 1024 to 1048576] as "rays" = |s| by_quality(s, 32_768, 131_072, 524_288);
    /// World rays in a frame that refresh the cache of further bounces.
    CACHE_RAYS "hybrid.cache_rays": u32 [Int 1024 to 262144] as "rays" = |s| by_quality(s, 8_192, 16_384, 65_536);
    /// Side of a cache cell, as a share of its distance from the camera.
    CACHE_CELL "hybrid.cache_cell": f32 [Float 0.02 to 1.0] = |_| 0.1;
    /// How far a world ray's light is shared where it is noisiest, as a share of the view's height. It stays within 4
    /// to 8 GI pixels.
    WORLD_RADIUS "hybrid.radius": f32 [Float 0.001 to 0.25] = |_| 0.035;
    /// Splits each sample per pixel of `reference` over at least this many frames. A slow GPU gets more by itself.
    REFERENCE_SLICES "reference.slices": u32 [Int 1 to 1024] as "frames" = |_| 1;
    /// Has `reference` trace direct light alone, which is what `off` should show.
    REFERENCE_DIRECT_ONLY "reference.direct_only": bool = |_| false;
    /// Chooses among independent sets of random numbers for `reference`.
    REFERENCE_SEED "reference.seed": u32 [Int 0 to 255] = |_| 0;

    /// The sky. `auto` takes the map if one is loaded, else lights the scene without drowning its own lights.
    /// `daylight` adds a sun unless the scene has one.
    SKY_MODE "sky.mode": SkyMode = |_| SkyMode::Auto;
    /// Radiance of the uniform sky.
    SKY_COLOR "sky.color": Vec3 as "cd/m²" = |_| Vec3::ONE;
    /// Multiplies the sky map.
    SKY_SCALE "sky.scale": f32 [Float 0.0 to 1e9] = |_| 1.0;
    /// Turns the sky map about +Y, from +Z towards +X, with its light and its sun.
    SKY_ROTATION "sky.rotation": f32 [Float -360.0 to 360.0] as "degrees" = |_| 0.0;
    /// Blurs the sky where the camera sees it, by a Gaussian of this deviation. Light and reflections stay sharp.
    SKY_BLUR "sky.blur": f32 [Float 0.0 to 30.0] as "degrees" = |_| 0.0;
    /// Compass direction of the added sun, from +Z towards +X.
    SUN_AZIMUTH "sun.azimuth": f32 [Float -360.0 to 360.0] as "degrees" = |_| 50.0;
    /// Height of the added sun above the horizon.
    SUN_ELEVATION "sun.elevation": f32 [Float 0.0 to 90.0] as "degrees" = |_| 65.0;
    /// Multiplies the scene's own punctual lights.
    LIGHT_SCALE "light.scale": f32 [Float 0.0 to 1e9] = |_| 1.0;
    /// Multiplies the scene's emission.
    EMISSIVE_SCALE "emissive.scale": f32 [Float 0.0 to 1e9] = |_| 1.0;
    /// Side of a sun's shadow cascade. A lamp's cube face has half of it, or less when there are many.
    SHADOW_SIZE "shadow.size": u32 [Int 128 to 4096] as "texels" = |_| 2048;

    /// A floor under the scene: a `solid` one, or a `catcher` that shows only the scene's shadows and reflection.
    FLOOR "stage.floor": FloorMode = |_| FloorMode::Off;
    /// The solid floor's base colour: linear, up to 1.
    FLOOR_COLOR "stage.floor_color": Vec3 = |_| Vec3::splat(0.5);
    /// How blurred the floor's reflections are.
    FLOOR_ROUGHNESS "stage.floor_roughness": f32 [Float 0.0 to 1.0] = |_| 0.5;
    /// The share of light that the floor reflects head on. 0 is matte, 0.04 paint, and 1 a mirror.
    FLOOR_REFLECTANCE "stage.floor_reflectance": f32 [Float 0.0 to 1.0] = |_| 0.04;
    /// The floor's radius, in radii of the scene. A catcher fades out over the outer half.
    FLOOR_RADIUS "stage.floor_radius": f32 [Float 0.5 to 1000.0] = |_| 100.0;
    /// The floor's height above the scene's lowest point.
    FLOOR_OFFSET "stage.floor_offset": f32 [Float -1e6 to 1e6] as "m" = |_| 0.0;
    /// What the camera sees behind the scene. The sky lights the scene all the same.
    BACKGROUND "stage.background": BackgroundMode = |_| BackgroundMode::Sky;
    /// The backdrop's colour: linear, up to 1. Exposure, white balance and the tone curve leave it as it is.
    BACKDROP_COLOR "stage.backdrop_color": Vec3 = |_| Vec3::ONE;
    /// Turns the scene once in this much of its time, under a sky that stays. 0 is off, and less turns it clockwise.
    TURNTABLE "stage.turntable": f32 [Float -86400.0 to 86400.0] as "s" = |_| 0.0;

    /// Anti-aliasing.
    AA_MODE "aa.mode": AaMode = |_| AaMode::Taa;
    /// Fits the exposure to the picture. Without it, 1 cd/m² is white at a bias of 0.
    EXPOSURE_AUTO "exposure.auto": bool = |_| true;
    /// Holds the automatic exposure where it is. A new view first meters for 24 frames, and a sequence at its start.
    EXPOSURE_LOCK "exposure.lock": bool = |_| false;
    /// If it is set, `exposure.lock` holds this exposure, and meters none. The viewer sets it as it locks.
    EXPOSURE_STOPS "exposure.stops": f32 [Float -60.0 to 60.0] as "stops" = |_| 0.0;
    /// Brightens the picture.
    EXPOSURE_BIAS "exposure.bias": f32 [Float -40.0 to 40.0] as "stops" = |_| 0.0;
    /// White balance: light of this colour temperature shows as neutral. Less makes the picture bluer.
    WHITE_TEMPERATURE "white.temperature": f32 [Float 2000.0 to 15000.0] as "K" = |_| 6504.0;
    /// How green the light that shows as neutral is. More makes the picture more magenta.
    WHITE_TINT "white.tint": f32 [Float -1.0 to 1.0] = |_| 0.0;
    /// The share of each pixel's light that spreads as glare. 0 turns bloom off.
    BLOOM "bloom.strength": f32 [Float 0.0 to 1.0] = |_| 0.03;
    /// The tone curve: Khronos PBR Neutral, AgX or ACES.
    TONE_CURVE "tone.curve": ToneCurve = |_| ToneCurve::Neutral;
    /// What to show: `final`, or a buffer such as `indirect`, `albedo`, `normal`, `depth`, `motion` or `gi.raw`.
    VIEW_SHOW "view.show": String = |_| "final".into();
    /// Renders at this share of the view's width and height, and scales up: over time, unless `aa.mode` is `off`.
    /// `reference` always traces every pixel.
    VIEW_SCALE "view.scale": f32 [Float 0.25 to 1.0] = |_| 1.0;
}
