//! Typed numbers out of buffer views (section 3.6.2). The caller checks `count` against a limit before it reads.

use super::document::{Document, lookup};
use super::schema::{self, Sparse};
use crate::asset::error::{Context, Result, bail, ensure};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => bail!("{code} is not a component type"),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The integer that stands for 1 when normalised.
    fn unit(self) -> Option<f32> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }

    /// Every component type is exact in an `f64`.
    #[inline]
    fn read(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }

    fn check_unsigned(self) -> Result<()> {
        ensure!(matches!(self, Self::U8 | Self::U16 | Self::U32), "indices must be unsigned integers");
        Ok(())
    }
}

/// Evenly spaced elements in a buffer view.
#[derive(Clone, Copy)]
struct Layout {
    view: usize,
    offset: usize,
    count: usize,
    width: usize,
    component: Component,
}

impl Layout {
    fn read<T>(self, document: &Document, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let Self { view, offset, count, width, component } = self;
        let bytes = document.buffers.view(view)?;
        let size = width * component.size();
        let stride = match document.root.buffer_views[view].byte_stride {
            0 => size,
            stride => stride,
        };
        ensure!(stride >= size, "elements of {size} bytes overlap at a stride of {stride}");
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let Some(bytes) = bytes.get(offset..offset.saturating_add(length)) else {
            bail!("{count} elements at offset {offset} overrun buffer view {view}, which has {} bytes", bytes.len())
        };
        let mut values = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride) {
            values.extend(element[..size].chunks_exact(component.size()).map(|bytes| convert(component.read(bytes))));
        }
        Ok(values)
    }
}

#[derive(Clone, Copy)]
pub struct Accessor<'a> {
    document: &'a Document<'a>,
    json: &'a schema::Accessor,
    index: usize,
    component: Component,
    pub count: usize,
    /// Components in each element.
    pub width: usize,
}

impl<'a> Accessor<'a> {
    /// Accessor `index`, which must have one of `widths` components.
    pub fn new(document: &'a Document, index: usize, widths: &[usize]) -> Result<Self> {
        let json = lookup(&document.root.accessors, index, "accessor")?;
        let width = match json.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        };
        ensure!(widths.contains(&width), "accessor {index} has the wrong type, {}", json.shape);
        let component = Component::from_code(json.component_type).at(format_args!("accessor {index}"))?;
        Ok(Self { document, json, index, component, count: json.count as usize, width })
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
        let values = self.component.check_unsigned().and_then(|()| self.read(|value| value as u32));
        values.at(format_args!("accessor {}", self.index))
    }

    /// What stored values stand for, if the accessor is normalised (section 3.11).
    pub fn normalize(&self, mut values: Vec<f32>) -> Vec<f32> {
        if let Some(unit) = self.component.unit().filter(|_| self.json.normalized) {
            values.iter_mut().for_each(|value| *value = (*value / unit).max(-1.0));
        }
        values
    }

    fn layout(&self, view: usize, offset: usize) -> Layout {
        Layout { view, offset, count: self.count, width: self.width, component: self.component }
    }

    fn read<T: Copy + Default>(&self, convert: impl Fn(f64) -> T + Copy) -> Result<Vec<T>> {
        let mut values = match self.json.buffer_view {
            Some(view) => self.layout(view, self.json.byte_offset).read(self.document, convert)?,
            None => vec![T::default(); self.count * self.width],
        };
        if let Some(sparse) = &self.json.sparse {
            self.substitute(sparse, &mut values, convert).at("sparse")?;
        }
        Ok(values)
    }

    fn substitute<T: Copy>(&self, sparse: &Sparse, all: &mut [T], convert: impl Fn(f64) -> T) -> Result<()> {
        let (Sparse { indices, values, .. }, count) = (sparse, sparse.count as usize);
        ensure!(sparse.count <= self.json.count, "{count} substitutes are more than the accessor's elements");
        let component = Component::from_code(indices.component_type)?;
        component.check_unsigned()?;
        let indices = Layout { count, width: 1, component, ..self.layout(indices.buffer_view, indices.byte_offset) };
        let values = Layout { count, ..self.layout(values.buffer_view, values.byte_offset) };
        let indices = indices.read(self.document, |index| index as usize)?;
        for (index, value) in indices.into_iter().zip(values.read(self.document, convert)?.chunks_exact(self.width)) {
            ensure!(index < self.json.count as usize, "index {index} is out of range");
            if let Some(element) = all.chunks_exact_mut(self.width).nth(index) {
                element.copy_from_slice(value);
            }
        }
        Ok(())
    }
}
