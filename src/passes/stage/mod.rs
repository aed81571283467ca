//! The passes of the stage. `docs/staging.md` explains them. None runs unless its variable is set.

mod catcher;
mod floor;
mod matte;

pub use catcher::{Calm, catcher};
pub use floor::floor;
pub use matte::{Matte, drawn_matte, traced_matte, traced_mattes};
