//! The `ssgi` program's commands. Results go to stdout; progress and warnings go to stderr.

mod args;
mod bench;
mod compare;
mod cvars;
mod demo;
mod ending;
mod inputs;
mod output;
mod render;
mod report;
mod stage;
mod view;

use std::process::ExitCode;

use clap::Parser;

use args::{Arguments, Command};
pub use ending::Allocator;

/// Why a command ended early.
#[derive(Debug)]
enum Failure {
    /// The command line is wrong.
    Usage(String),
    Failed(String),
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Failed(error.to_string())
    }
}

/// Runs the program.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    report::print_warnings();
    ending::explain_panics();
    let result = match arguments.command {
        None => view::run(&arguments.view),
        Some(Command::Compare(compare)) => compare::run(&compare),
        Some(Command::Render(render)) => render::run(&render),
        Some(Command::Bench(bench)) => bench::run(&bench),
        Some(Command::Cvars(cvars)) => cvars::run(&cvars),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Failed(message)) => ending::fail(message, 1),
        Err(Failure::Usage(message)) => ending::fail(message, 2),
    }
}
