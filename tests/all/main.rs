//! Every test that needs a GPU or the program, in one binary. A missing adapter fails them.

mod animation;
mod auto_light;
mod bsdf;
mod cli;
mod common;
mod compare;
mod extensions;
mod faults;
mod files;
mod gltf;
mod graph;
mod library;
mod pipelines;
mod play;
mod reference;
mod shaders;
mod stages;
mod staging;
mod steady;
mod viewer;
mod world;
