//! The `ssgi` program. In a web page it is the viewer alone.

cfg_select! {
    target_family = "wasm" => {
        fn main() {
            wgpu_ssgi::viewer::run_in_page();
        }
    }
    _ => {
        #[global_allocator]
        static ALLOCATOR: wgpu_ssgi::cli::Allocator = wgpu_ssgi::cli::Allocator;

        fn main() -> std::process::ExitCode {
            wgpu_ssgi::cli::main()
        }
    }
}
