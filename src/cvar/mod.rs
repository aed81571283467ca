//! Typed console variables. Each is declared once, in [`vars`]; parsing, widgets and documentation follow from that.

mod choices;
mod config;
mod settings;
mod value;
pub mod vars;

pub use choices::*;
pub(crate) use config::line_at;
pub use settings::{Cvar, CvarError, Declaration, Settings};
pub use value::{CvarType, Kind, Value};
