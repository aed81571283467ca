//! `ssgi` without a command.

use super::{Failure, args::StageArguments};

pub fn run(arguments: &StageArguments) -> Result<(), Failure> {
    super::demo::run(arguments)
}
