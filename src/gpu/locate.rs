//! Traces a shader's error back to the file and line that its author wrote.

use wesl::{
    CompileResult, Resolver,
    error::Diagnostic,
    syntax::{
        CompoundStatement, GlobalDeclaration, GlobalDeclarationNode, ModulePath, Span, Statement, TranslationUnit,
    },
};

use super::{Shaders, wording};
use crate::cvar::line_at;

/// What is wrong with a linked shader, and at which byte of its text.
#[derive(Debug)]
pub(super) struct Fault {
    message: String,
    offset: Option<usize>,
}

impl Fault {
    /// The first of `spans` that naga has filled in is the place.
    pub fn new(message: String, spans: impl IntoIterator<Item = wgpu::naga::Span>) -> Self {
        Self { message, offset: spans.into_iter().find_map(|span| span.to_range()).map(|range| range.start) }
    }
}

/// Describes an error in parsing or linking.
pub(super) fn link_error(shaders: &Shaders, root: &ModulePath, error: wesl::Error) -> String {
    let Diagnostic { error, detail } = Diagnostic::from(error);
    let module = detail.module_path.as_ref().unwrap_or(root);
    let declaration = || {
        let unit = wesl::pass::load_module(module, shaders).ok()?;
        let found = unit.global_declarations.iter().find(|each| name_of(each) == detail.declaration)?;
        Some(found.span())
    };
    // An import has no span, and stands at the top.
    describe(
        shaders,
        module,
        detail.span.or_else(declaration).unwrap_or_default(),
        wording::unparsed(&error.to_string()),
    )
}

/// Describes an error in `text`, the printed form of `linked`.
pub(super) fn compile_error(
    shaders: &Shaders,
    root: &ModulePath,
    linked: &CompileResult,
    text: &str,
    fault: Fault,
) -> String {
    match fault.offset.and_then(|offset| origin(linked, text, offset)) {
        Some((module, span)) => describe(shaders, module, span, &fault.message),
        None => format!("{}: {}", shaders.display_name(root).unwrap_or_default(), fault.message),
    }
}

fn describe(shaders: &Shaders, module: &ModulePath, span: Span, message: &str) -> String {
    match (shaders.display_name(module), shaders.resolve_source(module)) {
        (Some(file), Ok(source)) => format!("{file}:{}: {message}", line_at(&source, span.start)),
        _ => message.into(),
    }
}

/// Parsing the printed text again gives a tree of the same shape as the linked one, whose spans are the sources'.
fn origin<'a>(linked: &'a CompileResult, text: &str, offset: usize) -> Option<(&'a ModulePath, Span)> {
    let printed: TranslationUnit = text.parse().ok()?;
    let printed = printed.global_declarations.iter().find(|each| each.span().range().contains(&offset))?;
    let written = linked.syntax.global_declarations.iter().find(|each| name_of(each) == name_of(printed))?;
    let mut pairs = spans(printed).into_iter().zip(spans(written));
    let (_, innermost) = pairs.rfind(|(printed, _)| printed.range().contains(&offset))?;
    let same = |each: &GlobalDeclarationNode| each.span() == written.span() && name_of(each) == name_of(written);
    let module = linked.modules.iter().find(|module| module.syntax.global_declarations.iter().any(same))?;
    Some((&module.path, innermost))
}

pub(super) fn name_of(declaration: &GlobalDeclarationNode) -> Option<String> {
    match declaration.node() {
        GlobalDeclaration::Declaration(each) => Some(each.ident.to_string()),
        GlobalDeclaration::TypeAlias(each) => Some(each.ident.to_string()),
        GlobalDeclaration::Struct(each) => Some(each.ident.to_string()),
        GlobalDeclaration::Function(each) => Some(each.ident.to_string()),
        GlobalDeclaration::Void | GlobalDeclaration::ConstAssert(_) | GlobalDeclaration::Compound(_) => None,
    }
}

/// The spans of a declaration and its statements, each before those inside it.
fn spans(declaration: &GlobalDeclarationNode) -> Vec<Span> {
    let mut spans = vec![declaration.span()];
    if let GlobalDeclaration::Function(function) = declaration.node() {
        add_spans(&function.body, &mut spans);
    }
    spans
}

fn add_spans(block: &CompoundStatement, spans: &mut Vec<Span>) {
    for statement in &block.statements {
        let inner: Vec<&CompoundStatement> = match statement.node() {
            Statement::Void => continue,
            Statement::Compound(block) => vec![block],
            Statement::If(branch) => std::iter::once(&branch.if_clause.body)
                .chain(branch.else_if_clauses.iter().map(|clause| &clause.body))
                .chain(branch.else_clause.iter().map(|clause| &clause.body))
                .collect(),
            Statement::Switch(switch) => switch.clauses.iter().map(|clause| &clause.body).collect(),
            Statement::Loop(repeat) => vec![&repeat.body],
            Statement::For(repeat) => vec![&repeat.body],
            Statement::While(repeat) => vec![&repeat.body],
            _ => Vec::new(),
        };
        spans.push(statement.span());
        inner.into_iter().for_each(|block| add_spans(block, spans));
    }
}
