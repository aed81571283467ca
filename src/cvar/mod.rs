//! Typed console variables. Each is declared once, in [`vars`]; parsing, widgets and documentation follow from that.

mod choices;
mod config;
mod settings;
mod value;
pub mod vars;

pub use choices::*;
pub(crate) use config::line_at;
#[cfg(feature = "scene")]
pub(crate) use settings::is_named;
pub use settings::{Cvar, CvarError, Declaration, Settings};
pub use value::{CvarType, Kind, Value};
