//! Finds shader sources and links their imports.

use std::{borrow::Cow, collections::HashMap, path::PathBuf};

use include_dir::{Dir, include_dir};
use wesl::{
    CompileOptions, ManglerKind, Resolver,
    error::ResolveError,
    syntax::{ModulePath, PathOrigin},
};
use wgpu::naga;

use super::{Linked, locate};

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// The path of the function with which an engine reads its own GBuffer.
pub(crate) const DECODER: &str = "host/decoder";

/// A shader that does not link, compile or fit its pass.
#[derive(Clone, Debug, thiserror::Error)]
#[error("shader {shader}: {cause}")]
pub struct ShaderError {
    pub shader: String,
    pub cause: String,
}

/// Shader sources by path, such as `gi/screen/march`. They are WGSL with WESL's `import` and `@if`.
#[derive(Debug, Default)]
pub struct Shaders {
    folder: Option<PathBuf>,
    added: HashMap<String, String>,
    /// What errors call an added source that came from a file.
    file_names: HashMap<String, String>,
}

impl Shaders {
    /// Sources from `folder`, laid out like the crate's `shaders/`. A file that it lacks is the built-in one.
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder: Some(folder), ..Self::default() }
    }

    /// Adds a source, or replaces one. It may import the built-in ones.
    pub fn add(&mut self, path: &str, source: impl Into<String>) {
        self.added.insert(path.into(), source.into());
    }

    /// Adds a source whose errors name `file`.
    pub fn add_file(&mut self, path: &str, file: String, source: impl Into<String>) {
        self.add(path, source);
        self.file_names.insert(path.into(), file);
    }

    /// Takes over the added sources of `older` that it has no source of its own for.
    pub(super) fn inherit(&mut self, older: &Self) {
        self.added = older.added.clone().into_iter().chain(self.added.drain()).collect();
        self.file_names = older.file_names.clone().into_iter().chain(self.file_names.drain()).collect();
    }

    /// The path and text of every built-in source.
    pub fn built_in() -> Vec<(String, &'static str)> {
        let mut folders = vec![&EMBEDDED];
        let mut found = Vec::new();
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            found.extend(folder.files().filter_map(|file| {
                Some((file.path().with_extension("").to_str()?.replace('\\', "/"), file.contents_utf8()?))
            }));
        }
        found
    }

    /// Links `shader` with its imports, with the `@if` flags in `features` on, and validates it.
    pub fn link(&self, shader: &str, features: &[&str]) -> Result<Linked, ShaderError> {
        let failed = |cause: String| ShaderError { shader: shader.into(), cause };
        // naga checks every result. The linker's own checks name mistakes better, but take two fifths of its time.
        let validate = self.folder.is_some() || !self.added.is_empty();
        // Names stay as written, because passes bind resources by name.
        let mut options =
            CompileOptions { validate, mangler: ManglerKind::None, sourcemap: false, ..Default::default() };
        options.features.flags.extend(features.iter().map(|&name| (name.to_owned(), true.into())));
        let root = ModulePath::new(PathOrigin::Absolute, shader.split('/').map(String::from).collect());
        let mut linked =
            wesl::compile(&root, &options, self).map_err(|error| failed(locate::link_error(self, &root, error)))?;
        // The linker's order changes from run to run, and a driver's cache knows a shader by its code.
        linked.syntax.global_declarations.sort_by_cached_key(locate::name_of);
        let text = linked.to_string();
        let mut reflected =
            Linked::new(&text).map_err(|fault| failed(locate::compile_error(self, &root, &linked, &text, fault)))?;
        if cfg!(target_family = "wasm") {
            drop_short_circuits(&mut reflected.module);
        }
        let is_built_in = linked.modules.iter().map(|module| &module.path).all(|module| {
            let name = module.components.join("/");
            let is_trusted = |source: &str| Some(source) == embedded(&name) || (name == DECODER && is_straight(source));
            self.resolve_source(module).is_ok_and(|source| is_trusted(&source))
        });
        Ok(Linked { is_built_in, ..reflected })
    }
}

/// Whether a source has no loop and no workgroup memory, and so needs neither check that built-in shaders go without.
fn is_straight(source: &str) -> bool {
    source.parse::<wesl::syntax::TranslationUnit>().is_ok_and(|parsed| {
        let code = parsed.to_string();
        let mut words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        !words.any(|word| ["loop", "for", "while", "workgroup"].contains(&word))
    })
}

/// Turns `&&` and `||` into `&` and `|`, which mean the same in naga's IR. A browser would make a branch of each, and
/// the time that Chromium's SwiftShader takes to compile a loop can double with each branch in it.
fn drop_short_circuits(module: &mut naga::Module) {
    use naga::BinaryOperator::{And, InclusiveOr, LogicalAnd, LogicalOr};
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    let functions = module.functions.iter_mut().map(|(_, function)| function).chain(entries);
    for (_, expression) in functions.flat_map(|function| function.expressions.iter_mut()) {
        if let naga::Expression::Binary { op: op @ (LogicalAnd | LogicalOr), .. } = expression {
            *op = if *op == LogicalAnd { And } else { InclusiveOr };
        }
    }
}

fn embedded(name: &str) -> Option<&'static str> {
    EMBEDDED.get_file(format!("{name}.wgsl"))?.contents_utf8()
}

impl Resolver for Shaders {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let name = path.components.join("/");
        if let Some(source) = self.added.get(&name) {
            return Ok(source.into());
        }
        let file = format!("{name}.wgsl");
        let missing = |cause: String| ResolveError::ModuleNotFound(path.clone(), cause);
        match self.folder.as_ref().map(|folder| folder.join(&file)).filter(|file| file.is_file()) {
            Some(file) => std::fs::read_to_string(file).map(Cow::Owned).map_err(|error| missing(error.to_string())),
            None => embedded(&name).map(Cow::Borrowed).ok_or_else(|| missing(format!("no file {file}"))),
        }
    }

    fn display_name(&self, path: &ModulePath) -> Option<String> {
        let name = path.components.join("/");
        Some(self.file_names.get(&name).cloned().unwrap_or_else(|| format!("{name}.wgsl")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shader_links_to_the_same_code_each_time() {
        let code = || format!("{:?}", Shaders::default().link("passes/direct", &[]).unwrap().module.global_variables);
        assert_eq!([code(), code()], [code(), code()]);
    }

    #[test]
    fn a_shader_is_built_in_only_if_it_and_all_that_it_imports_are_unchanged() {
        let folder = tempfile::tempdir().unwrap();
        let mut shaders = Shaders::in_folder(folder.path().into());
        std::fs::create_dir(folder.path().join("common")).unwrap();
        for (edit, is_built_in) in [("", true), ("// Edited.", false)] {
            let source = format!("{}{edit}", embedded("common/view").unwrap());
            std::fs::write(folder.path().join("common/view.wgsl"), source).unwrap();
            assert_eq!(shaders.link("passes/taa", &[]).unwrap().is_built_in, is_built_in);
        }
        let decoder = embedded(DECODER).unwrap();
        for (edit, is_built_in) in [("// For a while loop.\n", true), ("loop {}", false)] {
            let mut shaders = Shaders::default();
            shaders.add(DECODER, decoder.replace("    let words", &format!("{edit} let words")));
            assert_eq!(shaders.link("gi/screen/prepare", &["host_decoder"]).unwrap().is_built_in, is_built_in);
        }
        shaders.add("extension", "@compute @workgroup_size(1) fn main() {}");
        assert!(!shaders.link("extension", &[]).unwrap().is_built_in);
    }
}
