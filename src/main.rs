//! The `ssgi` program.

#[global_allocator]
static ALLOCATOR: wgpu_ssgi::cli::Allocator = wgpu_ssgi::cli::Allocator;

fn main() -> std::process::ExitCode {
    wgpu_ssgi::cli::main()
}
