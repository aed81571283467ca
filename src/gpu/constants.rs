//! Reads a shader's constants at compile time, so that Rust and WGSL need not both spell them out.

/// The literal that a built-in shader gives a constant, as an `f64`; or with an index, that part of a vector.
macro_rules! wgsl {
    ($shader:literal, $name:ident) => {
        $crate::gpu::wgsl!($shader, $name[0])
    };
    ($shader:literal, $name:ident[$part:literal]) => {
        const {
            let source = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $shader, ".wgsl"));
            $crate::gpu::literal(source, concat!("\nconst ", stringify!($name), " = "), $part)
        }
    };
    ($shader:literal, $name:ident.xy) => {
        glam::UVec2::new($crate::gpu::wgsl!($shader, $name[0]) as u32, $crate::gpu::wgsl!($shader, $name[1]) as u32)
    };
}
pub(crate) use wgsl;

/// Panics, which stops the build, unless `head` is followed by a plain number or by a vector of them.
pub(crate) const fn literal(source: &str, head: &str, part: usize) -> f64 {
    let mut rest = after(source.as_bytes(), head.as_bytes());
    let (is_vector, mut skipped) = (rest[0] == b'v', 0);
    if is_vector {
        rest = after(rest, b"(");
    }
    while skipped < part {
        (rest, skipped) = (after(rest, b", "), skipped + 1);
    }
    let (radix, mut rest) = if let [b'0', b'x', digits @ ..] = rest { (16, digits) } else { (10, rest) };
    let (mut value, mut scale, mut step) = (0.0, 1.0, 1.0);
    while let [byte, later @ ..] = rest {
        match (*byte, (*byte as char).to_digit(radix)) {
            (_, Some(digit)) => (value, scale) = (value * radix as f64 + digit as f64, scale * step),
            (b'.', _) => step = 10.0,
            (b'u', _) => {}
            (b';' | b',' | b')', _) => break,
            _ => panic!("the shader's constant is not a plain number"),
        }
        rest = later;
    }
    value / scale
}

const fn after<'a>(mut text: &'a [u8], sought: &[u8]) -> &'a [u8] {
    let mut matched = 0;
    while matched < sought.len() {
        let [byte, later @ ..] = text else { panic!("the shader has no such constant") };
        matched = if *byte == sought[matched] { matched + 1 } else { (*byte == sought[0]) as usize };
        text = later;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::literal;

    const SOURCE: &str =
        "\nconst AB = 7u;\n\nconst A = 0.045;\nconst H = 0x80ffu;\nconst V = vec2u(16u, 8u);\nconst S = 2 * A;";

    #[test]
    fn numbers_and_vectors_are_read_and_an_expression_is_refused() {
        let read = |name, part| literal(SOURCE, &format!("\nconst {name} = "), part);
        assert_eq!(
            [read("AB", 0), read("A", 0), read("H", 0), read("V", 0), read("V", 1)],
            [7.0, 0.045, 33023.0, 16.0, 8.0]
        );
        assert!(["S", "B"].into_iter().all(|name| std::panic::catch_unwind(|| read(name, 0)).is_err()));
    }
}
