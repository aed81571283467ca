//! Typed numbers out of buffer views (section 3.6.2). The caller checks `count` against a limit before it reads.

use gltf::json::accessor::ComponentType::{self, F32, I8, I16, U8, U16, U32};
use gltf::json::accessor::Type;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::buffer::View;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};

use super::document::{Document, lookup, to_usize};
use crate::asset::error::{Context, Result, bail, ensure};

/// The integer that stands for 1 when normalised.
fn unit(component: ComponentType) -> Option<f32> {
    match component {
        I8 => Some(i8::MAX.into()),
        U8 => Some(u8::MAX.into()),
        I16 => Some(i16::MAX.into()),
        U16 => Some(u16::MAX.into()),
        U32 | F32 => None,
    }
}

/// Every component type is exact in an `f64`.
#[inline]
fn read_component(component: ComponentType, bytes: &[u8]) -> f64 {
    match component {
        I8 => bytes[0].cast_signed().into(),
        U8 => bytes[0].into(),
        I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

fn check_unsigned(component: ComponentType) -> Result<()> {
    ensure!(matches!(component, U8 | U16 | U32), "indices must be unsigned integers");
    Ok(())
}

/// Evenly spaced elements in a buffer view.
#[derive(Clone, Copy)]
struct Layout {
    view: usize,
    offset: usize,
    count: usize,
    width: usize,
    component: ComponentType,
}

impl Layout {
    fn read<T>(self, document: &Document, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let Self { view, offset, count, width, component } = self;
        let bytes = document.buffers.view(view)?;
        let size = width * component.size();
        let stride = match document.root.buffer_views[view].byte_stride.map(|stride| stride.0) {
            None | Some(0) => size,
            Some(stride) => stride,
        };
        ensure!(stride >= size, "elements of {size} bytes overlap at a stride of {stride}");
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let Some(bytes) = bytes.get(offset..offset.saturating_add(length)) else {
            bail!("{count} elements at offset {offset} overrun buffer view {view}, which has {} bytes", bytes.len())
        };
        let mut values = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride) {
            values.extend(
                element[..size].chunks_exact(component.size()).map(|bytes| convert(read_component(component, bytes))),
            );
        }
        Ok(values)
    }
}

#[derive(Clone, Copy)]
pub struct Accessor<'a> {
    document: &'a Document<'a>,
    json: &'a json::Accessor,
    index: usize,
    component: ComponentType,
    pub count: usize,
    /// Components in each element.
    pub width: usize,
}

impl<'a> Accessor<'a> {
    /// Accessor `index`, which must have one of `widths` components.
    pub fn new(document: &'a Document, index: Index<json::Accessor>, widths: &[usize]) -> Result<Self> {
        let index = index.value();
        let json = lookup(&document.root.accessors, index, "accessor")?;
        let width = match json.type_ {
            // Nothing reads small matrices, and a 2x2 one must not pass for a vector of four.
            Checked::Valid(Type::Mat2 | Type::Mat3) | Checked::Invalid => 0,
            Checked::Valid(shape) => shape.multiplicity(),
        };
        let shape = || document.quote(format_args!("/accessors/{index}/type"));
        ensure!(widths.contains(&width), "accessor {index} has the wrong type, {}", shape());
        let component = document
            .known(json.component_type, format_args!("/accessors/{index}/componentType"), "a component type")
            .at(format_args!("accessor {index}"))?;
        Ok(Self { document, json, index, component: component.0, count: to_usize(json.count), width })
    }

    /// The same accessor, cut to at most `count` elements.
    pub fn truncated(self, count: usize) -> Self {
        Self { count: self.count.min(count), ..self }
    }

    /// All components, flat, and possibly not finite.
    pub fn floats(&self) -> Result<Vec<f32>> {
        let values = self.read(|value| value as f32).at(format_args!("accessor {}", self.index))?;
        Ok(self.normalize(values))
    }

    pub fn finite_floats(&self) -> Result<Vec<f32>> {
        let values = self.floats()?;
        ensure!(values.iter().all(|value| value.is_finite()), "accessor {} holds NaN or infinity", self.index);
        Ok(values)
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        let values = check_unsigned(self.component).and_then(|()| self.read(|value| value as u32));
        values.at(format_args!("accessor {}", self.index))
    }

    /// What stored values stand for, if the accessor is normalised (section 3.11).
    pub fn normalize(&self, mut values: Vec<f32>) -> Vec<f32> {
        if let Some(unit) = unit(self.component).filter(|_| self.json.normalized) {
            values.iter_mut().for_each(|value| *value = (*value / unit).max(-1.0));
        }
        values
    }

    fn layout(&self, view: Index<View>, offset: USize64) -> Layout {
        let (view, offset) = (view.value(), to_usize(offset));
        Layout { view, offset, count: self.count, width: self.width, component: self.component }
    }

    fn read<T: Copy + Default>(&self, convert: impl Fn(f64) -> T + Copy) -> Result<Vec<T>> {
        let mut values = match self.json.buffer_view {
            Some(view) => self.layout(view, self.json.byte_offset.unwrap_or_default()).read(self.document, convert)?,
            None => vec![T::default(); self.count * self.width],
        };
        if let Some(sparse) = &self.json.sparse {
            self.substitute(sparse, &mut values, convert).at("sparse")?;
        }
        Ok(values)
    }

    fn substitute<T: Copy>(&self, sparse: &Sparse, all: &mut [T], convert: impl Fn(f64) -> T) -> Result<()> {
        let (Sparse { indices, values, .. }, count) = (sparse, to_usize(sparse.count));
        ensure!(sparse.count.0 <= self.json.count.0, "{count} substitutes are more than the accessor's elements");
        let pointer = format!("/accessors/{}/sparse/indices/componentType", self.index);
        let component = self.document.known(indices.component_type, pointer, "a component type")?.0;
        check_unsigned(component)?;
        let indices = Layout { count, width: 1, component, ..self.layout(indices.buffer_view, indices.byte_offset) };
        let values = Layout { count, ..self.layout(values.buffer_view, values.byte_offset) };
        let indices = indices.read(self.document, |index| index as usize)?;
        for (index, value) in indices.into_iter().zip(values.read(self.document, convert)?.chunks_exact(self.width)) {
            ensure!(index < to_usize(self.json.count), "index {index} is out of range");
            if let Some(element) = all.chunks_exact_mut(self.width).nth(index) {
                element.copy_from_slice(value);
            }
        }
        Ok(())
    }
}
