//! What the names in `reads`, `writes` and `requires` stand for, and whether each is there when it is read.

use super::{
    PipelineError,
    error::Document,
    schema::{Export, File, Format, Name, Pass},
};
use crate::frame::InjectionPoint;

pub const COLOR: &str = "color";
pub const MASK: &str = "mask";
const GBUFFER: [&str; 5] = ["depth", "normal", "albedo", "specular", "motion"];
/// What the built-in shader modules call their uniforms.
pub const UNIFORMS: [&str; 3] = ["params", "view", "scene"];
const SCALES: std::ops::RangeInclusive<f32> = 0.001..=4.0;

/// Something that a pass can read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin<'a> {
    Color,
    GBuffer,
    Mask,
    Image,
    Own,
    /// Last frame's copy of this buffer.
    Previous(&'a str),
    /// A buffer of another pipeline or of the GI.
    Foreign,
}

/// The format of `color` at a point of the frame.
pub fn color_format(point: InjectionPoint) -> Format {
    if point < InjectionPoint::AfterToneMap { Format::Rgba16Float } else { Format::Rgba8Unorm }
}

/// The WGSL variable of a buffer that is read.
pub fn input_variable(name: &str) -> String {
    name.replace('.', "_")
}

/// The WGSL variable of a buffer that is written.
pub fn output_variable(name: &str) -> String {
    format!("{name}_out")
}

impl Pass {
    pub fn writes(&self, name: &str) -> bool {
        self.writes.get_ref().iter().any(|written| written.get_ref() == name)
    }
}

impl File {
    pub fn origin<'a>(&self, name: &'a str) -> Option<Origin<'a>> {
        let previous = name.strip_suffix(".previous").filter(|own| self.buffers.contains_key(*own));
        let required = || self.requires.iter().any(|required| required.get_ref() == name);
        match name {
            COLOR => Some(Origin::Color),
            MASK => Some(Origin::Mask),
            _ if GBUFFER.contains(&name) => Some(Origin::GBuffer),
            _ if self.buffers.contains_key(name) => Some(Origin::Own),
            _ if self.images.contains_key(name) => Some(Origin::Image),
            _ => {
                previous.map(Origin::Previous).or_else(|| (name.contains('.') && required()).then_some(Origin::Foreign))
            }
        }
    }

    /// The format of `color` or of a buffer of the pipeline's own.
    pub fn format(&self, name: &str, point: InjectionPoint) -> Format {
        self.buffers.get(name).map_or(color_format(point), |buffer| buffer.format)
    }

    /// Expects the passes in the order in which they run.
    pub fn check_buffers(&self, document: &Document) -> Result<(), PipelineError> {
        for name in self.buffers.keys().chain(self.images.keys()) {
            self.check_name(document, name)?;
        }
        for name in &self.requires {
            let is_empty_mask = self.known(document, name)? == Origin::Mask && self.tags.is_empty();
            document.require(
                !is_empty_mask,
                name,
                "the required `mask` can never be there: the pipeline has no `tags`",
            )?;
        }
        for (index, pass) in self.passes.iter().enumerate() {
            pass.reads.iter().try_for_each(|name| self.check_read(document, name, index))?;
            self.check_writes(document, pass)?;
        }
        self.buffers.keys().try_for_each(|name| self.check_own(document, name))
    }

    fn known<'a>(&self, document: &Document, name: &'a Name) -> Result<Origin<'a>, PipelineError> {
        self.origin(name.get_ref()).ok_or_else(|| {
            let own = self.buffers.keys().chain(self.images.keys()).map(|name| name.get_ref().as_str());
            let known: Vec<_> = [COLOR, MASK].into_iter().chain(GBUFFER).chain(own).collect();
            document.error(name, format_args!("unknown buffer `{name}`; there are {}", known.join(", ")))
        })
    }

    fn check_name(&self, document: &Document, name: &Name) -> Result<(), PipelineError> {
        document.require_identifier(name)?;
        let text = name.get_ref().as_str();
        let taken = !matches!(self.origin(text), Some(Origin::Own | Origin::Image))
            || UNIFORMS.contains(&text)
            || (self.buffers.contains_key(text) && self.images.contains_key(text));
        document.require(!taken, name, format_args!("the name `{name}` is taken"))?;
        let suffixed = text.ends_with("_out") || text.ends_with("_previous");
        document.require(!suffixed, name, format_args!("`{name}` must not end in _out or _previous"))
    }

    fn check_read(&self, document: &Document, name: &Name, index: usize) -> Result<(), PipelineError> {
        let at = self.passes[index].at;
        let cause = match self.known(document, name)? {
            Origin::Color if at < InjectionPoint::AfterDirectLight => {
                "nothing has written it before after_direct_light"
            }
            Origin::GBuffer if at < InjectionPoint::AfterGBuffer => "nothing has written it before after_gbuffer",
            Origin::Mask if self.tags.is_empty() => "the pipeline has no `tags`",
            Origin::Own if !self.passes[..index].iter().any(|pass| pass.writes(name.get_ref())) => {
                "no earlier pass has written it"
            }
            Origin::Previous(own) if !self.buffers[own].history => "its buffer lacks `history = true`",
            _ => return Ok(()),
        };
        Err(document.error(name, format_args!("cannot read `{name}`: {cause}")))
    }

    fn check_writes(&self, document: &Document, pass: &Pass) -> Result<(), PipelineError> {
        let writes = pass.writes.get_ref();
        document.require(!writes.is_empty(), &pass.writes, "a pass must write something")?;
        for names in [&pass.reads, writes] {
            if let Some((_, name)) = names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
                return Err(document.error(name, format_args!("`{name}` is listed twice")));
            }
        }
        writes.iter().try_for_each(|name| match self.known(document, name)? {
            Origin::Own => Ok(()),
            Origin::Color if pass.at >= InjectionPoint::AfterDirectLight => Ok(()),
            Origin::Color => Err(document.error(name, "cannot write `color` before after_direct_light")),
            _ => Err(document.error(name, format_args!("`{name}` is read-only"))),
        })
    }

    fn check_own(&self, document: &Document, name: &Name) -> Result<(), PipelineError> {
        let buffer = &self.buffers[name];
        let written = self.passes.iter().any(|pass| pass.writes(name.get_ref()));
        document.require(written, name, format_args!("no pass has written `{name}`"))?;
        if let Some(scale) = &buffer.scale {
            let cause = format!("scale must be from {} to {}", SCALES.start(), SCALES.end());
            document.require(SCALES.contains(scale.get_ref()), scale, cause)?;
        }
        let Some(export) = &buffer.export else { return Ok(()) };
        match (export.get_ref(), buffer.format) {
            (Export::Texture, _) | (Export::Png, Format::Rgba8Unorm) => Ok(()),
            (Export::Exr, Format::Rgba16Float | Format::Rgba32Float) => Ok(()),
            _ => Err(document.error(export, "png needs the format rgba8unorm, and exr rgba16float or rgba32float")),
        }
    }
}
