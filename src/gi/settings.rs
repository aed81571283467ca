//! What each mode can be told. Defaults and ranges are those of the console variables that fill these in the renderer.

use crate::cvar::{Cvar, CvarType, Denoise, GiMode, March, Quality, Settings, vars};

/// Fewer rows of cells than this save no time, and blur a whole room.
const LEAST_ROWS: u32 = 64;
/// Fewer than this show in thin things and in mirrors, so only `gi.quality=low` goes below it by default.
const USUAL_ROWS: u32 = 256;

/// A way to find indirect light, with its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Ambient light with screen-space occlusion.
    Ambient(ScreenSettings),
    /// The published full-resolution chain.
    Classic(ClassicSettings),
    /// The tuned screen-space chain.
    Screen(ScreenSettings),
    /// The tuned chain, plus sparse rays through a world.
    Hybrid(HybridSettings),
    /// A progressive path tracer through a world. It starts anew whenever that or the camera changes.
    Reference(ReferenceSettings),
}

/// A setting that is out of range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the setting {field} must be {expected}")]
pub struct SettingError {
    pub field: &'static str,
    pub expected: String,
}

/// Where a field comes from.
trait Source<T> {
    fn read(self, variables: &Settings) -> T;
    fn check(self, value: T, field: &'static str) -> Result<(), SettingError>;
}

impl<T: CvarType> Source<T> for Cvar<T> {
    fn read(self, variables: &Settings) -> T {
        variables.get(self)
    }

    fn check(self, value: T, field: &'static str) -> Result<(), SettingError> {
        let kind = self.kind();
        if kind.allows(&value.into_value()) { Ok(()) } else { Err(SettingError { field, expected: kind.range() }) }
    }
}

struct LeastRows;

impl Source<u32> for LeastRows {
    fn read(self, variables: &Settings) -> u32 {
        let is_chosen = variables.chosen_value("ssgi.downscale").is_some();
        if is_chosen || variables.get(vars::GI_QUALITY) == Quality::Low { LEAST_ROWS } else { USUAL_ROWS }
    }

    fn check(self, value: u32, field: &'static str) -> Result<(), SettingError> {
        if value > 0 { Ok(()) } else { Err(SettingError { field, expected: "above 0".into() }) }
    }
}

struct OfChain;

impl Source<ScreenSettings> for OfChain {
    fn read(self, variables: &Settings) -> ScreenSettings {
        ScreenSettings::read(variables)
    }

