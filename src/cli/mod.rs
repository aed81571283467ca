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
mod setup;
mod stage;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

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
    let matches = Arguments::command().get_matches();
    let mut arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    report::print_warnings();
    ending::explain_panics();
    let (given, has_window) = matches.subcommand().map_or((&matches, true), |(_, given)| (given, false));
    let opened = arguments.stage().map_or(Ok(()), |stage| stage.open_setup(given, has_window));
    let result = opened.and_then(|()| match arguments.command {
        None => view::run(&arguments.view),
        Some(Command::Compare(compare)) => compare::run(&compare),
        Some(Command::Render(render)) => render::run(&render),
        Some(Command::Bench(bench)) => bench::run(&bench),
        Some(Command::Cvars(cvars)) => cvars::run(&cvars),
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Failed(message)) => ending::fail(message, 1),
        Err(Failure::Usage(message)) => ending::fail(message, 2),
    }
}
