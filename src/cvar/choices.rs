//! The enumerations that variables choose from.

use super::{CvarType, Kind, Value};

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[doc = $summary:literal])? $variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[doc = $summary])? $variant,)*
        }

        #[doc(hidden)]
        impl $name {
            /// Every choice, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The choice as users type it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// A line about the choice. It is empty where the name says all.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => concat!($($summary)?).trim_ascii(),)* }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or_else(|| format!("expected {}", Self::KIND.range()))
            }
        }

        impl CvarType for $name {
            const KIND: Kind = Kind::Choice(&[$($text),*]);

            fn into_value(self) -> Value {
                Value::Text(self.name().into())
            }

            fn from_value(value: &Value) -> Option<Self> {
                if let Value::Text(text) = value { text.parse().ok() } else { None }
            }
        }
    )*};
}

choices! {
    /// How indirect light is computed.
    GiMode {
        /// Direct light alone.
        Off = "off",
        /// Sky light with screen-space occlusion.
        Ambient = "ambient",
        /// The baseline before its two optimisations.
        Naive = "naive",
        /// The published full-resolution chain: the baseline.
        Classic = "classic",
        /// The tuned screen-space chain.
        Screen = "screen",
        /// The tuned chain, plus sparse rays through the scene's geometry.
        Hybrid = "hybrid",
        /// A progressive path tracer.
        Reference = "reference",
    }

    /// How much time the GI may take.
    Quality {
        Low = "low",
        Medium = "medium",
        High = "high",
    }

    /// How the baseline chain steps along a ray.
    March {
        /// Project both ends once and step on the screen.
        Dda = "dda",
        /// Step in space and project at every step.
        World = "world",
    }

    /// The spatial filter.
    Denoise {
        Separable = "separable",
        /// One square kernel. Only the baseline chain has it; the others filter separably.
        Square = "2d",
        Off = "off",
    }

    /// Where sky light comes from.
    SkyMode {
        Auto = "auto",
        Uniform = "uniform",
        Daylight = "daylight",
        Map = "map",
    }

    /// What the scene stands on.
    FloorMode {
        Off = "off",
        /// A surface that takes light and bounces it.
        Solid = "solid",
        /// Only the scene's shadows and reflection, over the background.
        Catcher = "catcher",
    }

    /// What the camera sees behind the scene.
    BackgroundMode {
        Sky = "sky",
        Backdrop = "backdrop",
        Transparent = "transparent",
    }

    /// Anti-aliasing.
    AaMode {
        Taa = "taa",
        Off = "off",
    }

    /// How radiance becomes a displayable colour.
    ToneCurve {
        /// Khronos PBR Neutral.
        Neutral = "neutral",
        Agx = "agx",
        Aces = "aces",
    }
}

impl GiMode {
    /// Whether the mode runs the published full-resolution chain.
    pub fn is_baseline(self) -> bool {
        matches!(self, Self::Naive | Self::Classic)
    }
}
