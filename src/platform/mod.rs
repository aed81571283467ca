//! What the glTF renderer needs of an operating system, and what stands in for it in a web page.

cfg_select! {
    target_family = "wasm" => {
        mod cpp_heap;
        mod dropped;
        pub use dropped::*;
    }
    _ => {
        mod disk;
        pub use disk::*;
    }
}

pub fn read_to_string(path: &std::path::Path) -> std::io::Result<String> {
    std::io::read_to_string(open(path)?)
}
