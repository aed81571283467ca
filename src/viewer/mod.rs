//! The viewer. A [`Workbench`] holds all that it shows and needs no window; [`Panels`] are its user interface.

mod baseline;
mod cameras;
mod clock;
mod command_line;
mod commands;
mod completion;
mod document;
mod edit_commands;
mod editor;
mod error_map;
mod exposure;
mod exposure_lock;
mod files;
mod host;
mod instruments;
mod loader;
mod log;
mod navigation;
mod opening;
mod pacing;
mod pane;
mod probe;
mod profiler;
mod requests;
mod screen;
mod screenshot;
mod shaders;
mod sun;
mod timings;
mod ui;
mod variables;
mod views;
mod window;
mod workbench;

// What differs between a desktop and a web page. Both modules give the same names.
cfg_select! {
    target_family = "wasm" => {
        mod browser;
        use browser as system;
        pub use browser::run_in_page;
    }
    _ => {
        mod desktop;
        use desktop as system;
        pub use desktop::Display;
    }
}

pub use crate::setup::Source;
pub use host::{Host, Start};
pub use ui::Panels;
pub use variables::Side;
pub use workbench::Workbench;

/// What an action has to say to the user, whether it worked or not.
type Outcome = Result<String, String>;

fn text(error: impl std::fmt::Display) -> String {
    error.to_string()
}
