//! The shaders are embedded in the library, so a changed or new one must rebuild it.

fn main() {
    println!("cargo::rerun-if-changed=shaders");
}
