//! A glTF asset in a pose: it fills a [`World`](crate::world::World), and has what the rasteriser needs besides.
//!
//! The GPU works in *render space*: the file's world space, moved so that the scene is centred on the origin. That
//! keeps single precision enough for a scene that lies far out.

mod added;
mod camera;
mod draws;
mod filling;
mod illumination;
mod images;
mod layout;
mod lighting;
mod materials;
mod overlay;
mod own_light;
mod pace;
mod probe;
mod range;
mod shadow_maps;
mod shapes;
mod sky;
mod sky_choice;
mod staging;
mod state;
mod style;
mod tracing;

pub use camera::Camera;
pub(crate) use draws::{DrawView, Draws};
#[doc(hidden)]
pub use illumination::Illumination;
pub use layout::{Layout, SceneOptions};
pub(crate) use lighting::Lighting;
#[doc(hidden)]
pub use probe::Pick;
pub(crate) use shadow_maps::{MOST_CASCADES, ShadowAtlas, Shadows, Tint};
#[doc(hidden)]
pub use staging::{Background, Floor, Staging};
pub use state::Scene;
pub(crate) use style::Purpose;

#[doc(hidden)]
pub use crate::world::{Bounds, Light as PlacedLight, TextureDetail, Tracer};
use crate::world::{WorldError, luminance};

/// Why a scene cannot be shown as asked.
#[derive(Clone, Debug, thiserror::Error)]
pub enum SceneError {
    #[error("the scene has no {kind} `{wanted}`; it has {}", list(.known))]
    NotFound { kind: &'static str, wanted: String, known: Vec<String> },
    #[error("the scene has no {kind} {index}; it has {count}")]
    OutOfRange { kind: &'static str, index: usize, count: usize },
    #[error("the {0} holds NaN or infinity")]
    NotFinite(&'static str),
    #[error(transparent)]
    World(#[from] WorldError),
    #[error("sky.mode=map needs an environment map; give one with --env")]
    NoEnvironment,
    #[error("the scene reaches further than single precision can hold")]
    Unbounded,
}

fn list(names: &[String]) -> String {
    let numbered: Vec<_> = names.iter().enumerate().map(|(index, name)| format!("{index} `{name}`")).collect();
    if numbered.is_empty() { "none".into() } else { numbered.join(", ") }
}

/// Finds a camera, animation or variant by its name, else by its index.
fn find<'a>(kind: &'static str, wanted: &str, names: impl Iterator<Item = &'a String>) -> Result<usize, SceneError> {
    let known: Vec<String> = names.cloned().collect();
    (known.iter().position(|name| name == wanted))
        .or_else(|| wanted.parse().ok().filter(|&index| index < known.len()))
        .or_else(|| known.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
        .ok_or(SceneError::NotFound { kind, wanted: wanted.into(), known })
}

/// The text that chooses the camera or animation at `index`: that index, as names may repeat, unless it is a name too.
#[doc(hidden)]
pub fn selector<'a>(mut names: impl Iterator<Item = &'a String> + Clone, index: usize) -> String {
    let number = index.to_string();
    let is_taken = names.clone().any(|name| *name == number);
    names.nth(index).filter(|_| is_taken).cloned().unwrap_or(number)
}
