//! The `ssgi` program.

fn main() -> std::process::ExitCode {
    wgpu_ssgi::cli::main()
}
