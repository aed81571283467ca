//! Tests of the public interface, on small files that they build.

mod bad_input;
mod builder;
mod compression;
mod container;
mod geometry;
mod images;
mod materials;
mod motion;
mod mutation;
mod pointers;
mod scenes;
mod skies;
mod uastc;
mod uris;
