//! Cuts the messages of naga and wesl down to what the author of a shader can use.

use wgpu::naga::{self, Scalar, TypeInner, VectorSize, common::wgsl::TypeContext};

/// A longer list of the tokens that could have come is the whole grammar.
const MOST_EXPECTED: usize = 6;

/// The innermost cause of a validation error, with WGSL's names for types and without naga's numbers for things.
pub(super) fn invalid(error: &dyn std::error::Error, module: &naga::Module) -> String {
    let innermost = std::iter::successors(Some(error), |each| each.source()).last().unwrap_or(error);
    let vectors = [Scalar::F32, Scalar::U32, Scalar::I32, Scalar::BOOL].into_iter().flat_map(|scalar| {
        let sizes = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
        sizes.map(|size| TypeInner::Vector { size, scalar }).into_iter().chain([TypeInner::Scalar(scalar)])
    });
    let builtin = vectors.map(|inner| (format!("{inner:?}"), naga::proc::TypeResolution::Value(inner)));
    let declared =
        module.types.iter().map(|(handle, ty)| (format!("{:?}", ty.inner), naga::proc::TypeResolution::Handle(handle)));
    let named = builtin.chain(declared).fold(innermost.to_string(), |message, (dumped, ty)| {
        message.replace(&dumped, &format!("`{}`", module.to_ctx().type_resolution_to_string(&ty)))
    });
    let is_handle = |word: &&str| word.trim_start_matches("Some(").starts_with('[');
    let words: Vec<_> =
        without_braces(&named).split_whitespace().filter(|word| !is_handle(word)).map(String::from).collect();
    words.join(" ").replace("(of type `", "`").replace("`)", "`")
}

/// Drops the fields of what is still dumped.
fn without_braces(text: &str) -> String {
    let mut depth = 0;
    let is_outside = |&sign: &char| {
        depth += i32::from(sign == '{') - i32::from(sign == '}');
        depth == 0 && sign != '}'
    };
    text.chars().filter(is_outside).collect()
}

/// A syntax error, without its offsets in the text or a long list of tokens.
pub(super) fn unparsed(message: &str) -> &str {
    let message =
        message.strip_prefix("chars ").and_then(|rest| rest.split_once(": ")).map_or(message, |(_, rest)| rest);
    match message.split_once(", expected ") {
        Some((found, expected)) if expected.split(", ").count() > MOST_EXPECTED => found,
        _ => message,
    }
}