    fn check(self, value: ScreenSettings, _: &'static str) -> Result<(), SettingError> {
        value.check()
    }
}

macro_rules! settings {
    ($(
        $(#[$doc:meta])* $name:ident for $mode:ident {
            $($(#[$help:meta])* $field:ident: $type:ty = $source:expr,)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $($(#[$help])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self::read(&preset(GiMode::$mode, Quality::Medium))
            }
        }

        impl $name {
            pub(crate) fn read(variables: &Settings) -> Self {
                Self { $($field: $source.read(variables),)* }
            }

            fn check(self) -> Result<(), SettingError> {
                $($source.check(self.$field, stringify!($field))?;)*
                Ok(())
            }
        }
    )*};
}

settings! {
    /// The tuned screen-space chain.
    ScreenSettings for Screen {
        /// How far a screen-space ray reaches, in metres. 0 is automatic.
        max_ray_length: f32 = vars::MAX_RAY_LENGTH,
        /// Depth samples along a ray: 1 to 256.
        max_steps: u32 = vars::MAX_STEPS,
        /// Diffuse screen-space rays per GI pixel and frame: 1 to 16.
        rays: u32 = vars::RAYS,
        /// The GI runs at the view's resolution divided by 2 to this power: 0 to 3.
        downscale: u32 = vars::DOWNSCALE,
        /// It divides by more than 2 only while this many rows remain.
        least_rows: u32 = LeastRows,
        /// How deep a surface on the screen is taken to be, as a share of its distance from the ray's start.
        thickness: f32 = vars::THICKNESS,
        /// Feeds last frame's indirect light back in, for further bounces.
        bounces: bool = vars::BOUNCES,
        /// Radiance of what is off the screen, as a share of the typical radiance at its border: 0 to 1.
        unseen: f32 = vars::UNSEEN,
        /// Surfaces of a greater perceptual roughness cast no glossy ray: 0 to 1.
        max_roughness: f32 = vars::MAX_ROUGHNESS,
        /// The spatial filter. The square one counts as separable.
        denoise: Denoise = vars::DENOISE,
        /// The least weight that a new frame of diffuse light gets. 1 turns accumulation off.
        diffuse_alpha: f32 = vars::DIFFUSE_ALPHA,
        /// History gives way once it is this many standard deviations from the new light. 0 turns that off.
        clamp_gamma: f32 = vars::CLAMP_GAMMA,
    }

    /// The published chain. It needs signed world-space normals with roughness in their alpha.
    ClassicSettings for Classic {
        /// How far a ray reaches, in metres. 0 is the published 20.
        max_ray_length: f32 = vars::MAX_RAY_LENGTH,
        /// Depth samples along a ray: 1 to 256.
        max_steps: u32 = vars::MAX_STEPS,
        march: March = vars::MARCH,
        denoise: Denoise = vars::DENOISE,
        /// The least weight that a new frame of diffuse light gets. 1 turns accumulation off.
        diffuse_alpha: f32 = vars::DIFFUSE_ALPHA,
        /// History gives way once it is this many standard deviations from the new light. 0 turns that off.
        clamp_gamma: f32 = vars::CLAMP_GAMMA,
    }

    /// The tuned chain with world rays.
    HybridSettings for Hybrid {
        /// For near light, filtering and accumulation. Its defaults are not those of `screen`.
        chain: ScreenSettings = OfChain,
        /// The most diffuse world rays in a frame: 1024 to 1,048,576.
        rays: u32 = vars::WORLD_RAYS,
        /// World rays in a frame that refresh the cache of further bounces: 1024 to 262,144.
        cache_rays: u32 = vars::CACHE_RAYS,
        /// Side of a cache cell, as a share of its distance from the camera: 0.02 to 1.
        cache_cell: f32 = vars::CACHE_CELL,
        /// How far a ray's light is shared where it is noisiest, as a share of the view's height: 0.001 to 0.25.
        radius: f32 = vars::WORLD_RADIUS,
    }

    /// The path tracer.
    ReferenceSettings for Reference {
        /// A sample per pixel takes at least this many frames, and more where a frame would take long.
        slices: u32 = vars::REFERENCE_SLICES,
        /// Traces direct light alone.
        direct_only: bool = vars::REFERENCE_DIRECT_ONLY,
        /// Chooses among independent sets of random numbers: 0 to 255.
        seed: u32 = vars::REFERENCE_SEED,
    }
}

fn preset(mode: GiMode, quality: Quality) -> Settings {
    let mut variables = Settings::default().with_mode(mode);
    variables.set(vars::GI_QUALITY, quality).expect("every quality is a value of its variable");
    variables
}

impl Mode {
    pub fn ambient(quality: Quality) -> Self {
        Self::Ambient(ScreenSettings::read(&preset(GiMode::Ambient, quality)))
    }

    pub fn screen(quality: Quality) -> Self {
        Self::Screen(ScreenSettings::read(&preset(GiMode::Screen, quality)))
    }

    pub fn hybrid(quality: Quality) -> Self {
        Self::Hybrid(HybridSettings::read(&preset(GiMode::Hybrid, quality)))
    }

    pub fn reference() -> Self {
        Self::Reference(ReferenceSettings::default())
    }

    /// What the renderer's variables ask for. `None` for `gi.mode=off`.
    pub fn from_variables(variables: &Settings) -> Option<Self> {
        Some(match variables.get(vars::GI_MODE) {
            GiMode::Off => return None,
            GiMode::Ambient => Self::Ambient(ScreenSettings::read(variables)),
            GiMode::Naive | GiMode::Classic => Self::Classic(ClassicSettings::read(variables)),
            GiMode::Screen => Self::Screen(ScreenSettings::read(variables)),
            GiMode::Hybrid => Self::Hybrid(HybridSettings::read(variables)),
            GiMode::Reference => Self::Reference(ReferenceSettings::read(variables)),
        })
    }

    /// The value of `gi.mode` that it stands for.
    pub(crate) fn kind(&self) -> GiMode {
        match self {
            Self::Ambient(_) => GiMode::Ambient,
            Self::Classic(ClassicSettings { march: March::World, denoise: Denoise::Square, .. }) => GiMode::Naive,
            Self::Classic(_) => GiMode::Classic,
            Self::Screen(_) => GiMode::Screen,
            Self::Hybrid(_) => GiMode::Hybrid,
            Self::Reference(_) => GiMode::Reference,
        }
    }

    pub(crate) fn check(&self) -> Result<(), SettingError> {
        match self {
            Self::Ambient(settings) | Self::Screen(settings) => settings.check(),
            Self::Classic(settings) => settings.check(),
            Self::Hybrid(settings) => settings.check(),
            Self::Reference(settings) => settings.check(),
        }
    }
}
