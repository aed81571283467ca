//! The command line.

use std::{path::PathBuf, sync::Arc};

use clap::{Args, Parser, Subcommand};
use glam::{DVec3, UVec2};

/// A glTF renderer with real-time screen-space global illumination.
///
/// Without a command it opens the viewer. Without a scene it shows its built-in one.
#[derive(Debug, Parser)]
#[command(name = "ssgi", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: StageArguments,
}

impl Arguments {
    /// The options that say what to show, if the command shows anything.
    pub fn stage(&mut self) -> Option<&mut StageArguments> {
        match &mut self.command {
            None => Some(&mut self.view),
            Some(Command::Render(render)) => Some(&mut render.stage),
            Some(Command::Compare(compare)) => Some(&mut compare.stage),
            Some(Command::Bench(bench)) => Some(&mut bench.stage),
            Some(Command::Cvars(_)) => None,
        }
    }
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Render without a window and save the last frame
    Render(super::render::RenderArguments),
    /// Measure GI modes against the path-traced reference, and write a report
    Compare(super::compare::CompareArguments),
    /// Print the GPU time of each pass, for several GI modes
    Bench(super::bench::BenchArguments),
    /// List every console variable
    Cvars(super::cvars::CvarsArguments),
}

/// What to show, from where, and on which GPU.
#[derive(Clone, Debug, Args)]
pub struct StageArguments {
    /// A .gltf or .glb file, or a saved set-up (.toml), which the other options win over [default: the built-in scene]
    #[arg(value_name = "SCENE")]
    pub file: Option<PathBuf>,
    /// Set a console variable; the last wins, and all win over --config
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Read console variables from a file
    #[arg(long, value_name = "FILE.toml")]
    pub config: Option<PathBuf>,
    /// Size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: UVec2,
    /// One of the file's cameras, a bookmark, or `inside` a building [default: the first, else the whole scene]
    #[arg(long, value_name = "NAME|INDEX", conflicts_with = "eye")]
    pub camera: Option<String>,
    /// Put the camera here
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// Turn the camera to this point [default with --eye: the scene's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// Vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = fov)]
    pub fov: Option<f32>,
    /// Time in the scene's animation
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = number, allow_hyphen_values = true)]
    pub time: f64,
    /// One of the file's scenes [default: its default scene]
    #[arg(long, value_name = "NAME|INDEX")]
    pub scene: Option<String>,
    /// One of the file's animations [default: the first, with all that share no target]
    #[arg(long, value_name = "NAME|INDEX")]
    pub animation: Option<String>,
    /// One of the file's material variants
    #[arg(long, value_name = "NAME|INDEX")]
    pub variant: Option<String>,
    /// An equirectangular sky
    #[arg(long, value_name = "FILE.hdr|.exr")]
    pub env: Option<PathBuf>,
    /// Add the passes of a pipeline file; repeatable
    #[arg(long, value_name = "FILE.toml")]
    pub pipeline: Vec<PathBuf>,
    /// Part of an adapter's name [default: a discrete GPU if there is one]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Read shaders from a folder laid out like the crate's shaders/; a file it lacks is the built-in one
    #[arg(long, value_name = "DIR")]
    pub shaders: Option<PathBuf>,
    /// Take the variables of the set-up's side B
    #[arg(long)]
    pub side_b: bool,
    /// The set-up that SCENE named. `file` is then its scene.
    #[arg(skip)]
    pub opened: Option<Arc<super::setup::Opened>>,
}

fn size(text: &str) -> Result<UVec2, String> {
    let sides: Option<Vec<u32>> =
        text.split(['x', 'X', '×']).map(|side| side.trim().parse().ok().filter(|&side| side > 0)).collect();
    let sides = sides.and_then(|sides| sides.try_into().ok());
    sides.map(UVec2::from_array).ok_or_else(|| "expected two whole numbers above 0, such as 1920x1080".into())
}

pub fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.abs() < 1e15);
    number.ok_or_else(|| format!("`{text}` is not a number between -1e15 and 1e15"))
}

pub fn positive(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&number| number > 1e-15).ok_or_else(|| "expected a number above 0".into())
}

fn point(text: &str) -> Result<DVec3, String> {
    let parts: Vec<f64> = text.split(',').map(number).collect::<Result<_, _>>()?;
    parts.try_into().map(DVec3::from_array).map_err(|_| "expected three numbers, such as 8,1.7,-0.3".into())
}

fn fov(text: &str) -> Result<f32, String> {
    let degrees = number(text)? as f32;
    if (0.01..=179.0).contains(&degrees) { Ok(degrees) } else { Err("expected 0.01 to 179 degrees".into()) }
}
