//! `ssgi compare`.

use super::Failure;

#[derive(Debug, clap::Args)]
pub struct CompareArguments {}

pub fn run(_: &CompareArguments) -> Result<(), Failure> {
    Err(Failure::Failed("compare is not built yet".into()))
}
